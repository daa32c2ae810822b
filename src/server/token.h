/* The secret that every request to /api/ must carry. */
#pragma once

#include "base/text.h"

/* `given` is PERFDB_TOKEN. If that is NULL or empty, the token is random. */
MUST_USE struct error *token_choose(const char *given, struct text *token);
/* Whether an Authorization header, which may be NULL, carries it. */
bool token_is_in(const char *token, const char *header);
void token_add_to_url(struct text *url, const char *token);
