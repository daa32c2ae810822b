#include "base/json.h"

#include <jansson.h>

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

void text_add_json_string(struct text *text, struct span string)
{
    if (needs_no_escape(string)) {
        text_add(text, "\"");
        text_add_bytes(text, string.text, string.length);
        text_add(text, "\"");
        return;
    }
    AUTO_TEXT repaired = {0};
    text_add_repaired(&repaired, string);
    json_t *value = allocated(json_stringn(repaired.items, repaired.count));
    if (json_dump_callback(value, append, text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) != 0)
        out_of_memory();
    json_decref(value);
}
