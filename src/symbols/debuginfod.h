/* The only way to the network. The client library is loaded when --debuginfod asks for it, and never
 * otherwise. */
#pragma once

#include "base/error.h"
#include "decode/records.h"

enum debuginfod_file { DEBUGINFOD_EXECUTABLE, DEBUGINFOD_DEBUG_INFO };

/* Fails if the library or the list of servers is missing. */
MUST_USE struct error *debuginfod_check(void);
/* The path of the fetched file, which the caller frees; or NULL. */
char *debuginfod_fetch(const struct build_id *id, enum debuginfod_file which);
