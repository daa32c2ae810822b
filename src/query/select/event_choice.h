/*
 * Picks the events that measure what is reported, and never mixes periods of different units.
 *
 * Events are first sorted into units. In a recording of cpu_core/cycles, cpu_atom/cycles and page-faults, the
 * first two are one unit, since their periods can be added. Without --event, the best unit is then taken
 * whole: one that has samples which pass the filters, is in the most recordings, and has the most samples.
 */
#pragma once

#include "query/select/selection.h"

/* Sets each event's `chosen`, and the selection's unit. */
MUST_USE struct error *choose_events(struct selection *selection);
/* The end of a message: how to make a recording that has memory samples. */
#define HOW_TO_RECORD_MEMORY(on_intel)                                                                       \
    "Record with `" on_intel                                                                                 \
    " -- COMMAND` on Intel, or `perf record -e ibs_op// -a -d -W --raw-samples -- COMMAND` on AMD. "         \
    "`perfdb record -- COMMAND` picks the best line for any machine"
/* "cycles" of "cpu_core/cycles:ppp/" or "cycles:u"; "ibs_op" of "ibs_op/cnt_ctl=1/". */
struct span plain_event_name(const char *name);
