/* Adding, replacing and removing recordings. */
#include <unistd.h>

#include "support/harness.h"

static void write_recording(const char *path, int samples)
{
    struct gen *g = gen_open(path);
    gen_event(g, EVENT_CYCLES);
    for (int i = 0; i < samples; i++)
        gen_sample(g, .pid = 7, .ip = 0x1000);
    gen_close(g);
}

static const char *checksum(const char *path)
{
    return must(run("cksum", path));
}

TEST(import_reads_perf_data_into_perf_db_and_says_what_to_try_next)
{
    must(run("cp", data_file("pebs.data"), "perf.data"));
    struct outcome outcome = perfdb("import");
    assert_exit(outcome, 0, "1,200 samples");
    assert_contains(outcome.err, "cpu/mem-loads/P");
    assert_contains(outcome.err, "perfdb diagnose");
    assert_text(outcome.out, "");
    assert_text(must(run("ls", "-A")), "perf.data\nperf.db\n");
    assert_sql("PRAGMA journal_mode; PRAGMA integrity_check", "delete\nok");
}

TEST(the_same_bytes_a_second_time_change_nothing)
{
    write_recording("a.data", 3);
    import("a.data");
    const char *before = checksum("perf.db");
    must(run("cp", "a.data", "copy.data"));
    assert_exit(perfdb("import", "copy.data"), 0, "already");
    assert_text(checksum("perf.db"), before);
    assert_exit(shell("cat a.data | perfdb import -"), 0, "already");
    assert_sql("SELECT name FROM recordings; SELECT count(*) FROM samples", "a.data\n3");
}

TEST(force_replaces_only_the_recording_with_that_content)
{
    write_recording("a.data", 3);
    write_recording("b.data", 5);
    import("--name", "mine", "a.data");
    import("b.data");
    import("--force", "a.data");
    assert_sql("SELECT name, count(*) FROM recordings JOIN samples USING (recording_id) GROUP BY 1; SELECT "
               "count(*) FROM events",
               "b.data|5\nmine|3\n2");
}

TEST(a_new_file_of_the_same_name_gets_a_number_and_a_chosen_name_must_be_free)
{
    for (int samples = 1; samples <= 2; samples++) {
        write_recording("perf.data", samples);
        import("perf.data");
    }
    write_recording("perf.data", 3);
    assert_exit(perfdb("import", "--name", "perf.data"), 1, "taken");
    assert_sql("SELECT name, samples FROM recordings ORDER BY 2; SELECT count(*) FROM samples",
               "perf.data|1\nperf.data-2|2\n3");
}

TEST(one_bad_file_does_not_keep_the_others_out)
{
    write_recording("a.data", 1);
    write_recording("b.data", 2);
    assert_exit(perfdb("import", "a.data", "missing.data", "b.data"), 1, "missing.data");
    assert_sql("SELECT name FROM recordings ORDER BY 1", "a.data\nb.data");
}

TEST(a_failed_import_leaves_the_earlier_recordings_as_they_were)
{
    write_recording("a.data", 1);
    write_recording("b.data", 200000);
    import("a.data");
    ck_assert_int_eq(truncate("b.data", 9000000), 0);
    assert_exit(perfdb("import", "--strict", "b.data"), 1, "Nothing was imported");
    assert_sql("SELECT count(*) FROM samples; SELECT count(*) FROM events; PRAGMA integrity_check",
               "1\n1\nok");
}

static const char *const foreign_files[] = {"echo notes > other", "sqlite3 other 'CREATE TABLE mine (x)'",
                                            "cp perf.data other"};

TEST_EACH(a_file_that_is_no_perfdb_database_is_never_written_to, LENGTH(foreign_files))
{
    need_program("sqlite3");
    write_recording("perf.data", 1);
    must(shell("%s", foreign_files[_i]));
    const char *before = checksum("other");
    assert_exit(perfdb("import", "-d", "other"), 1, "other");
    assert_exit(perfdb("remove", "-d", "other", "1"), 1, "other");
    assert_exit(perfdb("query", "--db", "other", "SELECT 1"), 1, "other");
    assert_text(checksum("other"), before);
}

TEST_EACH(remove_takes_a_name_or_an_id_and_leaves_no_row_behind, 2)
{
    import(data_file("ibs.data"), data_file("lbr.data"));
    must(perfdb("remove",
                _i ? "ibs.data" : sql("SELECT recording_id FROM recordings WHERE name = 'ibs.data'")));
    assert_sql("SELECT name FROM recordings; SELECT count(*) FROM samples; SELECT count(*) FROM branches",
               "lbr.data\n400\n6400");
    assert_exit(perfdb("remove", "ibs.data"), 1, "ibs.data");
    must(perfdb("remove", "lbr.data"));
    const char *counts = sql("SELECT printf('SELECT DISTINCT ''%%s'' FROM %%s;', name, name) FROM "
                             "sqlite_schema WHERE type = 'table'");
    ck_assert_uint_gt(count_of(counts, ";"), 10);
    assert_sql(counts, "");
}

TEST(info_lists_recordings_events_and_reports)
{
    import(data_file("pebs.data"), data_file("lbr.data"));
    const char *table = must(perfdb("info", "-r", "all"));
    static const char *const parts[] = {"pebs.data",   "lbr.data", "cpu/mem-stores/P",
                                        "cycles:uppp", "sharing",  "branches"};
    for (size_t i = 0; i < LENGTH(parts); i++)
        assert_contains(table, parts[i]);
    const char *rows = must(perfdb("info", "-r", "pebs.data", "--format", "jsonl"));
    assert_contains(rows, "\"samples\":1200");
    assert_lacks(rows, "lbr.data");
}

TEST(progress_is_drawn_only_on_a_terminal_and_not_when_quiet)
{
    write_recording("perf.data", 50000);
    struct launch terminal = {.terminal = true};
    assert_contains(must(run_with(terminal, ARGUMENTS("perfdb", "import"))), "\rreading [");
    assert_text(must(run_with(terminal, ARGUMENTS("perfdb", "import", "--force", "-q"))), "");
    struct outcome piped = perfdb("import", "--force");
    assert_exit(piped, 0, "50,000");
    ck_assert_ptr_null(strpbrk(piped.err, "\r\033"));
}

TEST(strict_fails_on_a_damaged_file_that_is_already_there)
{
    must(shell("head -c 30000 '%s' >perf.data", data_file("pebs.data")));
    import("perf.data");
    assert_exit(perfdb("import", "--strict"), 1, "Nothing was imported");
    assert_exit(perfdb("import"), 0, "already in");
}

TEST(a_name_that_hides_an_id_is_warned_of)
{
    import(data_file("pebs.data"));
    import("--name", "1", data_file("lbr.data"));
    assert_exit(perfdb("top", "-q", "-r", "1"), 0, "warning: 1 is taken as a recording's name");
    assert_text(perfdb("top", "-q", "-r", "2").err, "");
}

TEST(a_recording_named_as_to_perf_is_not_lost)
{
    must(run("cp", data_file("pebs.data"), "perf.data"));
    import("perf.data");
    assert_exit(perfdb("top", "-i", "perf.data"), 2, "`perfdb import FILE` first");
    assert_exit(perfdb("top", "perf.data"), 2, "`perfdb import FILE` first");
    assert_exit(perfdb("export", "folded", "-o", "perf.data"), 2, "would overwrite a recording");
    must(run("cmp", "perf.data", data_file("pebs.data")));
}
