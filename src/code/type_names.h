/* The names of types as the source spells them, and the search for a class by its name. */
#pragma once

#include "code/dwarf_index.h"

/* Adds a type's name without qualifiers, such as "node *", "uint8_t[16]" or "std::vector<int>". */
void spell_type(struct dwarf_index *index, Dwarf_Die *type, struct text *name);
/* The two halves of a named type's: the scopes around it, as in "std::chrono::", and the rest. */
void add_scope_of(struct dwarf_index *index, Dwarf_Die *type, struct text *name);
void add_own_name(struct dwarf_index *index, Dwarf_Die *type, struct text *name);

/*
 * Many classes are described in one unit only, and merely declared in the others. This replaces a
 * declaration with its definition. It fails if there is none or, as may be in C, several that differ.
 */
bool find_definition(struct dwarf_index *index, Dwarf_Die *type);
/* The instance of another template of the same namespace, with the same arguments. */
bool find_like_instance(struct dwarf_index *index, Dwarf_Die *instance, const char *template,
                        Dwarf_Die *found);

/* One dimension of an array. The count is 0 if it is unknown. */
struct dimension {
    int64_t first;
    uint64_t count;
};

struct dimension dimension_of(Dwarf_Die *subrange);
