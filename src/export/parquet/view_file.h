/* Writes one recording's rows of a public view as a Parquet file, with the columns of the registry. */
#pragma once

#include "export/parquet/partition.h"
#include "query/select/selection.h"

/* The selection has one recording, and no filter. A row group ends once it has `group_rows`. */
MUST_USE struct error *write_view_file(const struct selection *selection, enum view view,
                                       const struct draft *draft, size_t group_rows);
