/*
 * What every test uses. A test registers itself, and runs under Check in a process and an empty folder of
 * its own, so it names files as a user would: `perf.data`, `perf.db`.
 *
 *     TEST(a_recording_is_imported)
 *     {
 *         import(data_file("pebs.data"));
 *         assert_sql("SELECT count(*) FROM recordings", "1");
 *     }
 *
 * `build/tests/test-FOLDER WORD` runs the tests whose file or name holds WORD; KEEP=1 keeps their folders,
 * and TIMES=1 tells how long each took. Every string that is returned here lasts until the test ends, and is
 * not the caller's to free.
 */
#pragma once

#include <check.h>

#include "support/hardware.h"
#include "support/random.h"

struct test_entry {
    TTest test;
    int rounds;
};

/* Runs the body `rounds` times, with `_i` from 0: the row of a table of cases, or a seed. */
#define TEST_EACH(name, rounds)                                                                              \
    static void name(int _i);                                                                                \
    static const struct test_entry name##_entry = {{#name, name, __FILE__, __LINE__}, (int)(rounds)};        \
    __attribute__((used, section("test_entries"))) static const struct test_entry *const name##_link =       \
        &name##_entry;                                                                                       \
    static void name(__attribute__((unused)) int _i)
#define TEST(name) TEST_EACH(name, 1)

/* Ends the test as neither passed nor failed. */
_Noreturn PRINTF_LIKE(1) void skip(const char *format, ...);
/* Skips the test unless the program is on the PATH. For "perf", $PERF can name another build. */
void need_program(const char *name);
void need_rust(void);
/* A sanitizer reserves terabytes of addresses, and has an allocator of its own. */
bool has_plain_memory(void);
void need_plain_memory(void);

struct outcome {
    int status; /* 128 + the signal, if one ended it */
    const char *out, *err;
    size_t out_size;
    long peak_kib; /* of resident memory */
};

struct launch {
    const char *input; /* text for standard input; by default it is empty */
    bool terminal;     /* standard output and error go to one terminal, and come back in `out` */
};

/* The PATH starts with the perfdb under test, in shell commands too. HOME is the test's folder. */
struct outcome run_with(struct launch launch, const char *const *arguments);
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define run(...) run_with((struct launch){0}, ARGUMENTS(__VA_ARGS__))
#define perfdb(...) run("perfdb", __VA_ARGS__)
/* By bash, with -e and pipefail. */
#define shell(...) run("bash", "-eo", "pipefail", "-c", formatted(__VA_ARGS__))
/* Asserts that the status is 0, and returns the standard output. */
#define must(outcome) must_at(outcome, __FILE__, __LINE__)
#define import(...) must(perfdb("import", __VA_ARGS__))

/*
 * Asks SQLite itself, with the database read-only and trusted_schema off. Columns are joined by "|" and
 * rows by "\n"; NULL reads "NULL".
 */
#define sql(...) sql_in("perf.db", __VA_ARGS__)
#define sql_in(database, ...) sql_at(database, formatted(__VA_ARGS__), __FILE__, __LINE__)
#define assert_sql(query, expected) assert_text(sql("%s", query), expected)

/* On failure it shows the first line that differs. */
#define assert_text(actual, expected) assert_text_at(actual, expected, __FILE__, __LINE__)
#define assert_contains(text, part) assert_part_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_part_at(text, part, false, __FILE__, __LINE__)
/* Asserts the exit status, and a part of the standard error. */
#define assert_exit(outcome, status, message) assert_exit_at(outcome, status, message, __FILE__, __LINE__)

/* Takes over what malloc() gave, until the test ends. */
NEVER_NULL void *keep(void *allocation);
NEVER_NULL PRINTF_LIKE(1) const char *formatted(const char *format, ...);
/* Terminated; `size` may be NULL. */
NEVER_NULL const char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
size_t count_of(const char *text, const char *part);
/* Absolute paths: in the repository, in tests/data, and in the build folder. */
const char *source_file(const char *path);
const char *data_file(const char *name);
const char *built_file(const char *path);

const char *must_at(struct outcome outcome, const char *file, int line);
const char *sql_at(const char *database, const char *query, const char *file, int line);
void assert_text_at(const char *actual, const char *expected, const char *file, int line);
void assert_part_at(const char *text, const char *part, bool wanted, const char *file, int line);
void assert_exit_at(struct outcome outcome, int status, const char *message, const char *file, int line);
