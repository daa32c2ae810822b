/* Text as JSON. */
#pragma once

#include "base/text.h"

/* A JSON string, with invalid UTF-8 repaired. */
void text_add_json_string(struct text *text, struct span string);
