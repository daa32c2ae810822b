/* Copies a live process's memory map into a generated recording, so that its real addresses get names. */
#pragma once

#include "support/recording.h"

/* Records the mappings of process `live` as those of `pid`. */
void gen_process_maps(struct gen *g, int live, int32_t pid, bool with_data);
