#include "symbols/jitdump.h"

enum { HEADER_SIZE = 40, ENTRY_HEADER_SIZE = 16, FLAG_CYCLE_TIMES = 1 };
enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO, CODE_CLOSE, CODE_UNWINDING_INFO };

/* V8 and LLVM add the size of the ELF header that `perf inject` writes to each line's address. V8 marks its
 * files. */
#define V8_MARK 0xdeadbeefU
enum { LINE_SKEW = 0x40 };

/* Then no function has a line in its first bytes, and some have one right after those, or past their end. */
static bool shows_skew(struct jitdump dump)
{
    bool shows = false;
    for (struct jit_function function; jitdump_next(&dump, &function);) {
        struct cursor table = function.lines;
        for (uint64_t left = cursor_u64(&table); left && !table.overrun; left--) {
            uint64_t offset = cursor_u64(&table) - function.address;
            if (offset < LINE_SKEW)
                return false;
            shows |= offset == LINE_SKEW || offset > function.size;
            cursor_take(&table, 8);
            cursor_string(&table);
        }
    }
    return shows;
}

bool jitdump_open(struct jitdump *dump, struct span bytes)
{
    bool is_big_endian = span_starts_with(bytes, "JiTD");
    if (!is_big_endian && !span_starts_with(bytes, "DTiJ"))
        return false;
    struct cursor file = cursor_over(bytes.text, bytes.length, is_big_endian);
    struct cursor header = cursor_from(file, 8);
    uint32_t size = cursor_u32(&header);
    cursor_u32(&header); /* the machine */
    *dump = (struct jitdump){.start = file.at, .rest = cursor_from(file, size)};
    dump->line_skew = cursor_u32(&header) == V8_MARK ? LINE_SKEW : 0;
    cursor_u32(&header); /* the pid */
    dump->created = cursor_u64(&header);
    dump->has_cycle_times = cursor_u64(&header) & FLAG_CYCLE_TIMES;
    return size >= HEADER_SIZE && !dump->rest.overrun;
}

/*
 * Node 20 may write freed memory in place of a file's name. The NUL bytes in that throw a reader out of step,
 * and so the entries end elsewhere than the table does, but for its padding.
 */
static bool is_garbled(struct cursor table)
{
    for (uint64_t left = cursor_u64(&table); left && !table.overrun; left--) {
        cursor_take(&table, 16); /* the address, the line and the column */
        cursor_string(&table);
    }
    return table.overrun || cursor_left(&table) >= sizeof(uint64_t);
}

static bool read_load(struct jitdump *dump, struct cursor body, struct jit_function *function)
{
    cursor_take(&body, 16); /* pid, tid and the address again */
    function->address = cursor_u64(&body);
    function->size = cursor_u64(&body);
    function->index = cursor_u64(&body);
    function->name = cursor_string(&body);
    function->position = (uint64_t)(body.at - dump->start);
    if (dump->lines_address == function->address) {
        function->lines = dump->lines;
        dump->lines = (struct cursor){0};
    }
    return !body.overrun && function->size <= cursor_left(&body);
}

static bool read_move(struct cursor body, struct jit_function *function)
{
    cursor_take(&body, 24); /* pid, tid, the address again, and the old address */
    function->is_move = true;
    function->address = cursor_u64(&body);
    function->size = cursor_u64(&body);
    function->index = cursor_u64(&body);
    return !body.overrun;
}

bool jitdump_next(struct jitdump *dump, struct jit_function *function)
{
    while (cursor_left(&dump->rest) && !dump->is_damaged) {
        uint32_t type = cursor_u32(&dump->rest);
        uint64_t size = cursor_u32(&dump->rest);
        *function = (struct jit_function){.time = cursor_u64(&dump->rest)};
        struct cursor body = cursor_part(&dump->rest, size - ENTRY_HEADER_SIZE);
        dump->is_damaged = body.overrun;
        dump->unwind_tables += type == CODE_UNWINDING_INFO;
        if (type == CODE_DEBUG_INFO) {
            dump->lines_address = cursor_u64(&body);
            bool is_usable = body.overrun || !is_garbled(body);
            dump->lines = is_usable ? body : (struct cursor){0};
            dump->garbled_tables += !is_usable;
        } else if (type == CODE_LOAD || type == CODE_MOVE) {
            bool is_whole = type == CODE_LOAD ? read_load(dump, body, function) : read_move(body, function);
            dump->is_damaged |= !is_whole || function->size > UINT64_MAX - function->address;
            if (!dump->is_damaged && function->size)
                return true;
        }
    }
    return false;
}

void add_jitdump_functions(struct jitdump dump, struct symbol_table *functions)
{
    for (struct jit_function f; jitdump_next(&dump, &f);)
        if (!f.is_move && f.name.length)
            symbol_table_add(
                functions, (struct symbol){.start = f.position, .end = f.position + f.size, .has_size = true},
                f.name);
    symbol_table_finish(functions);
}

/* A line holds from its address to the next line's. */
struct jit_line {
    uint64_t offset, order;
    uint32_t line;
    struct span file;
};

struct jit_lines {
    struct jit_line *items;
    size_t count, capacity;
};

static int by_offset(const void *left, const void *right)
{
    const struct jit_line *a = left;
    const struct jit_line *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->order, b->order);
}

static void read_lines(const struct jitdump *dump, const struct jit_function *function,
                       struct jit_lines *lines)
{
    struct cursor table = function->lines;
    struct span file = {"", 0};
    for (uint64_t left = cursor_u64(&table); left && !table.overrun; left--) {
        uint64_t offset = cursor_u64(&table) - dump->line_skew - function->address;
        int32_t line = (int32_t)cursor_u32(&table);
        cursor_u32(&table); /* the column */
        struct span name = cursor_string(&table);
        file = span_is(name, "\xff") ? file : name; /* which stands for the file before */
        if (!table.overrun)
            vec_push(lines, (struct jit_line){offset, lines->count, (uint32_t)MAX(line, 0), file});
    }
    vec_sort(lines, by_offset);
}

/* Answers the queries from `query` on that lie in the function, and returns the next. */
static struct source_query *place_queries(const struct jitdump *dump, const struct jit_function *function,
                                          struct source_query *query, const struct source_query *end,
                                          struct string_pool *names)
{
    AUTO_VEC struct jit_lines lines = {0};
    read_lines(dump, function, &lines);
    for (size_t next = 0; query < end && query->address - function->position < function->size; query++) {
        while (next < lines.count && lines.items[next].offset <= query->address - function->position)
            next++;
        const struct jit_line *line = next ? &lines.items[next - 1] : NULL;
        if (line && line->line && line->file.length)
            query->position = (struct source_position){string_pool_add(names, line->file), line->line};
    }
    return query;
}

void find_jitdump_lines(struct jitdump dump, struct source_answers *answers, struct string_pool *names)
{
    if (!answers->queries.count)
        return;
    sort_source_queries(answers);
    dump.line_skew = dump.line_skew || shows_skew(dump) ? LINE_SKEW : 0;
    struct source_query *query = answers->queries.items;
    const struct source_query *end = query + answers->queries.count;
    for (struct jit_function function; query < end && jitdump_next(&dump, &function);) {
        while (query < end && query->address < function.position)
            query++;
        if (!function.is_move && query < end && query->address - function.position < function.size)
            query = place_queries(&dump, &function, query, end, names);
    }
}
