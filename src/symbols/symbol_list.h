/* The two lists of symbols that come as text: the kernel's kallsyms, and a JIT's /tmp/perf-PID.map. */
#pragma once

#include "symbols/symbol_table.h"

/* All zeros is empty. */
struct symbols {
    struct symbol_table functions, variables;
};

/* Reads the symbols of one module or, if `module` is NULL, of the kernel itself. Other lines are passed over.
 */
void parse_kallsyms(struct span text, const char *module, struct symbols *symbols);
/* Whether any line has the form, be its address hidden or not. */
bool is_kallsyms(struct span text);
/* Fails if there is no such symbol, or its address is hidden. */
bool kallsyms_address(struct span text, const char *name, uint64_t *address);
/* Where lines overlap, the later one wins. */
void parse_jit_map(struct span text, struct symbol_table *functions);
void symbols_free(struct symbols *symbols);
