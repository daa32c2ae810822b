/*
 * An answer as JSON: its command, its rows with their styles, its notes and its error. Both pages draw from
 * this one shape: `export html` holds such answers, and the server sends them for POST /api/batch.
 */
#pragma once

#include "query/runner.h"

/*
 * Has the runner answer a question, and adds `"NAME":{…}`, after a comma if `json` does not end in a brace
 * that opens. `for_page` makes it fit to stand in a script element, and cuts long names.
 */
MUST_USE struct error *add_answer(struct text *json, const char *name, struct runner *runner, struct run *run,
                                  bool for_page);
/* Adds one value of a row. */
void add_answer_value(struct text *json, struct value value, enum column_style style, bool for_page);
