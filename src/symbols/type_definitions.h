/* A C++ compiler describes many classes in one unit only, and merely declares them in the others. */
#pragma once

#include <elfutils/libdw.h>

#include "base/intern.h"

/* All zeros but `dwarf` is ready. The units are read on first use. */
struct type_definitions {
    Dwarf *dwarf;
    bool is_read;
    struct interner declared, defined;
};

/* Replaces a declaration with the definition that has the same qualified name, if there is one. */
void find_definition(struct type_definitions *definitions, Dwarf_Die *type);
void type_definitions_free(struct type_definitions *definitions);
