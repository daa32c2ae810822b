/*
 * Chooses the `perf record` line for this machine and this user.
 *
 * /sys tells which kinds of sampling the CPU has. Whether the kernel, the installed perf and the user's
 * rights allow one depends on too much to predict, so each is tried on `true`, the best first. SYSFS_PATH and
 * PROCFS_PATH stand for /sys and /proc, as they do for perf itself.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* All zeros is empty. */
struct perf_line {
    VEC(char *) words;
    struct text reasons; /* for this choice, as whole lines */
};

/* The line has no output file and no command yet. The error says what to install or to set. */
MUST_USE struct error *choose_perf_line(struct perf_line *line);
void perf_line_add(struct perf_line *line, const char *word);
void perf_line_free(struct perf_line *line);
