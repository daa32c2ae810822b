#include "symbols/go_table.h"

/* Each function of a damaged table could otherwise point at one long name, or one long list of values. */
enum { LONGEST_NAME = 1 << 14, LONGEST_VALUES = 1 << 20 };

struct go_function {
    uint64_t start, end;
    uint32_t name, files, lines, unit;
};

static uint64_t take_word(const struct go_table *table, struct cursor *bytes)
{
    return table->word_size == 8 ? cursor_u64(bytes) : cursor_u32(bytes);
}

/* An address or an offset in the index, and a function's own address, have this size. */
static uint64_t field_size(const struct go_table *table)
{
    return table->layout == GO_1_18 ? 4 : table->word_size;
}

static uint64_t take_field(const struct go_table *table, struct cursor *bytes)
{
    return field_size(table) == 8 ? cursor_u64(bytes) : cursor_u32(bytes);
}

static enum go_layout layout_of(uint32_t magic)
{
    return magic == 0xfffffffb                          ? GO_1_2
           : magic == 0xfffffffa                        ? GO_1_16
           : magic == 0xfffffff0 || magic == 0xfffffff1 ? GO_1_18
                                                        : GO_NO_TABLE;
}

static void read_parts(struct go_table *table, struct cursor bytes, struct cursor header)
{
    if (table->layout == GO_1_2) { /* all its offsets count from the start */
        struct cursor after_index = cursor_from(header, (2 * table->function_count + 1) * table->word_size);
        table->index = header;
        table->units = cursor_from(bytes, cursor_u32(&after_index));
        table->names = table->files = table->values = table->functions = bytes;
        return;
    }
    take_word(table, &header); /* the number of files */
    table->text_start = table->layout == GO_1_18 ? take_word(table, &header) : 0;
    table->names = cursor_from(bytes, take_word(table, &header));
    table->units = cursor_from(bytes, take_word(table, &header));
    table->files = cursor_from(bytes, take_word(table, &header));
    table->values = cursor_from(bytes, take_word(table, &header));
    table->index = table->functions = cursor_from(bytes, take_word(table, &header));
}

struct go_table go_table_over(struct cursor bytes)
{
    struct cursor header = bytes;
    struct go_table table = {.layout = layout_of(cursor_u32(&header))};
    uint16_t padding = cursor_u16(&header);
    table.quantum = cursor_u8(&header);
    table.word_size = cursor_u8(&header);
    if (!table.layout || padding || !table.quantum || table.quantum > 4 ||
        (table.word_size != 4 && table.word_size != 8))
        return (struct go_table){0};
    table.function_count = take_word(&table, &header);
    read_parts(&table, bytes, header);
    bool is_whole =
        table.function_count && table.function_count < cursor_left(&table.index) / (2 * field_size(&table)) &&
        !table.names.overrun && !table.units.overrun && !table.files.overrun && !table.values.overrun;
    return is_whole ? table : (struct go_table){0};
}

/* Fails unless the function agrees with the index about where it starts. */
static bool function_at(const struct go_table *table, uint64_t number, struct go_function *function)
{
    struct cursor index = cursor_from(table->index, 2 * number * field_size(table));
    uint64_t start = take_field(table, &index);
    struct cursor fields = cursor_from(table->functions, take_field(table, &index));
    *function = (struct go_function){.start = table->text_start + start,
                                     .end = table->text_start + take_field(table, &index)};
    bool agrees = take_field(table, &fields) == start;
    function->name = cursor_u32(&fields);
    cursor_take(&fields, 12); /* about its arguments and its frame */
    function->files = cursor_u32(&fields);
    function->lines = cursor_u32(&fields);
    cursor_u32(&fields);
    function->unit = table->layout == GO_1_2 ? 0 : cursor_u32(&fields);
    return agrees && !fields.overrun && function->start < function->end;
}

static struct cursor part_at(struct cursor bytes, uint64_t offset, size_t longest)
{
    bytes = cursor_from(bytes, offset);
    return cursor_part(&bytes, MIN(cursor_left(&bytes), longest));
}

static struct span text_at(struct cursor texts, uint64_t offset)
{
    struct cursor text = part_at(texts, offset, LONGEST_NAME);
    return cursor_string(&text);
}

void add_go_functions(const struct go_table *table, struct symbol_table *functions)
{
    size_t room = 2 * cursor_left(&table->names); /* hardly any two share a name */
    for (uint64_t i = 0; i < table->function_count; i++) {
        struct go_function function;
        struct span name =
            function_at(table, i, &function) ? text_at(table->names, function.name) : span_of("");
        if (name.length > room)
            break;
        room -= name.length;
        if (name.length)
            symbol_table_add(functions,
                             (struct symbol){.start = function.start, .end = function.end, .has_size = true},
                             name);
    }
    symbol_table_finish(functions);
}

/* A value that changes along a function's code, as pairs of a difference and a distance. */
struct steps {
    struct cursor pairs;
    uint64_t end; /* `value` holds up to here */
    uint32_t value;
    bool has_begun;
};

static struct steps steps_of(const struct go_table *table, const struct go_function *function,
                             uint32_t offset)
{
    return (struct steps){part_at(table->values, offset, offset ? LONGEST_VALUES : 0), function->start,
                          UINT32_MAX, false};
}

/* Addresses must not fall from one call to the next. Negative where there is none. */
static int32_t value_at(const struct go_table *table, struct steps *steps, uint64_t address)
{
    while (address >= steps->end) {
        uint32_t difference = (uint32_t)cursor_leb128(&steps->pairs, false);
        uint32_t distance = (uint32_t)cursor_leb128(&steps->pairs, false);
        if (steps->pairs.overrun || (!difference && steps->has_begun)) {
            *steps = (struct steps){.end = UINT64_MAX, .value = UINT32_MAX};
            break;
        }
        steps->value += difference & 1 ? ~(difference >> 1) : difference >> 1;
        steps->end += (uint64_t)distance * table->quantum;
        steps->has_begun = true;
    }
    return (int32_t)steps->value;
}

static struct span file_name(const struct go_table *table, const struct go_function *function, int32_t number)
{
    struct cursor entry = cursor_from(table->units, 4 * ((uint64_t)function->unit + (uint32_t)number));
    uint32_t offset = cursor_u32(&entry);
    return number < (table->layout == GO_1_2) || entry.overrun ? span_of("") : text_at(table->files, offset);
}

/* Answers the queries from `query` on that lie in the function, and returns the next. */
static struct source_query *place_queries(const struct go_table *table, const struct go_function *function,
                                          struct source_query *query, const struct source_query *end,
                                          struct string_pool *names)
{
    struct steps files = steps_of(table, function, function->files);
    struct steps lines = steps_of(table, function, function->lines);
    for (; query < end && query->address < function->end; query++) {
        if (query->address < function->start)
            continue;
        struct span file = file_name(table, function, value_at(table, &files, query->address));
        int32_t line = value_at(table, &lines, query->address);
        if (file.length && line > 0)
            query->position = (struct source_position){string_pool_add(names, file), (uint32_t)line};
    }
    return query;
}

void find_go_lines(const struct go_table *table, struct source_answers *answers, struct string_pool *names)
{
    if (!answers->queries.count)
        return;
    sort_source_queries(answers);
    struct source_query *query = answers->queries.items;
    const struct source_query *end = query + answers->queries.count;
    struct go_function function;
    for (uint64_t i = 0; i < table->function_count && query < end; i++)
        if (function_at(table, i, &function))
            query = place_queries(table, &function, query, end, names);
}
