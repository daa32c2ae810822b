/* Files from simpleperf, hiperf and the newest perf, and files that hold nothing to read. */
#include <elf.h>
#include <unistd.h>

#include "app.h"

static void add_samples_and_import(struct gen *g, int count)
{
    for (int i = 0; i < count; i++)
        app_sample(g, .ip = APP);
    close_and_import(g);
}

TEST(tracing_data_may_lie_inside_its_record_as_in_older_simpleperf)
{
    const uint32_t size_and_payload[64] = {63 * sizeof(uint32_t)};
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    gen_record(g, .type = RECORD_TRACING_DATA, .bytes = size_and_payload, .size = sizeof size_and_payload);
    add_samples_and_import(g, 45);
    assert_sql("SELECT samples, complete FROM recordings", "45|1");
}

TEST_EACH(an_import_that_damage_leaves_with_no_sample_fails, 2)
{
    struct gen *g = record_app_with(&(struct gen_options){.pipe = _i}, &(struct gen_event){EVENT_CYCLES});
    gen_bytes(g, "this is not a record", 16);
    app_sample(g, .ip = APP);
    gen_close(g);
    assert_exit(perfdb("import"), 1, "no sample could be read");
    ck_assert(access("perf.db", F_OK) != 0);
}

TEST(a_sound_recording_with_no_sample_is_imported)
{
    add_samples_and_import(record_app(NULL, EVENT_CYCLES), 0);
    assert_sql("SELECT samples, complete FROM recordings", "0|1");
}

TEST(a_command_line_in_the_form_of_hiperf_leaves_the_recording_complete)
{
    const struct {
        uint32_t size;
        char text[64];
    } one_string = {64, "hiperf record -a"};
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    gen_feature(g, FEATURE_CMDLINE, &one_string, sizeof one_string);
    start_app(g);
    add_samples_and_import(g, 3);
    assert_sql("SELECT samples, complete FROM recordings", "3|1");
    assert_sql("SELECT count, message LIKE '%section 11%' FROM diagnostics WHERE code = 'damaged_header'",
               "1|1");
    assert_lacks(perfdb("top").err, "damaged");
}

TEST_EACH(header_sections_32_to_35_are_known, 2)
{
    const uint32_t machine_and_flags[] = {EM_AARCH64, 0};
    const uint32_t line_size = 128;
    const uint64_t empty_list = 0;
    struct gen *g = gen_open("perf.data", .pipe = _i);
    gen_event(g, EVENT_CYCLES);
    gen_feature(g, FEATURE_ARCH, NULL, 0);
    gen_feature(g, 32, &empty_list, sizeof empty_list);
    gen_feature(g, 33, machine_and_flags, sizeof machine_and_flags);
    gen_feature(g, 34, &line_size, sizeof line_size);
    gen_feature(g, 35, &empty_list, sizeof empty_list);
    start_app(g);
    add_samples_and_import(g, 1);
    assert_diagnosed("unknown_feature", "0");
    assert_sql("SELECT cache_line_size, elf_machine, arch FROM recordings", "128|183|aarch64");
}

TEST(records_85_and_86_are_known)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    for (uint32_t type = 85; type <= 87; type++)
        gen_record(g, .type = type, .words = LIST(0, 0));
    add_samples_and_import(g, 1);
    assert_diagnosed("skipped_counts", "2");
    assert_diagnosed("unknown_record", "1");
}

TEST_EACH(a_pipe_that_is_cut_before_its_first_event_is_called_a_pipe, 2)
{
    gen_close(record_app_with(&(struct gen_options){.pipe = true}, &(struct gen_event){EVENT_CYCLES}));
    assert_exit(shell("head -c %d perf.data | perfdb import -", _i ? 40 : 16), 1,
                "a piped perf.data recording (`perf record -o -`) that ends before any event");
}
