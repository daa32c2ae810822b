#include "store/labels.h"

#include "base/parse.h"
#include "store/schema.h"

bool parse_label(struct span text, struct span *key, struct span *value)
{
    if (!span_split(&text, '=', key) || !text.text)
        return false;
    *key = span_trim(*key);
    *value = span_trim(text);
    return key->length && value->length && !memchr(key->text, ',', key->length) &&
           !memchr(text.text, ',', text.length);
}

static char *repaired(struct span bytes)
{
    AUTO_TEXT text = {0};
    text_add_repaired(&text, bytes);
    return text_release(&text);
}

struct error *set_label(struct database *database, uint32_t recording_id, struct span key, struct span value)
{
    long long base = recording_base(recording_id);
    AUTO_FREE char *plain_key = repaired(key);
    AUTO_FREE char *plain_value = repaired(value);
    return database_runf(database,
                         "REPLACE INTO _labels SELECT coalesce(max(iif(key = %Q, id, NULL)), max(id) + 1, "
                         "%lld), %Q, %Q FROM _labels WHERE id " IN_RECORDING,
                         plain_key, base + 1, plain_key, plain_value, ID_RANGE(base));
}

struct error *copy_labels(struct database *database, uint32_t from_recording, uint32_t to_recording)
{
    return database_runf(database,
                         "INSERT INTO _labels (id, key, value) SELECT %lld + (id & 0xffffffff), key, value "
                         "FROM _labels WHERE id " IN_RECORDING,
                         recording_base(to_recording), ID_RANGE(recording_base(from_recording)));
}

struct error *has_labels(struct database *database, uint32_t recording_id, const char *labels, bool *has)
{
    int64_t found = 1;
    struct span rest = span_of(labels);
    for (struct span label, key, value; found && span_split(&rest, ',', &label);) {
        if (!parse_label(label, &key, &value))
            return usage_error("'%s' is no recording's name, and no list of labels such as build=main,host=a",
                               labels);
        AUTO_FREE char *plain_key = repaired(key);
        AUTO_FREE char *plain_value = repaired(value);
        TRY(database_integer(database, &found,
                             "SELECT 1 FROM _labels WHERE key = %Q AND value = %Q AND id " IN_RECORDING,
                             plain_key, plain_value, ID_RANGE(recording_base(recording_id))));
    }
    *has = found;
    return NULL;
}

struct error *list_labels(struct database *database, uint32_t recording_id, struct text *list)
{
    struct select rows = select_rows(
        database, "SELECT ifnull(key || '=' || value, '') FROM _labels WHERE id " IN_RECORDING " ORDER BY id",
        ID_RANGE(recording_base(recording_id)));
    while (select_next(&rows))
        text_add_item(list, ",", select_text(&rows, 0));
    return select_end(&rows);
}
