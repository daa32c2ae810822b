/* Generated recordings of programs/walks.c: measured loads in one function, beside samples of time. */
#pragma once

#include "code/probes.h"

enum { MIB = 1 << 20 };

struct patient {
    const char *function;
    uint64_t span, step; /* its loads are at random multiples of `step` below `span` */
    int loads;
    int own_time, other_time; /* samples at those loads, and in `compute` */
    struct gen_access access;
};

const char *walks_source(void);
/* Builds `app` from it, with loops that are neither unrolled nor vectorized. */
void compile_walks(const char *compiler);
/* The address of a function's first access. */
uint64_t first_access_of(const char *function);
/* Imports a recording of this name. */
void import_patient(const char *name, struct patient patient);
