/*
 * Joins samples with the blocks that `perfdb track` logged, by address and time.
 *
 * Each tracked process has a heap: the blocks that are live at the time which the import has reached. Its log
 * is played forward to the time of each sample, so memory follows the live blocks and not the log's length.
 * Blocks lie in three layers, since a pool's blocks lie in an allocator's, and those may lie in a mapping.
 * The topmost counts. A forked child starts with its parent's blocks. Only blocks that a sample touched are
 * stored.
 */
#pragma once

#include "ingest/processes/tasks.h"
#include "ingest/stacks/stacks.h"
#include "perfdata/diagnostics.h"
#include "symbols/finder.h"

struct heap;

/* The caller sets the first four, and the rest starts as zeros. */
struct heaps {
    struct stacks *stacks;
    struct writer *writer;
    const struct symbol_options *options;
    const char *folder; /* where the logs lie now; NULL: where they were written */

    VEC(struct heap *) of_process; /* by its id; NULL: it is not tracked */
    struct interner origins, kinds;
    uint32_t allocation_count;
    uint64_t bytes;
};

bool announces_log(const struct mmap_record *mmap);
/* Starts on the log that a mapping announces. `time` is UNKNOWN if the recording is on another clock. */
void heaps_notice_log(struct heaps *heaps, struct process *process, const struct mmap_record *mmap,
                      uint64_t time);
/*
 * Plays a process's log up to a time. Call it before its mappings change, since its stacks are read by them.
 * Returns whether the log told of mappings that moved or ended, which heaps_change_mappings() then applies.
 */
bool heaps_advance(struct heaps *heaps, const struct process *process, uint64_t time);
void heaps_change_mappings(struct heaps *heaps, const struct process *process);
void heaps_fork(struct heaps *heaps, const struct process *parent, struct process *child, uint64_t time);
/* Reads the rest of a process's log, stores its blocks and frees them. */
void heaps_end(struct heaps *heaps, const struct process *process);
/* Its `allocation` is 0 if no block held the address at that time. */
struct block_use_row heaps_find(struct heaps *heaps, const struct process *process, uint64_t address,
                                uint64_t time);
/* Ends all processes, and stores the sums. */
void heaps_finish(struct heaps *heaps);
void heaps_free(struct heaps *heaps);
