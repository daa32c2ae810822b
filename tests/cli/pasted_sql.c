/* SQL as it comes from a web page or a word processor. */
#include "support/harness.h"

static const char *const pasted[][2] = {
    {"SELECT\u00a01", "a no-break space, U+00A0, at character 7 (line 1)"},
    {"SELECT 1;\nSELECT 'é', tid\u202fFROM samples",
     "a narrow no-break space, U+202F, at character 16 (line 2)"},
    {"SELECT\u20031", "a Unicode space, U+2003, at character 7"},
    {"SELECT tid\u200b FROM samples", "a zero-width space, U+200B, at character 11"},
    {"\ufeffSELECT tid\ufeff FROM samples", "U+FEFF, at character 11"},
    {"SELECT 1 FROM samples WHERE comm = ‘kv’", "a curly quote, U+2018, at character 36"},
    {"SELECT 'kv’", "a curly quote, U+2019, at character 11"},
    {"SELECT 1 /* ' */ — note", "an em dash, U+2014, at character 18"},
    {"SELECT\xa0 1", "Save the SQL as UTF-8"},
    /* SQLite accepts these, and takes the odd part for a name. */
    {"SELECT tid –1 FROM samples", "an en dash, U+2013, at character 12"},
    {"SELECT 5 −1", "a Unicode minus sign, U+2212, at character 10"},
    {"SELECT count(*) FROM samples WHERE\u00a00", "a no-break space, U+00A0, at character 35"},
    {"SELECT 1 AS “n”", "a curly double quote, U+201C, at character 13"},
    {"SELECT 1 AS a，2", "a full-width sign, U+FF0C, at character 14"},
};

TEST_EACH(a_pasted_character_is_named_with_its_place, LENGTH(pasted))
{
    import(data_file("pebs.data"));
    struct outcome outcome = perfdb("query", pasted[_i][0]);
    assert_exit(outcome, 1, pasted[_i][1]);
    assert_text(outcome.out, "");
}

TEST(the_message_points_at_the_character_and_tells_what_to_type)
{
    import(data_file("pebs.data"));
    write_text("query.sql", "-- it’s pasted\r\nSELECT\u00a01\r\n");
    assert_exit(perfdb("query", "-f", "query.sql"), 1,
                "(line 2)\n  SELECT\u00a01\n        ^\nType a plain space in its place.\n");
}

TEST(strings_quoted_names_and_comments_may_hold_anything)
{
    import(data_file("pebs.data"));
    write_text("query.sql",
               "\ufeffSELECT 'it''s\u00a0–' AS \"a–\", 2 AS [b’], 3 AS `c“`, /* — */ 4 AS größe -- ’\n"
               ";\n\ufeffSELECT 5 AS 延迟 /* “");
    assert_text(
        must(perfdb("query", "-f", "query.sql", "--format", "jsonl")),
        "{\"a\\u2013\":\"it's\\u00A0\\u2013\",\"b\\u2019\":2,\"c\\u201C\":3,\"gr\\u00F6\\u00DFe\":4}\n"
        "{\"\\u5EF6\\u8FDF\":5}\n");
}
