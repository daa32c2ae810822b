/* Picks the frame of an allocation's stack that a user would change, as in "add_order (shop.c:42)". */
#pragma once

#include "model/tables.h"

#define SITE_TABLES                                                                                          \
    (CODE_TABLES | TABLE_BIT(TABLE_ORIGINS) | TABLE_BIT(TABLE_STACKS) | TABLE_BIT(TABLE_CALLERS) |           \
     TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_INLINES) | TABLE_BIT(TABLE_TARGETS))

/* Whether a function is the way into an allocator, such as malloc() or `operator new`. NULL is allowed. */
bool enters_allocator(const char *function);
/* Whether a frame, inlined or not, is of the C library, a language's standard library or an allocator. */
bool is_standard_frame(const struct tables *tables, struct inline_row frame);

/* The user's own say in which frames may be sites. `symbol` and `file` are names. */
struct site_sieve {
    bool (*accepts)(void *context, uint32_t code, uint32_t symbol, uint32_t file);
    void *context;
};

/* Fills `sites` anew. A stack of which the sieve accepts nothing gets the site that it has without one. */
void name_sites(struct tables *tables, const struct site_sieve *sieve);
