/* Databases that a release wrote, from tests/data. */
#include "faults/bad_luck.h"
#include "store/database.h"

/* Makes perf.db, with what the user has added to it, and a copy as before.db. */
static void start_with_format_1(const char *additions)
{
    need_program("xz");
    need_program("sqlite3");
    must(shell("xz -dc '%s' >perf.db", data_file("format-1.db.xz")));
    must(run("sqlite3", "perf.db", additions));
    must(run("cp", "perf.db", "before.db"));
}

/* The reports read the chunks, so this fails if the migration packed them wrongly. */
static const char *answers(const char *prefix, const char *options)
{
    return must(
        shell("exec 2>notes; for report in 'mem -r pebs --by symbol,data_member,level' 'ibs -r ibs' "
              "'sharing -r pebs' 'stacks -r pebs --time 0,1' 'branches -r lbr' 'top -r ibs --where cpu=1'; "
              "do %s perfdb $report --format csv %s; done",
              prefix, options));
}

static const char *fresh_answers(void)
{
    must(shell("for name in pebs ibs lbr; do perfdb import -q -d fresh.db --name $name --binaries '%s' "
               "'%s'$name.data; done",
               data_file(""), data_file("")));
    return answers("", "-d fresh.db");
}

TEST(a_migrated_database_answers_as_a_fresh_one)
{
    start_with_format_1("");
    assert_exit(perfdb("info"), 0, "upgrading from format version 1");
    assert_lacks(perfdb("info").err, "upgrading");
    assert_text(answers("", ""), fresh_answers());
    assert_text(sql("SELECT count(*) FROM _chunks"), sql_in("fresh.db", "SELECT count(*) FROM _chunks"));
}

TEST(a_database_that_cannot_be_written_still_answers)
{
    start_with_format_1("");
    const char *expected = fresh_answers();
    const char *prefix = without_privileges();
    must(run("chmod", "a-w", "perf.db"));
    assert_text(answers(prefix, ""), expected);
    assert_contains(read_file("notes", NULL), "stays at format version 1");
    assert_text(
        must(shell("%s perfdb query --format csv 'SELECT max(binary_id) FROM samples'", prefix)),
        must(perfdb("query", "--format", "csv", "-d", "fresh.db", "SELECT max(binary_id) FROM samples")));
    must(shell("%s perfdb export parquet -r all -o fleet", prefix));
    must(run("cmp", "perf.db", "before.db"));
}

TEST(what_a_user_added_outlives_a_migration)
{
    start_with_format_1(
        "CREATE TABLE remarks (text); CREATE VIEW \"my count\" AS SELECT count(*) AS n FROM samples -- all\n;"
        "CREATE INDEX by_time ON _samples (time);"
        "CREATE TRIGGER remark INSTEAD OF INSERT ON \"my count\" BEGIN INSERT INTO remarks VALUES (new.n); "
        "END;"
        "CREATE TRIGGER other INSTEAD OF INSERT ON events BEGIN INSERT INTO remarks VALUES (new.name); END");
    must(perfdb("info"));
    must(run("sqlite3", "perf.db",
             "INSERT INTO \"my count\" VALUES ('slow'); INSERT INTO events (name) VALUES ('rare')"));
    assert_text(sql("SELECT * FROM \"my count\""), sql_in("before.db", "SELECT count(*) FROM samples"));
    assert_sql("SELECT * FROM remarks; PRAGMA integrity_check", "slow\nrare\nok");
    assert_sql("SELECT tbl_name FROM sqlite_schema WHERE name = 'by_time'", "_samples");
}

TEST_EACH(a_column_that_a_user_added_outlives_a_migration, 2)
{
    start_with_format_1(
        formatted("ALTER TABLE _recordings ADD COLUMN %s DEFAULT 'mine'", _i ? "elf_machine" : "note"));
    assert_text(answers("", ""), fresh_answers());
    import(data_file("pebs-padded.data"));
    assert_sql(formatted("SELECT DISTINCT %s FROM _recordings", _i ? "elf_machine_user" : "note"), "mine");
}

