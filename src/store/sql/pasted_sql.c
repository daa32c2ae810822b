#include "store/sql/pasted_sql.h"

#include <ctype.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "model/rows.h"
#include "store/sql/sql_place.h"
#include "store/sql/sql_tokens.h"

enum { BYTE_ORDER_MARK = 0xfeff };

struct impostor {
    uint32_t first, last;
    const char *name;
    const char *meant; /* NULL: nothing */
};

#define SPACE "a plain space"
#define PLAIN_SIGN "the ASCII sign"

/* The first that matches counts. */
static const struct impostor impostors[] = {
    {0x0085, 0x0085, "a Unicode line break", "a plain line break"},
    {0x0080, 0x009f, "a control character", NULL},
    {0x00a0, 0x00a0, "a no-break space", SPACE},
    {0x00ab, 0x00ab, "an angle quote", "' or \""},
    {0x00ad, 0x00ad, "a soft hyphen", NULL},
    {0x00b4, 0x00b4, "an acute accent", "'"},
    {0x00bb, 0x00bb, "an angle quote", "' or \""},
    {0x00d7, 0x00d7, "a multiplication sign", "*"},
    {0x00f7, 0x00f7, "a division sign", "/"},
    {0x02bc, 0x02bc, "a curly quote", "'"},
    {0x034f, 0x034f, "a zero-width character", NULL},
    {0x061c, 0x061c, "a mark of text direction", NULL},
    {0x1680, 0x1680, "a Unicode space", SPACE},
    {0x180e, 0x180e, "a zero-width character", NULL},
    {0x2000, 0x200a, "a Unicode space", SPACE},
    {0x200b, 0x200b, "a zero-width space", NULL},
    {0x200c, 0x200d, "a zero-width character", NULL},
    {0x200e, 0x200f, "a mark of text direction", NULL},
    {0x2010, 0x2011, "a Unicode hyphen", "-"},
    {0x2013, 0x2013, "an en dash", "- or --"},
    {0x2014, 0x2014, "an em dash", "- or --"},
    {0x2012, 0x2015, "a dash", "- or --"},
    {0x2018, 0x201b, "a curly quote", "'"},
    {0x201c, 0x201f, "a curly double quote", "\" (or ' around a string)"},
    {0x2026, 0x2026, "an ellipsis", "what it stands for"},
    {0x2028, 0x2029, "a Unicode line break", "a plain line break"},
    {0x202a, 0x202e, "a mark of text direction", NULL},
    {0x202f, 0x202f, "a narrow no-break space", SPACE},
    {0x2032, 0x2033, "a prime", "' or \""},
    {0x2039, 0x203a, "an angle quote", "' or \""},
    {0x205f, 0x205f, "a Unicode space", SPACE},
    {0x2066, 0x2069, "a mark of text direction", NULL},
    {0x2060, 0x206f, "a zero-width character", NULL},
    {0x2212, 0x2212, "a Unicode minus sign", "-"},
    {0x2217, 0x2217, "a Unicode asterisk", "*"},
    {0x2260, 0x2260, "a not-equal sign", "<>"},
    {0x2264, 0x2264, "a less-or-equal sign", "<="},
    {0x2265, 0x2265, "a greater-or-equal sign", ">="},
    {0x3000, 0x3000, "an ideographic space", SPACE},
    {0xfe00, 0xfe0f, "a zero-width character", NULL},
    {0xfe58, 0xfe58, "a dash", "- or --"},
    {0xfe63, 0xfe63, "a Unicode hyphen", "-"},
    {BYTE_ORDER_MARK, BYTE_ORDER_MARK, "a zero-width no-break space", NULL},
    {0xff01, 0xff0f, "a full-width sign", PLAIN_SIGN},
    {0xff1a, 0xff1e, "a full-width sign", PLAIN_SIGN},
};

static const struct impostor *impostor_for(uint32_t character)
{
    for (size_t i = 0; character >= 0x80 && i < LENGTH(impostors); i++)
        if (character >= impostors[i].first && character <= impostors[i].last)
            return &impostors[i];
    return NULL;
}

static struct error *refuse_at(const char *sql, const char *at, const char *cause, const char *advice)
{
    AUTO_TEXT message = {0};
    point_at_sql(&message, sql, at);
    return error_new(ERROR_SQL, "SQL error: %s%s\n%s", cause, text_string(&message), advice);
}

