/* An ELF file, for what leads from it to other things: dwz's links, Go's table and the ends of .eh_frame. Or
 * else a mangled name. */
#include "fuzz.h"

#include "symbols/demangle.h"
#include "symbols/go_table.h"
#include "symbols/supplement.h"

/* libiberty's time and depth grow faster than a name's length. */
enum { LONGEST_NAME = 48 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = xstrndup((const char *)data, MIN(size, LONGEST_NAME));
    AUTO_FREE char *plain = starts_with(name, "_R") ? NULL : demangle(name);
    touch_string(plain);
    struct elf_file *file = elf_file_from_memory("input", xmemdup(data, size), size);
    if (!file)
        return 0;
    struct supplement_link link = supplement_link_of(file);
    touch_string(link.path);
    REQUIRE(!link.path == !link.id.size);
    struct go_table table = go_table_of(file);
    touch(table.index.at, cursor_left(&table.index));
    Dwarf_CFI *rules = elf_file_unwind_rules(file);
    if (rules)
        dwarf_cfi_end(rules);
    elf_file_close(file);
    return 0;
}
