/* The rows of `export heatmap`, which the page draws too. */
#pragma once

#include "query/reports.h"

extern const struct report heatmap_report;
