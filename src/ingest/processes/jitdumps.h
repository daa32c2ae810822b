/* Plays the jitdump files of a recording's processes along with its records, so that each address has the
 * function of its time. */
#pragma once

#include "ingest/processes/placement.h"
#include "ingest/processes/tasks.h"
#include "perfdata/diagnostics.h"

/* The caller sets the first two, and the rest starts as zeros. */
struct jitdumps {
    struct placement *placement;
    struct diagnostics *diagnostics;
    VEC(struct playing_dump) playing;
    struct interner noticed;
    uint64_t next_time; /* no later than the next function of any */
};

/* For a mapping that announces_jitdump(). Off its clock, all of the file is played at once. */
void jitdumps_notice(struct jitdumps *dumps, struct process *process, const struct mmap_record *mmap,
                     bool is_on_its_clock);

static inline bool jitdumps_are_due(const struct jitdumps *dumps, uint64_t time)
{
    return dumps->playing.count && time >= dumps->next_time;
}

/* Adds to the processes' spaces what was compiled up to `time`. */
void jitdumps_play(struct jitdumps *dumps, uint64_t time);
void jitdumps_free(struct jitdumps *dumps);
