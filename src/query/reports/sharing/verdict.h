/*
 * Tells false sharing from true sharing, from who touched which bytes of one cache line.
 *
 * A thread owns a byte if it has nearly all of that byte's samples. If thread 1 writes bytes 0 to 7 and
 * thread 2 bytes 8 to 15, every written byte has an owner: they share only the line, and padding will help.
 * If both write bytes 0 to 7, nobody owns those: the sharing is true. A line with both kinds of byte is
 * mixed. docs/reports.md has the exact rules.
 */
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
