/* Files that are cut, damaged, newer than perfdb, or no recordings at all. */
#include <unistd.h>

#include "app.h"

static struct gen *three_samples(struct gen_options options)
{
    struct gen *g = record_app_with(&options, &(struct gen_event){EVENT_CYCLES});
    for (unsigned i = 1; i <= 3; i++)
        app_sample(g, .ip = APP + i);
    return g;
}

static void assert_kept(const char *offsets, const char *warning)
{
    assert_exit(perfdb("import", "--strict"), 1, warning);
    ck_assert_int_ne(access("perf.db", F_OK), 0);
    assert_exit(perfdb("import", "-q"), 0, warning);
    assert_sql("SELECT complete FROM recordings", "0");
    assert_sql("SELECT group_concat(dso_offset) FROM samples", offsets);
}

static const char *at_offset(uint64_t offset)
{
    return formatted("offset %llu", (unsigned long long)offset);
}

TEST_EACH(a_recording_that_was_killed_is_read, 2)
{
    gen_close(
        three_samples((struct gen_options){.unfinished = true, .compress = _i ? RECORD_COMPRESSED : 0}));
    assert_kept("1,2,3", "killed");
    assert_diagnosed("unfinished_file", "1");
    assert_sql("SELECT name FROM events", "cycles");
}

TEST_EACH(a_cut_file_keeps_every_whole_record, 6)
{
    static const int into_last_record[] = {1, 8, 47};
    struct gen *g = three_samples((struct gen_options){.pipe = _i % 2});
    uint64_t offset = gen_offset(g);
    app_sample(g, .ip = APP + 4);
    gen_close(g);
    ck_assert_int_eq(truncate("perf.data", (off_t)offset + into_last_record[_i / 2]), 0);
    assert_kept("1,2,3", at_offset(offset));
}

TEST(messages_appended_to_a_pipe_do_no_harm)
{
    static const char message[] = "[ perf record: Woken up 1 times to write data ]\n";
    struct gen *g = three_samples((struct gen_options){.pipe = true});
    uint64_t offset = gen_offset(g);
    gen_bytes(g, message, sizeof message - 1);
    gen_close(g);
    assert_kept("1,2,3", at_offset(offset));
}

TEST(a_record_of_size_zero_ends_the_reading)
{
    struct gen *g = three_samples((struct gen_options){0});
    uint64_t offset = gen_offset(g);
    gen_bytes(g, "\x09\0\0\0\0\0\0\0", 8);
    app_sample(g, .ip = APP + 4);
    gen_close(g);
    assert_kept("1,2,3", at_offset(offset));
}

TEST(a_compressed_record_that_claims_too_much_loses_nothing_before_it)
{
    struct gen *g = three_samples((struct gen_options){.compress = RECORD_COMPRESSED2});
    gen_record(g, .type = RECORD_COMPRESSED2, .words = LIST(5000, 0));
    gen_close(g);
    assert_kept("1,2,3", "offset");
}

TEST(a_build_id_entry_of_size_zero_loses_no_sample)
{
    static const char zeros[64];
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    gen_feature(g, FEATURE_BUILD_ID, zeros, sizeof zeros);
    start_app(g);
    app_sample(g, .ip = APP + 1);
    close_and_import(g);
    assert_sql("SELECT dso_offset, hostname FROM samples, recordings", "1|generated");
    assert_diagnosed("damaged_header", "1");
}

TEST_EACH(any_section_may_be_garbage, 3)
{
    struct random random = {(uint64_t)_i};
    struct gen *g = gen_open("perf.data", .pipe = _i == 1);
    gen_event(g, EVENT_CYCLES);
    for (unsigned feature = FEATURE_HOSTNAME; feature <= FEATURE_LAST_KNOWN; feature++) {
        uint64_t garbage[5];
        for (size_t i = 0; i < LENGTH(garbage); i++)
            garbage[i] = random_next(&random) & (_i == 2 ? 0x700000007 : UINT64_MAX);
        if (feature != FEATURE_STAT && feature != FEATURE_DIR_FORMAT)
            gen_feature(g, feature, garbage, sizeof garbage);
    }
    start_app(g);
    app_sample(g, .ip = APP + 1);
    close_and_import(g);
    assert_sql("SELECT dso_offset FROM samples", "1");
}

TEST(a_record_too_short_for_its_type_is_skipped_and_counted)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_record(g, .type = RECORD_SAMPLE, .words = LIST(APP));
    gen_record(g, .type = RECORD_MMAP2, .words = LIST(PID));
    app_sample(g, .ip = APP + 1);
    close_and_import(g);
    assert_sql("SELECT dso_offset FROM samples", "1");
    assert_diagnosed("malformed_record", "2");
}