static struct error *describe(const char *sql, const char *at, uint32_t character)
{
    const struct impostor *impostor = impostor_for(character);
    const char *line_break = memrchr(sql, '\n', (size_t)(at - sql));
    const char *line = line_break ? line_break + 1 : sql;
    size_t position = 1;
    for (struct span before = {line, (size_t)(at - line)}; before.length;)
        position += utf8_next(&before) != BYTE_ORDER_MARK;
    AUTO_TEXT message = {0};
    text_format(&message, "SQL error: %s, U+%04X, at character %zu", impostor->name, character, position);
    point_at_sql(&message, sql, at);
    if (impostor->meant)
        return error_new(ERROR_SQL, "%s\nType %s in its place.", text_string(&message), impostor->meant);
    return error_new(ERROR_SQL, "%s\nIt cannot be seen. Delete it, or type that part again.",
                     text_string(&message));
}

#define COLUMN "(?<column>\\w++)[\"`\\]]?"
#define QUOTED "(?<quoted>'\\s*0x[[:xdigit:]]++\\s*')"
#define COMPARES "\\s*(?:[=!<>]{1,2}|\\bIS(?:\\s+NOT)?)\\s*"

static struct error *check_quoted_addresses(const char *sql)
{
    static const char comparison[] =
        "(?iJ)\\b" COLUMN "(?:" COMPARES
        "|\\s+(?:NOT\\s+)?(?:IN\\s*\\((?:\\s*\\w++\\s*,)*+|BETWEEN(?:\\s+\\w++\\s+AND)?)\\s*)" QUOTED
        "|" QUOTED COMPARES "(?:\\w++\\.)?[\"`\\[]?" COLUMN "(?!\\s*\\()|'[^']*+'(*SKIP)(*F)|--.*(*SKIP)(*F)";
    int status;
    size_t offset;
    pcre2_code *pattern =
        allocated(pcre2_compile((PCRE2_SPTR)comparison, PCRE2_ZERO_TERMINATED, 0, &status, &offset, NULL));
    pcre2_match_data *match = allocated(pcre2_match_data_create_from_pattern(pattern, NULL));
    const size_t *groups = pcre2_get_ovector_pointer(match);
    const char *found = NULL;
    size_t length = strlen(sql);
    for (offset = 0;
         !found && (status = pcre2_match(pattern, (PCRE2_SPTR)sql, length, offset, 0, match, NULL)) > 0;
         offset = groups[1]) {
        const size_t *column = groups + (status > 3 ? 8 : 2);
        AUTO_FREE char *name = xstrndup(sql + column[0], column[1] - column[0]);
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        AUTO_FREE char *as_alias = xformat("AS %s", name); /* which may well be text */
        if ((is_address_column(name) || ends_with(name, "_offset")) && !strcasestr(sql, as_alias))
            found = sql + groups[status > 3 ? 6 : 4];
    }
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return found ? refuse_at(sql, found, "an address is a number, and never equals text in quotes",
                             "Leave the quotes out.")
                 : NULL;
}

struct error *check_pasted_sql(const char *sql)
{
    bool in_word = false;
    for (struct span rest = span_of(sql); rest.length;) {
        const char *at = rest.text;
        size_t quoted = quoted_length(at);
        if (starts_with(at, "--") && at[quoted] == '\r' && !strchr("\r\n", at[quoted + 1]))
            return refuse_at(sql, at + quoted, "a carriage return alone does not end a comment",
                             "Save the SQL with line feeds.");
        if (quoted) {
            rest = (struct span){at + quoted, rest.length - quoted};
            in_word = false;
            continue;
        }
        uint32_t character = utf8_next(&rest);
        if ((uint8_t)*at >= 0x80 && rest.text == at + 1)
            return refuse_at(sql, at, "this is not UTF-8", "Save the SQL as UTF-8.");
        if (character == BYTE_ORDER_MARK && !in_word)
            continue; /* SQLite skips it between words, where joined files have one */
        if (impostor_for(character))
            return describe(sql, at, character);
        in_word = is_in_words(character);
    }
    return check_quoted_addresses(sql);
}
