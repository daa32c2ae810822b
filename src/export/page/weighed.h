/* All of the exported page that has a weight, once for each weight, so that its switch needs no server. */
#pragma once

#include "export/page/document.h"

/* Adds a JSON object with a member for each weight. */
MUST_USE struct error *page_add_weighed(struct text *json, const struct request *request,
                                        struct document_contents contents);
