/* Recordings for the reports' tests, and the keys and filters as plain SQL. */
#pragma once

#include "data/generate/program.h"
#include "query/report_rows.h"

enum scene_kind { SCENE_PEBS, SCENE_IBS, SCENE_LBR };

/*
 * Writes and imports a random recording: three processes at different bases, with named, unnamed, kernel and
 * unmapped code, recursion, a shared mapping, and periods that differ by orders of magnitude.
 */
void import_scene(const char *name, enum scene_kind kind, uint64_t seed);
void import_long_scene(const char *name, enum scene_kind kind, uint64_t seed, int samples);
/* Imports `first`, `other` and `second`, of which `other` has another unit and fewer samples. */
void import_scenes(enum scene_kind kind, uint64_t seed);

/* The process of tests/data/kvstore.elf, at `base`. */
void start_kvstore(struct gen *g, int32_t pid, uint64_t base);
/* An address in one of its functions, if it is at LOAD_BASE. */
uint64_t in_function(enum function function);
/* Closes the recording, and imports it with the program's symbols. */
void close_and_import(struct gen *g, const char *path);

struct key_case {
    const char *by, *columns; /* the key, and the report's columns for it */
    const char *values;       /* the same from a view; NULL: they have the same names */
    const char *apart;        /* what else keeps rows apart */
};

/* The first CODE_KEYS are of code, and the first SAMPLE_KEYS hold for any sample. */
enum { CODE_KEYS = 7, SAMPLE_KEYS = 19, ALL_KEYS = 48 };
extern const struct key_case key_cases[ALL_KEYS];
const char *key_values(const struct key_case *key);
const char *key_groups(const struct key_case *key);

struct filter_case {
    const char *options, *condition;
};

/* The first CONTEXT_FILTERS suit branches too, and the first SAMPLE_FILTERS any sample. */
enum { CONTEXT_FILTERS = 9, SAMPLE_FILTERS = 14, ALL_FILTERS = 19 };
extern const struct filter_case filter_cases[ALL_FILTERS];

/* By enum weight: the option's value, and a sample's weight. */
extern const struct filter_case weight_cases[4];

/* A view's rows with `since`, the nanoseconds from their recording's first sample. */
#define TIMED(view)                                                                                          \
    "(SELECT v.*, time - first_time AS since FROM " view " v JOIN recordings USING (recording_id))"
#define LOADS "event LIKE '%loads%'"
