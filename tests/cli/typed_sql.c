/* SQL as people type it. */
#include "support/harness.h"

static const char *const comments[] = {"-- note", "--note",  "--x=1",      "--",
                                       "--lim=1", "--quiet", "--force=yes"};

TEST_EACH(sql_may_open_with_a_comment, LENGTH(comments))
{
    import(data_file("pebs.data"));
    const char *query = formatted("%s\nSELECT count(*) AS n FROM samples", comments[_i]);
    assert_text(must(perfdb("query", query, "--format", "csv")), "n\n1200\n");
    assert_text(must(perfdb("query", "--format", "csv", "-q", query)), "n\n1200\n");
}

TEST(an_options_value_may_still_have_several_lines)
{
    import(data_file("pebs.data"));
    const char *expected = must(perfdb("top", "--tid", "4101"));
    assert_text(must(perfdb("top", "--where=tid > 4100\nAND tid < 4102")), expected);
    assert_text(must(perfdb("top", "--where", "-- one thread\ntid = 4101")), expected);
    assert_exit(perfdb("query", "--remark", "SELECT 1"), 2, "there is no option --remark");
}

TEST(a_pragma_is_read_in_any_case)
{
    import(data_file("pebs.data"));
    const char *expected = must(perfdb("query", "PRAGMA table_info(samples)"));
    assert_contains(expected, "sample_id");
    assert_text(must(perfdb("query", "PRAGMA TABLE_INFO(samples)")), expected);
    assert_text(must(perfdb("query", "pragma main.Table_Info('SAMPLES')")), expected);
    assert_contains(must(perfdb("query", "PRAGMA QUICK_CHECK(1)")), "\nok\n");
    assert_exit(perfdb("query", "PRAGMA USER_VERSION(9)"), 1, "read-only");
}
