/* Tells false sharing from true sharing, from who touched which bytes of one cache line. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All samples of one thread at one offset. */
struct line_use {
    uint32_t thread, offset, size; /* size 0: unknown */
    uint64_t samples;
    bool writes;
};

/* Returns false_sharing, true_sharing, mixed or unknown. Sorts `uses`. */
const char *judge_line(struct line_use *uses, size_t count, uint32_t *threads);
