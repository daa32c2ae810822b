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

static bool has_weight(const struct request *request, const char *name)
{
    return request->weight && span_is(span_trim(span_of(request->weight)), name);
}

void request_settle(struct request *request)
{
    struct lens_options *lens = &request->session->lens;
    *lens = (struct lens_options){request->own, request->hide, .shortens_names = request->short_names,
                                  .folds_recursion = request->folds_recursion};
    lens->shows_inlines = request->inlines && lens_is_used(*lens);
    request->filters.hitm = has_weight(request, "hitm");
    request->filters.off_cpu = has_weight(request, "off_cpu") || has_weight(request, "off-cpu");
    request->weight = request->filters.hitm || request->filters.off_cpu ? "period" : request->weight;
}

const char *given_weight(const struct request *request)
{
    return request->filters.off_cpu ? "off_cpu" : request->weight;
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
        {"--frame", filters->frame},
        {"--without-frame", filters->without_frame},
        {"--cgroup", filters->cgroup},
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
    vec_each (filter, &filters->exactly)
        add_option(text, "--is", *filter, for_shell);
    vec_each (function, &filters->call_path)
        add_option(text, "--call-path", *function, for_shell);
}

char *suggested_command(const struct request *request, const char *command, unsigned with)
{
    AUTO_TEXT text = {0};
    text_format(&text, "perfdb %s", command);
    add_database_option(&text, request->session->database);
    add_option(&text, "-r", request->filters.recording, true);
    if (with & WITH_FILTERS)
        add_filter_options(&text, &request->filters, true);
    if (with & WITH_FILTERS && !starts_with(command, "layout") && !starts_with(command, "branches")) {
        add_option(&text, "--own", request->own, true);
        add_option(&text, "--hide", request->hide, true);
        add_option(&text, "--short-names", request->short_names ? "" : NULL, true);
    }
    add_option(&text, "--weight", with & WITH_WEIGHT ? given_weight(request) : NULL, true);
    return text_release(&text);
}
