#include "query/stack_table.h"

#include "store/tables.h"

struct loading {
    struct stack_table *table;
    struct id_map code_of_location;
    struct id_map node_of_row; /* of _callers: that of its innermost frame */
    int64_t unknown_code;
};

static uint32_t code_of(const struct loading *loading, uint64_t frame)
{
    return is_stray_frame(frame) ? (uint32_t)loading->unknown_code
                                 : id_map_get(&loading->code_of_location, frame);
}

/* Adds a node for each frame of a row from `first` on, and returns the innermost. */
static uint32_t add_frames(struct loading *loading, sqlite3_value **values, size_t first)
{
    struct stack_nodes *callers = &loading->table->callers;
    /* Only earlier rows are known, so a damaged database cannot make a cycle. */
    uint32_t node = id_map_get(&loading->node_of_row, (uint64_t)sqlite3_value_int64(values[FRAMES_PER_ROW]));
    for (size_t i = FRAMES_PER_ROW; i-- > first;) {
        uint64_t frame = (uint64_t)sqlite3_value_int64(values[i]);
        if (!frame)
            continue;
        vec_push(callers, (struct stack_node){code_of(loading, frame), node});
        node = (uint32_t)callers->count - 1;
    }
    return node;
}

static void add_callers(void *context, uint32_t id, sqlite3_value **values)
{
    struct loading *loading = context;
    uint32_t node = add_frames(loading, values, 0);
    vec_extend(&loading->node_of_row, (size_t)id + 1);
    loading->node_of_row.items[id] = node;
}

static void add_stack(void *context, uint32_t id, sqlite3_value **values)
{
    struct loading *loading = context;
    struct stack_node leaf = {code_of(loading, (uint64_t)sqlite3_value_int64(values[0])),
                              add_frames(loading, values, 1)};
    vec_extend(&loading->table->stacks, (size_t)id + 1);
    loading->table->stacks.items[id] = leaf;
}

static void loading_free(struct loading *loading)
{
    vec_free(&loading->code_of_location);
    vec_free(&loading->node_of_row);
}

struct error *stack_table_load(struct stack_table *table, struct database *database, long long base)
{
    CLEANUP(loading_free) struct loading loading = {.table = table};
    table->stacks.count = table->callers.count = 0;
    vec_extend(&table->callers, 1);
    TRY(database_integer(database, &loading.unknown_code,
                         "SELECT id & 0xffffffff FROM _code WHERE id " IN_RECORDING
                         " AND binary_id IS NULL AND is_return",
                         ID_RANGE(base)));
    TRY(load_id_map(database, base, "_locations", "code_id", &loading.code_of_location));
    TRY(scan_table(database, base, "_callers", "frame1, frame2, frame3, caller_id", add_callers, &loading));
    return scan_table(database, base, "_stacks", "location_id, frame2, frame3, caller_id", add_stack,
                      &loading);
}

void stack_table_free(struct stack_table *table)
{
    vec_free(&table->stacks);
    vec_free(&table->callers);
}
