/* Text, read as kallsyms and as a JIT map. */
#include "fuzz.h"

#include "symbols/symbol_list.h"

static void require_usable(const struct symbol_table *table)
{
    vec_each (symbol, &table->symbols) {
        touch_string(symbol->name);
        REQUIRE(symbol == table->symbols.items || symbol[-1].end <= symbol->start);
        REQUIRE(symbol->start >= symbol->end || symbol_table_find(table, symbol->start) == symbol);
    }
}

static void try_kallsyms(struct span text, const char *module)
{
    struct symbols symbols = {0};
    parse_kallsyms(text, module, &symbols);
    require_usable(&symbols.functions);
    require_usable(&symbols.variables);
    symbols_free(&symbols);
}

static void try_jit_maps(struct span own, struct span inherited)
{
    struct symbol_table functions = {0};
    struct symbol_table reused = {0};
    parse_jit_maps(own, inherited, &functions, &reused);
    require_usable(&functions);
    require_usable(&reused);
    symbol_table_free(&functions);
    symbol_table_free(&reused);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    uint64_t address;
    try_kallsyms(text, NULL);
    try_kallsyms(text, "m");
    REQUIRE(!kallsyms_address(text, "_text", &address) || address);
    try_jit_maps(text, span_of(""));
    try_jit_maps((struct span){text.text, size / 2}, (struct span){text.text + size / 2, size - size / 2});
    return 0;
}
