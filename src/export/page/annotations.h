/* The costliest functions of a page, annotated. */
#pragma once

#include "query/request.h"

/* Adds a JSON array with the rows of each. They hold source text only if the request has --source. */
MUST_USE struct error *page_add_annotations(struct text *json, const struct request *request);
