#include "query/commands.h"

#include "query/reports.h"

char *command_of_question(const struct question *question, const char *omitted)
{
    const struct manual *manual = &question->report->manual;
    AUTO_TEXT text = {0};
    text_format(&text, "perfdb %s%s", manual->is_export ? "export " : "", manual->name);
    vec_each (setting, &question->settings)
        if (manual_option(manual, &shared_options, setting->name) && !has_word(omitted, setting->name))
            text_add_setting(&text, *setting, true);
    add_database_option(&text, question->session->database);
    bool looks_like_option = false;
    for (size_t i = 0; i < question->operand_count; i++)
        looks_like_option |= *question->operands[i] == '-';
    text_add(&text, looks_like_option ? " --" : "");
    for (size_t i = 0; i < question->operand_count; i++) {
        text_add(&text, " ");
        text_add_shell_word(&text, question->operands[i]);
    }
    return text_release(&text);
}

/* A weight that has a filter is spelled as that filter, so that it suits a command that takes no weight. */
static void add_options(struct text *text, const struct question *question, const char *kept,
                        const char *command)
{
    const struct weight_info *weight = weight_asked(question);
    if (weight->filter && has_word(kept, "filters"))
        text_add_setting(text, (struct setting){"filter", weight->filter}, command);
    for (const struct option_info *option = shared_options.items;
         option < shared_options.items + shared_options.count; option++) {
        AUTO_FREE char *spelled = xformat("--%s", option->name);
        if (!is_listed_option(option, kept) || (command && has_word(command, spelled)))
            continue;
        vec_each (setting, &question->settings)
            if (option_repeats(option) ? same_text(setting->name, option->name)
                                       : setting == find_setting(&question->settings, option->name))
                text_add_setting(text, *setting, command);
    }
}

char *suggested_command(const struct question *question, const char *command, const char *kept)
{
    AUTO_TEXT text = {0};
    text_format(&text, "perfdb %s", command);
    add_database_option(&text, question->session->database);
    if (question->recording) {
        text_add(&text, " -r ");
        text_add_shell_word(&text, question->recording);
    }
    add_options(&text, question, kept, command);
    return text_release(&text);
}

void add_filter_options(struct text *text, const struct question *question)
{
    add_options(text, question, "filters", NULL);
}
