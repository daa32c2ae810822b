/* Picks the events that measure what is reported, and never mixes periods of different units. */
#pragma once

#include "query/selection.h"

/* Sets each event's `chosen`, and the selection's unit. */
MUST_USE struct error *choose_events(struct selection *selection);
/* Whether the periods of two events count the same thing. */
bool same_unit(const struct selected_event *a, const struct selected_event *b);
