#include "query/report_rows.h"

#include <sqlite3.h>

const char *report_select(const char *columns, const char *rest, const char *arguments)
{
    char *quoted = allocated(sqlite3_mprintf("%Q", must(shell("perfdb %s --format json", arguments))));
    const char *json = formatted("%s", quoted);
    sqlite3_free(quoted);
    const char *fields = sql_in(
        ":memory:",
        "SELECT group_concat(printf('value->>%%Q AS \"%%w\"', key, key)) FROM json_each(%s, '$[0]')", json);
    if (strcmp(fields, "NULL") == 0)
        return "";
    return sql_in(":memory:", "SELECT %s FROM (SELECT key AS row, %s FROM json_each(%s)) %s", columns, fields,
                  json, rest);
}

const char *notes_of(const char *arguments)
{
    struct outcome outcome = shell("perfdb %s", arguments);
    must(outcome);
    return outcome.err;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sorted_lines(const char *text)
{
    AUTO_VEC VEC(const char *) lines = {0};
    for (char *rest = keep(xstrdup(text)); rest;)
        vec_push(&lines, strsep(&rest, "\n"));
    vec_sort(&lines, compare_lines);
    struct text joined = {0};
    vec_each (line, &lines)
        text_add_item(&joined, "\n", *line);
    return keep(text_release(&joined));
}

void assert_same_rows_at(const char *actual, const char *expected, const char *file, int line)
{
    assert_part_at(expected, "|", true, file, line);
    assert_text_at(sorted_lines(actual), sorted_lines(expected), file, line);
}
