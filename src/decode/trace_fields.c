#include "decode/trace_fields.h"

#include <event-parse.h>
#include <inttypes.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/json.h"

/* A payload has at most 64 KiB, and a kernel's formats have far fewer fields. */
enum { MOST_FIELDS = 256, LONGEST_FORMAT = 1 << 16 };

struct trace_field {
    char *name;
    uint32_t offset, size, element_size;
    unsigned long flags;
    bool is_surely_text; /* so whatever follows a zero byte in it is left over */
};

/* Stands before a name that starts with a digit, while libtraceevent reads it. */
#define DIGIT_GUARD "_digit_"

/* Characters are text where the kernel prints them as that, and may else be a buffer. */
static bool is_printed_as_text(const struct tep_format_field *field, const char *name, const char *printing)
{
    AUTO_FREE char *dynamic = xformat("_str(%s)", name);
    AUTO_FREE char *hex = xformat("__print_hex(REC->%s,", name);
    AUTO_FREE char *array = xformat("__print_array(REC->%s,", name);
    return field->flags & TEP_FIELD_IS_DYNAMIC ? strstr(printing, dynamic) != NULL
                                               : !strstr(printing, hex) && !strstr(printing, array) &&
                                                     !(field->type && strstr(field->type, "unsigned"));
}

static void add_field(struct trace_layout *layout, const struct tep_format_field *field, const char *printing)
{
    if (!field->name || field->offset < 0 || field->size < 0)
        return;
    const char *name = field->name + (starts_with(field->name, DIGIT_GUARD) ? strlen(DIGIT_GUARD) : 0);
    vec_each (earlier, &layout->fields)
        if (strcmp(earlier->name, name) == 0)
            return;
    unsigned long flags = field->flags;
    /* libtraceevent takes an array of u8 for text too, but those hold addresses and the like. */
    if (field->type && !strstr(field->type, "char"))
        flags &= ~(unsigned long)TEP_FIELD_IS_STRING;
    vec_push(&layout->fields,
             (struct trace_field){xstrdup(name), (uint32_t)field->offset, (uint32_t)field->size,
                                  field->elementsize, flags, is_printed_as_text(field, name, printing)});
}

#define WORD "[A-Za-z_]\\w*+"
#define NUMBER "\\d{1,9}"
#define FIELD_TYPE WORD "(?:(?: " WORD "|\\[\\]| ?\\*++(?:const)?)(?=[ [*]))*"
#define FIELD_LINE                                                                                           \
    "(?:\\tfield:" FIELD_TYPE " " WORD "(?:\\[[\\w ()+*]*+\\])?;\\toffset:" NUMBER ";\\tsize:" NUMBER        \
    ";(?:\\tsigned:[01];)?\\n)"

/* Takes out what libtraceevent cannot read: attributes, and digits at the start of a name. The caller frees
 * it. */
static char *plain_format(const char *format, size_t length)
{
    static const char odd[] = " __attribute__(\\((?:[^()\\n]++|(?1))*+\\))|(?<before>\\Aname: |[ "
                              "*](?=\\w++(?:\\[[^]\\n]*+\\])?;\\toffset))(?=\\d)";
    int status;
    size_t offset;
    pcre2_code *pattern =
        allocated(pcre2_compile((PCRE2_SPTR)odd, PCRE2_ZERO_TERMINATED, 0, &status, &offset, NULL));
    size_t room = 2 * length + sizeof DIGIT_GUARD;
    char *plain = xcalloc(room, 1);
    if (pcre2_substitute(pattern, (PCRE2_SPTR)format, length, 0,
                         PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_EXTENDED, NULL, NULL,
                         (PCRE2_SPTR) "${before:+${before}" DIGIT_GUARD ":}", PCRE2_ZERO_TERMINATED,
                         (PCRE2_UCHAR *)plain, &room) < 0)
        *plain = 0;
    pcre2_code_free(pattern);
    return plain;
}

/* libtraceevent 1.7 crashes on some malformed formats, so it gets only those that look as the kernel writes
 * them. */
static bool is_well_formed(const char *format, size_t length)
{
    static const char grammar[] =
        "\\Aname: " WORD "\\nID: " NUMBER "\\nformat:\\n" FIELD_LINE "++\\n" FIELD_LINE "*+\\z";
    int status;
    size_t offset;
    pcre2_code *pattern =
        allocated(pcre2_compile((PCRE2_SPTR)grammar, PCRE2_ZERO_TERMINATED, 0, &status, &offset, NULL));
    pcre2_match_data *place = allocated(pcre2_match_data_create(1, NULL));
    status = pcre2_match(pattern, (PCRE2_SPTR)format, length, 0, 0, place, NULL);
    pcre2_match_data_free(place);
    pcre2_code_free(pattern);
    return status >= 0;
}

