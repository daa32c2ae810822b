/* Spells a type for a person. It reads from the inside out, which is not C's order for a pointer to an array.
 */
#include <dwarf.h>
#include <inttypes.h>

#include "code/types.h"

enum { MAX_DEPTH = 32 };

static void add_dimensions(Dwarf_Die *array, struct text *name)
{
    Dwarf_Die child;
    dwarf_each (child, array) {
        uint64_t count = 0;
        if (!die_number(&child, DW_AT_count, &count) && die_number(&child, DW_AT_upper_bound, &count))
            count++;
        text_format(name, "[%.0" PRIu64 "]", count);
    }
}

static const char *mark_of(int tag)
{
    switch (tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
        return " *";
    case DW_TAG_reference_type:
        return " &";
    case DW_TAG_rvalue_reference_type:
        return " &&";
    case DW_TAG_subroutine_type:
        return "()";
    default:
        return "";
    }
}

static void spell(struct types *types, Dwarf_Die *die, struct text *name, int depth)
{
    int tag = dwarf_tag(die);
    Dwarf_Die inner;
    if (dwarf_diename(die)) {
        add_scope_of(&types->index, die, name);
        text_add(name, dwarf_diename(die));
    } else if (depth < MAX_DEPTH && die_reference(die, DW_AT_signature, &inner)) {
        spell(types, &inner, name, depth + 1);
    } else if (is_class_tag(tag) || tag == DW_TAG_enumeration_type) {
        text_add(name, tag == DW_TAG_union_type         ? "union"
                       : tag == DW_TAG_enumeration_type ? "enum"
                                                        : "struct");
    } else {
        text_add(name, tag == DW_TAG_atomic_type ? "_Atomic " : "");
        if (depth < MAX_DEPTH && die_reference(die, DW_AT_type, &inner))
            spell(types, &inner, name, depth + 1);
        else
            text_add(name, "void");
        text_add(name, mark_of(tag) + (*mark_of(tag) == ' ' && ends_with(text_string(name), "*")));
        if (tag == DW_TAG_array_type)
            add_dimensions(die, name);
    }
}

void spell_type(struct types *types, Dwarf_Die *die, struct text *name)
{
    spell(types, die, name, 0);
}
