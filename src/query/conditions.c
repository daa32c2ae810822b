/* Reads the filters that a user typed. */
#include <strings.h>

#include "base/parse.h"
#include "query/filters.h"
#include "store/user_sql.h"

static bool is_one_of(struct span name, const char *choices)
{
    struct span rest = span_of(choices);
    for (struct span choice; span_split(&rest, ' ', &choice);)
        if (choice.length == name.length && strncasecmp(choice.text, name.text, name.length) == 0)
            return true;
    return false;
}

/* A misspelt value would match nothing, which reads like a finding. */
static struct error *check_choices(const struct column_info *key, const char *list, const char *option)
{
    struct span rest = span_of(list);
    for (struct span item; span_split(&rest, ',', &item);)
        if (!memchr(item.text, '*', item.length) && !is_one_of(span_trim(item), key->choices))
            return usage_error("--%s%s takes some of %s, and not '%.*s'", option ? "" : "filter ", key->name,
                               key->choices, (int)item.length, item.text);
    return NULL;
}

static struct error *parse_numbers(struct condition *condition, const char *option)
{
    struct span rest = span_of(condition->values);
    for (struct span item; span_split(&rest, ',', &item);) {
        uint64_t first = UINT64_MAX;
        uint64_t last = UINT64_MAX;
        bool is_gone = span_is(span_trim(item), "-1"); /* the kernel's word for a thread that is gone */
        item = span_trim(item);
        bool is_open = !option && item.length && item.text[item.length - 1] == '-' &&
                       parse_unsigned((struct span){item.text, item.length - 1}, &first);
        if (!is_gone && !is_open && (!parse_range(item, &first, &last) || (option && last > UINT32_MAX)))
            return usage_error("--%s%s takes numbers such as 3 or 0,4-7, not '%s'", option ? "" : "filter ",
                               condition->key->name, condition->values);
        vec_push(&condition->numbers, (struct number_range){first, last});
    }
    return NULL;
}

/* `option` is NULL for --filter. */
static struct error *add_condition(struct conditions *conditions, const struct column_info *key,
                                   const char *values, const char *option)
{
    vec_push(&conditions->on_keys, (struct condition){.key = key, .values = values});
    if (key->choices)
        return check_choices(key, values, option);
    return key->type == COLUMN_INTEGER ? parse_numbers(vec_last(&conditions->on_keys), option) : NULL;
}

/* The key of KEY=VALUES, or NULL. The text of `values` is NULL if there is no "=". */
static const struct column_info *split_filter(const char *filter, enum view view, struct span *values)
{
    struct span name;
    *values = span_of(filter);
    span_split(values, '=', &name);
    return find_key(span_trim(name), view);
}

static struct error *add_exact_filter(struct conditions *conditions, const char *filter, enum view view)
{
    struct span value;
    const struct column_info *key = split_filter(filter, view, &value);
    if (!key || !value.text)
        return usage_error("--is takes KEY=VALUE, such as 'symbol=operator*', and not '%s'. `perfdb columns "
                           "keys` lists the keys",
                           filter);
    if (key->key_kind >= KEY_TIME)
        return usage_error("--is does not take %s; use --time FROM,TO", key->name);
    vec_push(&conditions->on_keys, (struct condition){key, value.text, true, .takes_null = !value.length});
    if (!value.length || key->type != COLUMN_INTEGER)
        return NULL;
    uint64_t number;
    if (!parse_unsigned(value, &number))
        return usage_error("--is %s takes one number, and not '%s'. --filter takes lists", key->name,
                           value.text);
    vec_push(&vec_last(&conditions->on_keys)->numbers, (struct number_range){number, number});
    return NULL;
}

static struct error *add_key_filter(struct conditions *conditions, const char *filter, enum view view)
{
    struct span values;
    const struct column_info *key = split_filter(filter, view, &values);
    if (!key || !values.length)
        return usage_error("--filter takes KEY=VALUES, such as snoop=hitm, and not '%s'. `perfdb columns "
                           "keys` lists the keys",
                           filter);
    if (key->key_kind >= KEY_TIME)
        return usage_error("--filter does not take %s; use --time FROM,TO", key->name);
    return add_condition(conditions, key, values.text, NULL);
}

