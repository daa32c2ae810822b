#include "query/engine/keys.h"

#include "base/parse.h"

int keys_find(const struct key_list *keys, const char *name)
{
    for (size_t i = 0; i < keys->count; i++)
        if (strcmp(keys->items[i].column->name, name) == 0)
            return (int)i;
    return -1;
}

static struct error *add_key(struct key_list *keys, const struct column_info *column, bool is_companion)
{
    int found = keys_find(keys, column->name);
    if (found < 0)
        keys->items[keys->count++] = (struct used_key){column, is_companion};
    else
        keys->items[found].is_companion &= is_companion;
    size_t parting = 0;
    for (size_t i = 0; i < keys->count; i++)
        parting += !keys->items[i].is_companion;
    return parting > MAX_GROUPING_KEYS || keys->count == MAX_KEYS
               ? usage_error("--by takes at most %d keys, those that a report adds included",
                             MAX_GROUPING_KEYS)
               : NULL;
}

static struct error *no_such_key(struct span name)
{
    AUTO_TEXT names = {0};
    const struct column_info *key;
    for (size_t i = 0; (key = key_at(i)); i++)
        text_add_item(&names, ", ", key->name);
    return usage_error("there is no key '%.*s'. The keys are: %s", (int)name.length, name.text,
                       text_string(&names));
}

static void drop_companion(struct key_list *keys, const char *name, const char *better)
{
    int at = keys_find(keys, name);
    if (at < 0 || !keys->items[at].is_companion || keys_find(keys, better) < 0)
        return;
    keys->count--;
    memmove(&keys->items[at], &keys->items[at + 1], (keys->count - (size_t)at) * sizeof *keys->items);
}

/* One name says enough: that at the sample's time if it was asked for, or else the thread's before the
 * process's. */
static void drop_second_name(struct key_list *keys)
{
    drop_companion(keys, "process_comm", "thread_comm");
    drop_companion(keys, "process_comm", "comm");
    drop_companion(keys, "thread_comm", "comm");
}

struct error *read_key_names(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    struct key_names *names = member;
    struct span rest = span_of(typed);
    names->count = 0;
    for (struct span name; span_split(&rest, ',', &name);) {
        vec_push(names, find_key(span_trim(name), VIEW_SAMPLES));
        if (!*vec_last(names))
            return no_such_key(name);
    }
    return NULL;
}

static struct error *add_names(struct key_list *keys, const struct key_names *names)
{
    vec_each (name, names) {
        const struct column_info *key = find_key(span_of((*name)->name), keys->view);
        if (key->needs)
            TRY(add_key(keys, find_key(span_of(key->needs), keys->view), false));
        TRY(add_key(keys, key, false));
        if (key->companion)
            TRY(add_key(keys, find_key(span_of(key->companion), keys->view), true));
        drop_second_name(keys);
    }
    return NULL;
}

struct error *keys_add(struct key_list *keys, const char *list)
{
    AUTO_VEC struct key_names names = {0};
    TRY(read_key_names(NULL, list, &names));
    return add_names(keys, &names);
}

struct error *keys_add_asked(struct key_list *keys, const struct question *question, const char *otherwise)
{
    TRY(question->by.count || !otherwise ? add_names(keys, &question->by) : keys_add(keys, otherwise));
    return question->bucket && keys_find(keys, "seconds") < 0
               ? usage_error("--bucket sets the length of the key `time`, so it needs --by time")
               : NULL;
}

bool keys_make_timeline(const struct key_list *keys)
{
    return keys->count && keys->items[0].column->key_kind == KEY_SECONDS;
}

int key_compare(const struct used_key *key, const struct texts *texts, uint64_t a, uint64_t b)
{
    bool as_text = key->column->type == COLUMN_TEXT || a == UNKNOWN || b == UNKNOWN;
    return as_text ? compare_text_words(texts, a, b) : COMPARE((int64_t)a, (int64_t)b);
}

struct column key_column(const struct used_key *key)
{
    const struct column_info *column = key->column;
    bool is_name = key->is_companion && ends_with(column->name, "_comm");
    /* `seconds` says the same as `time` to a person. */
    unsigned dispensable = column->key_kind == KEY_TIME ? 9 : key->is_companion ? 2 : IF_EMPTY;
    return (struct column){is_name ? "comm" : column->name, column->style, dispensable};
}

void keys_add_columns(const struct key_list *keys, struct result *result)
{
    for (size_t i = 0; i < keys->count; i++)
        vec_push(&result->columns, key_column(&keys->items[i]));
}

