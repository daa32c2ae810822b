#include "perfdata/diagnostics.h"

#define SKIPPED(name, code, what) [DIAGNOSTIC_SKIPPED_##name] = {"skipped_" code, what " not stored", 0}

/* The messages go through inflected(). */
static const struct {
    const char *code, *message;
    unsigned traits;
} descriptions[DIAGNOSTIC_COUNT] = {
    [DIAGNOSTIC_UNFINISHED] = {"unfinished_file",
                               "perf record was killed or still runs; every whole record was read, but the "
                               "host, the CPU and the build ids are missing",
                               TRAIT_DAMAGE | TRAIT_LOSS | TRAIT_SENTENCE},
    [DIAGNOSTIC_DAMAGED_DATA] = {"damaged_data",
                                 "the file is cut short or damaged; all before the damage was kept",
                                 TRAIT_DAMAGE | TRAIT_LOSS | TRAIT_SENTENCE},
    [DIAGNOSTIC_DAMAGED_HEADER] =
        {"damaged_header", "header {section is|sections are} unreadable or cut off; no sample was lost",
         TRAIT_DAMAGE},
    [DIAGNOSTIC_MALFORMED_RECORD] =
        {"malformed_record",
         "{record was|records were} too short for {its|their} type, and {was|were} skipped",
         TRAIT_DAMAGE | TRAIT_LOSS},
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
         "the file does not tell the cache-line size, so the architecture's usual one is used",
         TRAIT_SENTENCE},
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
         "{sample was|samples were} not unwound, since only x86 and 64-bit Arm code can be", 0},
    [DIAGNOSTIC_BINARY_MISSING] = {"binary_missing",
                                   "{binary was|binaries were} not found, so {its|their} code has no names",
                                   TRAIT_OF_SYMBOLS},
    [DIAGNOSTIC_BINARY_UNVERIFIED] = {"binary_unverified",
                                      "{binary has|binaries have} no recorded build id and {was|were} "
                                      "matched by path; `perf record --buildid-mmap` records it",
                                      TRAIT_OF_SYMBOLS},
    [DIAGNOSTIC_INLINES_TOO_DEEP] = {"inlines_too_deep",
                                     "{binary nests|binaries nest} inlined calls past perfdb's limit, so the "
                                     "innermost are missing from stacks",
                                     TRAIT_OF_SYMBOLS},
    [DIAGNOSTIC_TEXT_DEDUCED] = {"text_deduced",
                                 "{sample lies|samples lie} in anonymous memory where the program's code lay "
                                 "before, so {its name is|their names are} deduced from the program",
                                 0},
    [DIAGNOSTIC_LIBRARY_TEXT_DEDUCED] =
        {"library_text_deduced",
         "{sample lies|samples lie} in anonymous memory where a library's code lay before, so {its name "
         "is|their names are} deduced from the library",
         TRAIT_OF_SYMBOLS},
    [DIAGNOSTIC_DEBUG_INFO_UNUSABLE] =
        {"debug_info_unusable", "{binary has|binaries have} debug information that could not all be used",
         TRAIT_OF_SYMBOLS},
    [DIAGNOSTIC_JITDUMP_MISSING] = {"jitdump_missing",
                                    "jitdump {file was|files were} not found; put {it|them} beside the "
                                    "recording, or use `perfdb import --force --binaries DIR`",
                                    0},
    [DIAGNOSTIC_JITDUMP_DAMAGED] = {"jitdump_damaged",
                                    "jitdump {file is|files are} damaged or cut short, so code that was "
                                    "compiled after that point may lack names",
                                    0},
    [DIAGNOSTIC_JITDUMP_LINES_GARBLED] =
        {"jitdump_lines_garbled",
         "compiled {function has|functions have} no lines, since the runtime wrote a garbled table of them",
         0},
    [DIAGNOSTIC_JITDUMP_ON_OTHER_CLOCK] =
        {"jitdump_wrong_clock",
         "jitdump {file is|files are} on another clock than the recording, so addresses that were used twice "
         "have no names; record with `perf record -k mono`",
         0},
    [DIAGNOSTIC_JITDUMP_UNWINDING_SKIPPED] = {"jitdump_unwinding_skipped",
                                              "{table|tables} for unwinding compiled code {was|were} "
                                              "skipped; such code is unwound by its frame pointer",
                                              0},
    [DIAGNOSTIC_WAITS_OF_SOME_CPUS] = {"waits_of_some_cpus",
                                       "{wait was|waits were} not timed, since only some CPUs were recorded "
                                       "and a thread may have run on another; record with -a, or without -C",
                                       0},
    [DIAGNOSTIC_WAITS_FORBIDDEN] =
        {"waits_forbidden",
         "{event|events} for context switches could sample only user code, and so never fired; record as "
         "root, or after `sysctl kernel.perf_event_paranoid=1`, and without :u",
         TRAIT_DAMAGE},
    [DIAGNOSTIC_LOG_BYPASSED] =
        {"allocations_bypassed",
         "{process|processes} loaded a plug-in whose frees cannot be seen, so later samples have no block; "
         "load it by a path with a slash, or without RTLD_DEEPBIND",
         TRAIT_DAMAGE},
    [DIAGNOSTIC_WAITS_UNSAMPLED] = {"waits_unsampled",
                                    "{wait has|waits have} no sample, and so no part in --weight off_cpu; "
                                    "`perf record -c 1` samples every switch",
                                    0},
    [DIAGNOSTIC_WAITS_UNFINISHED] =
        {"waits_unfinished", "{wait has|waits have} no recorded end, and so no part in --weight off_cpu", 0},
    [DIAGNOSTIC_TRACE_FIELDS_UNKNOWN] =
        {"trace_fields_unknown",
         "{sample of a tracepoint lacks|samples of tracepoints lack} fields, since the recording's "
         "description of them is missing or does not fit",
         0},
    [DIAGNOSTIC_CGROUP_UNKNOWN] =
        {"cgroup_unknown", "{sample is|samples are} in a cgroup whose path the recording does not tell", 0},
    [DIAGNOSTIC_LATENCY_TOO_LARGE] =
        {"latency_too_large",
         "{latency is|latencies are} too large to be true or to be summed, and {is|are} NULL", 0},
    [DIAGNOSTIC_WRONG_PATH] =
        {"wrong_path_branches",
         "{branch was|branches were} only speculated and never ran; only the view branches has {it|them}", 0},
    [DIAGNOSTIC_LOG_ON_OTHER_CLOCK] = {"allocations_wrong_clock",
                                       "{log|logs} of allocations {was|were} not read, since the recording "
                                       "is on another clock; record with `perf record -k mono`",
                                       TRAIT_DAMAGE},
    [DIAGNOSTIC_LOG_MISSING] = {"allocations_missing",
                                "{log|logs} of allocations {was|were} not found; name {its|their} folder "
                                "with `perfdb import --force --allocations DIR`",
                                TRAIT_DAMAGE},
    [DIAGNOSTIC_LOG_DAMAGED] = {"allocations_damaged",
                                "{log of allocations is|logs of allocations are} damaged, so from there on "
                                "{that process's|those processes'} samples have no block",
                                TRAIT_DAMAGE},
    [DIAGNOSTIC_LOG_CUT_SHORT] =
        {"allocations_cut_short",
         "{log|logs} of allocations could not grow, as on a full disk or in a sandbox, so later "
         "samples have no block; use `perfdb track -o DIR` or --min-size",
         TRAIT_DAMAGE},
    [DIAGNOSTIC_LOG_RECORDS_LOST] =
        {"allocations_lost", "{allocation or free was|allocations and frees were} not logged after that",
         TRAIT_DAMAGE},
    [DIAGNOSTIC_LOG_WITHOUT_SMALL_BLOCKS] =
        {"allocations_filtered", "{log of allocations leaves|logs of allocations leave} small blocks out", 0},
    [DIAGNOSTIC_BLAME_IN_DOUBT] = {"blame_in_doubt",
                                   "{sample of time is|samples of time are} not blamed on an access, for "
                                   "lack of certainty, as at a jump's target",
                                   0},
    SKIPPED(PAYLOADS, "payloads", "raw payload{ is|s are}"),
    SKIPPED(REGISTERS, "registers", "set{ of registers is|s of registers are}"),
    SKIPPED(STACK_COPIES, "stack_copies", "{copy of a stack is|copies of stacks are}"),
    SKIPPED(AUX, "aux", "{piece of AUX data is|pieces of AUX data are}"),
    SKIPPED(NAMESPACES, "namespaces", "namespace record{ is|s are}"),
    SKIPPED(TRANSACTIONS, "transactions", "transaction state{ is|s are}"),
    SKIPPED(CODE_PAGE_SIZES, "code_page_sizes", "code page size{ is|s are}"),
    SKIPPED(BPF, "bpf", "BPF program event{ is|s are}"),
    SKIPPED(TEXT_POKES, "text_pokes", "change{ to kernel code is|s to kernel code are}"),
    SKIPPED(COUNTS, "counts", "record{ of counts is|s of counts are}"),
    SKIPPED(GUEST_MAPPINGS, "guest_mappings", "guest mapping{ is|s are}"),
    SKIPPED(IDLE_SAMPLES, "idle_samples",
            "sample{ in which no counter rose is|s in which no counter rose are}"),
};

