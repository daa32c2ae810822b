/* Only what samples touched is named, and it takes a pass over the samples to know what that is. */
#pragma once

#include "store/reader.h"
#include "symbolize/symbol_rows.h"

/* Lists the variables and the instructions in each binary's `data`. Their code has been resolved. */
MUST_USE struct error *find_touched_data(struct table_source source, const struct recording_row *recording,
                                         struct stored_binaries *binaries);
