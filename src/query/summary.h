/* The few figures that head a dashboard or a page. */
#pragma once

#include "query/timeline.h"

/* One row about the selected samples, and about what selected them. */
MUST_USE struct error *write_summary(const struct selection *selection, struct time_axis axis,
                                     struct row_sink *sink);
