/* Says what to change so that two threads stop fighting over a cache line. */
#pragma once

#include "base/text.h"
#include "model/recording.h"

/* What one thread touched in the line. Text is NULL where it is unknown. */
struct party {
    const char *field, *variable, *type; /* the field has a star for each index */
    uint64_t type_size;
    uint64_t object; /* the address at which its type starts; or UNKNOWN */
    uint32_t offset; /* in the line */
    const char *site;
    uint64_t block; /* the address at which its block starts, if it has a site */
    uint64_t variable_offset;
    const char *function; /* that touched it */
    bool is_kernels;
};

/* A path ends before the internals of a library's type, such as `.__data.__lock`, which the user cannot move.
 */
size_t own_length_of(const char *field);
/* By their names. */
bool is_of_lock(const struct party parties[2]);
/* Adds a sentence without its full stop, or nothing if the verdict is `unknown`. The parties come by rising
 * offset. */
void describe_fix(const char *verdict, const struct party parties[2], uint64_t line_size, struct text *fix);
