#include "store/diagnostics.h"

static const struct {
    const char *code, *message;
} descriptions[DIAGNOSTIC_COUNT] = {
    [DIAGNOSTIC_UNFINISHED] = {"unfinished_file",
                               "perf record was killed or still runs; every whole record was read, but the "
                               "host, the CPU and the build ids are missing"},
    [DIAGNOSTIC_DAMAGED_DATA] = {"damaged_data",
                                 "the file is cut short or damaged; all before the damage was kept"},
    [DIAGNOSTIC_DAMAGED_HEADER] = {"damaged_header",
                                   "header sections are damaged or cut off; no sample was lost"},
    [DIAGNOSTIC_MALFORMED_RECORD] = {"malformed_record",
                                     "records were too short for their type, and were skipped"},
    [DIAGNOSTIC_LOST_RECORDS] =
        {"lost_records", "records were lost while recording; give perf record a larger -m or a lower rate"},
    [DIAGNOSTIC_LOST_SAMPLES] =
        {"lost_samples", "samples were lost while recording; give perf record a larger -m or a lower rate"},
    [DIAGNOSTIC_FILTERED_SAMPLES] = {"filtered_samples", "samples were dropped by perf record's --filter"},
    [DIAGNOSTIC_THROTTLED] =
        {"throttled",
         "times the kernel throttled sampling, so busy moments are under-counted; lower the rate"},
    [DIAGNOSTIC_UNKNOWN_RECORD] = {"unknown_record",
                                   "records of a type that is newer than this perfdb were skipped"},
    [DIAGNOSTIC_UNKNOWN_FEATURE] = {"unknown_feature",
                                    "header sections that are newer than this perfdb were skipped"},
    [DIAGNOSTIC_LONGER_ATTRIBUTES] =
        {"longer_attributes", "events have attributes that are newer than this perfdb; those were skipped"},
    [DIAGNOSTIC_UNKNOWN_SAMPLE_FIELD] =
        {"unknown_sample_field",
         "samples have a field that is newer than this perfdb, and were decoded up to it"},
    [DIAGNOSTIC_SHORT_SAMPLE] =
        {"short_sample", "samples could not be decoded to their end; their remaining fields are NULL"},
    [DIAGNOSTIC_UNKNOWN_EVENT] = {"unknown_event", "samples name no event of this file, and were skipped"},
    [DIAGNOSTIC_TRACE_SKIPPED] = {"trace_skipped", "blocks of hardware trace (Intel PT, CoreSight, SPE) were "
                                                   "skipped; `perf inject --itrace` turns them into samples"},
    [DIAGNOSTIC_OUT_OF_ORDER] = {"out_of_order", "records came too late to be put in time order; they were "
                                                 "kept, but may be matched with the wrong mapping"},
    [DIAGNOSTIC_COUNTER_RESET] =
        {"counter_reset", "running totals of a group went down, and were taken to start again from zero"},
    [DIAGNOSTIC_PERIOD_UNKNOWN] =
        {"period_unknown",
         "samples were taken by frequency but hold no period; it is NULL, and reports count it as 1"},
    [DIAGNOSTIC_UNMAPPED_IP] = {"unmapped_ip",
                                "samples lie in no recorded mapping, so their binary is unknown"},
    [DIAGNOSTIC_EMPTY_LOAD] = {"empty_load", "loads have neither an address nor a latency"},
    [DIAGNOSTIC_LINE_SIZE_GUESSED] =
        {"cache_line_size_guessed",
         "the file does not tell the cache-line size, so the architecture's usual one is used"},
    [DIAGNOSTIC_IBS_SHORT] = {"ibs_payload_short",
                              "IBS payloads are too short; the samples were kept without their registers"},
    [DIAGNOSTIC_IBS_INVALID] =
        {"ibs_payload_invalid",
         "IBS payloads are not marked valid; the samples were kept without their registers"},
    [DIAGNOSTIC_STACK_TRUNCATED] =
        {"stack_truncated", "samples have a stack that was cut short, so their outer callers are missing"},
    [DIAGNOSTIC_STACK_STITCHED] =
        {"stack_stitched", "samples have callers that were guessed from the thread's previous sample"},
    [DIAGNOSTIC_DEFERRED_MISSING] = {"deferred_chain_missing",
                                     "samples never got their deferred user call chain"},
    [DIAGNOSTIC_UNWIND_NO_BINARY] =
        {"unwind_binary_missing",
         "DWARF stacks stop in a binary that was not found; supply it and run `perfdb import --force`"},
    [DIAGNOSTIC_UNWIND_UNSUPPORTED] = {"unwind_unsupported",
                                       "samples were not unwound, since only 64-bit x86 and Arm code can be"},
    [DIAGNOSTIC_BINARY_MISSING] = {"binary_missing", "binaries were not found, so their code has no names"},
    [DIAGNOSTIC_BINARY_UNVERIFIED] = {"binary_unverified",
                                      "binaries have no recorded build id and were matched by path; `perf "
                                      "record --buildid-mmap` records it"},
};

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
    for (enum diagnostic code = 0; code <= DIAGNOSTIC_LAST_OF_DAMAGE; code++)
        if (diagnostics->counts[code])
            return true;
    return false;
}

void diagnostics_describe_damage(const struct diagnostics *diagnostics, struct text *text)
{
    for (enum diagnostic code = 0; code <= DIAGNOSTIC_LAST_OF_DAMAGE; code++) {
        if (!diagnostics->counts[code])
            continue;
        const char *message = descriptions[code].message;
        text_format(text, "%s%.*s", text->count ? "; " : "", (int)strcspn(message, ";"), message);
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
        text_add(&message, descriptions[code].message);
        if (diagnostics->details[code])
            text_format(&message, " (%s)", diagnostics->details[code]);
        struct row row = writer_row(writer, TABLE_DIAGNOSTICS, code + 1);
        put_text(&row, descriptions[code].code);
        put_word(&row, MIN(diagnostics->counts[code], INT64_MAX));
        put_text(&row, text_string(&message));
    }
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        free(diagnostics->details[code]);
}
