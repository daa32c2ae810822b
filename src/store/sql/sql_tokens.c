#include "store/sql/sql_tokens.h"

#include <ctype.h>

enum { MOST_LOOK_AHEAD = 4 };

size_t quoted_length(const char *at)
{
    if (starts_with(at, "--"))
        return strcspn(at, "\r\n");
    if (starts_with(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    const char *end = strchr("'\"`[", *at) ? strchr(at + 1, *at == '[' ? ']' : *at) : NULL;
    return end ? (size_t)(end + 1 - at) : 0;
}

bool is_in_words(uint32_t character)
{
    return character >= 0x80 || isalnum((int)character) || character == '_' || character == '$';
}

static size_t token_length(const char *at)
{
    size_t length = quoted_length(at);
    if (length)
        return length;
    while (is_in_words((uint8_t)at[length]))
        length++;
    return MAX(length, 1);
}

void tokens_read(struct sql_tokens *tokens, const char *sql)
{
    AUTO_VEC VEC(size_t) open = {0};
    for (size_t length; *sql; sql += length) {
        length = starts_with(sql, "\xef\xbb\xbf") ? 3 : token_length(sql);
        if (isspace((uint8_t)*sql) || starts_with(sql, "--") || starts_with(sql, "/*") ||
            starts_with(sql, "\xef\xbb\xbf"))
            continue;
        if (*sql == '(')
            vec_push(&open, tokens->count);
        if (*sql == ')' && open.count)
            tokens->items[open.items[--open.count]].partner = tokens->count;
        vec_push(tokens, (struct sql_token){{sql, length}, .partner = tokens->count});
    }
    for (size_t i = 0; i < MOST_LOOK_AHEAD; i++)
        vec_push(tokens, (struct sql_token){.text = {sql, 0}});
    tokens->count -= MOST_LOOK_AHEAD;
}

static bool is_among(struct span text, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == text.length && strncasecmp(words, text.text, length) == 0)
            return true;
    }
    return false;
}

bool token_is(const struct sql_tokens *tokens, size_t index, const char *words)
{
    return is_among(tokens->items[index].text, words);
}

bool token_names(const struct sql_tokens *tokens, size_t index, const char *name)
{
    struct span text = tokens->items[index].text;
    return is_among(
        text.length > 2 && quoted_length(text.text) ? (struct span){text.text + 1, text.length - 2} : text,
        name);
}

char *tokens_spell(const struct sql_tokens *tokens)
{
    AUTO_TEXT sql = {0};
    const char *copied = tokens->items->text.text;
    vec_each (token, tokens) {
        if (!token->replacement)
            continue;
        text_add_bytes(&sql, copied, (size_t)(token->text.text - copied));
        text_add(&sql, token->replacement);
        copied = token->text.text + token->text.length;
    }
    if (!sql.count)
        return NULL;
    text_add(&sql, copied);
    return text_release(&sql);
}

void tokens_free(struct sql_tokens *tokens)
{
    vec_each (token, tokens)
        free(token->replacement);
    vec_free(tokens);
}
