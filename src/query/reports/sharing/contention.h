/*
 * Finds contended cache lines, and who touches them.
 *
 * A recording touches millions of lines, and few are contended. So one scan only finds those: the lines that
 * a load got from another core's cache or, where the hardware does not tell that, those that one thread wrote
 * and another used. A second scan sums up the accesses to just these lines, by thread and offset, and
 * verdict.h judges each. Memory thus follows the lines of interest.
 */
#pragma once

#include "query/engine/tally.h"
#include "query/reports/sharing/sharing_fix.h"
#include "query/reports/sharing/verdict.h"
#include "query/select/access_counts.h"
#include "query/select/places.h"

struct contended_line {
    struct place place;
    uint64_t first_seen;   /* a scan's position */
    uint64_t address, pid; /* whose address that is */
    const char *mapping, *verdict;
    const char *objects[3]; /* the first few variables, or sites of blocks */
    uint32_t threads, recording_id;
    uint64_t line_size;
    struct sampled_kinds sampled; /* by its recording */
    bool holds_wanted, has_parties;
    bool is_dismissed;       /* inferred accesses do not show that threads took turns at it */
    struct party parties[2]; /* the busiest two that clash, by rising offset */
    struct access_counts counts;
};

/* All zeros is empty. It must not move once it is planned. */
struct contention {
    struct interner lines; /* of struct contended_line */
    _Atomic uint64_t transfers_without_address;
    struct access_kinds kinds;
    const char *wanted; /* the caller may set the name of a variable or a type, for `holds_wanted` */

    /* The caller may set these too. `visit` gets each line with all its uses, and what each of those touched.
     */
    void (*visit)(void *context, const struct contended_line *line, const struct line_use *uses,
                  const struct party *parties, size_t count);
    void *context;
    bool is_quiet; /* the user has been told what the events lack */
    const struct selection *selection;
    bool takes_all;
    struct places places;
    struct tally candidates, uses;
    /* Of the recording at hand. */
    const struct tables *tables;
    struct contended_line new_line;
};

/* With `takes_all`, every line that a selected sample touches is summed up, contended or not, in the one
 * scan. */
MUST_USE struct error *contention_plan(struct contention *contention, const struct selection *selection,
                                       bool takes_all, struct scan *scan);
/* Makes the recording the one at hand. `context` is the contention. */
MUST_USE struct error *contention_begin(void *context, const struct selected_recording *recording);
/* After that scan. */
MUST_USE struct error *contention_finish(struct contention *contention);
void contention_free(struct contention *contention);
