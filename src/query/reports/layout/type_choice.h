/* Finds the type that a user means. */
#pragma once

#include "query/select/selection.h"

/* Whether a type goes by this name: in full, without `struct` and its like, without its namespaces, or as the
 * variable of typeof(). */
bool type_is_called(const char *type, const char *typed);
/* The same for a type's own name, with or without its number, and for its typedefs. */
bool type_goes_by(const struct type_row *type, const char *typed);
/*
 * The one sampled type of that name, and the newest of the selected recordings that has it, with USAGE_TABLES
 * loaded. A full name wins over a short one.
 */
MUST_USE struct error *choose_type(const struct selection *selection, const char *typed,
                                   struct dataset **dataset, uint32_t *type);
