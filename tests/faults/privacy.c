/* What is made of a private file is private. */
#include "bad_luck.h"

static const char *modes(const char *paths)
{
    return must(shell("find %s -printf '%%m\\n' | sort -u | xargs printf '%%s '", paths));
}

static void write_secret(const char *path, const char *secret)
{
    struct gen *g = gen_open(path, .cmdline = formatted("app --password=%s", secret));
    gen_event(g, EVENT_CYCLES);
    for (int pid = 1; pid < 3000; pid++) {
        gen_comm(g, .pid = pid, .name = secret, .exec = true);
        gen_sample(g, .pid = pid, .ip = 1);
    }
    gen_close(g);
}

TEST(a_database_its_journal_and_its_exports_are_private_until_the_user_shares_it)
{
    write_secret("a.data", "sesame");
    write_secret("b.data", "other");
    static const char exports[] = "perfdb export html -q -o r.html; perfdb export parquet -q -o fleet";
    must(shell("umask 022; touch perf.db r.html; perfdb import a.data; %s", exports));
    assert_text(modes("perf.db r.html fleet"), "600 700 ");
    run_with_fault("kill", 2, "import b.data");
    assert_text(modes("perf.db-journal"), "600 ");

    must(shell("umask 022; chmod 640 perf.db; chmod 600 b.data; rm -r r.html fleet"));
    assert_exit(perfdb("import", "b.data"), 0, "b.data is private, but other users can read perf.db");
    must(shell("umask 022; %s", exports));
    assert_text(modes("perf.db r.html fleet"), "640 750 ");
}

TEST_EACH(the_migration_makes_a_database_private_once, 2)
{
    must(shell("xz -dc '%s' >perf.db; chmod 664 perf.db", data_file(formatted("format-%d.db.xz", _i + 1))));
    assert_exit(perfdb("top", "-q"), 0, "chmod 664 perf.db");
    assert_text(modes("perf.db"), "600 ");
    must(shell("chmod 644 perf.db; perfdb import '%s'; perfdb remove pebs", data_file("pebs-padded.data")));
    assert_text(modes("perf.db"), "644 ");
}

TEST_EACH(remove_leaves_nothing_of_a_recording, 2)
{
    write_secret("a.data", "sesame");
    write_secret("b.data", "other");
    import("a.data", "b.data");
    import("--force", "a.data");
    if (_i)
        must(run("sqlite3", "perf.db", "PRAGMA journal_mode = WAL"));
    ck_assert_int_eq(shell("grep -q sesame perf.db").status, 0);
    must(perfdb("remove", "a.data"));
    ck_assert_int_eq(shell("cat perf.db* | grep -c sesame").status, 1);
    assert_sql("SELECT count(*) FROM samples", "2999");
}
