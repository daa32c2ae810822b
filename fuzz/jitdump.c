/* A jitdump file. */
#include "fuzz.h"

#include "symbols/jitdump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitdump dump;
    if (!jitdump_open(&dump, (struct span){(const char *)data, size}))
        return 0;
    CLEANUP(symbol_table_free) struct symbol_table functions = {0};
    CLEANUP(string_pool_free) struct string_pool names = {0};
    struct source_answers answers = {0};
    add_jitdump_functions(dump, &functions);
    struct jitdump rest = dump;
    for (struct jit_function f; jitdump_next(&rest, &f);) {
        REQUIRE(f.address < f.address + f.size);
        if (f.is_move)
            continue;
        touch(data + f.position, f.size);
        const struct symbol *found = symbol_table_find(&functions, f.position + f.size - 1);
        REQUIRE(f.name.length ? found && span_is(f.name, found->name) : !found);
        vec_push(&answers.queries, (struct source_query){.address = f.position + f.size / 2});
    }
    find_jitdump_lines(dump, &answers, &names);
    vec_each (query, &answers.queries)
        REQUIRE(!query->position.file == !query->position.line);
    vec_free(&answers.queries);
    return 0;
}
