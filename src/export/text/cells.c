#include "export/text/cells.h"

#include <math.h>
#include <wchar.h>

#include "base/parse.h"
#include "export/text/formats.h"

static void add_three_digits(struct text *text, double number)
{
    int decimals = (fabs(number) < 9.995) + (fabs(number) < 99.95);
    text_format(text, "%.*f", decimals, number);
}

static void add_amount(struct text *text, double amount)
{
    const char *suffix = " kMGTPEZY";
    if (fabs(amount) < 9999.5) {
        text_add(text, with_commas(llround(amount)).text);
        return;
    }
    for (; fabs(amount) >= 999.5 && suffix[1]; suffix++)
        amount /= 1000;
    add_three_digits(text, amount);
    text_add_bytes(text, suffix, 1);
}

static void add_duration(struct text *text, double length)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; fabs(length) >= 999.5 && unit + 1 < LENGTH(units); unit++)
        length /= 1000;
    if (unit)
        add_three_digits(text, length);
    else
        text_format(text, "%.0f", length);
    text_add(text, length != 0 ? units[unit] : "");
}

/* A share that is not nothing never reads as nothing. */
static void add_percent(struct text *text, double fraction)
{
    if (fraction > 0 && fraction < 0.0005)
        text_add(text, "<0.1%");
    else
        text_format(text, "%.1f%%", 100 * fraction);
}

static void add_ratio(struct text *text, double ratio)
{
    text_format(text, ratio < 100 ? "%.3g" : "%.0f", ratio);
}

static void add_number(struct text *text, struct value value, enum column_style style)
{
    double number = real_of(value);
    if (number > 0 && (style == STYLE_DELTA || style == STYLE_TIME_DELTA))
        text_add(text, "+");
    if (style == STYLE_AMOUNT || style == STYLE_DELTA)
        add_amount(text, number);
    else if (style == STYLE_DURATION || style == STYLE_TIME_DELTA)
        add_duration(text, number);
    else if (style == STYLE_FLAG)
        text_add(text, number != 0 ? "yes" : "no");
    else if (style == STYLE_COUNT && value.type == VALUE_INTEGER)
        text_add(text, with_commas(value.integer).text);
    else if (style == STYLE_DECIMAL)
        text_format(text, "%.1f", number);
    else if (style == STYLE_FRACTION || style == STYLE_SHARE)
        add_percent(text, number);
    else if (style == STYLE_CHANCE && number < 1e-9)
        text_add(text, "<1e-09");
    else if (style == STYLE_CHANCE)
        text_format(text, "%.2g", number);
    else if (style == STYLE_RATIO)
        add_ratio(text, number);
    else if (style == STYLE_OFFSET)
        text_add_exact(text, value, STYLE_ADDRESS);
    else if (style == STYLE_CHANGE)
        text_format(text, "%+.1f%%", 100 * number);
    else if (value.type == VALUE_REAL && fabs(number) < 1e9)
        text_format(text, "%.9g", number);
    else
        text_add_exact(text, value, style);
}

void text_add_cell(struct text *text, struct value value, enum column_style style)
{
    if (value.type == VALUE_NULL) {
        text_add(text, "-");
    } else if (value.type == VALUE_BLOB) {
        text_add_exact(text, value, style);
    } else if (value.type != VALUE_TEXT) {
        add_number(text, value, style);
    } else {
        const char *slash = style == STYLE_PATH ? memrchr(value.text.text, '/', value.text.length) : NULL;
        size_t skipped = slash ? (size_t)(slash + 1 - value.text.text) : 0;
        text_add_printable(text, (struct span){value.text.text + skipped, value.text.length - skipped});
    }
}

void text_add_bar(struct text *text, double fraction, size_t width, bool unicode)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t length = (size_t)lround(MIN(MAX(fraction, 0), 1) * (double)width * 8);
    size_t part = unicode ? length % 8 : 0;
    text_repeat(text, unicode ? "█" : "#", length / 8);
    text_add(text, eighths[part]);
    text_repeat(text, " ", width - length / 8 - (part > 0));
}

static size_t next_width(struct span *text)
{
    int width = wcwidth((wchar_t)utf8_next(text));
    return width < 0 ? 1 : (size_t)width;
}

size_t display_width(struct span text)
{
    size_t width = 0;
    while (text.length)
        width += next_width(&text);
    return width;
}

size_t text_add_fitted(struct text *text, struct span cell, size_t width, bool unicode)
{
    size_t whole = display_width(cell);
    if (whole <= width) {
        text_add_bytes(text, cell.text, cell.length);
        return whole;
    }
    size_t head = 0;
    struct span rest = cell;
    while (head + 2 <= width * 3 / 5)
        head += next_width(&rest);
    text_add_bytes(text, cell.text, cell.length - rest.length);
    text_add(text, unicode ? "…" : "~");
    size_t tail = whole - head;
    while (rest.length && head + 1 + tail > width)
        tail -= next_width(&rest);
    text_add_bytes(text, rest.text, rest.length);
    return head + 1 + tail;
}

static bool opens_quote(struct span word)
{
    bool open = false;
    for (size_t i = 0; i < word.length; i++)
        open ^= word.text[i] == '`';
    return open;
}

bool split_unbreakable(struct span *line, struct span *word)
{
    if (!span_split(line, ' ', word))
        return false;
    bool open = opens_quote(*word);
    for (struct span next;
         open && line->length && memchr(line->text, '`', line->length) && span_split(line, ' ', &next);) {
        word->length = (size_t)(next.text + next.length - word->text);
        open ^= opens_quote(next);
    }
    return true;
}

static void add_wrapped_line(struct text *text, struct span line, size_t width)
{
    size_t indent = MIN(strspn(line.text, " "), line.length) + 2;
    size_t column = 0;
    bool first = true;
    for (struct span word; split_unbreakable(&line, &word); first = false) {
        size_t size = display_width(word);
        if (width && column > indent && column + 1 + size > width) {
            text_format(text, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!first) {
            text_add(text, " ");
            column++;
        }
        text_add_bytes(text, word.text, word.length);
        column += size;
    }
    text_add(text, "\n");
}

void text_add_wrapped(struct text *text, const char *lines, size_t width)
{
    struct span rest = span_of(lines);
    for (struct span line; rest.length && span_split(&rest, '\n', &line);)
        add_wrapped_line(text, line, width);
}
