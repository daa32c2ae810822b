/*
 * What perfdb knows of the standard libraries of C++ and Rust, so that it can see through their containers.
 *
 * Containers hide their elements' type in three ways: they keep an element in raw bytes, they link nodes by
 * pointers to a base class that has only the links, or they keep a pointer to bytes. Each time a template
 * argument nearby still tells the type.
 */
#pragma once

#include "code/types.h"

/* By a qualified name. */
bool is_library_name(const char *name);
/* Whether a member of a library class is one of its internals, whose name means nothing to a user. */
bool is_internal_member(const struct type *holder, const struct type_member *member);
/* Whether a member is by its name only there to take room or to align, as `pad2`, `_padding` and `__size`
 * are. */
bool is_filler_name(const char *name);
/* For a class that is only raw room for one object: that object's type. */
bool find_stored_type(struct type *buffer, Dwarf_Die *stored);
/* Whether it is a node of a list, a tree or a hash table, or the base class of such nodes. */
bool is_node(const struct type *type);

/* What a pointer leads to. */
struct pointee {
    struct type *type;   /* NULL: unknown */
    bool is_array;       /* others of its kind lie beside it */
    struct type *before; /* an array of these ends where it starts, as in Rust's hash tables; or NULL */
};

/* Improves on the declared pointee of a pointer that lies, at any depth, within the library class `holder`.
 */
void refine_pointee(struct types *types, struct type *holder, struct pointee *pointee);
