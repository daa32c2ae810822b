#include "symbols/type_definitions.h"

#include <dwarf.h>
#include <xxhash.h>

enum { MAX_DEPTH = 32 };

/* A qualified name goes by its hash. */
struct declared_type {
    const void *die;
    uint64_t name;
};

struct defined_type {
    uint64_t name;
    Dwarf_Die die;
};

static bool is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* 0 if unknown. */
static uint64_t declared_name(struct type_definitions *definitions, const Dwarf_Die *die)
{
    uint32_t id = intern_find(&definitions->declared, struct declared_type, &die->addr);
    return id ? interned(&definitions->declared, struct declared_type, id)->name : 0;
}

static void add_class(struct type_definitions *definitions, Dwarf_Die *die, uint64_t name)
{
    if (dwarf_hasattr(die, DW_AT_declaration))
        intern_item(&definitions->declared, struct declared_type, &die->addr, NULL)->name = name;
    else
        intern_item(&definitions->defined, struct defined_type, &name, NULL)->die = *die;
}

/* What has no name, such as an anonymous namespace, cannot be referred to from another unit. */
static void add_scope(struct type_definitions *definitions, Dwarf_Die *scope, uint64_t scope_name, int depth)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        const char *text = is_class(tag) || tag == DW_TAG_namespace ? dwarf_diename(&child) : NULL;
        if (!text)
            continue;
        uint64_t name = XXH3_64bits_withSeed(text, strlen(text), scope_name);
        Dwarf_Attribute attribute;
        Dwarf_Die declaration;
        if (dwarf_formref_die(dwarf_attr(&child, DW_AT_specification, &attribute), &declaration))
            name = declared_name(definitions, &declaration); /* it is defined outside its scope */
        if (is_class(tag))
            add_class(definitions, &child, name);
        if (depth < MAX_DEPTH)
            add_scope(definitions, &child, name, depth + 1);
    }
}

static void read_units(struct type_definitions *definitions)
{
    Dwarf_Die top;
    Dwarf_Die inner; /* a skeleton's split unit, or a type unit's type */
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(definitions->dwarf, unit, &unit, NULL, &type, &top, &inner) == 0;)
        add_scope(definitions, type == DW_UT_skeleton && inner.addr ? &inner : &top, 0, 0);
    definitions->is_read = true;
}

void find_definition(struct type_definitions *definitions, Dwarf_Die *type)
{
    if (!is_class(dwarf_tag(type)) || !dwarf_hasattr(type, DW_AT_declaration))
        return;
    if (!definitions->is_read)
        read_units(definitions);
    uint64_t name = declared_name(definitions, type);
    uint32_t defined = name ? intern_find(&definitions->defined, struct defined_type, &name) : 0;
    if (defined)
        *type = interned(&definitions->defined, struct defined_type, defined)->die;
}

void type_definitions_free(struct type_definitions *definitions)
{
    interner_free(&definitions->declared);
    interner_free(&definitions->defined);
}
