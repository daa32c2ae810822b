/* JSON values for the page: safe inside a script element, and short, so that the page's size has a bound. */
#pragma once

#include "model/rows.h"

/* A long text loses its middle. */
void page_add_value(struct text *json, struct value value, enum column_style style);
