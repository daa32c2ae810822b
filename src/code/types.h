/*
 * A binary's data types, read from DWARF as they are needed.
 *
 * Typedefs and qualifiers are looked through. Each unit's description of a class is a struct type of its own,
 * whose pointers lead where that unit says: two files may each have a `struct node`, alike but for what lies
 * three pointers away. same_type() tells whether two descriptions are of one layout.
 *
 * Types last as long as their `struct types`. No type holds itself by value, however damaged the DWARF is,
 * and none nests deeper than a hundred levels.
 */
#pragma once

#include "base/string_pool.h"
#include "code/type_names.h"
#include "model/placing.h"

enum type_kind { TYPE_INTEGER, TYPE_FLOAT, TYPE_POINTER, TYPE_ARRAY, TYPE_STRUCT, TYPE_UNION };

/* The size of what reaches to the end of whatever holds it. */
#define OPEN_ENDED (UINT64_C(1) << 48)

struct type_member {
    const char *name; /* NULL for a base class or an anonymous member */
    struct type *type;
    Dwarf_Die declared;    /* its type as the source spells it */
    uint64_t offset, size; /* a bit-field has the bytes that its bits lie in */
    struct bounds alignment;
    uint64_t first_bit, bits; /* of a bit-field, in its first byte; else 0 */
    bool is_base, is_artificial;
    bool is_open_ended; /* it reaches past its size, as only the last one can */
    bool is_variant;    /* of a Rust enum, and so it overlaps others */
};

struct type {
    enum type_kind kind;
    const char *name;     /* qualified; NULL if it has none */
    const char *own_name; /* without its scopes */
    uint64_t identity;    /* a hash of its name and of all that it holds by value */
    uint64_t size;
    struct bounds alignment;
    bool is_void;          /* it stands for the bytes that a `void *` leads to */
    bool is_opaque;        /* DWARF only declares it, so `size` is the room that its holder leaves for it */
    bool has_virtual_base; /* whose place varies, and which is no member */
    bool is_open_ended;    /* it is, or ends in, an array of unknown length */
    bool is_library;       /* a class of a standard library; see code/library_types.h */
    bool holds_own;        /* it is, or holds by value, a struct that is no library's */
    struct type *element;  /* of an array; for a pointer, see pointee_of() */
    int64_t first_index;   /* of an array */
    bool is_column;        /* an array whose index the source writes before that of the array around it */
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
    struct interner by_die, pointers, nodes, anchors;
    struct interner firsts, listed_units; /* see code/outer_types.c */
    struct type *void_type;
    VEC(struct type_alias {
        const struct type *type;
        Dwarf_Die definition;
    }) typedefs; /* those of classes that were passed on the way */
};

/* The type of a variable, a member or a function's result. NULL for void, a function, or a mere declaration.
 */
struct type *type_of(struct types *types, Dwarf_Die *typed);
/* That of a static variable. A COMMON block of Fortran's is taken for a struct of its variables. */
struct type *type_of_variable(struct types *types, Dwarf_Die *variable);
/* The same for a type's own DIE. */
struct type *type_from(struct types *types, Dwarf_Die *die);
bool leads_to_void(Dwarf_Die *pointer);
/* NULL for a function or a mere declaration, but not for void. */
struct type *pointee_of(struct types *types, struct type *pointer);
struct type *pointer_to(struct types *types, struct type *pointee);
/* Adds to `typedefs` those that a unit has for the classes which are described so far. */
void read_typedefs(struct types *types, Dwarf_CU *unit);
void types_free(struct types *types);

static inline bool has_members(const struct type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* Bytes, which may be anything. */
static inline bool is_raw(const struct type *type)
{
    return type->kind == TYPE_INTEGER && type->size == 1;
}

/* Either may be NULL. */
static inline bool same_type(const struct type *a, const struct type *b)
{
    return a == b || (a && b && a->name && a->identity == b->identity);
}

static inline bool member_covers(const struct type_member *member, uint64_t offset)
{
    return offset >= member->offset && (offset - member->offset < member->size || member->is_open_ended);
}

#define members_each(member, type)                                                                           \
    for (const struct type_member *(member) = (type)->members;                                               \
         (member) && (member) < (type)->members + (type)->member_count; (member)++)

/* For types.c and members.c, which call each other. */
struct type *describe_type_of(struct types *types, Dwarf_Die *typed, unsigned depth);
/* NULL if it nests too deep. */
struct type *new_type(struct types *types, struct type type);
/* Completes a class that has its names, its size and its DIE. */
struct type *describe_members(struct types *types, struct type class, unsigned depth);