void key_add_value(const struct used_key *key, uint64_t word, struct result *result)
{
    if (key->column->key_kind == KEY_SECONDS && word != UNKNOWN)
        result_add(result, real_value((double)word / 1e9));
    else
        result_add_word(result, key->column->type, word);
}

/* Code that has no line is parted by its function, and not lumped together. That takes one more word. */
static bool line_falls_back(const struct classes *classes)
{
    const struct key_list *keys = classes->keys;
    int function = keys_find(keys, "symbol");
    return classes->count && is_key_of_code(keys->items[classes->indexes[0]].column) &&
           keys_find(keys, "line") >= 0 && function >= 0 && keys->items[function].is_companion;
}

void classes_init(struct classes *classes, const struct key_list *keys, size_t field, bool with_companions)
{
    classes->keys = keys;
    for (int companions = 0; companions <= with_companions; companions++) {
        for (size_t i = 0; i < keys->count; i++)
            if (is_looked_up(keys->items[i].column) && field_of_column(keys->items[i].column) == field &&
                keys->items[i].is_companion == companions)
                classes->indexes[classes->count++] = i;
        if (!companions)
            classes->parting = classes->count;
    }
    classes->falls_back = line_falls_back(classes);
}

/* A combination is the parting words, the function that a line falls back on or 0, and the companions. */
static size_t key_size(const struct classes *classes)
{
    return MAX(classes->parting + classes->falls_back, 1) * sizeof(uint64_t);
}

static size_t combination_size(const struct classes *classes)
{
    return key_size(classes) + (classes->count - classes->parting) * sizeof(uint64_t);
}

static size_t place_of_word(const struct classes *classes, size_t index)
{
    return index < classes->parting ? index : key_size(classes) / sizeof(uint64_t) + index - classes->parting;
}

struct error *classes_begin(struct classes *classes, struct dataset *dataset)
{
    for (size_t i = 0; i < classes->count; i++)
        TRY(dataset_load(dataset, classes->keys->items[classes->indexes[i]].column->tables));
    if (classes->tables != &dataset->tables)
        classes->of_id.count = 0;
    classes->tables = &dataset->tables;
    vec_extend(
        &classes->of_id,
        classes->count
            ? table_array(classes->tables, classes->keys->items[classes->indexes[0]].column->table)->count
            : 1);
    return NULL;
}

uint32_t class_of_new_id(struct classes *classes, uint64_t id)
{
    uint64_t words[MAX_KEYS + 1];
    words[0] = words[classes->parting] = 0;
    for (size_t i = 0; i < classes->count; i++)
        words[place_of_word(classes, i)] =
            look_up_column(classes->keys->items[classes->indexes[i]].column, classes->tables, id);
    if (classes->falls_back && !vec_at(&classes->tables->sources, id)->line)
        words[classes->parting] = code_label(classes->tables, id);
    bool is_new;
    uint32_t class =
        interner_put(&classes->combinations, words, key_size(classes), combination_size(classes), &is_new);
    uint64_t *kept = interner_item(&classes->combinations, class, combination_size(classes));
    for (size_t i = classes->parting; i < classes->count; i++) {
        size_t at = place_of_word(classes, i);
        kept[at] = known_if(is_new || kept[at] == words[at], words[at]);
    }
    if (id < classes->of_id.count)
        classes->of_id.items[id] = class;
    return class;
}

uint64_t class_word(const struct classes *classes, uint32_t class, size_t index)
{
    return ((const uint64_t *)interner_item(&classes->combinations, class,
                                            combination_size(classes)))[place_of_word(classes, index)];
}

uint64_t class_value(const struct classes *classes, uint32_t class, size_t key)
{
    size_t index = 0;
    while (classes->indexes[index] != key)
        index++;
    return class_word(classes, class, index);
}

int classes_compare(const struct classes *classes, const struct texts *texts, uint32_t a, uint32_t b)
{
    int order = 0;
    for (size_t i = 0; !order && a != b && i < classes->keys->count; i++)
        order = key_compare(&classes->keys->items[i], texts, class_value(classes, a, i),
                            class_value(classes, b, i));
    return order ? order : COMPARE(a, b);
}

void class_add_values(const struct classes *classes, uint32_t class, struct result *result)
{
    for (size_t i = 0; i < classes->keys->count; i++)
        key_add_value(&classes->keys->items[i], class_value(classes, class, i), result);
}

void classes_free(struct classes *classes)
{
    interner_free(&classes->combinations);
    vec_free(&classes->of_id);
}
