/* Who touches the first few contended lines: `sharing --line` for each of them, in one scan. */
#pragma once

#include "export/page/kept_rows.h"
#include "query/request.h"

/* `lines` are the rows of `sharing`. Each row gets the rank of its line. */
MUST_USE struct error *write_line_accesses(const struct request *request, const struct kept_rows *lines,
                                           struct row_sink *sink);
