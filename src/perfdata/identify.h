/* Tells users what they gave us, when it is not a recording. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

/* What a file that starts with these bytes is, and what to do. */
MUST_USE struct error *not_a_recording(struct cursor start);
MUST_USE struct error *made_by_perf_stat(void);
MUST_USE struct error *cut_before_events(void);
