/* The commands. Reports and exports come from their own tables; the rest are here. */
#pragma once

#include "cli/console.h"
#include "cli/options.h"
#include "export/exports.h"

struct invocation {
    bool has_done_its_work; /* so only its summary can still fail */
    int status_past_limit;  /* for ERROR_THRESHOLD */
    struct arguments arguments;
    struct console console;
    const char *const *operands;
    size_t operand_count;
    void (*on_broken_pipe)(int), (*on_large_file)(int); /* as perfdb was started with them */
};

struct command {
    struct manual manual;
    size_t min_operands, max_operands;
    struct error *(*run)(struct invocation *invocation);
};

extern const struct command import_command, symbolize_command, remove_command, info_command, query_command,
    columns_command, track_command, serve_command;
/* What `info` and `query` run. */
extern const struct report info_report, query_report;

/* NULL past the last. */
const struct command *command_at(size_t index);
/* Runs the command of the invocation's arguments. */
MUST_USE struct error *dispatch(struct invocation *invocation);
/* As a manual lists them. The caller frees it. */
char *options_of_export(const struct export_format *format);
/* Completes the request of the invocation's arguments. The session may be opened later. */
MUST_USE struct error *prepare_request(struct invocation *invocation, size_t default_limit,
                                       struct session *session);
MUST_USE struct error *run_report(struct invocation *invocation, const struct report *report);
MUST_USE struct error *run_export(struct invocation *invocation, const struct export_format *format);
