#include "query/reports/layout/type_choice.h"

#include "base/parse.h"
#include "query/reports/layout/field_usage.h"

static struct span bare_name(const char *typed)
{
    struct span name = span_trim(span_of(typed));
    struct span rest = name;
    struct span word;
    span_split(&rest, ' ', &word);
    return rest.text && (span_is(word, "struct") || span_is(word, "class") || span_is(word, "union"))
               ? span_trim(rest)
               : name;
}

bool type_is_called(const char *type, const char *typed)
{
    struct span name = bare_name(typed);
    size_t length = strlen(type);
    if (starts_with(type, "typeof(") && length == strlen("typeof()") + name.length)
        return strncmp(type + strlen("typeof("), name.text, name.length) == 0;
    if (length < name.length || !span_is(name, type + length - name.length))
        return false;
    return length == name.length ||
           (length >= name.length + 2 && starts_with(type + length - name.length - 2, "::"));
}

bool type_goes_by(const struct type_row *type, const char *typed)
{
    if (!type->name)
        return false;
    const char *number = strrchr(type->name, '#');
    AUTO_FREE char *names = xformat("%s\n%.*s\n%s", type->name, number ? (int)(number - type->name) : 0,
                                    type->name, type->typedefs ? type->typedefs : "");
    for (char *rest = names, *name; (name = strsep(&rest, "\n"));)
        if (*name && type_is_called(name, typed))
            return true;
    return false;
}

static struct error *find_in(const struct tables *tables, const char *typed, uint32_t *found)
{
    AUTO_TEXT names = {0};
    size_t count = 0;
    for (uint32_t id = 1; id < tables->types.count; id++) {
        const char *name = tables->types.items[id].name;
        if (!type_goes_by(&tables->types.items[id], typed))
            continue;
        *found = id;
        if (span_is(bare_name(typed), name))
            return NULL;
        text_add_item(&names, ", ", name);
        count++;
    }
    return count > 1
               ? failure("several types are called '%s': %s. Name one in full", typed, text_string(&names))
               : NULL;
}

struct error *choose_type(const struct selection *selection, const char *typed, struct dataset **dataset,
                          uint32_t *type)
{
    *type = 0;
    for (size_t i = selection->recordings.count; i && !*type; i--) {
        *dataset = selection->recordings.items[i - 1].dataset;
        TRY(dataset_load(*dataset, USAGE_TABLES));
        TRY(find_in(&(*dataset)->tables, typed, type));
    }
    AUTO_FREE char *list = suggested_command(selection->question, "layout", "");
    return *type ? NULL
                 : failure("no sample touched a type called '%s'. `%s` lists those that were", typed, list);
}
