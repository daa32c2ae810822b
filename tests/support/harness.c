/* Assertions, files and SQL. */
#include "support/harness.h"

#include <sqlite3.h>
#include <stdio.h>

#include "base/file.h"

enum { SHOWN = 3000 }; /* of a long text, in a failure's message */

#define require_at(condition, file, line, ...)                                                               \
    ((condition) ? (void)0 : _ck_assert_failed(file, line, #condition, __VA_ARGS__))

void *keep(void *allocation)
{
    /* Each test is a process, so this is the test's own; being reachable, none of it counts as leaked. */
    static VEC(void *) kept;
    vec_push(&kept, allocation);
    return allocated(allocation);
}

const char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return keep(text);
}

const char *read_file(const char *path, size_t *size)
{
    struct text contents = {0};
    ck_assert_msg(read_whole_file(path, INT32_MAX, &contents), "cannot read %s", path);
    if (size)
        *size = contents.count;
    return keep(text_release(&contents));
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    ck_assert_msg(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + strlen(part), part))
        count++;
    return count;
}

const char *source_file(const char *path)
{
    return formatted("%s/%s", SOURCE_ROOT, path);
}

const char *data_file(const char *name)
{
    return formatted("%s/tests/data/%s", SOURCE_ROOT, name);
}

const char *built_file(const char *path)
{
    return formatted("%s/%s", BUILD_ROOT, path);
}

const char *must_at(struct outcome outcome, const char *file, int line)
{
    assert_exit_at(outcome, 0, "", file, line);
    return outcome.out;
}

void assert_exit_at(struct outcome outcome, int status, const char *message, const char *file, int line)
{
    require_at(outcome.status == status, file, line, "exit status %d, not %d; it said:\n%.*s%.*s",
               outcome.status, status, SHOWN, outcome.err, SHOWN, outcome.out);
    assert_part_at(outcome.err, message, true, file, line);
}

void assert_part_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    require_at((strstr(text, part) != NULL) == wanted, file, line, "\"%s\" is %s:\n%.*s", part,
               wanted ? "missing from" : "not wanted in", SHOWN, text);
}

void assert_text_at(const char *actual, const char *expected, const char *file, int line)
{
    actual = actual ?: "(null)";
    expected = expected ?: "(null)";
    size_t start = 0;
    size_t number = 1;
    for (size_t i = 0; actual[i] && actual[i] == expected[i]; i++) {
        if (actual[i] == '\n') {
            start = i + 1;
            number++;
        }
    }
    require_at(strcmp(actual, expected) == 0, file, line, "from line %zu on, got\n%.*s\nand not\n%.*s",
               number, SHOWN, actual + start, SHOWN, expected + start);
}

static int add_row(void *text, int count, char **values, __attribute__((unused)) char **names)
{
    for (int i = 0; i < count; i++) {
        text_add(text, values[i] ?: "NULL");
        text_add(text, i + 1 < count ? "|" : "\n");
    }
    return SQLITE_OK;
}

const char *sql_at(const char *database, const char *query, const char *file, int line)
{
    sqlite3 *connection = NULL;
    struct text rows = {0};
    bool done = sqlite3_open_v2(database, &connection, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) == SQLITE_OK &&
                sqlite3_exec(connection, query, add_row, &rows, NULL) == SQLITE_OK;
    require_at(done, file, line, "%s: %s\n%.*s", database, sqlite3_errmsg(connection), SHOWN, query);
    sqlite3_close(connection);
    rows.count -= rows.count > 0; /* the last row's newline */
    return keep(text_release(&rows));
}
