#include "export/text/formats.h"

#include <inttypes.h>
#include <math.h>

struct error *row_writer_create(const char *format, struct output *output, struct terminal terminal,
                                struct row_writer **writer)
{
    if (!format || strcmp(format, "table") == 0)
        *writer = table_writer_create(output, terminal);
    else if (strcmp(format, "json") == 0 || strcmp(format, "jsonl") == 0)
        *writer = json_writer_create(output, strcmp(format, "jsonl") == 0);
    else if (strcmp(format, "csv") == 0)
        *writer = csv_writer_create(output);
    else if (strcmp(format, "markdown") == 0)
        *writer = markdown_writer_create(output);
    else
        return usage_error("--format is table, markdown, json, jsonl or csv, not '%s'", format);
    return NULL;
}

void row_writer_destroy(struct row_writer *writer, bool complete)
{
    if (!writer)
        return;
    if (writer->close)
        writer->close(writer, complete);
    vec_free(&writer->line);
    free(writer);
}

/* The shortest digits that read back as the same number, and that no reader takes for an integer. */
static void add_real(struct text *text, double real)
{
    char digits[40];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, real);
        if (strtod(digits, NULL) == real)
            break;
    }
    text_add(text, digits);
    if (isfinite(real) && !strpbrk(digits, ".e"))
        text_add(text, ".0");
}

void text_add_exact(struct text *text, struct value value, enum column_style style)
{
    char digits[24];
    if (value.type == VALUE_REAL) {
        add_real(text, value.real);
    } else if (value.type == VALUE_WIDE) {
        text_add(text, sum_text(value.wide).text);
    } else if (value.type == VALUE_BLOB) {
        text_add_hex(text, (const uint8_t *)value.text.text, value.text.length);
    } else if (style == STYLE_ADDRESS) {
        text_add_bytes(text, digits,
                       (size_t)snprintf(digits, sizeof digits, "0x%" PRIx64, (uint64_t)value.integer));
    } else {
        if (value.integer < 0)
            text_add(text, "-");
        char *end =
            write_decimal(digits, value.integer < 0 ? -(uint64_t)value.integer : (uint64_t)value.integer);
        text_add_bytes(text, digits, (size_t)(end - digits));
    }
}
