#include "base/options.h"

#include <inttypes.h>

#include "base/parse.h"

const struct setting *find_setting(const struct settings *settings, const char *name)
{
    for (size_t i = settings->count; i--;)
        if (strcmp(settings->items[i].name, name) == 0)
            return &settings->items[i];
    return NULL;
}

void text_add_setting(struct text *text, struct setting setting, bool for_shell)
{
    text_format(text, "%s--%s%s", text->count ? " " : "", setting.name, setting.value ? " " : "");
    if (setting.value)
        (for_shell ? text_add_shell_word : text_add)(text, setting.value);
}

struct error *read_flag(const struct option_info *option, const char *typed, void *member)
{
    (void)option, (void)typed;
    *(bool *)member = true;
    return NULL;
}

struct error *read_text(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    *(const char **)member = typed;
    return NULL;
}

struct error *read_list(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    vec_push((struct strings *)member, typed);
    return NULL;
}

struct error *read_number(const struct option_info *option, const char *typed, void *member)
{
    uint64_t *number = member;
    if (parse_unsigned(span_of(typed), number) && *number >= option->least &&
        (!option->most || *number <= option->most))
        return NULL;
    return option->takes
               ? usage_error("--%s takes %s, and not '%s'", option->name, option->takes, typed)
               : usage_error("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", and not '%s'",
                             option->name, option->least, option->most, typed);
}

/* "5", "2.5" or "5%". */
struct error *read_percent(const struct option_info *option, const char *typed, void *member)
{
    double *percent = member;
    struct span number = span_trim(span_of(typed));
    number.length -= number.length && number.text[number.length - 1] == '%';
    return parse_fraction(number, percent) && (!option->most || *percent <= (double)option->most)
               ? NULL
               : usage_error("--%s takes a percentage%s, and not '%s'", option->name,
                             option->most ? " from 0 to 100" : ", such as 5", typed);
}

const struct option_info *find_option(const struct option_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->items[i].name, name) == 0)
            return &table->items[i];
    return NULL;
}

bool option_repeats(const struct option_info *option)
{
    return option->repeats || option->read == read_list;
}

bool is_listed_option(const struct option_info *option, const char *words)
{
    return has_word(words, option->name) || (option->group && has_word(words, option->group));
}

void *options_create(const struct option_table *table)
{
    return table->defaults ? xmemdup(table->defaults, table->size) : xcalloc(1, table->size);
}

struct error *options_read(const struct option_table *table, const struct settings *settings, void *options)
{
    vec_each (setting, settings) {
        const struct option_info *option = find_option(table, setting->name);
        TRY(option ? option->read(option, setting->value, (char *)options + option->offset) : NULL);
    }
    return NULL;
}

void options_destroy(const struct option_table *table, void *options)
{
    for (size_t i = 0; options && i < table->count; i++)
        if (table->items[i].read == read_list)
            vec_free((char *)options + table->items[i].offset);
    free(options);
}
