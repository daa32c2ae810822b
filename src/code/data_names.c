#include "code/data_names.h"

#include <dwarf.h>

#include "code/dialects.h"
#include "code/uses.h"
#include "code/wrappers.h"
#include "symbols/demangle.h"

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct call_seen *)a)->address, ((const struct call_seen *)b)->address);
}

/* Asking takes a search through all DWARF, so it waits until there is a type that could be the wrong one. */
static void forget_if_merged(struct program *program, struct access_query *queries, size_t count)
{
    bool has_type = false;
    for (size_t i = 0; i < count; i++)
        has_type |= queries[i].anchor ||
                    (queries[i].type && queries[i].type->member_count + queries[i].type->holds_own);
    if (!has_type || !is_merged_function(program, queries->address))
        return;
    for (struct access_query *query = queries; query < queries + count; query++) {
        query->is_merged = !query->is_in_frame;
        query->type = NULL;
        query->region = query->anchor = 0;
    }
}

static void forget_untyped_buffers(Dwarf_Die *function, struct access_query *queries, size_t count)
{
    if (!dialect_of(function).always_casts_void)
        return;
    for (struct access_query *query = queries; query < queries + count; query++)
        query->anchor = query->type ? query->anchor : 0;
}

static void answer_queries(struct use_finder *finder, struct data_names *names)
{
    struct program *program = finder->analysis->program;
    struct access_query *end = names->queries.items + names->queries.count;
    for (struct access_query *first = names->queries.items, *next; first < end; first = next) {
        Dwarf_Die function;
        Dwarf_Die other;
        next = first + 1;
        if (!find_function(&program->types->index, first->address, &function))
            continue;
        while (next < end && find_function(&program->types->index, next->address, &other) &&
               other.addr == function.addr)
            next++;
        analyse_function(finder, &function, first, (size_t)(next - first));
        forget_if_merged(program, first, (size_t)(next - first));
        forget_untyped_buffers(&function, first, (size_t)(next - first));
    }
}

static void name_after_anchor(struct types *types, struct layouts *layouts, const struct access_query *query,
                              struct named_access *access)
{
    struct anchor anchor = *anchor_at(types, query->anchor);
    struct field_name pointer =
        anchor.kind == ANCHOR_FIELD ? name_pointer(layouts, types, anchor.holder, anchor.offset)
        : anchor.kind == ANCHOR_PAYLOAD
            ? (struct field_name){layout_of(layouts, types, anchor.holder), 0, "(payload)"}
            : (struct field_name){0};
    if (anchor.holder && !pointer.path)
        return;
    AUTO_TEXT name = {0};
    AUTO_FREE char *variable = anchor.holder ? NULL : demangle(anchor.variable);
    if (anchor.holder)
        text_format(&name, ".%s", pointer.path);
    else
        text_format(&name, "%.*s%s%s", (int)strcspn(anchor.function ?: "", "<"), anchor.function ?: "",
                    anchor.function ? "::" : "", variable);
    for (uint32_t i = 0; i < anchor.indexes; i++)
        text_add(&name, "[*]");
    struct type *element =
        query->type && !query->type->is_void && !query->type->holds_own ? query->type : NULL;
    access->field = (struct field_name){element ? layout_of(layouts, types, element) : 0,
                                        element ? query->offset : 0, NULL};
    access->holder = pointer.layout;
    access->anchor = arena_text(&layouts->texts, span_of(text_string(&name)));
    access->naming = anchor.kind == ANCHOR_LOCAL || !element ? NAMED_VAGUELY : NAMED_BY_ANCHOR;
}

static void name_accesses(struct use_finder *finder, struct data_names *names)
{
    struct types *types = finder->analysis->program->types;
    answer_queries(finder, names);
    vec_each (query, &names->queries) {
        struct named_access access = {query->tag, query->size, .region = query->region,
                                      .is_merged = query->is_merged, .pattern = query->pattern};
        access.field = query->type ? name_field(&names->layouts, types, query) : access.field;
        if (!access.field.path && query->anchor)
            name_after_anchor(types, &names->layouts, query, &access);
        access.is_known = query->type || query->is_in_frame || access.anchor;
        if (access.is_known || query->size || query->region)
            vec_push(&names->accesses, access);
    }
}

