/* Only what samples touched is named, and it takes a pass over the samples to know what that is. */
#pragma once

#include "ingest/symbol_rows.h"
#include "store/reader.h"

/* Lists the variables and the instructions in each binary's `data`. Their code has been resolved. */
MUST_USE struct error *find_touched_data(struct table_source source, const struct recording_row *recording,
                                         struct stored_binaries *binaries);
