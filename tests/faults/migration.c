/* Later formats, made up here, applied to a database of today's. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/bad_luck.h"
#include "store/format.h"

static const char add_column[] = "ALTER TABLE _recordings ADD COLUMN old_note TEXT DEFAULT 'kept'";
static const char rename_column[] = "ALTER TABLE _recordings RENAME COLUMN old_note TO note";

/* Today's format with two more steps, and a view of what they add. */
static struct format later_format(const char *second_step)
{
    struct format format = format_current();
    const char **steps = keep(xcalloc((size_t)format.version + 1, sizeof *steps));
    memcpy(steps, format.migrations, ((size_t)format.version - 1) * sizeof *steps);
    steps[format.version - 1] = add_column;
    steps[format.version] = second_step;
    return (struct format){
        format.version + 2, format.tables,
        formatted("%s CREATE VIEW notes AS SELECT name, note FROM _recordings;", format.views), steps};
}

static void die(__attribute__((unused)) sqlite3_context *context, __attribute__((unused)) int count,
                __attribute__((unused)) sqlite3_value **values)
{
    raise(SIGKILL);
}

/* Returns the error's message, or "". */
static const char *upgrade(struct format format)
{
    struct monitor monitor = {0};
    struct database *database;
    ck_assert_ptr_null(database_connect("perf.db", "perf.db", &monitor, &database));
    sqlite3_create_function(database->sqlite, "die", 0, SQLITE_UTF8, NULL, die, NULL, NULL);
    struct error *error = format_upgrade(database, format);
    const char *message = formatted("%s", error ? error->message : "");
    error_free(error);
    database_close(database);
    return message;
}

TEST(an_older_database_goes_through_each_step_once)
{
    struct format format = later_format(rename_column);
    start_with_earlier_recording();
    assert_text(upgrade(format), "");
    assert_text(upgrade(format), "");
    assert_sql("PRAGMA user_version", formatted("%d", format.version));
    assert_sql("SELECT * FROM notes", "earlier|kept");
    assert_text(whole_recordings(), "earlier");
    assert_exit(perfdb("info"), 1, "Use a newer perfdb");
}

TEST(what_a_user_added_outlives_a_migration)
{
    need_program("sqlite3");
    start_with_earlier_recording();
    must(run(
        "sqlite3", "perf.db",
        "CREATE TABLE remarks (text); CREATE VIEW \"my count\" AS SELECT count(*) AS n FROM samples -- all\n;"
        "CREATE TRIGGER remark INSTEAD OF INSERT ON \"my count\" BEGIN INSERT INTO remarks VALUES (new.n); "
        "END"));
    assert_text(upgrade(later_format(rename_column)), "");
    must(run("sqlite3", "perf.db", "INSERT INTO \"my count\" VALUES ('slow')"));
    assert_sql("SELECT * FROM \"my count\", remarks", "300|slow");
}

TEST(a_step_that_fails_undoes_those_before_it)
{
    start_with_earlier_recording();
    assert_contains(upgrade(later_format("DELETE FROM _samples; SELECT missing")), "missing");
    must(run("cmp", "perf.db", "earlier.db"));
}

TEST(a_migration_that_is_killed_is_undone)
{
    start_with_earlier_recording();
    pid_t child = fork();
    if (!child)
        _exit(*upgrade(later_format(
            "PRAGMA cache_size = 1; UPDATE _samples SET ibs_ctl = zeroblob(9000); SELECT die()")));
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    ck_assert_int_ne(run("cmp", "perf.db", "earlier.db").status, 0);
    must(perfdb("info"));
    must(run("cmp", "perf.db", "earlier.db"));
}

TEST(the_documented_format_version_is_the_current_one)
{
    assert_contains(read_file(source_file("docs/limits.md"), NULL),
                    formatted("The format version is %d.", format_current().version));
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
    for (int version = 1; version <= format_current().version; version++) {
        must(shell("xz -dc '%s' >perf.db", data_file(formatted("format-%d.db.xz", version))));
        must(perfdb("mem", "-r", "pebs"));
        assert_text(private_schema("perf.db"), private_schema("fresh.db"));
        assert_views_as_kept();
        import(data_file("pebs-padded.data"));
        must(perfdb("diff", "pebs"));
    }
}
