/* `perfdb record`: its choice on stand-in machines, and real runs. */
#include "support/harness.h"

#include <unistd.h>

/* This perf refuses any line that matches $REFUSED. */
static struct outcome choose(const char *devices, const char *refused)
{
    write_text("perf", "#!/bin/bash\n! [[ $* =~ $REFUSED ]]\n");
    return shell(
        "chmod +x perf; mkdir -p sys/bus/event_source/devices proc/sys/kernel; "
        "(cd sys/bus/event_source/devices; mkdir -p software %s); echo 3 "
        ">proc/sys/kernel/perf_event_paranoid; "
        "PATH=$PWD:$PATH SYSFS_PATH=sys PROCFS_PATH=proc REFUSED='%s' perfdb record --dry-run ./app -o 'a b'",
        devices, refused);
}

static const struct {
    const char *devices, *refused, *events, *reason;
} machines[] = {
    {"", "^$", "-z --buildid-mmap -e cpu-clock", "neither PEBS nor IBS"},
    {"cpu/events/cycles", " -z", "--sample-cpu --buildid-mmap -e cpu-clock", "cannot compress"},
    {"cpu/events/mem-loads", "^$", "-W -e cpu/mem-loads,ldlat=30/P -e cpu/mem-stores/P -e cpu-clock",
     "PEBS measures"},
    {"cpu/events/mem-loads{,-aux}", "^$",
     "-e '{cpu/mem-loads-aux/,cpu/mem-loads,ldlat=30/}:P' -e cpu/mem-stores/P -e cpu-clock", "PEBS measures"},
    {"cpu_core/events/mem-loads{,-aux} cpu_atom/events/mem-loads", "^$",
     "-e cpu_core/mem-stores/P -e cpu_atom/mem-loads,ldlat=30/P -e cpu_atom/mem-stores/P -e cpu-clock",
     "PEBS measures"},
    {"ibs_op", "buildid-mmap", "-z -W --raw-samples -e ibs_op// -e cpu-clock", "IBS measures"},
    {"ibs_op/format/swfilt", "ibs_op//", "-e ibs_op/swfilt/u -e cpu-clock", "IBS in user code measures"},
    {"ibs_op", "ibs_op", "--buildid-mmap -e cpu-clock", "has IBS, but perf could not use it"},
};

TEST(the_best_line_that_works_is_chosen)
{
    for (size_t i = 0; i < LENGTH(machines); i++) {
        must(run("rm", "-rf", "sys"));
        const char *said = must(choose(machines[i].devices, machines[i].refused));
        assert_contains(said, formatted("%s -o perf.data -- ./app -o 'a b'\n", machines[i].events));
        assert_contains(said, machines[i].reason);
    }
    ck_assert_int_ne(access("perf.db", F_OK), 0);
}

TEST(without_perf_or_the_right_it_says_what_to_do)
{
    assert_exit(choose("ibs_op", "."), 1, "sysctl kernel.perf_event_paranoid=2");
    assert_exit(shell("PATH=/nowhere '%s' record -- true", built_file("perfdb")), 1, "linux-perf");
    assert_exit(perfdb("record"), 2, "either");
    assert_exit(perfdb("record", "-p", "1"), 2, "go together");
    assert_exit(perfdb("record", "-p", "1", "--duration", "1", "--track"), 2, "does not go with -p");
    assert_exit(perfdb("record", "-o", "perf.db", "--", "true"), 2, "the database");
    assert_exit(perfdb("record", "--label", "bare", "--", "true"), 2, "KEY=VALUE");
}

static void need_to_record(void)
{
    need_program("perf");
    if (perfdb("record", "--dry-run", "--", "true").status != 0)
        skip("perf cannot record here");
}

#define BUSY "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done"

TEST(a_command_keeps_its_streams_and_is_imported_even_if_it_fails)
{
    need_to_record();
    struct outcome outcome =
        shell("echo given | perfdb record --name run --label k=v --track -- sh -c 'cat; " BUSY "; exit 3'");
    assert_exit(outcome, 1, "ended with status 3");
    assert_text(outcome.out, "given\n");
    assert_sql("SELECT name, samples > 0, key FROM recordings JOIN labels USING (recording_id)", "run|1|k");
    assert_exit(perfdb("record", "-o", "missing/perf.data", "--", "true"), 1, "nothing was imported");
    assert_exit(perfdb("record", "--", "no-such-program"), 1, "no such program");
    assert_sql("SELECT count(*) FROM recordings", "1");
}

TEST(a_running_process_is_recorded_for_a_time_or_until_a_signal)
{
    need_to_record();
    must(shell("sh -c 'while :; do :; done' & busy=$!; trap 'kill $busy' EXIT; "
               "perfdb record -q -p $busy --duration 1; "
               "perfdb record -q -o stopped.data -p $busy --duration 600 & "
               "until [ -s stopped.data ]; do sleep 0.1; done; sleep 0.5; kill $!; wait $!"));
    assert_sql("SELECT samples > 0, complete FROM recordings", "1|1\n1|1");
}

TEST(a_user_who_is_not_root_can_record)
{
    need_to_record();
    need_program("setpriv");
    if (getuid() != 0)
        skip("it takes root to become another user");
    const char *as_nobody = "HOME=$PWD setpriv --reuid=65534 --regid=65534 --clear-groups";
    must(shell("chmod 777 .; cp '%s' .", built_file("perfdb")));
    if (shell("%s perf record -q -e cpu-clock -o - true >/dev/null", as_nobody).status != 0)
        skip("only root may record here");
    must(shell("%s ./perfdb record -- sh -c '" BUSY "'", as_nobody));
    assert_sql("SELECT count(*) > 0 FROM samples WHERE mode = 'user'", "1");
}