/* How the kernel would print the fields is of no use here, and libtraceevent fails on much of it. */
bool trace_layout_parse(struct trace_layout *layout, const char *format)
{
    const char *printing = strstr(format, "\nprint fmt:");
    size_t length = printing ? (size_t)(printing - format) : strlen(format);
    AUTO_FREE char *plain = length > LONGEST_FORMAT ? NULL : plain_format(format, length);
    if (!plain || !is_well_formed(plain, strlen(plain)))
        return false;
    AUTO_FREE char *fields = xformat("%s\nprint fmt: \"\"\n", plain);
    struct tep_handle *parser = allocated(tep_alloc());
    struct tep_event *event = NULL;
    tep_set_loglevel(TEP_LOG_NONE);
    bool is_parsed = tep_parse_format(parser, &event, fields, strlen(fields), "perf") == 0 && event &&
                     event->format.nr_fields <= MOST_FIELDS;
    for (const struct tep_format_field *field = is_parsed ? event->format.fields : NULL; field;
         field = field->next)
        add_field(layout, field, printing ? printing : "");
    layout->name = is_parsed ? xstrdup(event->name) : NULL;
    tep_free(parser);
    return is_parsed;
}

static bool is_number_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* SQLite would round a number past 2^63, such as a kernel's address, so that is text. */
static void add_number(struct text *json, struct cursor *bytes, size_t size, bool is_signed)
{
    uint64_t value = size == 8   ? cursor_u64(bytes)
                     : size == 4 ? cursor_u32(bytes)
                     : size == 2 ? cursor_u16(bytes)
                                 : cursor_u8(bytes);
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    if (is_signed)
        text_format(json, "%" PRId64, (int64_t)((value ^ sign) - sign));
    else
        text_format(json, value > INT64_MAX ? "\"0x%" PRIx64 "\"" : "%" PRIu64, value);
}

static void add_array(struct text *json, struct cursor bytes, const struct trace_field *field)
{
    bool has_numbers = is_number_size(field->element_size) && cursor_left(&bytes) % field->element_size == 0;
    text_add(json, "[");
    while (cursor_left(&bytes)) {
        add_number(json, &bytes, has_numbers ? field->element_size : 1,
                   has_numbers && field->flags & TEP_FIELD_IS_SIGNED);
        text_add(json, cursor_left(&bytes) ? "," : "");
    }
    text_add(json, "]");
}

/* A field of no fixed length holds the place of its data, or else comes last and has no size. */
static struct cursor bytes_of(const struct trace_field *field, struct cursor payload)
{
    struct cursor rest = cursor_from(payload, field->offset);
    if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
        return field->size ? cursor_part(&rest, field->size) : rest;
    uint32_t place = cursor_u32(&rest);
    struct cursor data = cursor_from(field->flags & TEP_FIELD_IS_RELATIVE || rest.overrun ? rest : payload,
                                     place & UINT16_MAX);
    return cursor_part(&data, place >> 16);
}

/* A buffer that is text all the same, with at most its last byte zero, loses nothing as a string. */
static bool is_text(const struct trace_field *field, struct cursor bytes)
{
    return field->flags & TEP_FIELD_IS_STRING && field->element_size <= 1 &&
           (field->is_surely_text || !bytes.at || !cursor_left(&bytes) ||
            !memchr(bytes.at, 0, cursor_left(&bytes) - 1));
}

bool trace_number(const struct trace_layout *layout, const char *name, struct cursor payload,
                  uint64_t *number)
{
    vec_each (field, &layout->fields) {
        if (strcmp(field->name, name) != 0 || (field->size != 4 && field->size != 8))
            continue;
        struct cursor bytes = cursor_from(payload, field->offset);
        *number = field->size == 4 ? cursor_u32(&bytes) : cursor_u64(&bytes);
        return !bytes.overrun;
    }
    return false;
}

bool add_trace_fields(struct text *json, const struct trace_layout *layout, struct cursor payload)
{
    bool is_whole = true;
    size_t room = 2 * cursor_left(&payload); /* true fields do not overlap */
    text_add(json, "{");
    vec_each (field, &layout->fields) {
        struct cursor bytes = bytes_of(field, payload);
        bytes.overrun |= cursor_left(&bytes) > room;
        room -= bytes.overrun ? 0 : cursor_left(&bytes);
        text_add(json, field == layout->fields.items ? "" : ",");
        text_add_json_string(json, span_of(field->name));
        text_add(json, ":");
        is_whole &= !bytes.overrun;
        if (bytes.overrun)
            text_add(json, "null");
        else if (is_text(field, bytes))
            text_add_json_string(json, cursor_text(&bytes, cursor_left(&bytes)));
        else if (!(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) && is_number_size(field->size))
            add_number(json, &bytes, field->size, field->flags & TEP_FIELD_IS_SIGNED);
        else
            add_array(json, bytes, field);
    }
    text_add(json, "}");
    return is_whole;
}

void trace_layout_free(struct trace_layout *layout)
{
    vec_each (field, &layout->fields)
        free(field->name);
    vec_free(&layout->fields);
    free(layout->name);
    layout->name = NULL;
}
