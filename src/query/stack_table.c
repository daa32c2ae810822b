#include "query/stack_table.h"

struct loading {
    struct stack_nodes *nodes;
    const struct id_map *code_of_location;
    size_t caller_count; /* 0 while the callers themselves are loaded */
};

static void add_node(void *context, uint32_t id, sqlite3_value **values)
{
    struct loading *loading = context;
    uint64_t caller = (uint64_t)sqlite3_value_int64(values[1]);
    vec_extend(loading->nodes, (size_t)id + 1);
    /* The check keeps a damaged database from making a cycle. */
    loading->nodes->items[id] = (struct stack_node){
        id_map_get(loading->code_of_location, (uint64_t)sqlite3_value_int64(values[0])),
        caller < (loading->caller_count ? loading->caller_count : id) ? (uint32_t)caller : 0};
}

struct error *stack_table_load(struct stack_table *table, struct database *database, long long base)
{
    AUTO_VEC struct id_map code_of_location = {0};
    table->stacks.count = table->callers.count = 0;
    vec_extend(&table->callers, 1);
    TRY(load_id_map(database, base, "_locations", "code_id", &code_of_location));
    TRY(scan_table(database, base, "_callers", "location_id, caller_id", add_node,
                   &(struct loading){&table->callers, &code_of_location, 0}));
    return scan_table(database, base, "_stacks", "location_id, caller_id", add_node,
                      &(struct loading){&table->stacks, &code_of_location, table->callers.count});
}

void stack_table_free(struct stack_table *table)
{
    vec_free(&table->stacks);
    vec_free(&table->callers);
}
