#include "base/json.h"

#include <math.h>

static bool needs_no_escape(struct span string)
{
    for (size_t i = 0; i < string.length; i++) {
        uint8_t byte = (uint8_t)string.text[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            return false;
    }
    return true;
}

/* Jansson leaves DEL as it is, and a terminal would obey it. */
static int append(const char *bytes, size_t size, void *text)
{
    for (size_t i = 0; i < size; i++)
        text_add_bytes(text, bytes[i] == 0x7f ? "\\u007f" : &bytes[i], bytes[i] == 0x7f ? 6 : 1);
    return 0;
}

static json_t *json_of_span(struct span string)
{
    AUTO_TEXT repaired = {0};
    text_add_repaired(&repaired, string);
    return allocated(json_stringn(text_string(&repaired), repaired.count));
}

json_t *json_of_text(const char *text)
{
    return text ? json_of_span(span_of(text)) : json_null();
}

static json_t *json_of_value(const struct note_value *value)
{
    if (value->text || !isfinite(value->number))
        return json_of_text(value->text);
    bool is_whole = fabs(value->number) < 0x1p53 && value->number == floor(value->number);
    return is_whole ? json_integer((json_int_t)value->number) : json_real(value->number);
}

json_t *json_of_note(const struct note *note)
{
    static const char *const levels[] = {"note", "warning", "error"};
    json_t *values = json_object();
    for (size_t i = 0; i < LENGTH(note->values) && note->values[i].name; i++)
        json_object_set_new(values, note->values[i].name, json_of_value(&note->values[i]));
    return allocated(json_pack("{s:s, s:s, s:o, s:o}", "code", note->code, "level", levels[note->level],
                               "text", json_of_text(note->text), "values", values));
}

void text_add_json(struct text *text, json_t *value, size_t flags)
{
    json_auto_t *owned = allocated(value);
    if (json_dump_callback(owned, append, text, flags | JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII) !=
        0)
        out_of_memory();
}

void text_add_json_string(struct text *text, struct span string)
{
    if (needs_no_escape(string)) {
        text_add(text, "\"");
        text_add_bytes(text, string.text, string.length);
        text_add(text, "\"");
        return;
    }
    text_add_json(text, json_of_span(string), 0);
}
