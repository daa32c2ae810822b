#include "server/token.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <sys/random.h>

#include "base/parse.h"

enum { RANDOM_BYTES = 16 };

struct error *token_choose(const char *given, struct text *token)
{
    struct span trimmed = span_trim(span_of(given ? given : ""));
    for (size_t i = 0; i < trimmed.length; i++)
        if ((uint8_t)trimmed.text[i] < ' ' || (uint8_t)trimmed.text[i] > '~')
            return usage_error(
                "PERFDB_TOKEN holds a character that a header cannot carry. Use printable ASCII");
    text_add_bytes(token, trimmed.text, trimmed.length);
    if (token->count)
        return NULL;
    uint8_t bytes[RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return failure("cannot make a token: %s. Set PERFDB_TOKEN", strerror(errno));
    text_add_hex(token, bytes, sizeof bytes);
    return NULL;
}

/* Its time does not tell how much of a guess was right. */
bool token_is_in(const char *token, const char *header)
{
    static const char scheme[] = "Bearer ";
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return false;
    struct span guess = span_trim(span_of(header + strlen(scheme)));
    size_t length = strlen(token);
    volatile size_t difference = guess.length ^ length;
    for (size_t i = 0; i < guess.length; i++)
        difference |= (uint8_t)(guess.text[i] ^ token[i % length]);
    return !difference;
}

void token_add_to_url(struct text *url, const char *token)
{
    for (const char *at = token; *at; at++)
        text_format(url, isalnum((uint8_t)*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
}
