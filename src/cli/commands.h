/* All that the program can be asked to do: its own commands, the reports and the exports, in one list. */
#pragma once

#include "cli/arguments.h"
#include "cli/console.h"
#include "export/exports.h"

struct invocation;

struct command {
    const struct manual *manual; /* NULL past the last */
    struct error *(*run)(struct invocation *invocation);
    const struct report *report;        /* if it has one to answer it */
    const struct export_format *format; /* if it is an export */
    bool is_in_reports;                 /* of the table in query/reports.c */
};

struct invocation {
    struct arguments arguments;
    struct console console;
    struct command command;
    struct strings operands;
    const void *options;                                /* the command's own struct, unless it has a report */
    bool has_done_its_work;                             /* so only its summary can still fail */
    void (*on_broken_pipe)(int), (*on_large_file)(int); /* as perfdb was started with them */
};

struct command command_at(size_t index);
struct command find_command(const char *name, bool is_export);

struct option_list {
    const struct option_info **items;
    size_t count, capacity;
};

/* Adds those that a command takes. */
void list_options(const struct manual *manual, struct option_list *list);
/* Adds those of all commands, each name once. */
void list_all_options(struct option_list *list);

/* Runs the command that the invocation's arguments name. */
MUST_USE struct error *dispatch(struct invocation *invocation);

/* For a command that makes a recording. Its struct has `name` and `labels`. */
#define NAMING_OPTIONS(type)                                                                                 \
    {"name", "NAME", INTO(type, name), "name the recording (default: after the file)"},                      \
    {                                                                                                        \
        "label", "KEY=VALUE", INTO(type, labels),                                                            \
            "label the recording, so that -r and diff can pick several (repeatable)"                         \
    }
MUST_USE struct error *check_naming(const char *name, struct strings labels);
/* Does what `import` does by default. */
MUST_USE struct error *import_recorded(struct invocation *invocation, const char *path, const char *name,
                                       struct strings labels);

extern const struct manual record_manual, import_manual, symbolize_manual, remove_manual, columns_manual,
    track_manual, serve_manual;
MUST_USE struct error *run_record(struct invocation *invocation);
MUST_USE struct error *run_import(struct invocation *invocation);
MUST_USE struct error *run_symbolize(struct invocation *invocation);
MUST_USE struct error *run_remove(struct invocation *invocation);
MUST_USE struct error *run_columns(struct invocation *invocation);
MUST_USE struct error *run_track(struct invocation *invocation);
MUST_USE struct error *run_serve(struct invocation *invocation);
/* Reads the SQL, and then does the same as run_report(). */
MUST_USE struct error *run_query(struct invocation *invocation);
/* Writes the answer of the command's report, or its export. */
MUST_USE struct error *run_report(struct invocation *invocation);