/* Bytes of a struct are also bytes of the structs within it, any of which may be the one that samples name.
 */
static void add_used_bytes(struct data_names *names, struct region_use use, int *steps)
{
    enum { MOST_STEPS = 4096 };
    const struct type *type = use.type;
    if (!type->holds_own || ++*steps > MOST_STEPS)
        return;
    if (type->kind == TYPE_ARRAY) {
        uint64_t offset = use.offset % type->element->size;
        bool wraps = offset + use.size > type->element->size;
        add_used_bytes(names,
                       (struct region_use){type->element, wraps ? 0 : offset,
                                           wraps ? type->element->size : use.size, use.region},
                       steps);
        return;
    }
    struct used_bytes used = {(uint32_t)use.region, find_layout(&names->layouts, type), use.offset, use.size};
    if (used.layout)
        intern(&names->used, struct used_bytes, &used, NULL);
    members_each (member, type) {
        uint64_t start = MAX(use.offset, member->offset);
        if (start < use.offset + use.size && member_covers(member, start))
            add_used_bytes(names,
                           (struct region_use){member->type, start - member->offset,
                                               use.offset + use.size - start, use.region},
                           steps);
    }
}

static void name_variable(struct program *program, struct data_names *names, struct typed_variable *variable)
{
    struct types *types = program->types;
    struct variable_search search = {symbol_table_find(program->variables, variable->address), true,
                                     program->declares_externs};
    Dwarf_Die die;
    if (!search.symbol || !find_variable(&types->index, search, &die) ||
        (!dwarf_hasattr_integrate(&die, DW_AT_type) && dwarf_tag(&die) != DW_TAG_common_block))
        return;
    struct type *type = type_of_variable(types, &die);
    variable->parts = add_variable_parts(&names->parts, type);
    variable->layout = type ? layout_of_variable(&names->layouts, types, type, dwarf_diename(&die)) : 0;
    if (type && !same_type(layout_at(&names->layouts, variable->layout)->type, type))
        variable->stride = layout_at(&names->layouts, variable->layout)->size;
}

void find_data_names(const struct image *image, Dwarf *dwarf, const struct symbol_table *variables,
                     struct data_names *names)
{
    CLEANUP(types_free)
    struct types types = {.index = {dwarf, &image->symbols.functions, .is_large = false}};
    CLEANUP(program_free)
    struct program program = {&types, image->files.code, variables, &image->symbols.functions,
                              .thread_block_size = 0};
    vec_sort(&names->queries, compare_queries);
    vec_sort(&names->calls, by_address);
    CLEANUP(analysis_free)
    struct analysis analysis = {&program,           names->queries.items, names->queries.count,
                                names->calls.items, names->calls.count,   .depth = 0};
    CLEANUP(use_finder_free) struct use_finder finder = {.analysis = &analysis};
    if (!types.index.dwarf)
        return;
    names->was_analysed = program.file && program.file->header.e_machine == ANALYSED_MACHINE &&
                          program.file->header.e_ident[EI_CLASS] == ELFCLASS64;
    if (names->was_analysed && names->queries.count) {
        program_read(&program);
        name_accesses(&finder, names);
    }
    vec_each (call, &names->allocating)
        call->wrappers = names->was_analysed ? count_wrappers(&program, call->return_address) : 0;
    vec_each (variable, &names->variables)
        name_variable(&program, names, variable);
    for (uint32_t id = 1; id <= finder.uses.count; id++)
        add_used_bytes(names, *interned(&finder.uses, struct region_use, id), &(int){0});
    add_typedef_names(&names->layouts, &types);
}

void data_names_free(struct data_names *names)
{
    vec_free(&names->variables);
    vec_free(&names->queries);
    vec_free(&names->calls);
    vec_free(&names->allocating);
    vec_free(&names->accesses);
    interner_free(&names->used);
    variable_parts_free(&names->parts);
    layouts_free(&names->layouts);
}
