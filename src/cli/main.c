#include <locale.h>
#include <signal.h>

#include "cli/commands.h"
#include "cli/help.h"

enum { EXIT_USAGE = 2 };

const struct command *command_at(size_t index)
{
    static const struct command *const commands[] = {&import_command,  &info_command,      &query_command,
                                                     &columns_command, &symbolize_command, &remove_command,
                                                     &track_command};
    return index < LENGTH(commands) ? commands[index] : NULL;
}

static const char *take_word(struct invocation *invocation)
{
    if (!invocation->operand_count)
        return NULL;
    invocation->operand_count--;
    return *invocation->operands++;
}

static struct error *check_usage(const struct invocation *invocation, const char *command,
                                 const struct manual *manual, const char *options, size_t least, size_t most)
{
    TRY(check_options(&invocation->arguments, command, options));
    if (invocation->operand_count < least)
        return usage_error("`%s` needs %s", command, manual->operands);
    if (invocation->operand_count > most)
        return usage_error("`%s` does not expect '%s'%s", command, invocation->operands[most],
                           strstr(invocation->operands[most], ".data") ? IMPORT_FIRST : "");
    return NULL;
}

static struct error *dispatch_export(struct invocation *invocation)
{
    const char *name = take_word(invocation);
    if (!name && invocation->arguments.help)
        return show_export_formats();
    for (size_t i = 0; name && export_at(i); i++) {
        const struct manual *manual = &export_at(i)->manual;
        if (strcmp(manual->name, name) != 0)
            continue;
        AUTO_FREE char *command = xformat("export %s", name);
        AUTO_FREE char *options = xformat(
            "output recording %s%s", export_at(i)->write_folder ? "" : "weight filters ", manual->options);
        if (invocation->arguments.help)
            return show_manual(command, manual, options);
        TRY(check_usage(invocation, command, manual, options, 0, *manual->operands ? 2 : 0));
        return run_export(invocation, export_at(i));
    }
    return name ? usage_error("there is no export format '%s'", name)
                : usage_error("`export` needs a FORMAT");
}

static struct error *dispatch_named(struct invocation *invocation, const char *name)
{
    bool help = invocation->arguments.help;
    for (size_t i = 0; command_at(i); i++) {
        const struct command *command = command_at(i);
        if (strcmp(command->manual.name, name) != 0)
            continue;
        if (help)
            return show_manual(name, &command->manual, command->manual.options);
        TRY(check_usage(invocation, name, &command->manual, command->manual.options, command->min_operands,
                        command->max_operands));
        return command->run(invocation);
    }
    for (size_t i = 0; report_at(i); i++) {
        const struct report *report = report_at(i);
        if (strcmp(report->manual.name, name) != 0)
            continue;
        if (help)
            return show_manual(name, &report->manual, report->manual.options);
        TRY(check_usage(invocation, name, &report->manual, report->manual.options, 0, report->max_operands));
        return run_report(invocation, report);
    }
    return strcmp(name, "export") == 0 ? dispatch_export(invocation)
                                       : usage_error("there is no command '%s'", name);
}

static struct error *dispatch(struct invocation *invocation)
{
    invocation->operands = invocation->arguments.words.items;
    invocation->operand_count = invocation->arguments.words.count;
    const char *name = take_word(invocation);
    if (same_text(name, "help")) {
        invocation->arguments.help = true;
        name = take_word(invocation);
    }
    if (invocation->arguments.version)
        return show_version();
    if (name)
        return dispatch_named(invocation, name);
    return invocation->arguments.help ? show_overview()
                                      : usage_error("name a command, such as `perfdb import`");
}

static bool is_command(const char *name)
{
    bool found = strcmp(name, "export") == 0;
    for (size_t i = 0; command_at(i); i++)
        found |= strcmp(command_at(i)->manual.name, name) == 0;
    for (size_t i = 0; report_at(i); i++)
        found |= strcmp(report_at(i)->manual.name, name) == 0;
    return found;
}

static int conclude(struct invocation *invocation, const struct error *error)
{
    if (!error || error->kind == ERROR_CLOSED)
        return EXIT_SUCCESS;
    console_show_error(&invocation->console, error);
    if (error->kind == ERROR_CANCELLED)
        obey_stop_signals();
    if (error->kind == ERROR_THRESHOLD)
        return invocation->status_past_limit;
    if (error->kind != ERROR_USAGE)
        return EXIT_FAILURE;
    const char *word = invocation->arguments.words.count ? invocation->arguments.words.items[0] : "";
    fprintf(stderr, "See `perfdb %s%s--help`.\n", is_command(word) ? word : "", is_command(word) ? " " : "");
    return EXIT_USAGE;
}

/* Running out of memory unwinds the thread, and this is the last clean-up on the way. */
static void exit_if_out_of_memory(const bool *has_concluded)
{
    if (*has_concluded)
        return;
    fputs("perfdb: out of memory. Nothing stored was lost; free some memory or raise the limit, and try "
          "again.\n",
          stderr);
    exit(EXIT_FAILURE);
}

int main(int count, char **words)
{
    setlocale(LC_CTYPE, ""); /* for the width of characters; numbers are written the same everywhere */
    /* These become errors of write(), which are handled. */
    struct invocation invocation = {.status_past_limit = EXIT_FAILURE,
                                    .on_broken_pipe = signal(SIGPIPE, SIG_IGN),
                                    .on_large_file = signal(SIGXFSZ, SIG_IGN)};
    store_configure();
    prepare_for_out_of_memory();
    CLEANUP(exit_if_out_of_memory) bool has_concluded = false;
    struct error *error = parse_arguments(count, words, &invocation.arguments);
    console_init(&invocation.console, invocation.arguments.quiet);
    if (!error)
        error = dispatch(&invocation);
    int status = conclude(&invocation, error);
    error_free(error);
    arguments_free(&invocation.arguments);
    has_concluded = true; // NOLINT(clang-analyzer-deadcode.DeadStores): its clean-up reads it
    return status;
}
