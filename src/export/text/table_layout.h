/* Decides what a table gives up to fit a terminal. */
#pragma once

#include "model/rows.h"

enum { GAP = 2, INDENT_STEP = 2, ROOMY_TEXT = 28 };

struct layout {
    /* Measured from the heading and the first rows. */
    size_t value_width; /* without the heading */
    size_t tight_width,
        roomy_width;       /* what it takes to show all, if a tree is indented by 1 or by INDENT_STEP */
    size_t deepest_indent; /* by INDENT_STEP */
    bool is_text, has_values;

    /* Decided. */
    size_t width, bar, step;
    size_t heading_break; /* where the heading's second line starts; 0: it has one line */
    bool hidden;
};

/* `room` 0 is no limit. Returns false if the rows cannot fit as a table. */
bool fit_table(const struct column *columns, struct layout *layouts, size_t count, size_t room);
/*
 * Narrows the names of a table that was fitted with no limit, so that one long name does not push the numbers
 * out of sight. Columns and indents stay. Returns the most that a name may take.
 */
size_t shorten_for_file(struct layout *layouts, size_t count);
