/*
 * A binary's data types, read from DWARF as they are needed.
 *
 * Typedefs and qualifiers are looked through, and a class that many units describe is one struct type, so
 * types can be compared by their addresses. They last as long as their `struct types`. No type holds itself
 * by value, however damaged the DWARF is, and none nests deeper than a hundred levels.
 */
#pragma once

#include "base/string_pool.h"
#include "code/dwarf_index.h"

enum type_kind { TYPE_INTEGER, TYPE_FLOAT, TYPE_POINTER, TYPE_ARRAY, TYPE_STRUCT, TYPE_UNION };

/* The size of what reaches to the end of whatever holds it. */
#define OPEN_ENDED (UINT64_C(1) << 48)

struct type_member {
    const char *name; /* NULL for a base class or an anonymous member */
    struct type *type;
    Dwarf_Die declared;               /* its type as the source spells it */
    uint64_t offset, size, alignment; /* a bit-field has the bytes that its bits lie in */
    bool is_base, is_bits;
    bool is_variant; /* of a Rust enum, and so it overlaps others */
};

struct type {
    enum type_kind kind;
    const char *name; /* qualified; NULL if it has none */
    uint64_t size, alignment;
    bool is_open_ended;   /* it is, or ends in, an array of unknown length */
    bool is_library;      /* a class of a standard library; see code/library_types.h */
    bool holds_own;       /* it is, or holds by value, a struct that is no library's */
    struct type *element; /* of an array; for a pointer, see pointee_of() */
    struct type_member *members;
    size_t member_count;
    Dwarf_Die die;
    unsigned height; /* levels of types within it */
    bool has_pointee;
};

/* All zeros but `index.dwarf` is ready. */
struct types {
    struct dwarf_index index;
    struct arena arena;
    struct string_pool names;
    struct interner by_die, by_identity, pointers, nodes;
};

/* The type of a variable, a member or a function's result. NULL for void, a function, or a mere declaration.
 */
struct type *type_of(struct types *types, Dwarf_Die *typed);
/* The same for a type's own DIE. */
struct type *type_from(struct types *types, Dwarf_Die *die);
struct type *pointee_of(struct types *types, struct type *pointer);
struct type *pointer_to(struct types *types, struct type *pointee);
/* Adds a type's name as the source has it, without qualifiers, such as "node *" or "uint8_t[16]". */
void spell_type(struct types *types, Dwarf_Die *die, struct text *name);
void types_free(struct types *types);

static inline bool has_members(const struct type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static inline bool member_covers(const struct type_member *member, uint64_t offset)
{
    return offset >= member->offset &&
           (offset - member->offset < member->size || member->type->is_open_ended);
}

#define members_each(member, type)                                                                           \
    for (const struct type_member *(member) = (type)->members;                                               \
         (member) && (member) < (type)->members + (type)->member_count; (member)++)
