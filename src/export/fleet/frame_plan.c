/* The plan of stack_frames: walks from each stack up the tree of callers. */
#include "export/fleet/plan.h"

enum { COLUMN_STACK_ID, COLUMN_LOCATION, COLUMN_CALLER };
enum { FIELD_STACK_ID, FIELD_DEPTH, FIELD_FRAME };

/* Callers with neighbouring ids were first seen in one stack, so they are fetched together. */
enum { BLOCK_BITS = 5, BLOCK_SIZE = 1 << BLOCK_BITS, CACHED_BLOCKS = 1 << 16 };
enum { CACHED_LOCATIONS = 1 << 18 };
enum { LEVEL_BITS = 10 }; /* a frame is location << 10 | inline level, as in the view */

struct caller {
    uint32_t location, caller;
};

struct caller_block {
    uint32_t tag; /* its number plus one */
    struct caller callers[BLOCK_SIZE];
};

struct inline_count {
    uint32_t location, levels;
};

/* The caches are direct-mapped, and only the pages that they touch take memory. */
struct walk {
    struct select callers, inlines;
    struct caller_block *blocks;
    struct inline_count *counts;
};

static void start(struct view_scan *scan)
{
    struct walk *walk = xmalloc(sizeof *walk);
    *walk = (struct walk){
        .callers = select_in_recording(
            scan->rows.database, "SELECT id, location_id, caller_id FROM _callers WHERE id BETWEEN ?1 AND ?2",
            scan->base),
        .inlines = select_in_recording(scan->rows.database,
                                       "SELECT count(*) FROM _locations l JOIN _inlines i "
                                       "ON l.id = ?1 AND i.code_id = :base + l.code_id",
                                       scan->base),
        .blocks = xcalloc(CACHED_BLOCKS, sizeof *walk->blocks),
        .counts = xcalloc(CACHED_LOCATIONS, sizeof *walk->counts),
    };
    scan->state = walk;
    batch_add_field(&scan->batch, "depth", false, false);
    batch_add_field(&scan->batch, "frame", false, false);
}

static void end_question(struct view_scan *scan, struct select *query)
{
    sqlite3_reset(query->statement);
    scan->rows.error = error_first(scan->rows.error, take_failure(query));
}

static void load_block(struct view_scan *scan, struct caller_block *block, uint32_t number)
{
    struct select *rows = &((struct walk *)scan->state)->callers;
    long long first = scan->base + (long long)number * BLOCK_SIZE;
    *block = (struct caller_block){.tag = number + 1};
    sqlite3_bind_int64(rows->statement, 1, first);
    sqlite3_bind_int64(rows->statement, 2, first + BLOCK_SIZE - 1);
    while (select_next(rows))
        block->callers[select_id(rows, 0) % BLOCK_SIZE] =
            (struct caller){select_id(rows, 1), select_id(rows, 2)};
    end_question(scan, rows);
}

static struct caller find_caller(struct view_scan *scan, uint32_t id)
{
    uint32_t number = id >> BLOCK_BITS;
    struct caller_block *block = &((struct walk *)scan->state)->blocks[number % CACHED_BLOCKS];
    if (block->tag != number + 1)
        load_block(scan, block, number);
    return block->callers[id % BLOCK_SIZE];
}

static uint32_t inline_levels(struct view_scan *scan, uint32_t location)
{
    struct walk *walk = scan->state;
    struct inline_count *count = &walk->counts[location % CACHED_LOCATIONS];
    if (count->location != location) {
        sqlite3_bind_int64(walk->inlines.statement, 1, scan->base + location);
        *count =
            (struct inline_count){location, select_next(&walk->inlines) ? select_id(&walk->inlines, 0) : 0};
        end_question(scan, &walk->inlines);
    }
    return count->levels;
}

/* The inlined functions come first, from level 1, and then level 0: the function that holds them. */
static void add_location(struct view_scan *scan, int64_t stack_id, size_t leaf_row, uint32_t location)
{
    uint32_t levels = inline_levels(scan, location);
    size_t row = batch_add_rows(&scan->batch, (size_t)levels + 1);
    struct field *fields = scan->batch.fields.items;
    for (uint32_t i = 0; i <= levels; i++, row++) {
        field_set_integer(&fields[FIELD_STACK_ID], row, stack_id, true);
        field_set_integer(&fields[FIELD_DEPTH], row, (int64_t)(row - leaf_row), true);
        field_set_integer(&fields[FIELD_FRAME], row,
                          (int64_t)location << LEVEL_BITS | (i < levels ? i + 1 : 0), true);
    }
}

static void add_rows(struct view_scan *scan)
{
    int64_t stack_id = select_integer(&scan->rows, COLUMN_STACK_ID);
    size_t leaf_row = scan->batch.rows;
    add_location(scan, stack_id, leaf_row, select_id(&scan->rows, COLUMN_LOCATION));
    for (uint32_t id = select_id(&scan->rows, COLUMN_CALLER); id;) {
        struct caller node = find_caller(scan, id);
        if (!node.location || node.caller >= id) {
            fail_as_damaged(&scan->rows, "a stack's callers are missing or form a loop");
            return;
        }
        add_location(scan, stack_id, leaf_row, node.location);
        id = node.caller;
    }
}

static void finish(struct view_scan *scan)
{
    struct walk *walk = scan->state;
    error_free(select_end(&walk->callers));
    error_free(select_end(&walk->inlines));
    free(walk->blocks);
    free(walk->counts);
    free(walk);
}

static const struct lookup_plan by_frame = {
    "frame",
    "SELECT l.ip, b.dso, CASE WHEN c.binary_id THEN c.offset END AS dso_offset, o.dso_addr, "
    "(SELECT name FROM _names WHERE id = :base + iif(i.level, i.symbol_id, o.symbol_id)) AS symbol, "
    "(SELECT name FROM _names WHERE id = :base + iif(i.level, i.file_id, o.outer_file_id)) AS file, "
    "iif(i.level, i.line, o.outer_line) AS line, i.level IS NOT NULL AS inlined, "
    "CASE l.origin WHEN 0 THEN 'sample' WHEN 1 THEN 'callchain' WHEN 2 THEN 'lbr' "
    "WHEN 3 THEN 'lbr_stitched' WHEN 4 THEN 'dwarf' END AS origin "
    "FROM _locations l LEFT JOIN _code c ON c.id = :base + l.code_id "
    "LEFT JOIN _binaries b ON b.id = :base + c.binary_id LEFT JOIN _sources o ON o.id = c.id "
    "LEFT JOIN _inlines i ON i.code_id = c.id AND i.level = :key & 1023 WHERE l.id = :base + (:key >> 10)"};

static const struct lookup_plan *const lookups[] = {&by_frame, NULL};
static const struct expander expander = {start, add_rows, finish};

const struct view_plan stack_frames_plan = {
    .sql = "SELECT id AS stack_id, location_id AS _location, caller_id AS _caller FROM _stacks WHERE "
           "id " IN_BASE,
    .expander = &expander,
    .lookups = lookups,
};
