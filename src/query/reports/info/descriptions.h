/* Sentences about one recording, for `info` and for the summary of an import. Recorded text is made
 * printable. */
#pragma once

#include "query/result.h"

/* The functions here need the recording's summary loaded. */
#define SUMMARY_TABLES                                                                                       \
    (TABLE_BIT(TABLE_EVENTS) | TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_DIAGNOSTICS) |                       \
     TABLE_BIT(TABLE_BINARIES) | TABLE_BIT(TABLE_ACCESSES))

/* Each sentence ends with a newline. */
void describe_events(const struct dataset *dataset, struct text *lines);
void describe_problems(const struct dataset *dataset, size_t most_binaries, struct text *lines);
void describe_symbols(const struct dataset *dataset, size_t most_binaries, struct text *lines);

/* A note for each of its diagnostics, under the diagnostic's code. */
void note_diagnostics(const struct dataset *dataset, const struct monitor *monitor);

/* The ids of the sampled binaries that were not found, the most sampled first. */
void find_missing_binaries(const struct tables *tables, struct ranking *binaries);
/* Adds the names of the reports that apply, the most telling first, with spaces between them. */
void list_applicable_reports(const struct dataset *dataset, struct text *names);
/* Adds the options by which a command looks at this recording, where it does not by default. */
void add_recording_options(struct text *command, const struct dataset *dataset);
/* Whether it was cut or damaged, even if that cost no sample. */
bool is_damaged(const struct tables *tables);
