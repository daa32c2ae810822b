/* The rows of a recording's events. They sum its samples up, and so are written last. */
#pragma once

#include "perfdata/events.h"
#include "store/writer.h"

void write_events(const struct events *events, struct writer *writer);
