/* What Jansson lacks for us: text that may be no valid UTF-8, and notes. */
#pragma once

#include <jansson.h>

#include "base/monitor.h"
#include "base/text.h"

/* A JSON string, with invalid UTF-8 repaired; JSON's null for NULL. */
NEVER_NULL json_t *json_of_text(const char *text);
/* An object of `code`, `level`, `text` and `values`. */
NEVER_NULL json_t *json_of_note(const struct note *note);
/* Adds a value on one line, in ASCII, and takes it over. `flags` are Jansson's. */
void text_add_json(struct text *text, json_t *value, size_t flags);
/* The same for a string. Rows are written with this, since Jansson holds no integer past 64 bits. */
void text_add_json_string(struct text *text, struct span string);