static struct error *parse_time(struct conditions *conditions, const char *range)
{
    struct span to = span_of(range);
    struct span from;
    span_split(&to, ',', &from);
    int64_t start = 0;
    int64_t end = INT64_MAX;
    if (!to.text || (span_trim(from).length && !parse_duration(from, &start)) ||
        (span_trim(to).length && !parse_duration(to, &end)) || end < start)
        return usage_error("--time takes FROM,TO in seconds from the first sample, such as '0.5,2', '3,' or "
                           "',250ms'; not '%s'",
                           range);
    conditions->has_time = true;
    conditions->start = (uint64_t)start;
    conditions->end = (uint64_t)end;
    return NULL;
}

static struct error *parse_where(struct conditions *conditions, const struct request *request,
                                 const enum view *views)
{
    struct error *first_error = NULL;
    conditions->where = request->filters.where;
    for (; *views; views++) {
        struct error *error = check_where(request->session->database, view_name(*views), conditions->where);
        conditions->where_view = *views;
        if (!error) {
            error_free(first_error);
            return NULL;
        }
        first_error = error_first(first_error, error);
    }
    return first_error;
}

struct error *conditions_parse(struct conditions *conditions, const struct request *request,
                               const enum view *views)
{
    const struct filters *filters = &request->filters;
    const char *const options[][2] = {
        {"level", filters->level},
        {"op", filters->op},
        {"pid", filters->pid},
        {"tid", filters->tid},
        {"cpu", filters->cpu},
        {"comm", filters->comm},
        {"dso", filters->dso},
        {"symbol", filters->symbol},
        {"cgroup", filters->cgroup},
        {"exact_ip", filters->exact ? "1" : NULL},
        {"remote", filters->remote ? "1" : NULL},
    };
    for (size_t i = 0; i < LENGTH(options); i++)
        if (options[i][1])
            TRY(add_condition(conditions, find_key(span_of(options[i][0]), VIEW_SAMPLES), options[i][1],
                              options[i][0]));
    vec_each (filter, &filters->on_keys)
        TRY(add_key_filter(conditions, *filter, *views));
    vec_each (filter, &filters->exactly)
        TRY(add_exact_filter(conditions, *filter, *views));
    conditions->call_path = filters->call_path;
    conditions->frame = filters->frame;
    conditions->without_frame = filters->without_frame;
    conditions->where_view = *views;
    TRY(filters->time ? parse_time(conditions, filters->time) : NULL);
    return filters->where ? parse_where(conditions, request, views) : NULL;
}

void conditions_add_number(struct conditions *conditions, const char *key, uint64_t number)
{
    vec_push(&conditions->on_keys, (struct condition){.key = find_key(span_of(key), VIEW_SAMPLES)});
    vec_push(&vec_last(&conditions->on_keys)->numbers, (struct number_range){number, number});
}

void conditions_add_text(struct conditions *conditions, const char *key, const char *text)
{
    vec_push(&conditions->on_keys,
             (struct condition){find_key(span_of(key), VIEW_SAMPLES), text, .is_literal = true});
}

bool conditions_filter_samples(const struct conditions *conditions)
{
    bool of_branches = conditions->where_view == VIEW_BRANCHES;
    bool filters = conditions->has_time || conditions->frame || conditions->without_frame ||
                   conditions->call_path.count || (conditions->where && !of_branches);
    vec_each (condition, &conditions->on_keys)
        filters |= !of_branches || condition->key->fields != NEEDS(code);
    return filters;
}

void conditions_free(struct conditions *conditions)
{
    vec_each (condition, &conditions->on_keys)
        vec_free(&condition->numbers);
    vec_free(&conditions->on_keys);
}
