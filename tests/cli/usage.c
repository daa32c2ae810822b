#include "support/harness.h"

static const char *const misuses[][2] = {
    {"", "command"},
    {"frobnicate", "frobnicate"},
    {"import --frobnicate", "--frobnicate"},
    {"import --name", "--name"},
    {"import --name x a b", "one FILE"},
    {"import --name all", "all"},
    {"import --format json", "--format"},
    {"info extra", "extra"},
    {"info --format xml", "xml"},
    {"query --limit -1 'SELECT 1'", "--limit"},
    {"query -f a.sql 'SELECT 1'", "not both"},
    {"query ';'", "no SQL"},
    {"remove", "RECORDING"},
    {"export", "FORMAT"},
};

TEST(wrong_usage_exits_with_2_and_points_to_the_help)
{
    import(data_file("pebs.data"));
    for (size_t i = 0; i < LENGTH(misuses); i++) {
        struct outcome outcome = shell("perfdb %s", misuses[i][0]);
        assert_exit(outcome, 2, misuses[i][1]);
        assert_contains(outcome.err, "--help");
        assert_text(outcome.out, "");
    }
}

TEST(a_missing_database_is_a_failure_and_is_not_created)
{
    static const char *const commands[] = {"info", "query 'SELECT 1'", "remove 1"};
    for (size_t i = 0; i < LENGTH(commands); i++)
        assert_exit(shell("perfdb %s", commands[i]), 1, "perfdb import");
    assert_text(must(run("ls", "-A")), "");
}

TEST(every_command_has_help_with_examples)
{
    static const char *const commands[] = {"import", "info", "query", "remove"};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        assert_contains(must(perfdb("--help")), commands[i]);
        assert_contains(must(perfdb(commands[i], "--help")), formatted("  perfdb %s", commands[i]));
    }
    assert_contains(must(perfdb("--version")), PERFDB_VERSION);
}

TEST(a_database_may_have_any_name)
{
    static const char *const names[] = {"with space.db", "file:x?mode=memory", ":memory:", "it's.db", "./-d"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        import("-d", names[i], data_file("pebs.data"));
        must(run("test", "-s", names[i]));
        assert_contains(must(perfdb("--db", names[i], "query", "SELECT count(*) FROM samples")), "1200");
    }
}
