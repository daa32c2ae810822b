/* The plan of stack_frames: walks from each stack up the tree of callers. */
#include "export/fleet/plan.h"
#include "store/tables.h"

enum { FIELD_STACK_ID, FIELD_DEPTH, FIELD_FRAME, FIELD_IP };

/* Callers with neighbouring ids were first seen in one stack, so they are fetched together. */
enum { BLOCK_BITS = 4, BLOCK_SIZE = 1 << BLOCK_BITS, CACHED_BLOCKS = 1 << 15 };
enum { CACHED_LOCATIONS = 1 << 18 };
enum { LEVEL_BITS = 10 }; /* a frame is location << 10 | inline level, as in the view; a stray one is 0 */

/* A row of _stacks or of _callers. */
struct frame_row {
    uint64_t frames[FRAMES_PER_ROW];
    uint32_t caller;
};

struct caller_block {
    uint32_t tag; /* its number plus one */
    struct frame_row callers[BLOCK_SIZE];
};

struct frame_place {
    uint32_t location, inline_levels;
    int64_t ip;
    bool has_ip;
};

/* The caches are direct-mapped, and only the pages that they touch take memory. */
struct walk {
    struct select callers, locations;
    struct caller_block *blocks;
    struct frame_place *places;
};

static void start(struct view_scan *scan)
{
    struct walk *walk = xmalloc(sizeof *walk);
    *walk = (struct walk){
        .callers = select_in_recording(
            scan->rows.database,
            "SELECT id, frame1, frame2, frame3, caller_id FROM _callers WHERE id BETWEEN ?1 AND ?2",
            scan->base),
        .locations = select_in_recording(scan->rows.database,
                                         "SELECT l.ip, count(i.level), l.code_id FROM (SELECT ip, code_id "
                                         "FROM _locations WHERE id = ?1) l "
                                         "LEFT JOIN _inlines i ON i.code_id = :base + l.code_id",
                                         scan->base),
        .blocks = xcalloc(CACHED_BLOCKS, sizeof *walk->blocks),
        .places = xcalloc(CACHED_LOCATIONS, sizeof *walk->places),
    };
    scan->state = walk;
    batch_add_field(&scan->batch, "depth", false, false);
    batch_add_field(&scan->batch, "frame", false, false);
    batch_add_field(&scan->batch, "ip", false, false);
}

/* Both queries have the id first. */
static struct frame_row frame_row_of(const struct select *rows)
{
    struct frame_row row = {.caller = select_id(rows, 1 + FRAMES_PER_ROW)};
    for (int i = 0; i < FRAMES_PER_ROW; i++)
        row.frames[i] = (uint64_t)select_integer(rows, 1 + i);
    return row;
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
        block->callers[select_id(rows, 0) % BLOCK_SIZE] = frame_row_of(rows);
    end_question(scan, rows);
}

static struct frame_row find_caller(struct view_scan *scan, uint32_t id)
{
    uint32_t number = id >> BLOCK_BITS;
    struct caller_block *block = &((struct walk *)scan->state)->blocks[number % CACHED_BLOCKS];
    if (block->tag != number + 1)
        load_block(scan, block, number);
    return block->callers[id % BLOCK_SIZE];
}

static struct frame_place place_of_frame(struct view_scan *scan, uint64_t frame)
{
    if (is_stray_frame(frame))
        return (struct frame_place){.ip = (int64_t)frame, .has_ip = true};
    struct walk *walk = scan->state;
    struct select *row = &walk->locations;
    struct frame_place *place = &walk->places[frame % CACHED_LOCATIONS];
    if (place->location != frame) {
        sqlite3_bind_int64(row->statement, 1, scan->base + (long long)frame);
        if (select_next(row) && !select_is_null(row, 2))
            *place = (struct frame_place){(uint32_t)frame, select_id(row, 1), select_integer(row, 0),
                                          !select_is_null(row, 0)};
        else
            fail_as_damaged(row, "a stack's frame is missing");
        end_question(scan, row);
    }
    return *place;
}

/* The inlined functions come first, from level 1, and then level 0: the function that holds them. */
static void add_place(struct view_scan *scan, int64_t stack_id, size_t leaf_row, struct frame_place place)
{
    uint32_t levels = place.inline_levels;
    size_t row = batch_add_rows(&scan->batch, (size_t)levels + 1);
    struct field *fields = scan->batch.fields.items;
    for (uint32_t i = 0; i <= levels; i++, row++) {
        field_set_integer(&fields[FIELD_STACK_ID], row, stack_id, true);
        field_set_integer(&fields[FIELD_DEPTH], row, (int64_t)(row - leaf_row), true);
        field_set_integer(&fields[FIELD_FRAME], row,
                          (int64_t)place.location << LEVEL_BITS | (i < levels ? i + 1 : 0), true);
        field_set_integer(&fields[FIELD_IP], row, place.ip, place.has_ip);
    }
}

static void add_rows(struct view_scan *scan)
{
    int64_t stack_id = select_integer(&scan->rows, 0);
    size_t leaf_row = scan->batch.rows;
    for (struct frame_row row = frame_row_of(&scan->rows);;) {
        for (size_t i = 0; i < FRAMES_PER_ROW && row.frames[i]; i++)
            add_place(scan, stack_id, leaf_row, place_of_frame(scan, row.frames[i]));
        uint32_t id = row.caller;
        if (!id)
            return;
        row = find_caller(scan, id);
        if (!row.frames[0] || row.caller >= id) {
            fail_as_damaged(&scan->rows, "a stack's callers are missing or form a loop");
            return;
        }
    }
}

static void finish(struct view_scan *scan)
{
    struct walk *walk = scan->state;
    error_free(select_end(&walk->callers));
    error_free(select_end(&walk->locations));
    free(walk->blocks);
    free(walk->places);
    free(walk);
}

static const struct lookup_plan by_frame = {
    "frame", "SELECT b.dso, CASE WHEN c.binary_id THEN c.offset END AS dso_offset, o.dso_addr, "
             "(SELECT name FROM _names WHERE id = :base + iif(i.level, i.symbol_id, o.symbol_id)) AS symbol, "
             "(SELECT name FROM _names WHERE id = :base + iif(i.level, i.file_id, o.outer_file_id)) AS file, "
             "iif(i.level, i.line, o.outer_line) AS line, i.level IS NOT NULL AS inlined, "
             "CASE ifnull(l.origin, 1) WHEN 0 THEN 'sample' WHEN 1 THEN 'callchain' WHEN 2 THEN 'lbr' "
             "WHEN 3 THEN 'lbr_stitched' WHEN 4 THEN 'dwarf' END AS origin "
             "FROM (SELECT 1) LEFT JOIN _locations l ON l.id = :base + (:key >> 10) "
             "LEFT JOIN _code c ON c.id = :base + l.code_id "
             "LEFT JOIN _binaries b ON b.id = :base + c.binary_id LEFT JOIN _sources o ON o.id = c.id "
             "LEFT JOIN _inlines i ON i.code_id = c.id AND i.level = :key & 1023"};

static const struct lookup_plan *const lookups[] = {&by_frame, NULL};
static const struct expander expander = {start, add_rows, finish};

const struct view_plan stack_frames_plan = {
    .sql = "SELECT id AS stack_id, location_id AS _1, frame2 AS _2, frame3 AS _3, caller_id AS _caller "
           "FROM _stacks WHERE id " IN_BASE,
    .expander = &expander,
    .lookups = lookups,
};
