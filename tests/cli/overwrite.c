/* What `export -o` refuses to replace. */
#include "support/harness.h"

static void import_example(void)
{
    must(run("cp", data_file("pebs.data"), "perf.data"));
    import("perf.data");
}

static void assert_refused(const char *path, const char *what)
{
    static const char snapshot[] = "find . -type f -exec cksum {} + | sort";
    const char *before = must(shell(snapshot));
    assert_exit(perfdb("export", "folded", "-o", path), 2, formatted("-o %s would overwrite %s", path, what));
    assert_text(must(shell(snapshot)), before);
}

static const struct {
    const char *program, *command, *what;
} treasures[] = {
    {"gzip", "gzip <perf.data >kept", "a recording"},
    {"zstd", "zstd <perf.data >kept", "a recording"},
    {"gzip", "gzip <perf.data >kept; truncate -s 2000 kept", "a recording"},
    {"gzip", "gzip <perf.data >real; ln -s real kept", "a recording"},
    {"cp", "cp perf.db kept", "an SQLite database"},
    {"sqlite3", "sqlite3 kept 'CREATE TABLE mine (x)'", "an SQLite database"},
    {"gzip", "gzip <perf.db >kept", "an SQLite database"},
    {"xz", "xz <perf.data >kept", "a packed file"},
    {"bzip2", "bzip2 <perf.data >kept", "a packed file"},
    {"printf", "printf '\\x04\\x22\\x4d\\x18\\x64\\x40\\xa7\\0\\0\\0\\0\\x05\\x5d\\xcc\\x02' >kept",
     "a packed file"},
    {"chmod", "echo notes >kept; chmod a-w kept", "a read-only file"},
};

TEST_EACH(an_export_replaces_nothing_of_value, LENGTH(treasures))
{
    need_program(treasures[_i].program);
    import_example();
    must(shell("%s", treasures[_i].command));
    assert_refused("kept", treasures[_i].what);
}

TEST(an_export_takes_no_name_of_a_databases_side_file)
{
    import_example();
    assert_refused("perf.db-journal", "a file that SQLite keeps");
    assert_refused("./perf.db-wal", "a file that SQLite keeps");
    assert_refused("perf.db-shm", "a file that SQLite keeps");
    must(shell("cp perf.db other.db; echo pages >other.db-wal"));
    assert_refused("other.db-wal", "a file that SQLite keeps");
}

TEST(an_export_leaves_the_files_of_a_threads_recording_alone)
{
    import_example();
    struct gen *g = gen_open("threads", .thread_files = 2);
    gen_event(g, EVENT_CYCLES);
    gen_use_file(g, 1);
    gen_sample(g, .pid = 7, .ip = 0x1000);
    gen_close(g);
    must(run("ln", "-s", "threads/data.1", "link"));
    assert_refused("threads/data.1", "a recording");
    assert_refused("threads/data.2", "a recording");
    assert_refused("link", "a recording");
    must(perfdb("export", "folded", "-o", "threads/data.folded"));
}

TEST(an_earlier_export_or_an_ordinary_file_is_replaced)
{
    static const char *const names[] = {"out", "data.1", "my-journal"};
    import_example();
    const char *expected = must(perfdb("export", "folded"));
    for (size_t i = 0; i < LENGTH(names); i++) {
        write_text(names[i], i ? "BZh is how a thread may be named" : "");
        must(perfdb("export", "pprof", "-o", names[i]));
        must(perfdb("export", "folded", "-o", names[i]));
        assert_text(read_file(names[i], NULL), expected);
    }
}
