/* Generates samples at the instructions of a real binary, so that no test depends on where perf's would fall.
 */
#pragma once

#include "query/report_rows.h"
#include "symbols/workshop.h"

#define HEAP UINT64_C(0x7f0000000000)

/* A file of tests/code/programs/. */
const char *probe_source(const char *name);
/* Builds `app` with -g. Skips the test without the compiler, which is the command's first word. */
void compile(const char *command, const char *source);
/* The same from C source text, with gcc -O2. */
void compile_text(const char *source);

/* Starts a recording of loads and stores in `app`. `arch` may be NULL. */
struct gen *start_recording(const char *path, const char *arch);
/* Writes perf.data, with a sample of the heap at each access in the functions whose names start with probe_.
 */
void sample_probes(bool exact, const char *arch);
/* The distinct fields that a function touched, sorted, with spaces between. */
const char *fields_of(const char *function);

struct touches {
    const char *function; /* its first access is the IP. NULL: the IP is in no binary */
    const char *variable; /* NULL: `offset` is in the heap */
    uint64_t offset;
    uint64_t step; /* from each touch to the next */
    int thread, count;
    bool store, hitm;
};

#define add_touches(g, ...) add_touches_with(g, (struct touches){__VA_ARGS__})
void add_touches_with(struct gen *g, struct touches touches);
