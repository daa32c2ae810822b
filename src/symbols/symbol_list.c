#include "symbols/symbol_list.h"

#include <ctype.h>

#include "base/parse.h"

enum { PAGE = 4096 };

struct kallsyms_line {
    uint64_t address;
    char type;
    struct span name, module;
};

static struct span take_word(struct span *line)
{
    *line = span_trim(*line);
    struct span word = {line->text, 0};
    while (word.length < line->length && (unsigned char)word.text[word.length] > ' ')
        word.length++;
    *line = (struct span){line->text + word.length, line->length - word.length};
    return word;
}

static struct span without_byte_order_mark(struct span text)
{
    return span_starts_with(text, "\xef\xbb\xbf") ? (struct span){text.text + 3, text.length - 3} : text;
}

/* "ffffffff81000000 T _text", with "[module]" after it for a module's. */
static bool read_kallsyms_line(struct span line, struct kallsyms_line *entry)
{
    if (!parse_hex(take_word(&line), &entry->address))
        return false;
    struct span type = take_word(&line);
    entry->name = take_word(&line);
    entry->module = take_word(&line);
    if (entry->module.length >= 2)
        entry->module = (struct span){entry->module.text + 1, entry->module.length - 2};
    if (type.length != 1 || !entry->name.length)
        return false;
    entry->type = (char)tolower((unsigned char)type.text[0]);
    return entry->address != 0 && entry->name.text[0] != '$';
}

static bool is_code(char type)
{
    return type == 't' || type == 'w';
}

/* These say where a section ends; what follows them is not theirs. */
static bool marks_an_end(struct span name)
{
    return span_is(name, "_etext") || span_is(name, "_einittext") || span_is(name, "_edata") ||
           span_is(name, "_end") || span_is(name, "__bss_stop") || span_is(name, "__end_rodata");
}

/* Code and data are first sorted together, so that each symbol ends at the next of either kind. */
static void split_by_kind(struct symbol_table *all, const char *types, struct symbols *symbols)
{
    symbol_table_finish(all);
    struct symbol *last = all->symbols.count ? vec_last(&all->symbols) : NULL;
    if (last && last->start < UINT64_MAX - 2 * (uint64_t)PAGE)
        last->end = (last->start / PAGE + 2) * PAGE;
    vec_each (symbol, &all->symbols)
        if (!marks_an_end(span_of(symbol->name)))
            vec_push(is_code(types[symbol->merit]) ? &symbols->functions.symbols
                                                   : &symbols->variables.symbols,
                     *symbol);
    vec_each (variable, &symbols->variables.symbols)
        variable->name = arena_text(&symbols->variables.names, span_of(variable->name));
    symbols->functions.names = all->names;
    vec_free(&all->symbols);
    vec_free(&all->aliases);
}

void parse_kallsyms(struct span text, const char *module, struct symbols *symbols)
{
    struct symbol_table all = {0};
    AUTO_VEC VEC(char) types = {0};
    struct kallsyms_line entry;
    text = without_byte_order_mark(text);
    for (struct span line; span_split(&text, '\n', &line);) {
        if (!read_kallsyms_line(line, &entry) || entry.type == 'a' ||
            !span_is(entry.module, module ? module : ""))
            continue;
        /* Of several names for one address the last stands, as in perf. */
        if (all.symbols.count && vec_last(&all.symbols)->start == entry.address)
            all.symbols.count--;
        symbol_table_add(
            &all, (struct symbol){.start = entry.address, .end = UINT64_MAX, .merit = (uint32_t)types.count},
            entry.name);
        vec_push(&types, entry.type);
    }
    if (types.count)
        split_by_kind(&all, types.items, symbols);
}

bool is_kallsyms(struct span text)
{
    uint64_t address;
    text = without_byte_order_mark(text);
    for (struct span line; span_split(&text, '\n', &line);)
        if (parse_hex(take_word(&line), &address) && take_word(&line).length == 1 && take_word(&line).length)
            return true;
    return false;
}

bool has_visible_address(struct span text)
{
    struct kallsyms_line entry;
    text = without_byte_order_mark(text);
    for (struct span line; span_split(&text, '\n', &line);)
        if (read_kallsyms_line(line, &entry))
            return true;
    return false;
}

bool kallsyms_address(struct span text, const char *name, uint64_t *address)
{
    struct kallsyms_line entry;
    text = without_byte_order_mark(text);
    for (struct span line; span_split(&text, '\n', &line);) {
        if (memmem(line.text, line.length, name, strlen(name)) && read_kallsyms_line(line, &entry) &&
            !entry.module.length && span_is(entry.name, name)) {
            *address = entry.address;
            return true;
        }
    }
    return false;
}

