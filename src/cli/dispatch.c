/* Finds the command that the arguments name, checks its usage and runs it. */
#include "cli/commands.h"
#include "cli/help.h"

const struct command *command_at(size_t index)
{
    static const struct command *const commands[] = {&import_command, &info_command,    &query_command,
                                                     &serve_command,  &columns_command, &symbolize_command,
                                                     &remove_command, &track_command};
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

char *options_of_export(const struct export_format *format)
{
    return xformat("output recording %s%s", format->write_folder ? "" : "weight filters ",
                   format->manual.options);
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
        AUTO_FREE char *options = options_of_export(export_at(i));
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

struct error *dispatch(struct invocation *invocation)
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
