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

/* A line that is added at the end wins over all that it overlaps. */
static void try_jit_map(struct span text)
{
    struct symbol_table functions = {0};
    parse_jit_map(text, &functions);
    require_usable(&functions);
    uint64_t address = functions.symbols.count ? functions.symbols.items[0].start : 0;
    symbol_table_free(&functions);

    AUTO_TEXT longer = {0};
    text_add_bytes(&longer, text.text, text.length);
    text_format(&longer, "\n%llx 1 latest", (unsigned long long)address);
    functions = (struct symbol_table){0};
    parse_jit_map((struct span){longer.items, longer.count}, &functions);
    const struct symbol *found = symbol_table_find(&functions, address);
    REQUIRE(found && same_text(found->name, "latest"));
    symbol_table_free(&functions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    uint64_t address;
    try_kallsyms(text, NULL);
    try_kallsyms(text, "m");
    REQUIRE(!kallsyms_address(text, "_text", &address) || address);
    try_jit_map(text);
    return 0;
}
