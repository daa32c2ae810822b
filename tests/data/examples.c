#include "support/harness.h"

static const char *const recordings[] = {"pebs.data", "pebs-padded.data", "ibs.data", "lbr.data"};

TEST(the_examples_are_what_their_generator_writes)
{
    must(run(built_file("tests/data/generate-examples")));
    assert_text(must(shell("for file in *; do cmp $file '%s'$file; echo $file; done | wc -l", data_file(""))),
                "5\n");
}

TEST_EACH(an_example_is_whole_and_labelled, LENGTH(recordings))
{
    import("--strict", "--binaries", data_file(""), data_file(recordings[_i]));
    assert_sql("SELECT hostname, cpu_desc LIKE 'Generated data%', complete FROM recordings", "generated|1|1");
    assert_sql("SELECT code FROM diagnostics", "");
}

TEST_EACH(perf_finds_the_same_samples_in_an_example, LENGTH(recordings))
{
    need_program("perf");
    import(data_file(recordings[_i]));
    assert_text(
        formatted("%s\n", sql("SELECT printf('%%s %%d %%x', comm, tid, ip) FROM samples ORDER BY time")),
        must(shell("perf script -f -G -F comm,tid,ip -i '%s' | xargs -L1", data_file(recordings[_i]))));
}

TEST_EACH(an_example_tells_its_story_on_either_vendor, 2)
{
    import("--binaries", data_file(""), data_file(_i ? "ibs.data" : "pebs.data"));
    assert_sql("SELECT count(*) - count(symbol) FROM sample_frames", "0");
    assert_sql("SELECT DISTINCT symbol, data_member FROM mem_samples WHERE snoop = 'hitm' AND comm = "
               "'worker-2' ORDER BY 1",
               "count_hit|stats.per_thread[2].hits\nspin_lock|queue.lock");
}