const char *diagnostic_code(enum diagnostic code)
{
    return descriptions[code].code;
}

unsigned diagnostic_traits(const char *code)
{
    for (size_t i = 0; i < DIAGNOSTIC_COUNT; i++)
        if (same_text(code, descriptions[i].code))
            return descriptions[i].traits;
    return 0;
}

uint64_t diagnostic_count(const struct diagnostics *diagnostics, enum diagnostic code)
{
    return MIN(diagnostics->counts[code], INT64_MAX);
}

char *diagnostic_message(const struct diagnostics *diagnostics, enum diagnostic code)
{
    struct phrase words = inflected((int64_t)diagnostic_count(diagnostics, code), descriptions[code].message);
    return diagnostics->details[code] ? xformat("%s (%s)", words.text, diagnostics->details[code])
                                      : xstrdup(words.text);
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

bool diagnostics_show_loss(const struct diagnostics *diagnostics)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        if (diagnostics->counts[code] && descriptions[code].traits & TRAIT_LOSS)
            return true;
    return false;
}

void diagnostics_describe_damage(const struct diagnostics *diagnostics, struct text *text)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++) {
        if (!diagnostics->counts[code] || !(descriptions[code].traits & TRAIT_DAMAGE))
            continue;
        int64_t count = (int64_t)diagnostic_count(diagnostics, code);
        struct phrase message = inflected(count, descriptions[code].message);
        text_add(text, text->count ? "; " : "");
        if (!(descriptions[code].traits & TRAIT_SENTENCE))
            text_format(text, "%s ", with_commas(count).text);
        text_format(text, "%.*s", (int)strcspn(message.text, ";"), message.text);
        if (diagnostics->details[code])
            text_format(text, " (%s)", diagnostics->details[code]);
    }
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    for (enum diagnostic code = 0; code < DIAGNOSTIC_COUNT; code++)
        free(diagnostics->details[code]);
}
