/* What an event measures and by which hardware, told from its attributes and the header. */
#pragma once

#include "decode/features.h"

enum mechanism {
    MECHANISM_OTHER,
    MECHANISM_COUNTER,
    MECHANISM_SOFTWARE,
    MECHANISM_TRACEPOINT,
    MECHANISM_PEBS,
    MECHANISM_IBS_OP,
    MECHANISM_IBS_FETCH,
};

/* A flag that may be unknown. */
enum maybe { MAYBE_UNKNOWN = -1, MAYBE_NO, MAYBE_YES };

struct event_kind {
    enum mechanism mechanism;
    const char *pmu; /* NULL: unknown */
    const char *period_unit;
    enum maybe precise_distribution, l3_miss_only, streaming_stores_only;
    uint32_t ldlat, fetchlat; /* thresholds of latency; 0: none */
    uint32_t lbr_depth;       /* 0: unknown */
    bool precise;             /* the sample's IP does not come from the interrupt */
    bool samples_time;        /* a timer or cycles; but not through IBS, which picks ops and not moments */
    bool only_stores;         /* whatever a sample's data_src says */
    bool auxiliary;           /* measures nothing itself */
};

struct event_kind classify_event(const struct attr *attr, const struct features *features);
/* A name for an event that the file does not name. The caller frees it. */
char *default_event_name(const struct attr *attr, const struct features *features);
const char *mechanism_name(enum mechanism mechanism);
