#include "perfdata/diagnostics.h"

enum trait {
    DAMAGE = 1,     /* the recording is incomplete */
    SENTENCE = 2,   /* the message does not follow the count */
    OF_SYMBOLS = 4, /* `symbolize` counts it afresh */
};

/* The messages go through inflected(). */
static const struct {
    const char *code, *message;
    unsigned traits;
} descriptions[DIAGNOSTIC_COUNT] = {
    [DIAGNOSTIC_UNFINISHED] = {"unfinished_file",
                               "perf record was killed or still runs; every whole record was read, but the "
                               "host, the CPU and the build ids are missing",
                               DAMAGE | SENTENCE},
    [DIAGNOSTIC_DAMAGED_DATA] = {"damaged_data",
                                 "the file is cut short or damaged; all before the damage was kept",
                                 DAMAGE | SENTENCE},
    [DIAGNOSTIC_DAMAGED_HEADER] = {"damaged_header",
                                   "header {section is|sections are} damaged or cut off; no sample was lost",
                                   DAMAGE},
    [DIAGNOSTIC_MALFORMED_RECORD] =
        {"malformed_record",
         "{record was|records were} too short for {its|their} type, and {was|were} skipped", DAMAGE},
    [DIAGNOSTIC_LOST_RECORDS] =
        {"lost_records",
         "{record was|records were} lost while recording; give perf record a larger -m or a lower rate", 0},
    [DIAGNOSTIC_LOST_SAMPLES] =
        {"lost_samples",
         "{sample was|samples were} lost while recording; give perf record a larger -m or a lower rate", 0},
    [DIAGNOSTIC_FILTERED_SAMPLES] = {"filtered_samples",
                                     "{sample was|samples were} dropped by perf record's --filter", 0},
    [DIAGNOSTIC_THROTTLED] =
        {"throttled",
         "{time|times} the kernel throttled sampling, so busy moments are under-counted; lower the rate", 0},
    [DIAGNOSTIC_UNKNOWN_RECORD] =
        {"unknown_record", "{record|records} of a type that is newer than this perfdb {was|were} skipped", 0},
    [DIAGNOSTIC_UNKNOWN_FEATURE] =
        {"unknown_feature",
         "header {section that is|sections that are} newer than this perfdb {was|were} skipped", 0},
    [DIAGNOSTIC_LONGER_ATTRIBUTES] =
        {"longer_attributes",
         "{event has|events have} attributes that are newer than this perfdb; those were skipped", 0},
    [DIAGNOSTIC_UNKNOWN_SAMPLE_FIELD] =
        {"unknown_sample_field",
         "{sample has|samples have} a field that is newer than this perfdb, and {was|were} decoded up to it",
         0},
    [DIAGNOSTIC_SHORT_SAMPLE] =
        {"short_sample", "{sample|samples} could not be decoded to the end; the remaining fields are NULL",
         0},
    [DIAGNOSTIC_UNKNOWN_EVENT] = {"unknown_event",
                                  "{sample names|samples name} no event of this file, and {was|were} skipped",
                                  0},
    [DIAGNOSTIC_TRACE_SKIPPED] = {"trace_skipped",
                                  "{block|blocks} of hardware trace (Intel PT, CoreSight, SPE) {was|were} "
                                  "skipped; `perf inject --itrace` turns trace into samples",
                                  0},
    [DIAGNOSTIC_OUT_OF_ORDER] = {"out_of_order",
                                 "{record|records} came too late to be put in time order; {it was|they were} "
                                 "kept, but may be matched with the wrong mapping",
                                 0},
    [DIAGNOSTIC_COUNTER_RESET] =
        {"counter_reset",
         "running {total|totals} of a group went down, and {was|were} taken to start again from zero", 0},
    [DIAGNOSTIC_PERIOD_UNKNOWN] = {"period_unknown",
                                   "{sample was|samples were} taken by frequency but {holds|hold} no period; "
                                   "it is NULL, and reports count it as 1",
                                   0},
    [DIAGNOSTIC_UNMAPPED_IP] =
        {"unmapped_ip", "{sample lies|samples lie} in no recorded mapping, so {its|their} binary is unknown",
         0},
    [DIAGNOSTIC_EMPTY_LOAD] = {"empty_load", "{load has|loads have} neither an address nor a latency", 0},
    [DIAGNOSTIC_LINE_SIZE_GUESSED] =
        {"cache_line_size_guessed",
         "the file does not tell the cache-line size, so the architecture's usual one is used", SENTENCE},
    [DIAGNOSTIC_IBS_SHORT] =
        {"ibs_payload_short",
         "IBS {payload is|payloads are} too short; the {sample was|samples were} kept without registers", 0},
    [DIAGNOSTIC_IBS_INVALID] = {"ibs_payload_invalid",
                                "IBS {payload is|payloads are} not marked valid; the {sample was|samples "
                                "were} kept without registers",
                                0},
    [DIAGNOSTIC_STACK_TRUNCATED] =
        {"stack_truncated",
         "{sample has|samples have} a stack that was cut short, so the outer callers are missing", 0},
    [DIAGNOSTIC_STACK_STITCHED] =
        {"stack_stitched",
         "{sample has|samples have} callers that were guessed from the thread's previous sample", 0},
    [DIAGNOSTIC_DEFERRED_MISSING] = {"deferred_chain_missing",
                                     "{sample|samples} never got {its|their} deferred user call chain", 0},
    [DIAGNOSTIC_UNWIND_NO_BINARY] = {"unwind_binary_missing",
                                     "DWARF {stack stops|stacks stop} in a binary that was not found; supply "
                                     "it and run `perfdb import --force`",
                                     0},
    [DIAGNOSTIC_UNWIND_UNSUPPORTED] =
        {"unwind_unsupported",
         "{sample was|samples were} not unwound, since only 64-bit x86 and Arm code can be", 0},
    [DIAGNOSTIC_BINARY_MISSING] = {"binary_missing",
                                   "{binary was|binaries were} not found, so {its|their} code has no names",
                                   OF_SYMBOLS},
    [DIAGNOSTIC_BINARY_UNVERIFIED] = {"binary_unverified",
                                      "{binary has|binaries have} no recorded build id and {was|were} "
                                      "matched by path; `perf record --buildid-mmap` records it",
                                      OF_SYMBOLS},
    [DIAGNOSTIC_INLINES_TOO_DEEP] = {"inlines_too_deep",
                                     "{binary nests|binaries nest} inlined calls past perfdb's limit, so the "
                                     "innermost are missing from stacks",
                                     OF_SYMBOLS},
};

