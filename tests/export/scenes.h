/* What the exports' tests share. */
#pragma once

#include "support/harness.h"

/* Imports a recording of a kind that make_recording.c knows. */
static inline void import_scene(const char *kind, unsigned samples)
{
    const char *file = formatted("%s-%u.data", kind, samples);
    must(run(built_file("tests/export/make-recording"), kind, formatted("%u", samples), file));
    import(file);
}

/* Writes an export to the file `out`, and returns it. */
#define exported(...) (must(perfdb("export", __VA_ARGS__, "-o", "out")), read_file("out", NULL))

/* Like sql(), but by SQLite's shell, in which OUT is that file's text: so SQLite is the JSON parser. */
#define OUT "CAST(readfile('out') AS TEXT)"
#define sql_on_output(...)                                                                                   \
    chomped(must(run("sqlite3", "-readonly", "-nullvalue", "NULL", "perf.db", formatted(__VA_ARGS__))))

static inline const char *chomped(const char *text)
{
    return formatted("%.*s", (int)strlen(text) - ends_with(text, "\n"), text);
}

struct weight_case {
    const char *name, *sql;
};

static const struct weight_case weights[] = {
    {"period", "period"}, {"samples", "1"}, {"latency", "latency"}, {"cost", "latency * period"}};
