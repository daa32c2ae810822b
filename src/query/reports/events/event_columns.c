#include "query/reports/events/event_columns.h"

#include "base/parse.h"
#include "query/select/event_choice.h"

size_t column_of_event(const struct event_columns *columns, const struct event_row *event)
{
    size_t index = 0;
    while (index < columns->count && !same_text(columns->events[index]->name, event->name))
        index++;
    return index;
}

static bool has_plain_name(const struct event_row *event, struct span name)
{
    struct span plain = plain_event_name(event->name);
    return plain.length == name.length && memcmp(plain.text, name.text, name.length) == 0;
}

/* None if the name could mean either of two events on one PMU, such as `cycles` and `cycles:pp`. */
static uint32_t columns_named(const struct event_columns *columns, struct span name)
{
    uint32_t found = 0;
    bool is_ambiguous = false;
    for (size_t i = 0; i < columns->count; i++) {
        if (span_is(name, columns->events[i]->name))
            return 1U << i;
        if (!has_plain_name(columns->events[i], name))
            continue;
        for (size_t other = 0; other < i; other++)
            is_ambiguous |=
                found >> other & 1 && same_text(columns->events[other]->pmu, columns->events[i]->pmu);
        found |= 1U << i;
    }
    return is_ambiguous ? 0 : found;
}

/* Names hold slashes too, so each is tried as the one between them. */
static bool add_ratio(struct event_columns *columns, const char *text)
{
    for (const char *slash = text; (slash = strchr(slash, '/')); slash++) {
        struct span above = span_trim((struct span){text, (size_t)(slash - text)});
        struct span below = span_trim(span_of(slash + 1));
        struct event_ratio ratio = {NULL, columns_named(columns, above), columns_named(columns, below)};
        if (!ratio.above || !ratio.below)
            continue;
        vec_each (known, &columns->ratios)
            if (known->above == ratio.above && known->below == ratio.below)
                return true;
        ratio.name = xformat("%.*s/%.*s", (int)above.length, above.text, (int)below.length, below.text);
        vec_push(&columns->ratios, ratio);
        return true;
    }
    return false;
}

/* Failing any that is well known, each event is put against the first. */
static void add_usual_ratios(struct event_columns *columns)
{
    static const char *const usual[] = {"instructions/cycles",
                                        "instructions/cpu-cycles",
                                        "cache-misses/cache-references",
                                        "branch-misses/branches",
                                        "branch-misses/branch-instructions",
                                        "stalled-cycles-frontend/cycles",
                                        "stalled-cycles-backend/cycles",
                                        "cache-misses/mem-loads"};
    for (size_t i = 0; i < LENGTH(usual); i++)
        add_ratio(columns, usual[i]);
    for (size_t i = 0; i < columns->count; i++) {
        struct span name = plain_event_name(columns->events[i]->name);
        int stem = (int)name.length - (int)strlen("-misses");
        AUTO_FREE char *misses = span_ends_with(name, "-misses")
                                     ? xformat("%.*s-misses/%.*ss", stem, name.text, stem, name.text)
                                     : NULL;
        if (misses)
            add_ratio(columns, misses);
    }
    for (size_t i = 1, wanted = columns->ratios.count ? 0 : columns->count; i < wanted; i++)
        vec_push(&columns->ratios,
                 (struct event_ratio){xformat("%s/%s", columns->events[i]->name, columns->events[0]->name),
                                      1U << i, 1});
}

struct error *find_event_columns(struct event_columns *columns, const struct selection *selection,
                                 struct strings ratios)
{
    const struct question *question = selection->question;
    AUTO_FREE char *info = suggested_command(question, "info", "");
    vec_each (recording, &selection->recordings) {
        vec_each (event, &recording->events) {
            /* One that never fired has a column of zeros, which is a finding too. */
            event->chosen |= !question->event;
            event->chosen &= question->event || !event->row->auxiliary;
            if (!event->chosen || column_of_event(columns, event->row) < columns->count)
                continue;
            if (columns->count == MOST_EVENT_COLUMNS)
                return usage_error("there are more than %d events. Pick some with --event; `%s` lists them",
                                   MOST_EVENT_COLUMNS, info);
            columns->events[columns->count++] = event->row;
        }
    }
    if (!columns->count)
        return inapplicable("there is no event that counts anything.\nRecord with `perf record -e "
                            "'{cycles,instructions}:S' -- COMMAND`");
    vec_each (ratio, &ratios)
        if (!add_ratio(columns, *ratio))
            return usage_error("--ratio takes two events with a slash between them, such as "
                               "instructions/cycles, and not '%s'. `%s` lists them",
                               *ratio, info);
    if (!ratios.count)
        add_usual_ratios(columns);
    return NULL;
}

void event_columns_free(struct event_columns *columns)
{
    vec_each (ratio, &columns->ratios)
        free(ratio->name);
    vec_free(&columns->ratios);
}