struct jit_line {
    uint64_t start, end;
    const char *name;
    bool is_inherited;
};

struct jit_lines {
    struct jit_line *items;
    size_t count, capacity;
};

struct boundaries {
    uint64_t *items;
    size_t count, capacity;
};

static size_t index_of(const struct boundaries *boundaries, uint64_t address)
{
    if (!boundaries->items)
        return 0;
    return (size_t)((const uint64_t *)bsearch(&address, boundaries->items, boundaries->count, sizeof address,
                                              rising_numbers) -
                    boundaries->items);
}

static void sort_distinct(struct boundaries *boundaries)
{
    vec_sort(boundaries, rising_numbers);
    size_t kept = 0;
    vec_each (value, boundaries)
        if (!kept || *value != boundaries->items[kept - 1])
            boundaries->items[kept++] = *value;
    boundaries->count = kept;
}

/* `taken[i]` is 0 while the piece after boundary i is free, and otherwise points further on. */
static size_t next_free(size_t *taken, size_t piece)
{
    size_t found = piece;
    while (taken[found])
        found = taken[found];
    for (size_t next; (next = taken[piece]); piece = next)
        taken[piece] = found;
    return found;
}

static void read_jit_lines(struct span text, bool is_inherited, struct arena *names, struct jit_lines *lines)
{
    text = without_byte_order_mark(text);
    for (struct span rest; span_split(&text, '\n', &rest);) {
        struct jit_line line = {.is_inherited = is_inherited};
        uint64_t size;
        if (!parse_hex(take_word(&rest), &line.start) || !parse_hex(take_word(&rest), &size) ||
            __builtin_add_overflow(line.start, size, &line.end) || !span_trim(rest).length)
            continue;
        struct span name;
        span_split(&rest, '\r', &name);
        line.name = arena_text(names, span_trim(name));
        vec_push(lines, line);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct jit_line *)a)->name, ((const struct jit_line *)b)->name);
}

/* Each piece goes to the first line that covers it, or to the last; but to an own one before an inherited
 * one. */
static const char **name_pieces(const struct jit_lines *lines, const struct boundaries *boundaries,
                                bool takes_last)
{
    const char **names = xcalloc(boundaries->count + 1, sizeof *names);
    AUTO_FREE size_t *taken = xcalloc(boundaries->count + 1, sizeof *taken);
    for (size_t i = 0; i < 2 * lines->count; i++) {
        bool is_second_round = i >= lines->count;
        size_t rank = is_second_round ? i - lines->count : i;
        const struct jit_line *line = &lines->items[takes_last ? lines->count - 1 - rank : rank];
        if (line->is_inherited != is_second_round)
            continue;
        size_t end = index_of(boundaries, line->end);
        for (size_t piece = next_free(taken, index_of(boundaries, line->start)); piece < end;
             piece = next_free(taken, piece)) {
            names[piece] = line->name;
            taken[piece] = piece + 1;
        }
    }
    return names;
}

/* The address space is cut at every start and end. A piece has one name if the least and the greatest agree.
 */
void parse_jit_maps(struct span own, struct span inherited, struct symbol_table *functions,
                    struct symbol_table *reused)
{
    AUTO_VEC struct jit_lines lines = {0};
    AUTO_VEC struct boundaries boundaries = {0};
    read_jit_lines(own, false, &functions->names, &lines);
    read_jit_lines(inherited, true, &functions->names, &lines);
    vec_each (line, &lines) {
        vec_push(&boundaries, line->start);
        vec_push(&boundaries, line->end);
    }
    sort_distinct(&boundaries);
    vec_sort(&lines, by_name);
    AUTO_FREE const char **least = name_pieces(&lines, &boundaries, false);
    AUTO_FREE const char **greatest = name_pieces(&lines, &boundaries, true);
    for (size_t piece = 0; piece + 1 < boundaries.count; piece++)
        if (least[piece] && greatest[piece])
            vec_push(strcmp(least[piece], greatest[piece]) == 0 ? &functions->symbols : &reused->symbols,
                     (struct symbol){boundaries.items[piece], boundaries.items[piece + 1], least[piece],
                                     .has_size = true});
    symbol_table_finish(functions);
}

void symbols_free(struct symbols *symbols)
{
    symbol_table_free(&symbols->functions);
    symbol_table_free(&symbols->variables);
}
