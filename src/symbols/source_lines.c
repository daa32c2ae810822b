#include "symbols/source_lines.h"

#include <dwarf.h>

#include "base/limits.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/line_program.h"
#include "symbols/supplement.h"

struct known_text {
    const char *original;
    uint32_t id;
};

struct walk {
    struct source_answers *answers;
    struct string_pool *names;
    struct interner known; /* libdw's strings, so that each is demangled or joined once */
    struct cursor line_programs;
    struct source_query *next; /* the first at or after `range_end` */
    uint64_t range_end;
    Dwarf_Files *files;
    const char *folder;
    size_t unplaced; /* the unit's queries that lie in no function so far */
    bool exhaustive, only_lines;
};

/* The queries within each address range of a DIE, in turn. */
struct covered {
    Dwarf_Die *die;
    ptrdiff_t next_range;
    Dwarf_Addr base, end;
    struct source_query *query;
};

static struct source_query *first_from(const struct source_answers *answers, uint64_t address)
{
    size_t low = 0;
    for (size_t high = answers->queries.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (answers->queries.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return answers->queries.items + low;
}

static struct source_query *next_covered(const struct walk *walk, struct covered *c)
{
    const struct source_answers *answers = walk->answers;
    while (!c->query || c->query == answers->queries.items + answers->queries.count ||
           c->query->address >= c->end) {
        Dwarf_Addr start;
        c->next_range = dwarf_ranges(c->die, c->next_range, &c->base, &start, &c->end);
        if (c->next_range <= 0)
            return NULL;
        c->query = start > 1 ? first_from(answers, start) : NULL; /* linkers put discarded code at 0 or 1 */
    }
    return c->query++;
}

static uint32_t file_id(struct walk *walk, const char *path)
{
    struct known_text *known = path ? intern_item(&walk->known, struct known_text, &path, NULL) : NULL;
    if (known && !known->id) {
        bool join = path[0] != '/' && walk->folder && walk->folder[0] == '/';
        AUTO_FREE char *whole = xformat("%s%s%s", join ? walk->folder : "", join ? "/" : "", path);
        known->id = string_pool_id(walk->names, whole);
    }
    return known ? known->id : 0;
}

static uint32_t function_id(struct walk *walk, Dwarf_Die *die)
{
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    Dwarf_Attribute attribute;
    for (size_t i = 0; i < LENGTH(attributes) && !name; i++)
        name = dwarf_formstring(dwarf_attr_integrate(die, attributes[i], &attribute));
    struct known_text *known = name ? intern_item(&walk->known, struct known_text, &name, NULL) : NULL;
    if (known && !known->id) {
        AUTO_FREE char *plain = demangle(name);
        known->id = string_pool_id(walk->names, plain);
    }
    return known ? known->id : 0;
}

static uint32_t add_site(struct walk *walk, Dwarf_Die *die, uint32_t outer)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    bool has_file = dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &file) == 0 && walk->files;
    dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &line);
    struct inline_site site = {
        outer,
        function_id(walk, die),
        {has_file ? file_id(walk, dwarf_filesrc(walk->files, file, NULL, NULL)) : 0, (uint32_t)line}};
    vec_push(&walk->answers->sites, site);
    return (uint32_t)walk->answers->sites.count;
}

/* Each of these returns whether the DIE's children are of interest. */
static bool enter_function(struct walk *walk, Dwarf_Die *die)
{
    bool matched = false;
    struct covered covered = {.die = die};
    for (struct source_query *query; (query = next_covered(walk, &covered));) {
        if (query->in_function)
            continue;
        query->in_function = matched = true;
        query->function = query->function ? query->function : function_id(walk, die);
        walk->unplaced -= walk->unplaced > 0;
    }
    return matched;
}

static bool enter_inline(struct walk *walk, Dwarf_Die *die, uint32_t *site)
{
    uint32_t outer = *site;
    struct covered covered = {.die = die};
    for (struct source_query *query; (query = next_covered(walk, &covered));) {
        if (query->site != outer)
            continue;
        *site = *site == outer ? add_site(walk, die, outer) : *site;
        query->site = *site;
    }
    return *site != outer;
}

static void walk_children(struct walk *walk, Dwarf_Die *parent, bool in_match, uint32_t site, int depth);

