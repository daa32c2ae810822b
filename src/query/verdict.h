/* Tells false sharing from true sharing, from who touched which bytes of one cache line. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All samples of one thread at one offset. */
struct line_use {
    uint32_t thread, offset, size; /* size 0: unknown */
    uint32_t tag;                  /* the caller's */
    uint64_t samples;
    bool writes;
};

/* Returns false_sharing, true_sharing, mixed or unknown. Sorts `uses`. */
const char *judge_line(struct line_use *uses, size_t count, uint32_t *threads);
/* The busiest two uses, by two threads, of which one writes: of the same bytes, or of others. By rising
 * offset. */
bool find_clash(const struct line_use *uses, size_t count, bool of_same_bytes,
                const struct line_use *pair[2]);
