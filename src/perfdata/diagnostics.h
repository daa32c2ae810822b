/* All that an import lost, skipped or guessed. The codes are public, in the diagnostics view. */
#pragma once

#include "store/writer.h"

/* Rows are stored by these numbers, so a new one goes at the end. */
enum diagnostic {
    DIAGNOSTIC_UNFINISHED,
    DIAGNOSTIC_DAMAGED_DATA,
    DIAGNOSTIC_DAMAGED_HEADER,
    DIAGNOSTIC_MALFORMED_RECORD,
    DIAGNOSTIC_LOST_RECORDS,
    DIAGNOSTIC_LOST_SAMPLES,
    DIAGNOSTIC_FILTERED_SAMPLES,
    DIAGNOSTIC_THROTTLED,
    DIAGNOSTIC_UNKNOWN_RECORD,
    DIAGNOSTIC_UNKNOWN_FEATURE,
    DIAGNOSTIC_LONGER_ATTRIBUTES,
    DIAGNOSTIC_UNKNOWN_SAMPLE_FIELD,
    DIAGNOSTIC_SHORT_SAMPLE,
    DIAGNOSTIC_UNKNOWN_EVENT,
    DIAGNOSTIC_TRACE_SKIPPED,
    DIAGNOSTIC_OUT_OF_ORDER,
    DIAGNOSTIC_COUNTER_RESET,
    DIAGNOSTIC_PERIOD_UNKNOWN,
    DIAGNOSTIC_UNMAPPED_IP,
    DIAGNOSTIC_EMPTY_LOAD,
    DIAGNOSTIC_LINE_SIZE_GUESSED,
    DIAGNOSTIC_IBS_SHORT,
    DIAGNOSTIC_IBS_INVALID,
    DIAGNOSTIC_STACK_TRUNCATED,
    DIAGNOSTIC_STACK_STITCHED,
    DIAGNOSTIC_DEFERRED_MISSING,
    DIAGNOSTIC_UNWIND_NO_BINARY,
    DIAGNOSTIC_UNWIND_UNSUPPORTED,
    DIAGNOSTIC_BINARY_MISSING,
    DIAGNOSTIC_BINARY_UNVERIFIED,
    DIAGNOSTIC_INLINES_TOO_DEEP,
    DIAGNOSTIC_COUNT,
};

/* All zeros has counted nothing. */
struct diagnostics {
    uint64_t counts[DIAGNOSTIC_COUNT];
    char *details[DIAGNOSTIC_COUNT];
};

static inline void diagnose(struct diagnostics *diagnostics, enum diagnostic code, uint64_t count)
{
    if (__builtin_add_overflow(diagnostics->counts[code], count, &diagnostics->counts[code]))
        diagnostics->counts[code] = UINT64_MAX;
}

/* Counts one, and keeps the first such detail for the message. */
PRINTF_LIKE(3)
void diagnose_with(struct diagnostics *diagnostics, enum diagnostic code, const char *format, ...);
bool diagnostics_show_damage(const struct diagnostics *diagnostics);
/* Adds where and how the file is damaged. */
void diagnostics_describe_damage(const struct diagnostics *diagnostics, struct text *text);
/* A diagnostic's row has the id `code + 1`. */
void diagnostics_write(const struct diagnostics *diagnostics, struct writer *writer);
/* Deletes the rows that `symbolize` writes again. */
MUST_USE struct error *diagnostics_forget_symbols(struct database *database, long long base);
/* Adds what a person reads before a stored message: mostly its count. */
void diagnostic_add_lead(struct text *line, const char *code, int64_t count);
void diagnostics_free(struct diagnostics *diagnostics);
