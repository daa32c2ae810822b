#include "cli/help.h"

#include "base/parse.h"
#include "cli/commands.h"
#include "export/text/cells.h"

enum { HELP_WIDTH = 80, OPTION_COLUMN = 28 };

static struct error *print(struct text *text)
{
    struct output output;
    struct error *error = output_open(&output, NULL, NULL);
    if (!error)
        output_write(&output, text->items, text->count);
    return output_finish(&output, error);
}

static void add_entry(struct text *text, const struct manual *manual)
{
    text_format(text, "  %-13s %s\n", manual->name, manual->summary);
}

struct error *show_overview(void)
{
    AUTO_TEXT text = {0};
    text_add(&text, "Usage: perfdb COMMAND [OPTION...]\n\n"
                    "Imports perf.data files into SQLite, and tells which code and which data wait\non "
                    "memory.\n\nCommands:\n");
    for (size_t i = 0; !command_at(i).is_in_reports; i++)
        add_entry(&text, command_at(i).manual);
    add_entry(&text, &(struct manual){.name = "export",
                                      .summary = "Write a file for a dashboard, a viewer or a compiler"});
    text_add(&text, "\nReports:\n");
    for (size_t i = 0; report_at(i); i++)
        add_entry(&text, &report_at(i)->manual);
    text_add(&text, "\nExamples:\n"
                    "  perfdb record -- ./server && perfdb mem\n"
                    "  perfdb query \"SELECT level, avg(latency) FROM mem_samples GROUP BY 1\"\n\n"
                    "The database is perf.db, or the one named with -d PATH. Exit status is 0 when\n"
                    "done, 1 on failure and 2 on wrong usage. `perfdb COMMAND --help` tells more.\n");
    return print(&text);
}

struct error *show_export_formats(void)
{
    AUTO_TEXT text = {0};
    text_add(&text, "Usage: perfdb export FORMAT [-o PATH] [OPTION...]\n\nFormats:\n");
    for (size_t i = 0; export_at(i); i++)
        add_entry(&text, &export_at(i)->report.manual);
    text_add(&text,
             "\nExamples:\n  perfdb export html -o report.html\n  perfdb export folded --weight cost "
             "--level RAM\n\n"
             "All but parquet take the reports' filters. `perfdb export FORMAT --help` tells\nmore.\n");
    return print(&text);
}

static void add_options(struct text *text, const char *heading, const struct manual *manual, bool filters)
{
    AUTO_VEC struct option_list options = {0};
    list_options(manual, &options);
    for (size_t i = 0; i < options.count; i++) {
        const struct option_info *option = options.items[i];
        if (same_text(option->group, "filters") != filters)
            continue;
        text_add(text, heading);
        heading = "";
        AUTO_FREE char *label =
            xformat("%c%c%c --%s %s", option->letter ? '-' : ' ', option->letter ? option->letter : ' ',
                    option->letter ? ',' : ' ', option->name, option->value ? option->value : "");
        AUTO_TEXT wrapped = {0};
        text_add_wrapped(&wrapped, option->help, HELP_WIDTH - OPTION_COLUMN - 3);
        struct span rest = span_trim(span_of(text_string(&wrapped)));
        const char *left = label;
        for (struct span line; span_split(&rest, '\n', &line); left = "")
            text_format(text, "  %-*s %.*s\n", OPTION_COLUMN, left, (int)span_trim(line).length,
                        span_trim(line).text);
    }
}

/* Indented lines are examples, which stay whole so that they can be pasted. */
static void add_details(struct text *text, const char *details)
{
    struct span rest = span_of(details);
    for (struct span line; rest.length && span_split(&rest, '\n', &line);) {
        size_t column = 0;
        bool is_example = span_starts_with(line, " ");
        for (struct span word; !is_example && split_unbreakable(&line, &word); column += word.length + 1) {
            bool breaks = column && column + word.length > HELP_WIDTH;
            text_format(text, "%s%.*s", breaks ? "\n" : column ? " " : "", (int)word.length, word.text);
            column = breaks ? 0 : column;
        }
        text_format(text, "%.*s\n", is_example ? (int)line.length : 0, is_example ? line.text : "");
    }
}

struct error *show_manual(const struct manual *manual)
{
    AUTO_TEXT text = {0};
    text_format(&text, "Usage: perfdb %s%s [OPTION...]%s%s\n\n%s.\n", manual->is_export ? "export " : "",
                manual->name, *manual->operands ? " " : "", manual->operands, manual->summary);
    add_options(&text, "\nOptions:\n", manual, false);
    add_options(&text, "\nFilters (a list has commas between its values):\n", manual, true);
    text_add(&text, "\n");
    add_details(&text, manual->details);
    return print(&text);
}

struct error *show_version(void)
{
    AUTO_TEXT text = {0};
    text_format(&text, "perfdb %s (database format %d, SQLite %s)\n", PERFDB_VERSION, store_format_version(),
                store_sqlite_version());
    return print(&text);
}
