/* `columns`: the registry of columns, as rows. It needs no database. */
#pragma once

#include "model/rows.h"

/* `view` is a view's name, "keys" for the keys of reports, or NULL for all views. */
MUST_USE struct error *list_columns(const char *view, struct row_sink *sink);
