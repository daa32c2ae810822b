/* Named address ranges. */
#pragma once

#include "base/arena.h"

struct symbol {
    uint64_t start, end;
    const char *name; /* mangled */
    uint32_t merit;   /* of several names for one address, the highest is its name */
    bool has_size;    /* if not, it reaches to the next symbol, and `end` is only a bound */
    bool is_local;
    bool is_repeated; /* the private symbols of several files have this name and this address */
};

/* All zeros is empty. */
struct symbol_table {
    VEC(struct symbol) symbols;
    VEC(struct symbol) aliases; /* the other names of an address, by `start` */
    struct arena names;
};

/* Copies the name. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol, struct span name);
/* Call after the last addition. */
void symbol_table_finish(struct symbol_table *table);
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
/* The other names of one of the table's symbols. */
const struct symbol *symbol_table_aliases(const struct symbol_table *table, const struct symbol *symbol,
                                          size_t *count);
void symbol_table_free(struct symbol_table *table);
