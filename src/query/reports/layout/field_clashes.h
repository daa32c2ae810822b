/*
 * Finds the pairs of a type's fields that threads fight over: in one line of one object, a thread writes one
 * field while another thread uses the other. Sums over all objects cannot tell that, since each thread may
 * have its own.
 */
#pragma once

#include "query/reports/layout/field_usage.h"

/* The selection has only samples of the type, whose fields are summed up. It scans again, if any are written.
 */
MUST_USE struct error *find_field_clashes(struct type_usage *usage, const struct selection *selection);
bool fields_clash(const struct type_usage *usage, const struct field_use *written,
                  const struct field_use *used);
