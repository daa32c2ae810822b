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
bool has_visible_address(struct span text);
/* Fails if there is no such symbol, or its address is hidden. */
bool kallsyms_address(struct span text, const char *name, uint64_t *address);
/*
 * Where a process's own list and the one that it inherited overlap, its own counts. A list has no times, so
 * where it gives one address several names, none does; `reused` gets those addresses.
 */
void parse_jit_maps(struct span own, struct span inherited, struct symbol_table *functions,
                    struct symbol_table *reused);
void symbols_free(struct symbols *symbols);
