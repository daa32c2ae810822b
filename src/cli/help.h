/* --help, written to standard output. */
#pragma once

#include "query/reports.h"

MUST_USE struct error *show_overview(void);
MUST_USE struct error *show_export_formats(void);
/* `command` is as the usage line starts, such as "export html". */
MUST_USE struct error *show_manual(const struct manual *manual);
MUST_USE struct error *show_version(void);
