/* What a recording shows besides its findings, and what it cannot show. */
#pragma once

#include "diagnose/evidence.h"

/* Tells a note for each thing that was not recorded, with the way to record it. */
void tell_blind_spots(const struct evidence *evidence, const struct monitor *monitor);
/* Adds a sentence on the functions that have most of the weight. */
void add_where_time_goes(const struct evidence *evidence, struct text *text);