static void walk_die(struct walk *walk, Dwarf_Die *die, bool in_match, uint32_t site, int depth)
{
    bool descend = false;
    switch (dwarf_tag(die)) {
    case DW_TAG_subprogram:
        site = 0;
        in_match = enter_function(walk, die);
        descend = in_match || walk->exhaustive;
        break;
    case DW_TAG_inlined_subroutine:
        descend = in_match && enter_inline(walk, die, &site);
        break;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
        descend = true;
        break;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        descend = walk->exhaustive;
        break;
    default:
        break;
    }
    if (descend && depth < LIMIT_INLINE_DEPTH)
        walk_children(walk, die, in_match, site, depth + 1);
    else if (descend && in_match && dwarf_haschildren(die) > 0)
        walk->answers->too_deep = true;
}

static void walk_children(struct walk *walk, Dwarf_Die *parent, bool in_match, uint32_t site, int depth)
{
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0 && (in_match || walk->unplaced);
         status = dwarf_siblingof(&child, &child))
        walk_die(walk, &child, in_match, site, depth);
}

static void place_in_range(void *context, const struct line_range *range)
{
    struct walk *walk = context;
    const struct source_query *end = walk->answers->queries.items + walk->answers->queries.count;
    /* Ranges mostly follow each other, so the search is seldom needed. */
    if (range->start != walk->range_end)
        walk->next = first_from(walk->answers, range->start);
    for (; walk->next < end && walk->next->address < range->end; walk->next++)
        if (!walk->next->position.file)
            walk->next->position = (struct source_position){
                file_id(walk, dwarf_filesrc(walk->files, range->file, NULL, NULL)), range->line};
    walk->range_end = range->end;
}

static void find_lines(struct walk *walk, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    struct cursor program = walk->line_programs;
    if (walk->files && dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) == 0 &&
        cursor_take(&program, offset))
        run_line_program(program, place_in_range, walk);
}

/* Nearly all functions stand at the top or in a namespace. Types and other functions are searched only for
 * the rest. */
static void walk_unit(struct walk *walk, Dwarf_CU *unit, Dwarf_Die *top)
{
    Dwarf_Attribute attribute;
    walk->folder = dwarf_formstring(dwarf_attr(top, DW_AT_comp_dir, &attribute));
    walk->unplaced = 0;
    struct covered covered = {.die = top};
    for (struct source_query *query; (query = next_covered(walk, &covered));)
        walk->unplaced += !query->in_function;
    if (!walk->unplaced)
        return;
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit, NULL, &type, NULL, &split, NULL, NULL, NULL);
    walk->answers->lacks_split_units |= type == DW_UT_skeleton && !split.addr;
    Dwarf_Die *tree = type == DW_UT_skeleton && split.addr ? &split : top;
    if (dwarf_getsrcfiles(top, &walk->files, NULL) != 0)
        walk->files = NULL;
    find_lines(walk, top);
    for (int pass = 0; pass < 2 && walk->unplaced && !walk->only_lines; pass++) {
        walk->exhaustive = pass;
        walk_children(walk, tree, false, 0, 0);
    }
}

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct source_query *)a)->address, ((const struct source_query *)b)->address);
}

void sort_source_queries(struct source_answers *answers)
{
    vec_sort(&answers->queries, by_address);
}

/* libdw has unpacked the section by now. */
static struct cursor line_programs_of(const struct elf_file *file)
{
    Elf_Scn *section = elf_file_section(file, ".debug_line", NULL);
    Elf_Data *data = elf_getdata(section ? section : elf_file_section(file, ".zdebug_line", NULL), NULL);
    return data && data->d_buf
               ? cursor_over(data->d_buf, data->d_size, file->header.e_ident[EI_DATA] == ELFDATA2MSB)
               : cursor_over("", 0, false);
}

void find_source_lines(struct elf_file *file, struct source_answers *answers, struct string_pool *names)
{
    Dwarf *dwarf = answers->queries.count ? elf_file_dwarf(file) : NULL;
    answers->is_damaged = answers->queries.count && !dwarf;
    if (!dwarf)
        return;
    sort_source_queries(answers);
    struct walk walk = {.answers = answers,
                        .names = names,
                        .line_programs = line_programs_of(file),
                        .next = answers->queries.items,
                        .only_lines = has_standard_link(file)};
    Dwarf_Die top;
    uint8_t type;
    int status;
    /* Each unit's own ranges serve as the index, since clang writes no .debug_aranges. */
    for (Dwarf_CU *unit = NULL;
         (status = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, NULL)) == 0;) {
        answers->is_damaged |= !top.addr;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            walk_unit(&walk, unit, &top);
    }
    answers->is_damaged |= status < 0;
    interner_free(&walk.known);
}
