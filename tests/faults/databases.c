/* Databases that are damaged, read-only, another program's, or of another version. */
#include <signal.h>

#include "faults/bad_luck.h"

static const char *const commands[] = {"info", "query 'SELECT count(*) FROM samples'", "import",
                                       "remove earlier"};

static const struct {
    const char *spoil, *message;
} unusable[] = {
    {"echo 'my notes' >perf.db", "not a perfdb database"},
    {"cp perf.data perf.db", "it is a recording"},
    {"rm perf.db; sqlite3 perf.db 'CREATE TABLE bookmarks (url)'", "another program's"},
    {"rm perf.db; mkdir perf.db", "a folder"},
    {"rm perf.db; mkfifo perf.db", "no regular file"},
    {"ln -sf gone.db perf.db", "a link to a file that is not there"},
    {"sqlite3 perf.db 'PRAGMA user_version = 999'", "Use a newer perfdb"},
    {"sqlite3 perf.db 'PRAGMA user_version = 0'", "damaged"},
    {"sqlite3 perf.db 'DROP TABLE _recordings'", "damaged"},
    {"truncate -s 50 perf.db", "damaged"},
    {"truncate -s 100000 perf.db", "damaged"},
    {"dd if=/dev/zero of=perf.db bs=16 count=1 conv=notrunc", "damaged"},
    {"printf '\\77' | dd of=perf.db bs=1 seek=47 conv=notrunc", "damaged"},
    {"dd if=/dev/zero of=perf.db bs=16384 seek=1 count=8 conv=notrunc", "damaged"},
};

TEST_EACH(a_database_that_cannot_be_used_is_described_and_left_alone, LENGTH(unusable))
{
    static const char fingerprint[] = "find . -name 'perf.db*' -print -type f -exec cksum {} +";
    need_program("sqlite3");
    start_with_earlier_recording();
    write_workload("perf.data", 10, 2);
    must(shell("%s", unusable[_i].spoil));
    const char *before = must(shell("%s", fingerprint));
    for (size_t i = 0; i < LENGTH(commands); i++) {
        struct outcome outcome = shell("perfdb %s", commands[i]);
        assert_exit(outcome, 1, unusable[_i].message);
        assert_contains(outcome.err, "perf.db: ");
    }
    assert_text(must(shell("%s", fingerprint)), before);
}

TEST(an_empty_file_becomes_the_database_and_keeps_its_permissions)
{
    write_workload("perf.data", 10, 2);
    must(shell("touch perf.db; chmod 600 perf.db"));
    assert_exit(perfdb("info"), 1, "it is empty");
    import("perf.data");
    assert_text(whole_recordings(), "perf.data");
    assert_text(must(run("stat", "-c", "%a", "perf.db")), "600\n");
}

static const char *const read_only[] = {"perf.db", ".", "perf.db ."};

TEST_EACH(a_read_only_database_can_be_read_and_not_changed, LENGTH(read_only))
{
    const char *as_user = without_privileges();
    start_with_earlier_recording();
    write_workload("perf.data", 10, 2);
    must(shell("chmod a-w %s", read_only[_i]));
    assert_contains(must(shell("%s perfdb info", as_user)), "earlier");
    assert_exit(shell("%s perfdb import", as_user), 1, "read-only");
    assert_exit(shell("%s perfdb remove earlier", as_user), 1, "read-only");
    must(run("cmp", "perf.db", "earlier.db"));
}

TEST(a_database_that_may_not_be_read_or_made_is_told)
{
    const char *as_user = without_privileges();
    start_with_earlier_recording();
    must(shell("chmod 0 perf.db; chmod a-w ."));
    assert_exit(shell("%s perfdb info", as_user), 1, "perf.db: cannot read the database: Permission denied");
    assert_exit(shell("%s perfdb import -d new.db earlier.data", as_user), 1, "new.db: cannot create");
    assert_exit(perfdb("import", "-d", "no/such/folder.db", "earlier.data"), 1, "cannot create");
}

TEST_EACH(a_reader_that_cannot_undo_a_killed_import_says_so, LENGTH(read_only))
{
    const char *as_user = without_privileges();
    start_with_earlier_recording();
    write_workload("perf.data", 2000, 2);
    long count = count_moments("kill", "import");
    must(run("cp", "earlier.db", "perf.db"));
    assert_exit(run_with_fault("kill", count - 2, "import"), 128 + SIGKILL, "");
    assert_exit(shell("chmod a-w %s; %s perfdb info", read_only[_i], as_user), 1, "an import was killed");
    must(shell("chmod u+w . perf.db; perfdb info"));
    assert_text(whole_recordings(), "earlier");
}

TEST(a_database_that_a_user_put_in_wal_mode_still_works)
{
    need_program("sqlite3");
    start_with_earlier_recording();
    write_workload("perf.data", 10, 2);
    must(shell("sqlite3 perf.db 'PRAGMA journal_mode = WAL'; perfdb import; perfdb info"));
    assert_text(whole_recordings(), "earlier\nperf.data");
}

/* SQLite has no checksums, so a changed byte can pass for a value. It must not become a crash or a hang. */
TEST(no_changed_byte_crashes_a_command)
{
    start_with_earlier_recording();
    size_t size;
    const char *sound = read_file("earlier.db", &size);
    for (uint64_t seed = 0; seed < tries(4); seed++) {
        struct random random = {seed};
        char *bytes = keep(xmemdup(sound, size));
        for (int changed = 0; changed < 12;) {
            size_t at = size / 8 + random_below(&random, size - size / 8); /* past most of the schema */
            changed += bytes[at] != 0;
            bytes[at] = (char)(bytes[at] ? random_next(&random) : 0);
        }
        write_file("perf.db", bytes, size);
        for (size_t i = 0; reading_command(i); i++) {
            struct outcome outcome = shell("timeout -s KILL 60 perfdb %s", reading_command(i));
            ck_assert_msg(outcome.status <= 2 && !strstr(outcome.err, "Sanitizer"),
                          "seed %d, %s: status %d: %.2000s", (int)seed, reading_command(i), outcome.status,
                          outcome.err);
        }
    }
}
