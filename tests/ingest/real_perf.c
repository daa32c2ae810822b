/* Recordings that perf makes here and now, where the kernel lets it. */
#include "app.h"

#define BUSY "bash -c 'for i in 1 2; do (for ((n = 0; n < 30000; n++)); do :; done) & done; wait'"

static const char *const recordings[] = {
    "-e cpu-clock:u -g -o perf.data -- " BUSY,
    "-e cpu-clock:u -g -z -o perf.data -- " BUSY,
    "-e cpu-clock:u -g -o - -- " BUSY " > perf.data",
    "-e cpu-clock:u --threads -o perf.data -- " BUSY,
    "-e '{cpu-clock:u,page-faults:u}:S' -o perf.data -- bash -c 'for ((n = 0; n < 60000; n++)); do a[n]=n; "
    "done'",
    "-e page-faults:u -c 1 -d -W -o perf.data -- " BUSY,
};

TEST_EACH(a_fresh_recording_has_the_samples_that_perf_finds, LENGTH(recordings))
{
    need_program("perf");
    if (shell("perf record -q --no-buildid-cache %s", recordings[_i]).status != 0)
        skip("perf cannot record this here");
    import("--strict");
    assert_sql("SELECT count(*) > 20 FROM samples", "1");
    write_text(
        "ours",
        formatted(
            "%s\n",
            sql("SELECT printf('%%s %%d/%%d %%d.%%09d: %%d %%s: %%x', comm, pid, tid, time / 1000000000, "
                "time %% 1000000000, period, event, ip) FROM samples")));
    assert_text(
        must(run("sort", "ours")),
        must(shell(
            "perf script -G --ns -F comm,pid,tid,time,period,event,ip | awk '{ $1 = $1; print }' | sort")));
}