TEST_EACH(a_write_protected_database_stays_as_it_is_even_for_root, 2)
{
    must(shell("xz -dc '%s' >perf.db; cp perf.db before.db; chmod 444 perf.db",
               data_file(formatted("format-%d.db.xz", _i + 1))));
    assert_text(answers("", ""), fresh_answers());
    assert_exit(perfdb("symbolize"), 1, "read-only");
    must(run("cmp", "perf.db", "before.db"));
}

/* Each row puts into a database of format 2 what that release would have stored. */
static const struct {
    const char *wrong, *query, *cleared;
} wrongs[] = {
    {"UPDATE _binaries SET dso = '/tmp/1.allocations', problem = 'no such file' WHERE id = 1",
     "SELECT problem FROM binaries WHERE binary_id = 1", "NULL"},
    {"UPDATE _binaries SET dso = '/llvm-IR-jit-1/jit-1.dump' WHERE id >> 32 = 0; UPDATE _sources SET line = "
     "7",
     "SELECT count(line), count(symbol) > 0 FROM samples WHERE recording_id = 1", "0|1"},
    {"UPDATE _variables SET name = '__m_MOD_stats' WHERE name = 'stats'",
     "SELECT count(*) > 0, count(data_offset) > 0, max(type_source IS 'variable') FROM mem_samples WHERE "
     "data_symbol GLOB '*MOD*'",
     "1|1|0"},
    {"INSERT INTO _names VALUES (900, 'link.mark[*]|sent'); INSERT INTO _types VALUES (900, 'link', 16, 1);"
     "INSERT INTO _leaves (type_id, number, path, offset, size) VALUES (900, 0, 'mark', 8, 0), (900, 1, "
     "'sent', 8, 8);"
     "REPLACE INTO _targets SELECT id, 900, 900, 8, 8 FROM _code WHERE id >> 32 = 0",
     "SELECT count(data_member), max(field_problem = 'not_symbolized') FROM mem_samples WHERE recording_id = "
     "1 AND data_symbol IS NULL",
     "0|1"},
    {"INSERT INTO _names VALUES (900, 'user.age'); INSERT INTO _types VALUES (900, 'user', 16, 1);"
     "REPLACE INTO _targets SELECT id, 900, 900, 8, 8 FROM _code WHERE id >> 32 = 0;"
     "INSERT INTO _aliases SELECT DISTINCT binary_id, 'price_of' || symbol_id, symbol_id FROM _code JOIN "
     "_sources USING (id) WHERE id >> 32 = 0 AND symbol_id",
     "SELECT count(*) FROM mem_samples WHERE data_member = 'user.age' AND symbol NOT NULL", "0"},
    {"UPDATE _recordings SET cmdline = 'perf record -C 0 -g' WHERE id = 1; UPDATE _events SET waits = 1 "
     "WHERE id = 1;"
     "INSERT INTO _switches (id, cpu) VALUES (1, 0); INSERT INTO _waits VALUES (1, 900, 1)",
     "SELECT count(off_cpu) FROM samples", "0"},
};

TEST_EACH(the_migration_to_format_3_clears_what_it_can_tell_is_wrong, LENGTH(wrongs))
{
    must(shell("xz -dc '%s' >perf.db", data_file("format-2.db.xz")));
    must(run("sqlite3", "perf.db", wrongs[_i].wrong));
    ck_assert_str_ne(sql("%s", wrongs[_i].query), wrongs[_i].cleared);
    must(perfdb("info"));
    assert_sql(wrongs[_i].query, wrongs[_i].cleared);
    must(perfdb("symbolize", "-r", "pebs", "--binaries", data_file("")));
    assert_sql("SELECT count(*) FROM mem_samples WHERE recording_id = 1 AND field_problem = 'not_symbolized'",
               "0");
}

static const struct {
    const char *additions, *query, *answer;
} clashes[] = {
    {"CREATE VIEW _chunks AS SELECT 7 AS n; CREATE VIEW outer_view AS SELECT n + 1 FROM _chunks",
     "SELECT * FROM _chunks_user, outer_view", "7|8"},
    {"CREATE TABLE \"_CHUNKS\" (n); INSERT INTO _chunks VALUES (7); CREATE TABLE _chunks_user (taken)",
     "SELECT * FROM _chunks_user_user", "7"},
    {"CREATE TABLE own (n); CREATE UNIQUE INDEX _chunks ON own (n)",
     "SELECT name, \"unique\" FROM pragma_index_list('own')", "_chunks_user|1"},
    {"CREATE VIEW _chunks AS SELECT 7; CREATE VIEW broken AS SELECT * FROM missing",
     "SELECT * FROM _chunks_user", "7"},
};

