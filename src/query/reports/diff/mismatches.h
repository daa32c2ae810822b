/* Warns where the two sides of a diff name one thing differently, so that its rows would pass for a change.
 */
#pragma once

#include "query/reports/diff/comparison.h"

/* After the scan. `sides` are what the user calls OLD and NEW. */
MUST_USE struct error *warn_of_mismatches(const struct comparison *comparison, const char *const sides[2]);
