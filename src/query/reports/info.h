/* What a database holds, and how far it can be trusted. */
#pragma once

#include "query/request.h"

/* One row for each recording; for people, also each one's events, data quality and missing binaries. */
MUST_USE struct error *report_info(const struct request *request, struct row_sink *sink);

/* Sentences about one recording, each ending with a newline. Recorded text is made printable. */
MUST_USE struct error *describe_events(struct database *database, int64_t recording_id, struct text *lines);
MUST_USE struct error *describe_problems(struct database *database, int64_t recording_id,
                                         size_t most_binaries, struct text *lines);
MUST_USE struct error *describe_symbols(struct database *database, int64_t recording_id, size_t most_binaries,
                                        struct text *lines);
/* Adds the names of the reports that apply, the most telling first. */
MUST_USE struct error *list_applicable_reports(struct database *database, int64_t recording_id,
                                               struct text *names);
