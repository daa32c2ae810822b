/* A disk that is full is named, with what it takes to go on. */
#include "faults/bad_luck.h"

TEST(remove_on_a_full_disk_tells_how_much_space_is_enough)
{
    static const char needs[] = "needs about ";
    write_workload("perf.data", 60000, 1);
    import("perf.data");
    struct outcome outcome = run_with_fault("full", 1, "remove 1");
    assert_exit(outcome, 1, needs);
    assert_contains(outcome.err, "MB free in the folder");
    assert_sql("SELECT count(*) FROM samples", "60000");

    size_t size;
    read_file("perf.db", &size);
    size_t bytes = strtoul(strstr(outcome.err, needs) + strlen(needs), NULL, 10) * 1000000;
    ck_assert_uint_le(bytes, size + size / 10 + 1500000);
    must(shell("ulimit -f %zu; perfdb remove 1", bytes / 1024));
    assert_sql("SELECT count(*) FROM recordings", "0");
}

TEST(a_full_folder_for_temporary_files_is_named_and_the_database_is_not_blamed)
{
    import(data_file("pebs.data"));
    must(run("mkdir", "scratch"));
    const char *folder = keep(realpath("scratch", NULL));
    setenv("TMPDIR", folder, 1);
    unsetenv("SQLITE_TMPDIR");
    struct outcome outcome =
        run_with_fault("full", 1, "query 'SELECT count(DISTINCT randomblob(200000)) FROM samples'");
    assert_exit(outcome, 1, formatted("%s: cannot write a temporary file: the disk is full", folder));
    assert_lacks(outcome.err, "perf.db");
}
