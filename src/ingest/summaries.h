/* The rows that sum a recording up, and so are written last: its events and its diagnostics. */
#pragma once

#include "perfdata/events.h"
#include "store/writer.h"

void write_events(const struct events *events, struct writer *writer);
/* A diagnostic's row has the id `code + 1`. */
void write_diagnostics(const struct diagnostics *diagnostics, struct writer *writer);
