/* The part of a recording that describes its tracepoints: a copy of each one's `format` file from tracefs. */
#pragma once

#include "base/arena.h"

struct trace_format {
    uint64_t id; /* the `config` of its events */
    const char *system, *text;
};

struct trace_formats {
    struct trace_format *items;
    size_t count, capacity;
};

/* Adds the formats, with their text in `arena`. Fails if the section is damaged; those before the damage are
 * kept. */
bool decode_tracing_data(struct cursor section, struct arena *arena, struct trace_formats *formats);
