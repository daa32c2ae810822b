#include "query/request.h"

#include "base/parse.h"
static void add_option(struct text *text, const char *option, const char *value, bool for_shell)
{
    if (!value)
        return;
    text_add_item(text, " ", option);
    text_add(text, *value ? " " : "");
    (for_shell ? text_add_shell_word : text_add)(text, value);
}

void request_settle(struct request *request)
{
    request->session->lens = (struct lens_options){request->own, request->own && request->inlines};
    request->filters.hitm = request->weight && span_is(span_trim(span_of(request->weight)), "hitm");
    request->weight = request->filters.hitm ? "period" : request->weight;
}

void add_filter_options(struct text *text, const struct filters *filters, bool for_shell)
{
    add_option(text, "--filter", filters->hitm ? "snoop=hitm" : NULL, for_shell);
    const char *const given[][2] = {
        {"--event", filters->event},
        {"--pid", filters->pid},
        {"--tid", filters->tid},
        {"--comm", filters->comm},
        {"--cpu", filters->cpu},
        {"--dso", filters->dso},
        {"--symbol", filters->symbol},
        {"--time", filters->time},
        {"--level", filters->level},
        {"--op", filters->op},
        {"--exact", filters->exact ? "" : NULL},
        {"--remote", filters->remote ? "" : NULL},
        {"--where", filters->where},
    };
    for (size_t i = 0; i < LENGTH(given); i++)
        add_option(text, given[i][0], given[i][1], for_shell);
    vec_each (filter, &filters->on_keys)
        add_option(text, "--filter", *filter, for_shell);
}

char *suggested_command(const struct request *request, const char *command, unsigned with)
{
    AUTO_TEXT text = {0};
    text_format(&text, "perfdb %s", command);
    add_database_option(&text, request->session->database);
    add_option(&text, "-r", request->filters.recording, true);
    if (with & WITH_FILTERS)
        add_filter_options(&text, &request->filters, true);
    add_option(&text, "--own",
               with & WITH_FILTERS && !starts_with(command, "layout") && !starts_with(command, "branches")
                   ? request->own
                   : NULL,
               true);
    add_option(&text, "--weight", with & WITH_WEIGHT ? request->weight : NULL, true);
    return text_release(&text);
}
