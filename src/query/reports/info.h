/* What a database holds, and how far it can be trusted. */
#pragma once

#include "query/request.h"

/* One row for each recording; for people, also each one's events, data quality and missing binaries. */
MUST_USE struct error *report_info(void *unused, const struct request *request, struct row_sink *sink);
