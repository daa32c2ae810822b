#include "query/select/conditions.h"

#include <strings.h>

#include "base/parse.h"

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
static const struct column_info *split_filter(const char *filter, struct span *values)
{
    struct span name;
    *values = span_of(filter);
    span_split(values, '=', &name);
    return find_key(span_trim(name), VIEW_SAMPLES);
}

/* A flag such as --remote asks for the value 1. */
struct error *read_key_option(const struct option_info *option, const char *typed, void *member)
{
    const char *key = same_text(option->name, "exact") ? "exact_ip" : option->name;
    return add_condition(member, find_key(span_of(key), VIEW_SAMPLES), typed ?: "1", option->name);
}

struct error *read_exact_filter(const struct option_info *option, const char *filter, void *member)
{
    (void)option;
    struct conditions *conditions = member;
    struct span value;
    const struct column_info *key = split_filter(filter, &value);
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

struct error *read_filter(const struct option_info *option, const char *filter, void *member)
{
    (void)option;
    struct span values;
    const struct column_info *key = split_filter(filter, &values);
    if (!key || !values.length)
        return usage_error("--filter takes KEY=VALUES, such as snoop=hitm, and not '%s'. `perfdb columns "
                           "keys` lists the keys",
                           filter);
    if (key->key_kind >= KEY_TIME)
        return usage_error("--filter does not take %s; use --time FROM,TO", key->name);
    return add_condition(member, key, values.text, NULL);
}

struct error *read_time_range(const struct option_info *option, const char *range, void *member)
{
    (void)option;
    struct conditions *conditions = member;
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
                   conditions->search || conditions->call_path.count || (conditions->where && !of_branches);
    vec_each (condition, &conditions->on_keys)
        filters |= !of_branches || condition->key->fields != NEEDS(code);
    return filters;
}

void conditions_copy(struct conditions *copy, const struct conditions *original)
{
    *copy = (struct conditions){.has_time = original->has_time,
                                .start = original->start,
                                .end = original->end,
                                .frame = original->frame,
                                .without_frame = original->without_frame,
                                .search = original->search,
                                .where = original->where};
    vec_each (function, &original->call_path)
        vec_push(&copy->call_path, *function);
    vec_each (condition, &original->on_keys) {
        vec_push(&copy->on_keys, (struct condition){condition->key, condition->values, condition->is_literal,
                                                    .takes_null = condition->takes_null});
        vec_each (range, &condition->numbers)
            vec_push(&vec_last(&copy->on_keys)->numbers, *range);
    }
}

void conditions_free(struct conditions *conditions)
{
    vec_free(&conditions->call_path);
    vec_each (condition, &conditions->on_keys)
        vec_free(&condition->numbers);
    vec_free(&conditions->on_keys);
}
