/* The page's call trees, one for each weight, in the packed form that page/flame.js reads. */
#pragma once

#include "query/request.h"

/* Adds a JSON array of at most about `budget` bytes, which holds each tree's heaviest nodes. */
MUST_USE struct error *page_add_flames(struct text *json, const struct request *request, unsigned weights,
                                       size_t budget);
