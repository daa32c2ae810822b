/* Names a stored recording's code and data. It needs the binaries but not the perf.data, and rewrites no
 * sample. */
#pragma once

#include "store/database.h"
#include "symbols/preloader.h"

/* Works inside the caller's transaction. A binary keeps its stored names unless equally good ones are found.
 * `preloader` may be NULL. */
MUST_USE struct error *symbolize_recording(struct database *database, uint32_t recording_id,
                                           const struct symbol_options *options, struct preloader *preloader);
/* The same for a recording that was stored earlier. It also infers the accesses whose code was missing then.
 */
MUST_USE struct error *symbolize_again(struct database *database, uint32_t recording_id,
                                       const struct symbol_options *options);
