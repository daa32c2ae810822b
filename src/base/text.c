#include "base/text.h"

enum { REPLACEMENT = 0xfffd, LONGEST_VARINT = 10 };

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
    vec_reserve(text, text->count + size + 1);
    if (size)
        memcpy(text->items + text->count, bytes, size);
    text->count += size;
}

void text_add_varint(struct text *text, uint64_t number)
{
    uint8_t bytes[LONGEST_VARINT];
    size_t size = 0;
    for (; number > 0x7f; number >>= 7)
        bytes[size++] = (uint8_t)(number | 0x80);
    bytes[size++] = (uint8_t)number;
    text_add_bytes(text, bytes, size);
}

void text_add_zigzag(struct text *text, int64_t number)
{
    text_add_varint(text, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *formatted = xvformat(format, arguments);
    va_end(arguments);
    text_add(text, formatted);
}

void text_repeat(struct text *text, const char *string, size_t times)
{
    for (size_t i = 0; i < times; i++)
        text_add(text, string);
}

void text_add_item(struct text *text, const char *separator, const char *item)
{
    if (text->count)
        text_add(text, separator);
    text_add(text, item);
}

void text_add_hex(struct text *text, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++)
        text_add_bytes(text, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
}

/* The narrower ranges of the second byte rule out overlong forms, surrogates and values past U+10FFFF. */
static bool continues(uint8_t lead, size_t position, uint8_t byte)
{
    uint8_t low = 0x80;
    uint8_t high = 0xbf;
    if (position == 1) {
        low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : low;
        high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : high;
    }
    return byte >= low && byte <= high;
}

uint32_t utf8_next(struct span *bytes)
{
    const uint8_t *at = (const uint8_t *)bytes->text;
    uint8_t lead = at[0];
    size_t length = lead < 0x80   ? 1
                    : lead < 0xc2 ? 0
                    : lead < 0xe0 ? 2
                    : lead < 0xf0 ? 3
                    : lead < 0xf5 ? 4
                                  : 0;
    uint32_t character = length > 1 ? lead & (0xffU >> (length + 1)) : lead;
    size_t used = 1;
    while (used < length && used < bytes->length && continues(lead, used, at[used]))
        character = character << 6 | (at[used++] & 0x3f);
    bytes->text += used;
    bytes->length -= used;
    return used == length ? character : REPLACEMENT;
}

/* C0 and C1 codes, and the marks that reorder or break a line. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static void add_escape(struct text *text, uint32_t character)
{
    if (character == '\n')
        text_add(text, "\\n");
    else if (character == '\t')
        text_add(text, "\\t");
    else if (character < 0x80)
        text_format(text, "\\x%02x", character);
    else
        text_format(text, "\\u%04x", character);
}

static void add_characters(struct text *text, struct span bytes, bool escape_controls)
{
    const char *unchanged = bytes.text;
    while (bytes.length) {
        const char *start = bytes.text;
        uint32_t character = utf8_next(&bytes);
        if (character != REPLACEMENT && !(escape_controls && is_control(character)))
            continue;
        text_add_bytes(text, unchanged, (size_t)(start - unchanged));
        unchanged = bytes.text;
        if (character == REPLACEMENT)
            text_add(text, "\xef\xbf\xbd");
        else
            add_escape(text, character);
    }
    text_add_bytes(text, unchanged, (size_t)(bytes.text - unchanged));
}

void text_add_repaired(struct text *text, struct span bytes)
{
    add_characters(text, bytes, false);
}

void text_add_printable(struct text *text, struct span bytes)
{
    add_characters(text, bytes, true);
}

/* As $'…', in which a shell reads escapes, so that the command stays printable and still means the same. */
static void add_escaped_word(struct text *text, struct span rest)
{
    text_add(text, "$'");
    while (rest.length) {
        const char *start = rest.text;
        uint32_t character = utf8_next(&rest);
        if (character == '\n' || character == '\'' || character == '\\')
            text_format(text, "\\%c", character == '\n' ? 'n' : *start);
        else if (character != REPLACEMENT && !is_control(character))
            text_add_bytes(text, start, (size_t)(rest.text - start));
        else
            while (start < rest.text)
                text_format(text, "\\%03o", (uint8_t)*start++);
    }
    text_add(text, "'");
}

static bool is_printable(struct span rest)
{
    while (rest.length) {
        uint32_t character = utf8_next(&rest);
        if (character == REPLACEMENT || is_control(character))
            return false;
    }
    return true;
}

void text_add_shell_word(struct text *text, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@=";
    if (!is_printable(span_of(word))) {
        add_escaped_word(text, span_of(word));
        return;
    }
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    text_add(text, quote);
    for (const char *apostrophe; (apostrophe = strchr(word, '\'')); word = apostrophe + 1) {
        text_add_bytes(text, word, (size_t)(apostrophe - word));
        text_add(text, "'\\''");
    }
    text_add(text, word);
    text_add(text, quote);
}

const char *text_string(struct text *text)
{
    vec_reserve(text, text->count + 1);
    text->items[text->count] = '\0';
    return text->items;
}

char *text_release(struct text *text)
{
    text_string(text);
    char *string = text->items;
    *text = (struct text){0};
    return string;
}

bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

bool matches_pattern(struct span pattern, const char *text)
{
    const char *end = pattern.text + pattern.length;
    const char *after_star = NULL;
    const char *retry = NULL; /* where the text goes on if the latest star takes one more byte */
    for (const char *at = pattern.text; at < end || *text;) {
        if (at < end && *at == '*') {
            after_star = ++at;
            retry = text;
        } else if (at < end && *text && *at == *text) {
            at++;
            text++;
        } else if (after_star && *retry) {
            at = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return true;
}

bool has_word(const char *words, const char *word)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (span_is((struct span){words, length}, word))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

/* Eight digits in one word, the first in the lowest byte: halves, then pairs, then digits are split side by
 * side. */
static uint64_t eight_digits(uint64_t number)
{
    uint64_t halves = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = halves * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
    uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - tens * 10) << 8;
}

static char *write_digits(char *out, uint64_t digits, size_t count)
{
    digits += UINT64_C(0x3030303030303030);
    digits = HOST_IS_BIG_ENDIAN ? __builtin_bswap64(digits) : digits;
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

char *write_decimal(char *out, uint64_t number)
{
    enum { GROUP = 100000000 };
    if (number >= GROUP)
        return write_digits(write_decimal(out, number / GROUP), eight_digits(number % GROUP), 8);
    uint64_t digits = eight_digits(number);
    size_t zeros = number ? (size_t)__builtin_ctzll(digits) / 8 : 7;
    return write_digits(out, digits >> 8 * zeros, 8 - zeros);
}

struct wide_text sum_text(sum_t sum)
{
    struct wide_text result = {"-"};
    char *start = result.text + (sum >> 127);
    sum = sum >> 127 ? -sum : sum;
    size_t length = 1;
    for (sum_t rest = sum; rest >= 10; rest /= 10)
        length++;
    for (; length; sum /= 10)
        start[--length] = (char)('0' + (int)(sum % 10));
    return result;
}

struct short_text with_commas(int64_t number)
{
    char digits[20] = {0};
    size_t length =
        (size_t)(write_decimal(digits, number < 0 ? -(uint64_t)number : (uint64_t)number) - digits);
    struct short_text result = {0};
    char *out = result.text;
    if (number < 0)
        *out++ = '-';
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct phrase inflected(int64_t number, const char *words)
{
    AUTO_TEXT fitted = {0};
    for (bool skipping = false; *words; words++) {
        if (strchr("{|}", *words))
            skipping = *words == (number == 1 ? '|' : '{');
        else if (*words == '#')
            text_add(&fitted, with_commas(number).text);
        else if (!skipping)
            text_add_bytes(&fitted, words, 1);
    }
    struct phrase phrase = {0};
    memcpy(phrase.text, text_string(&fitted), MIN(fitted.count, sizeof phrase.text - 1));
    return phrase;
}
