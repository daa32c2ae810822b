/* One pass over a recording's selected samples. Reports aggregate in C, which beats GROUP BY several times
 * over. */
#pragma once

#include "query/selection.h"

/* Ids count from the recording's base. NULL is 0, except that an unknown period is 1. */
struct scanned {
    uint64_t id, context, time, period, code, stack, interrupt, access, latency, area, addr;
    const int64_t *numbers;
    sqlite3_value *text;
};

/* In the order of the struct. */
enum scan_column {
    SCAN_ID = 1 << 0,
    SCAN_CONTEXT = 1 << 1,
    SCAN_TIME = 1 << 2,
    SCAN_PERIOD = 1 << 3,
    SCAN_CODE = 1 << 4,
    SCAN_STACK = 1 << 5,
    SCAN_INTERRUPT = 1 << 6,
    SCAN_ACCESS = 1 << 7,
    SCAN_LATENCY = 1 << 8,
    SCAN_AREA = 1 << 9,
    SCAN_ADDR = 1 << 10,
};

enum { MAX_SCANNED_NUMBERS = 16 };

struct scan {
    unsigned columns; /* each one costs time; the others are 0 */
    void (*visit)(void *context, const struct scanned *sample);
    void *context;
    /* SQL around `_samples s`; each may be NULL. */
    const char *join, *condition;
    const char *numbers; /* more integer columns, with commas between them */
    size_t number_count; /* at most MAX_SCANNED_NUMBERS */
    const char *text;    /* one more column, which keeps the scan on one thread */
};

MUST_USE struct error *scan_samples(const struct selection *selection,
                                    const struct selected_recording *recording, const struct scan *scan);

/* The columns that sample_weight() needs. */
unsigned weight_columns(enum weight weight);

static inline uint64_t sample_weight(enum weight weight, const struct scanned *sample)
{
    uint64_t factor = weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? sample->period : 1;
    return weight == WEIGHT_LATENCY || weight == WEIGHT_COST ? factor * sample->latency : factor;
}

/* A number for each id of a table. Any other id, as in a damaged database, has 0. */
struct id_map {
    uint32_t *items;
    size_t count, capacity;
};

static inline uint32_t id_map_get(const struct id_map *map, uint64_t id)
{
    return id < map->count ? map->items[id] : 0;
}

/* Calls `visit` for each of the recording's rows of `table`, which has the alias `c`. `?1` is the base. */
MUST_USE struct error *scan_table(struct database *database, long long base, const char *table,
                                  const char *columns,
                                  void (*visit)(void *context, uint32_t id, sqlite3_value **values),
                                  void *context);
/* Fills `map` from an integer expression over those rows. */
MUST_USE struct error *load_id_map(struct database *database, long long base, const char *table,
                                   const char *expression, struct id_map *map);
/* Text stays until the visit returns. */
struct value value_of(sqlite3_value *value);
