/* The SQL aggregates percentile(x, p) and median(x), which are exact. For this folder only. */
#pragma once

#include "store/connection.h"

MUST_USE struct error *register_percentiles(struct database *database);
