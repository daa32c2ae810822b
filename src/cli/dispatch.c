/* The list of commands. Finds the one that the arguments name, checks its usage and runs it. */
#include "cli/commands.h"
#include "cli/help.h"

struct command command_at(size_t index)
{
    static const struct command own[] = {{&record_manual, .run = run_record},
                                         {&import_manual, .run = run_import},
                                         {&info_report.manual, .run = run_report, &info_report},
                                         {&query_report.manual, .run = run_query, &query_report},
                                         {&serve_manual, .run = run_serve},
                                         {&columns_manual, .run = run_columns},
                                         {&symbolize_manual, .run = run_symbolize},
                                         {&remove_manual, .run = run_remove},
                                         {&track_manual, .run = run_track}};
    if (index < LENGTH(own))
        return own[index];
    index -= LENGTH(own);
    for (size_t i = 0; report_at(i); i++)
        if (!index--)
            return (struct command){&report_at(i)->manual, .run = run_report, report_at(i),
                                    .is_in_reports = true};
    const struct export_format *format = export_at(index);
    return format ? (struct command){&format->report.manual, .run = run_report, &format->report, format}
                  : (struct command){0};
}

struct command find_command(const char *name, bool is_export)
{
    struct command command;
    for (size_t i = 0; (command = command_at(i)).manual; i++)
        if (same_text(command.manual->name, name) && command.manual->is_export == is_export)
            break;
    return command;
}

static void add_once(struct option_list *list, const struct option_info *option)
{
    vec_each (listed, list)
        if (same_text((*listed)->name, option->name))
            return;
    vec_push(list, option);
}

void list_options(const struct manual *manual, struct option_list *list)
{
    const struct option_table *tables[] = {&manual->options, &shared_options, &general_options};
    for (size_t i = 0; i < LENGTH(tables); i++)
        for (const struct option_info *option = tables[i]->items;
             option && option < tables[i]->items + tables[i]->count; option++)
            if (!i || is_listed_option(option, manual->shared) || same_text(option->group, "always"))
                add_once(list, option);
}

void list_all_options(struct option_list *list)
{
    for (size_t i = 0; command_at(i).manual; i++)
        list_options(command_at(i).manual, list);
}

static struct error *check_usage(const struct invocation *invocation)
{
    const struct manual *manual = invocation->command.manual;
    AUTO_FREE char *name = xformat("%s%s", manual->is_export ? "export " : "", manual->name);
    AUTO_VEC struct option_list options = {0};
    list_options(manual, &options);
    vec_each (setting, &invocation->arguments.settings) {
        bool is_taken = false;
        vec_each (option, &options)
            is_taken |= same_text((*option)->name, setting->name);
        if (!is_taken)
            return usage_error("`%s` does not take --%s", name, setting->name);
    }
    if (invocation->operands.count < manual->min_operands)
        return usage_error("`%s` needs %s", name, manual->operands);
    const char *extra = invocation->operands.count > manual->max_operands
                            ? invocation->operands.items[manual->max_operands]
                            : NULL;
    return extra ? usage_error("`%s` does not expect '%s'%s", name, extra,
                               strstr(extra, ".data") ? IMPORT_FIRST : "")
                 : NULL;
}

static struct error *run_command(struct invocation *invocation)
{
    const struct option_table *table = &invocation->command.manual->options;
    TRY(check_usage(invocation));
    if (invocation->command.report)
        return invocation->command.run(invocation);
    void *options = options_create(table);
    invocation->options = options;
    struct error *error =
        options_read(table, &invocation->arguments.settings, options) ?: invocation->command.run(invocation);
    options_destroy(table, options);
    return error;
}

static const char *take_word(struct strings *words)
{
    if (!words->count)
        return NULL;
    words->count--;
    return *words->items++;
}

struct error *dispatch(struct invocation *invocation)
{
    invocation->operands = invocation->arguments.words;
    const char *name = take_word(&invocation->operands);
    bool wants_help = invocation->arguments.general.help || same_text(name, "help");
    name = same_text(name, "help") ? take_word(&invocation->operands) : name;
    bool is_export = same_text(name, "export");
    name = is_export ? take_word(&invocation->operands) : name;
    if (invocation->arguments.general.version)
        return show_version();
    if (!name && wants_help)
        return is_export ? show_export_formats() : show_overview();
    if (!name)
        return is_export ? usage_error("`export` needs a FORMAT")
                         : usage_error("name a command, such as `perfdb import`");
    invocation->command = find_command(name, is_export);
    if (!invocation->command.manual)
        return usage_error("there is no %s '%s'", is_export ? "export format" : "command", name);
    return wants_help ? show_manual(invocation->command.manual) : run_command(invocation);
}
