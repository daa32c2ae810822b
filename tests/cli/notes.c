/* Notes with codes. */
#include "support/harness.h"

/* Runs a command with --notes json, and gives SQLite's JSON parser each line of its standard error as `note`.
 */
static const char *notes_of(const char *command, const char *rest_of_query)
{
    shell("perfdb %s --notes json 2>notes >/dev/null", command);
    return must(run("sqlite3", ":memory:", "CREATE TABLE notes (note)", ".mode ascii", ".separator \x01 \\n",
                    ".import notes notes", ".mode list", ".separator | \\n",
                    formatted("SELECT %s", rest_of_query)));
}

#define CODES "note ->> 'level', note ->> 'code' FROM notes"

TEST(each_note_is_a_line_of_json_with_its_code_and_values)
{
    import(data_file("pebs.data"));
    assert_text(notes_of("top --by tid -n 3", CODES),
                "note|selection\nnote|events_left_out\nnote|weight\nnote|only_slow_loads\nnote|rows_cut\n");
    assert_text(
        notes_of("top --by tid -n 3", "note -> 'values' FROM notes WHERE note ->> 'code' = 'rows_cut'"),
        formatted("{\"shown\":3,\"available\":%s}\n", sql("SELECT count(DISTINCT tid) FROM samples")));
    assert_text(notes_of("mem", "note ->> 'text' FROM notes"), perfdb("mem").err);
}

TEST(quiet_leaves_the_warnings_and_a_name_stays_text)
{
    must(shell("head -c 60000 '%s' >cut.data", data_file("pebs.data")));
    assert_contains(notes_of("import -q --name $'a\"\\n\\e[2J' cut.data", CODES), "warning|damaged_data\n");
    assert_text(notes_of("top -q", "note ->> 'code', note ->> '$.values.recording' FROM notes"),
                "recording_incomplete|a\"\n\033[2J\n");
    assert_lacks(read_file("notes", NULL), "\033");
}

TEST(an_import_tells_its_recording_and_each_diagnostic)
{
    must(run("cp", data_file("pebs.data"), "perf.data"));
    assert_text(notes_of("import", "note ->> 'code', note -> 'values' FROM notes"),
                "imported|{\"recording\":\"perf.data\",\"recording_id\":1,\"samples\":1200,\"is_new\":1}\n"
                "binary_missing|{\"recording\":\"perf.data\",\"count\":1}\n");
}

static const char *const failures[][2] = {{"top --nonsense", "wrong_usage"},
                                          {"top --by nonsense", "wrong_usage"},
                                          {"branches", "does_not_apply"},
                                          {"query SELEC", "wrong_sql"},
                                          {"top -r none", "failed"}};

TEST_EACH(an_error_is_a_line_of_json_too, LENGTH(failures))
{
    import(data_file("pebs.data"));
    assert_text(notes_of(failures[_i][0], CODES), formatted("error|%s\n", failures[_i][1]));
}

TEST(the_docs_list_every_code_and_no_other)
{
    const char *in_source = must(shell(
        "cd '%s'; cat $(find . -name '*.c') | tr -d '\\n' | grep -oP "
        "'((\\bNOTE|WARNING|IF_NO_ROWS)\\(|struct note\\)\\{|\\[ERROR_\\w+\\] =)\\s*\"\\K\\w+' | sort -u",
        source_file("src")));
    assert_text(must(shell("sed -n '/^## The codes/,$p' '%s' | grep -oP '(\\| |, )`\\K\\w+(?=`)' | sort -u",
                           source_file("docs/notes.md"))),
                in_source);
}
