/* A tracepoint's raw payload as JSON. libtraceevent reads the format that tells where its fields lie. */
#pragma once

#include "base/text.h"

/* All zeros has no fields. */
struct trace_layout {
    VEC(struct trace_field) fields;
    char *name; /* without its system */
};

/* Fails if the format is malformed. Call trace_layout_free() whatever the result. One thread at a time may.
 */
bool trace_layout_parse(struct trace_layout *layout, const char *format);
/* Adds an object of the fields, less the `common_` ones. Fails if the payload is too short for any, which is
 * then null. */
bool add_trace_fields(struct text *json, const struct trace_layout *layout, struct cursor payload);
/* Reads a field that is one number. */
bool trace_number(const struct trace_layout *layout, const char *name, struct cursor payload,
                  uint64_t *number);
void trace_layout_free(struct trace_layout *layout);
