/* Values as the scripts of the pages take them. */
#pragma once

#include "model/rows.h"

/* As in JSON, but an offset is hexadecimal text: JavaScript's numbers cannot hold one of the kernel's. */
void page_add_whole_value(struct text *json, struct value value, enum column_style style);
/* The same inside a script element. Long text loses its middle, unless it is prose. */
void page_add_value(struct text *json, struct value value, enum column_style style);
