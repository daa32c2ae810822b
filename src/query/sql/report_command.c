#include "query/sql/report_command.h"

#include "query/reports.h"

/* libiberty's header clashes with the C library's. */
char **buildargv(const char *text);
void freeargv(char **words);

static void free_words(char ***words)
{
    freeargv(*words);
}

static const struct option_info *option_of_letter(const struct manual *manual, char letter)
{
    const struct option_table *tables[] = {&manual->options, &shared_options};
    for (size_t table = 0; table < LENGTH(tables); table++)
        for (size_t i = 0; i < tables[table]->count; i++)
            if (tables[table]->items[i].letter == letter)
                return manual_option(manual, &shared_options, tables[table]->items[i].name);
    return NULL;
}

/* Steps over the value too, if that is a word of its own. */
static struct error *read_setting(const struct manual *manual, char ***word, struct settings *settings)
{
    const char *typed = **word;
    bool is_long = typed[1] == '-';
    AUTO_FREE char *name = xstrndup(typed, is_long ? strcspn(typed, "=") : 2);
    const char *value = typed[strlen(name)] ? typed + strlen(name) + is_long : NULL;
    const struct option_info *option =
        is_long ? manual_option(manual, &shared_options, name + 2) : option_of_letter(manual, name[1]);
    if (!option)
        return usage_error("`%s` does not take %s in SQL", manual->name, name);
    if (option->names_file)
        return usage_error("%s names a file or a folder, which a report in SQL may not do", name);
    if (value && !option->value)
        return usage_error("%s takes no value", name);
    value = value ?: (option->value && (*word)[1] ? *++*word : NULL);
    if (option->value && (!value || !*value))
        return usage_error("%s needs a value", name);
    vec_push(settings, (struct setting){option->name, value});
    return NULL;
}

static struct error *no_such_report(const char *name)
{
    AUTO_TEXT names = {0};
    for (size_t i = 0; report_at(i); i++)
        text_add_item(&names, ", ", report_at(i)->manual.name);
    return usage_error("there is no report '%s'. The reports are %s", name, text_string(&names));
}

struct error *read_report_command(struct question *question, const char *command, const char *recording)
{
    CLEANUP(free_words) char **words = buildargv(command);
    char **word = words + same_text(words[0], "perfdb");
    const struct report *report = find_report(*word ?: "");
    if (!report)
        return no_such_report(*word ?: "");
    const struct manual *manual = &report->manual;
    AUTO_VEC struct settings settings = {0};
    AUTO_VEC struct strings operands = {0};
    for (bool has_options = true; *++word;) {
        if (has_options && same_text(*word, "--"))
            has_options = false;
        else if (has_options && (*word)[0] == '-' && (*word)[1])
            TRY(read_setting(manual, &word, &settings));
        else
            vec_push(&operands, *word);
    }
    if (operands.count < manual->min_operands)
        return usage_error("`%s` needs %s", manual->name, manual->operands);
    if (operands.count > manual->max_operands)
        return usage_error("`%s` does not expect '%s'", manual->name, operands.items[manual->max_operands]);
    if (recording && !find_setting(&settings, "recording") &&
        manual_option(manual, &shared_options, "recording"))
        vec_push(&settings, (struct setting){"recording", recording});
    return question_read(question, report, &settings, operands);
}