static int64_t stored_count(const struct diagnostics *diagnostics, enum diagnostic code)
{
    return (int64_t)MIN(diagnostics->counts[code], INT64_MAX);
}

static bool shows_damage(const struct diagnostics *diagnostics, enum diagnostic code)
{
    return diagnostics->counts[code] && descriptions[code].traits & DAMAGE;
}

void diagnose_with(struct diagnostics *diagnostics, enum diagnostic code, const char *format, ...)
{
    diagnose(diagnostics, code, 1);
    if (diagnostics->details[code])
        return;
    va_list arguments;
    va_start(arguments, format);
    diagnostics->details[code] = xvformat(format, arguments);
    va_end(arguments);
}

bool diagnostics_show_damage(const struct diagnostics *diagnostics)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        if (shows_damage(diagnostics, code))
            return true;
    return false;
}

void diagnostics_describe_damage(const struct diagnostics *diagnostics, struct text *text)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++) {
        if (!shows_damage(diagnostics, code))
            continue;
        int64_t count = stored_count(diagnostics, code);
        struct phrase message = inflected(count, descriptions[code].message);
        text_add(text, text->count ? "; " : "");
        if (!(descriptions[code].traits & SENTENCE))
            text_format(text, "%s ", with_commas(count).text);
        text_format(text, "%.*s", (int)strcspn(message.text, ";"), message.text);
        if (diagnostics->details[code])
            text_format(text, " (%s)", diagnostics->details[code]);
    }
}

void diagnostics_write(const struct diagnostics *diagnostics, struct writer *writer)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++) {
        if (!diagnostics->counts[code])
            continue;
        AUTO_TEXT message = {0};
        text_add(&message, inflected(stored_count(diagnostics, code), descriptions[code].message).text);
        if (diagnostics->details[code])
            text_format(&message, " (%s)", diagnostics->details[code]);
        struct row row = writer_row(writer, TABLE_DIAGNOSTICS, code + 1);
        put_text(&row, descriptions[code].code);
        put_integer(&row, stored_count(diagnostics, code));
        put_text(&row, text_string(&message));
    }
}

struct error *diagnostics_forget_symbols(struct database *database, long long base)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        if (descriptions[code].traits & OF_SYMBOLS)
            TRY(database_runf(database, "DELETE FROM _diagnostics WHERE id = %lld", base + code + 1));
    return NULL;
}

void diagnostic_add_lead(struct text *line, const char *code, int64_t count)
{
    unsigned traits = 0;
    for (size_t i = 0; i < DIAGNOSTIC_COUNT; i++)
        traits |= same_text(code, descriptions[i].code) ? descriptions[i].traits : 0;
    text_add(line, traits & DAMAGE ? WARNING_PREFIX : "");
    if (!(traits & SENTENCE))
        text_format(line, "%s ", with_commas(count).text);
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        free(diagnostics->details[code]);
}
