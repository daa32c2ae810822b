#include "export/page/page_text.h"

#include "base/parse.h"
#include "export/text/formats.h"

enum { LONGEST_ENCODED = 400 };

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* Both ends tell: a path ends with its file, and unnamed code with its offset. */
static void add_ends(struct text *text, struct span whole, size_t size)
{
    size_t head = size * 2 / 3;
    size_t tail = whole.length - size / 3;
    while (head && continues_character(whole.text[head]))
        head--;
    while (tail < whole.length && continues_character(whole.text[tail]))
        tail++;
    text_add_bytes(text, whole.text, head);
    text_add(text, "\xe2\x80\xa6");
    text_add_bytes(text, whole.text + tail, whole.length - tail);
}

/* With no "<", nothing can end the element or start a comment in it. */
static void add_string(struct text *json, struct span string)
{
    AUTO_TEXT quoted = {0};
    text_add_json_string(&quoted, string);
    struct span rest = {quoted.items, quoted.count};
    for (struct span piece; span_split(&rest, '<', &piece);) {
        text_add_bytes(json, piece.text, piece.length);
        text_add(json, rest.text ? "\\u003c" : "");
    }
}

void page_add_whole_value(struct text *json, struct value value, enum column_style style)
{
    text_add_json_value(json, value, style == STYLE_OFFSET ? STYLE_ADDRESS : style);
}

void page_add_value(struct text *json, struct value value, enum column_style style)
{
    if (value.type != VALUE_TEXT) {
        page_add_whole_value(json, value, style);
        return;
    }
    size_t start = json->count;
    add_string(json, value.text);
    if (style == STYLE_PROSE)
        return;
    for (size_t size = MIN(value.text.length, LONGEST_ENCODED); json->count - start > LONGEST_ENCODED;) {
        AUTO_TEXT ends = {0};
        size = size * 7 / 8;
        add_ends(&ends, value.text, size);
        json->count = start;
        add_string(json, (struct span){ends.items, ends.count});
    }
}
