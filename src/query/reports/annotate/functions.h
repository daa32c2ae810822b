/* The functions whose code is stored: which one holds some code, and which are the costliest. */
#pragma once

#include "query/result.h"
#include "query/select/selection.h"

#define FUNCTION_TABLES (CODE_TABLES | TABLE_BIT(TABLE_FUNCTIONS))

/* All zeros is empty. */
struct function_index {
    const struct tables *tables;
    struct interner by_start;
};

MUST_USE struct error *function_index_build(struct function_index *index, struct dataset *dataset);
/* 0 if its code is not stored. */
uint32_t function_of_code(const struct function_index *index, uint64_t code);
void function_index_free(struct function_index *index);

struct weighed_function {
    uint32_t id;   /* 0: its code is not stored */
    uint32_t code; /* some of it */
    sum_t weight;
};

struct weighed_functions {
    struct weighed_function *items;
    size_t count, capacity;
    bool hold_inlined; /* no function has the name; these are those that it was inlined into */
};

/*
 * The sampled functions of a selection's one recording, the costliest first. With a name, which may have
 * stars, it is those of that name, sampled or not; or else those that hold its inlined code.
 */
MUST_USE struct error *rank_functions(const struct selection *selection, const char *name,
                                      struct weighed_functions *functions);
/* Why a function's code is not stored, and what to do. */
MUST_USE struct error *explain_missing_code(const struct selection *selection, uint32_t code);
