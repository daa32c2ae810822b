/*
 * A type as its user thinks of it: a flat list of leaf fields with their paths, such as `placed.hour`.
 *
 * A library class is one field, unless it holds the user's own structs; then they are seen through it. An
 * array of structs has the fields of its first element, as in `slots[*].count`. The fields of a union
 * overlap.
 */
#pragma once

#include "code/arrangement.h"
#include "code/flow.h"

struct leaf {
    const char *path, *type_name;
    uint64_t offset, size;
    uint64_t stride, count;  /* of the array of structs that it is in; else 0. The count is 0 if open */
    uint64_t element_offset; /* where that array starts */
    uint64_t element_size;   /* if it is an array itself; else 0 */
    size_t own_length;       /* of the part of the path that names members of the user's own structs */
    size_t union_length;     /* of the path of the outermost named union around it; else 0 */
    enum type_kind kind;
    bool is_open_ended, is_bits;
};

struct layout {
    uint64_t key;
    const struct type *type;
    const char *name;
    const char *file;     /* the last part of the path of the one that defines it; or NULL */
    struct text typedefs; /* its other names, each followed by a line feed */
    uint64_t size, identity;
    struct arrangement arrangement;
    VEC(struct leaf) leaves; /* by offset; none for a plain number or a pointer */
};

/* The layouts that one binary's samples touched, by id less one. All zeros is empty. */
struct layouts {
    struct interner of_types; /* of struct layout */
    struct arena texts;
};

struct field_name {
    uint32_t layout; /* 0: it is in no struct */
    uint64_t offset;
    const char *path; /* NULL: it is padding */
};

/* The user's own struct and its field, wherever they lie in the query's type. */
struct field_name name_field(struct layouts *layouts, struct types *types, const struct access_query *query);
/* The path of the pointer at an offset of a struct; NULL if it has none. */
struct field_name name_pointer(struct layouts *layouts, struct types *types, struct type *holder,
                               uint64_t offset);
uint32_t layout_of(struct layouts *layouts, struct types *types, struct type *type);
/* That of a variable's type or, for an array or a wrapper, of its elements. A struct without a name is called
 * typeof(VARIABLE). */
uint32_t layout_of_variable(struct layouts *layouts, struct types *types, struct type *type,
                            const char *variable);

/* 0 if the type has none so far. */
uint32_t find_layout(const struct layouts *layouts, const struct type *type);
/* Call it once all layouts are there. */
void add_typedef_names(struct layouts *layouts, struct types *types);

static inline const struct layout *layout_at(const struct layouts *layouts, uint32_t id)
{
    return interned(&layouts->of_types, struct layout, id);
}

/* The layouts' `type` must not be used once the types are freed; the rest stays. */
void layouts_free(struct layouts *layouts);
