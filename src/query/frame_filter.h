/* --frame and --without-frame: the stacks that hold some function, inlined or not, or some binary. */
#pragma once

#include "query/filters.h"

/* Narrows a set of stacks to those that have such a frame, or to those that have none. An empty set is all.
 */
MUST_USE struct error *narrow_by_frame(struct dataset *dataset, const char *names, bool must_have,
                                       struct id_set *stacks);
