/* Picks the events that measure what is reported, and never mixes periods of different units. */
#pragma once

#include "query/selection.h"

/* Sets each event's `chosen`, and the selection's unit. */
MUST_USE struct error *choose_events(struct selection *selection);
/* The end of a message: how to make a recording that has memory samples. */
#define HOW_TO_RECORD_MEMORY(on_intel)                                                                       \
    "Record with `" on_intel                                                                                 \
    " -- COMMAND` on Intel, or `perf record -e ibs_op// -a -d -W --raw-samples -- COMMAND` on AMD"
/* "cycles" of "cpu_core/cycles:ppp/" or "cycles:u"; "ibs_op" of "ibs_op/cnt_ctl=1/". */
struct span plain_event_name(const char *name);