TEST_EACH(unknown_records_and_sections_are_skipped_and_counted, 2)
{
    struct gen *g = gen_open("perf.data", .pipe = _i);
    gen_event(g, EVENT_CYCLES);
    gen_feature(g, 50, "a new section...", 16);
    start_app(g);
    gen_record(g, .type = 45, .words = LIST(1, 2, 3));
    gen_record(g, .type = 99, .words = LIST(1, 2, 3));
    app_sample(g, .ip = APP + 1, .extra = LIST(5, 6));
    gen_record(g, .type = RECORD_LOST_SAMPLES, .words = LIST(4, 1234, 5678));
    close_and_import(g);
    assert_sql("SELECT dso_offset, hostname, complete, lost FROM samples, recordings, events",
               "1|generated|1|4");
    assert_diagnosed("unknown_record", "2");
    assert_diagnosed("unknown_feature", "1");
}

TEST(an_unknown_sample_field_stops_only_that_event_at_that_field)
{
    struct gen *g = gen_open("perf.data");
    uint64_t fields = MEMORY_FIELDS | SAMPLE_BRANCH_STACK;
    gen_event(g, .name = "new field", .fields = MEMORY_FIELDS | UINT64_C(1) << 40);
    gen_event(g, .name = "new branch word", .fields = fields, .branch_type = 1 << 25);
    gen_event(g, .name = "known", .fields = fields);
    start_app(g);
    for (uint32_t event = 0; event < 3; event++)
        app_sample(g, .event = event, .ip = APP, .addr = 64, .latency = 9, .extra = LIST(1));
    close_and_import(g);
    assert_sql("SELECT event, addr, latency FROM mem_samples ORDER BY time",
               "new field|64|9\nnew branch word|64|NULL\nknown|64|9");
    assert_diagnosed("unknown_sample_field", "2");
}

TEST(a_sample_that_ends_early_keeps_its_first_fields)
{
    struct gen *g =
        record_app(NULL, EVENT_CYCLES, .fields = SAMPLE_IP | SAMPLE_ADDR | SAMPLE_CALLCHAIN | SAMPLE_WEIGHT);
    gen_record(g, .type = RECORD_SAMPLE, .words = LIST(APP, 64, 1000, 1, 2));
    close_and_import(g);
    assert_sql("SELECT addr, latency FROM mem_samples", "64|NULL");
    assert_stacks("400000");
    assert_diagnosed("short_sample", "1");
}

static const struct {
    const char *tool, *command, *what, *advice;
} strangers[] = {
    {"touch", "touch input", "empty", "perf record"},
    {"echo", "echo 'app  7 [000] 1.000001:  1000 cycles:  400000 main+0x0 (/bin/app)' > input", "text",
     "perf script"},
    {"mv", "perfdb import -q -d input perf.data", "database", "-d"},
    {"xz", "xz < perf.data > input", "xz", "perfdb import"},
    {"mkdir", "mkdir input", "folder", "perf.data"},
    {"true", "true", "No such file", "perf record"},
    {"head", "head -c 60 perf.data > input", "header", "again"},
    {"cp", "cp stat.data input", "perf stat record", "perf stat report"},
};

TEST_EACH(what_is_no_recording_is_named_and_leaves_no_database, LENGTH(strangers))
{
    need_program(strangers[_i].tool);
    gen_close(three_samples((struct gen_options){0}));
    struct gen *g = gen_open("stat.data");
    gen_event(g, EVENT_CYCLES);
    gen_feature(g, FEATURE_STAT, "", 0);
    gen_close(g);
    must(shell("%s", strangers[_i].command));
    struct outcome outcome = perfdb("import", "input");
    assert_exit(outcome, 1, "input: ");
    assert_contains(outcome.err, strangers[_i].what);
    assert_contains(outcome.err, strangers[_i].advice);
    assert_lacks(must(run("ls", "-A")), "perf.db");
}

TEST(a_file_that_perf_left_before_its_first_sample_is_imported_as_incomplete)
{
    struct gen *g = gen_open("perf.data", .unfinished = true);
    gen_event(g, EVENT_CYCLES);
    gen_comm(g, .pid = 7, .name = "app");
    gen_close(g);
    assert_exit(perfdb("import"), 0, "was killed or still runs");
    assert_sql("SELECT samples, complete FROM recordings", "0|0");
}
