/* Values as a person reads them, and text measured in terminal columns. */
#pragma once

#include "model/rows.h"

/* Printable, and rounded as the style allows. */
void text_add_cell(struct text *text, struct value value, enum column_style style);
/* A bar of up to `width` columns, padded to that width. */
void text_add_bar(struct text *text, double fraction, size_t width, bool unicode);
size_t display_width(struct span text);
/* Adds the text, with its middle cut out if it is wider than `width`. Returns the width added. */
size_t text_add_fitted(struct text *text, struct span cell, size_t width, bool unicode);
/* Takes the next word off a line. A `backquoted command` counts as one, so that it can be pasted. */
bool split_unbreakable(struct span *line, struct span *word);
/* Adds lines, broken between such words to fit `width` (0: no limit). A continuation is indented. */
void text_add_wrapped(struct text *text, const char *lines, size_t width);
