/* SQL cut into words, quoted texts and signs. For this folder only. */
#pragma once

#include "base/text.h"

/*
 * The length of the string, quoted name or comment that starts here, or 0. A doubled quote reads as two
 * strings in a row. A quote that is never closed hides nothing, since its partner may be the curly one.
 */
size_t quoted_length(const char *at);
bool is_in_words(uint32_t character);

struct sql_token {
    struct span text;
    size_t partner;    /* of an opening bracket: the index of the closing one */
    char *replacement; /* NULL: it stays */
};

/* Without spaces and comments. A few empty tokens lie past `count`, so that looking ahead needs no check. */
struct sql_tokens {
    struct sql_token *items;
    size_t count, capacity;
};

/* The SQL is valid, and outlives the tokens. */
void tokens_read(struct sql_tokens *tokens, const char *sql);
/* Whether the token is one of the words or signs, which are in lower case and have spaces between them. */
bool token_is(const struct sql_tokens *tokens, size_t index, const char *words);
/* Whether it is this name, in quotes or not. */
bool token_names(const struct sql_tokens *tokens, size_t index, const char *name);
/* The SQL with the replacements; NULL if there are none. The caller frees it. */
char *tokens_spell(const struct sql_tokens *tokens);
void tokens_free(struct sql_tokens *tokens);
