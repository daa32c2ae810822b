/* Differences in how two recordings were made, which would pass for differences in the program. */
#pragma once

#include "query/select/selection.h"

/* Warns of each. `pair` is from select_pair(). */
MUST_USE struct error *warn_if_incomparable(const struct selection *pair, bool compares_shares);
