/* Builds the programs in programs/, and records them with perf or lays them out in a generated recording. */
#pragma once

#include "support/harness.h"

#define FAULTS "-e page-faults:u -c 1 -d"
#define APP_BIAS UINT64_C(0x555500000000)
enum { PID = 70 };

/* What the samples of touch.c's two functions are called, with every kind of name. */
#define TOUCHES                                                                                              \
    "SELECT symbol, line IS NOT NULL, data_member FROM (SELECT * FROM mem_samples WHERE dso LIKE '%/app%' "  \
    "AND data_mapping = '[anon]' ORDER BY time DESC LIMIT 2) ORDER BY time"
#define FULLY_NAMED "private_function|1|pages[1].flag\npublic_function|1|pages[2].flag"
#define ONLY_SYMBOLS "private_function|0|NULL\npublic_function|0|NULL"
#define UNNAMED "NULL|0|NULL\nNULL|0|NULL"

const char *program(const char *name);
/* Compiles a program to `app`. Skips the test without the compiler, which is the command's first word, or the
 * linker. */
void build(const char *command, const char *name);
/* Writes perf.data and returns what the program printed. Skips the test where perf may not record. */
const char *record(const char *options, const char *command);
/* The line of a program that holds `text`. */
int line_of(const char *name, const char *text);

/* These ask binutils. */
uint64_t address_of(const char *path, const char *symbol);
const char *build_id_of(const char *path);
/* "ab/cdef", as in a .build-id folder. */
const char *build_id_path(const char *path);
const char *absolute(const char *path);

/* Maps a file's code into process PID as the loader would. */
void map_code(struct gen *g, const char *path, uint64_t bias);
/* The symbols of all samples, in order, with spaces between. */
const char *symbols(void);
