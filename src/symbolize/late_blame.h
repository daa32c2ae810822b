/*
 * Infers the accesses of stored samples of time, in binaries that were missing at import. Registers are not
 * stored, so these get their instruction and their field, and no address.
 */
#pragma once

#include "store/reader.h"
#include "symbolize/symbol_rows.h"

MUST_USE struct error *blame_stored_samples(struct table_source source, const struct recording_row *recording,
                                            const struct finder *finder,
                                            const struct stored_binaries *binaries);