TEST_EACH(what_has_a_name_that_the_new_format_needs_is_renamed, LENGTH(clashes))
{
    start_with_format_1(clashes[_i].additions);
    assert_exit(perfdb("mem", "-r", "pebs"), 0, "_chunks_user");
    assert_sql(clashes[_i].query, clashes[_i].answer);
}

TEST(a_migration_corrects_the_made_up_times_of_off_cpu_samples)
{
    start_with_format_1("UPDATE _samples SET time = -4294967296 WHERE id = 5;"
                        "UPDATE _recordings SET last_time = -4294967296 WHERE id = 1");
    must(perfdb("info"));
    assert_sql("SELECT sample_id FROM samples WHERE time IS NULL", "5");
    assert_text(sql("SELECT last_time FROM recordings WHERE recording_id = 1"),
                sql("SELECT max(time) FROM samples WHERE recording_id = 1"));
}

TEST_EACH(a_migration_that_is_killed_or_out_of_space_loses_nothing, 3)
{
    const char *fault = (const char *[]){"kill", "full", "io"}[_i];
    static const char report[] = "mem -r pebs --format csv";
    start_with_format_1("CREATE TABLE own AS SELECT 'kept'");
    long moments = count_moments(fault, report);
    const char *expected = must(shell("perfdb %s", report));
    for (long moment = 1; moment <= moments; moment += MAX(moments / (long)tries(8), 1)) {
        must(run("cp", "before.db", "perf.db"));
        struct outcome outcome = run_with_fault(fault, moment, report);
        if (!outcome.status || strcmp(fault, "full") == 0) /* with no space it answers from the old format */
            assert_text(must(outcome), expected);
        assert_text(must(shell("perfdb %s", report)), expected);
        assert_sql("PRAGMA integrity_check; SELECT * FROM own", "ok\nkept");
        assert_nothing_left_behind();
    }
}

TEST(a_newer_database_is_refused)
{
    start_with_format_1(formatted("PRAGMA user_version = %d", store_format_version() + 1));
    assert_exit(perfdb("info"), 1, "Use a newer perfdb");
    must(run("cmp", "perf.db", "before.db"));
}

TEST(the_documented_format_version_is_the_current_one)
{
    assert_contains(read_file(source_file("docs/limits.md"), NULL),
                    formatted("The format version is %d.", store_format_version()));
}

static const char *private_schema(const char *database)
{
    return sql_in(database, "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c "
                            "WHERE t.type = 'table' AND t.name GLOB '_*' ORDER BY 1, c.cid;"
                            "SELECT sql FROM sqlite_schema WHERE type = 'view' ORDER BY name");
}

/* Each table kept_VIEW holds what VIEW showed when the database was written. */
static void assert_views_as_kept(void)
{
    const char *checks =
        sql("SELECT printf('SELECT %%Q WHERE (SELECT count(*) FROM %%s) <> (SELECT count(*) FROM %%s) OR "
            "EXISTS (SELECT * FROM %%s EXCEPT SELECT %%s FROM %%s);', name, name, substr(name, 6), name, "
            "(SELECT group_concat(c.name) FROM pragma_table_info(t.name) c), substr(name, 6)) "
            "FROM sqlite_schema t WHERE name GLOB 'kept_*'");
    ck_assert_uint_ge(count_of(checks, ";"), 15);
    assert_sql(checks, "");
}

/* It fails when the schema changes without a migration, and when a version has no frozen database. */
TEST(a_database_of_every_format_opens_whole)
{
    need_program("xz");
    import("-d", "fresh.db", data_file("pebs.data"));
    for (int version = 1; version <= store_format_version(); version++) {
        must(shell("xz -dc '%s' >perf.db", data_file(formatted("format-%d.db.xz", version))));
        must(perfdb("mem", "-r", "pebs"));
        assert_text(private_schema("perf.db"), private_schema("fresh.db"));
        assert_views_as_kept();
        import(data_file("pebs-padded.data"));
        must(perfdb("diff", "pebs"));
    }
}
