/* The names of frames as users deal with them: matched against a list, and made shorter. */
#pragma once

#include "model/tables.h"

/* The caller sets the first two, and the rest starts as zeros. The tables have CODE_TABLES loaded. */
struct frame_matcher {
    const char *patterns; /* of functions or binaries, with commas between them */
    const struct tables *tables;
    struct interner verdicts;
};

/* For a function at some code, inlined or not. `symbol` is its name's id; without one it goes by its label.
 */
bool frame_matches(struct frame_matcher *matcher, uint32_t code, uint32_t symbol);
void frame_matcher_free(struct frame_matcher *matcher);

/* Adds a C++ or Rust name without the arguments of its templates: `std::vector<>::push_back`. */
void add_short_name(struct text *text, const char *name);
/* Takes the suffixes that compilers give the copies of a function, such as `.isra.0`, out of a table's names.
 */
void join_clones(struct tables *tables, enum table table);
