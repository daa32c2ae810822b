/* Filters on stacks: --frame, --without-frame and --search look anywhere on one, and --call-path at its
 * start. */
#pragma once

#include "query/select/filters.h"

/* Narrows a set of stacks to those that have such a frame, or to those that have none. An empty set is all.
 */
MUST_USE struct error *narrow_by_frame(struct dataset *dataset, const char *names, bool must_have,
                                       struct id_set *stacks);
/* The same for those with a function whose name, as `stacks` shows it, holds the text. */
MUST_USE struct error *narrow_by_search(struct dataset *dataset, const char *text, struct id_set *stacks);
/* The same for those that start with these functions, as `stacks` shows them without --inline or --lines. */
MUST_USE struct error *narrow_by_call_path(struct dataset *dataset, struct strings path,
                                           struct id_set *stacks);
