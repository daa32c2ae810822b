/* All that an import lost, skipped or guessed. The codes are public, in the diagnostics view. */
#pragma once

#include "base/text.h"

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
    DIAGNOSTIC_WRONG_PATH,
    DIAGNOSTIC_LATENCY_TOO_LARGE,
    DIAGNOSTIC_WAITS_UNSAMPLED,
    DIAGNOSTIC_WAITS_UNFINISHED,
    DIAGNOSTIC_TRACE_FIELDS_UNKNOWN,
    DIAGNOSTIC_CGROUP_UNKNOWN,
    DIAGNOSTIC_SKIPPED_PAYLOADS,
    DIAGNOSTIC_SKIPPED_REGISTERS,
    DIAGNOSTIC_SKIPPED_STACK_COPIES,
    DIAGNOSTIC_SKIPPED_AUX,
    DIAGNOSTIC_SKIPPED_NAMESPACES,
    DIAGNOSTIC_SKIPPED_TRANSACTIONS,
    DIAGNOSTIC_SKIPPED_CODE_PAGE_SIZES,
    DIAGNOSTIC_SKIPPED_BPF,
    DIAGNOSTIC_SKIPPED_TEXT_POKES,
    DIAGNOSTIC_SKIPPED_COUNTS,
    DIAGNOSTIC_SKIPPED_GUEST_MAPPINGS,
    DIAGNOSTIC_SKIPPED_IDLE_SAMPLES,
    DIAGNOSTIC_LOG_ON_OTHER_CLOCK,
    DIAGNOSTIC_LOG_MISSING,
    DIAGNOSTIC_LOG_DAMAGED,
    DIAGNOSTIC_LOG_CUT_SHORT,
    DIAGNOSTIC_LOG_RECORDS_LOST,
    DIAGNOSTIC_LOG_WITHOUT_SMALL_BLOCKS,
    DIAGNOSTIC_TEXT_DEDUCED,
    DIAGNOSTIC_LIBRARY_TEXT_DEDUCED,
    DIAGNOSTIC_DEBUG_INFO_UNUSABLE,
    DIAGNOSTIC_JITDUMP_MISSING,
    DIAGNOSTIC_JITDUMP_DAMAGED,
    DIAGNOSTIC_JITDUMP_LINES_GARBLED,
    DIAGNOSTIC_JITDUMP_ON_OTHER_CLOCK,
    DIAGNOSTIC_JITDUMP_UNWINDING_SKIPPED,
    DIAGNOSTIC_WAITS_OF_SOME_CPUS,
    DIAGNOSTIC_WAITS_FORBIDDEN,
    DIAGNOSTIC_LOG_BYPASSED,
    DIAGNOSTIC_BLAME_IN_DOUBT,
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
/* Whether damage may have cost samples. */
bool diagnostics_show_loss(const struct diagnostics *diagnostics);
/* Adds where and how the file is damaged. */
void diagnostics_describe_damage(const struct diagnostics *diagnostics, struct text *text);
void diagnostics_free(struct diagnostics *diagnostics);

enum diagnostic_trait {
    TRAIT_DAMAGE = 1,     /* worth a warning */
    TRAIT_LOSS = 2,       /* the recording is incomplete */
    TRAIT_SENTENCE = 4,   /* the message does not follow the count */
    TRAIT_OF_SYMBOLS = 8, /* `symbolize` counts it afresh */

};

const char *diagnostic_code(enum diagnostic code);
/* 0 for a code that is unknown. */
unsigned diagnostic_traits(const char *code);
/* The count as it is stored, and its message, which the caller frees. */
uint64_t diagnostic_count(const struct diagnostics *diagnostics, enum diagnostic code);
char *diagnostic_message(const struct diagnostics *diagnostics, enum diagnostic code);
