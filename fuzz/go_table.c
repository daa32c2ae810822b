/* A .gopclntab section, in both byte orders. */
#include "fuzz.h"

#include "symbols/go_table.h"

static void try_table(struct go_table table)
{
    CLEANUP(symbol_table_free) struct symbol_table functions = {0};
    CLEANUP(string_pool_free) struct string_pool names = {0};
    struct source_answers answers = {0};
    add_go_functions(&table, &functions);
    vec_each (function, &functions.symbols) {
        touch_string(function->name);
        REQUIRE(function->start < function->end);
        vec_push(&answers.queries, (struct source_query){.address = function->start});
        vec_push(&answers.queries, (struct source_query){.address = function->end - 1});
    }
    find_go_lines(&table, &answers, &names);
    vec_each (query, &answers.queries)
        REQUIRE(!query->position.file == !query->position.line);
    vec_free(&answers.queries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_table(go_table_over(cursor_over(data, size, false)));
    try_table(go_table_over(cursor_over(data, size, true)));
    return 0;
}
