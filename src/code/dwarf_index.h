/*
 * Finds things in a binary's DWARF: a function or a variable by its address, a class by its qualified name.
 *
 * DWARF has no index that compilers always write, so units are read as they are needed: first the one that
 * the question is about, and the others only until the answer turns up.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/intern.h"
#include "base/text.h"

struct ranged_die {
    uint64_t start, end;
    Dwarf_Die die;
};

struct ranged_dies {
    struct ranged_die *items;
    size_t count, capacity;
};

/* All zeros but `dwarf` is ready. It is for one thread, as libdw is. */
struct dwarf_index {
    Dwarf *dwarf;
    bool has_unit_list;
    VEC(Dwarf_Die) roots;
    struct ranged_dies code_of_units;
    size_t next_unread[2]; /* among the roots: for a shallow reading, and for one that enters functions */
    struct interner units, scopes, definitions, variables;
    struct ranged_dies thread_variables; /* `start` is the offset in the binary's thread-local block */
};

bool find_function(struct dwarf_index *index, uint64_t address, Dwarf_Die *function);
/* By its first byte. A function's static variable is found only if `in_functions`, or if that was read. */
bool find_variable(struct dwarf_index *index, uint64_t address, bool in_functions, Dwarf_Die *variable);
/* The one that starts last at or before the offset; NULL if there is none. */
const struct ranged_die *find_thread_variable(struct dwarf_index *index, uint64_t offset);
/* Notes a variable that the caller came across, if its address is fixed. */
void index_variable(struct dwarf_index *index, Dwarf_Die *variable);

/*
 * A C++ compiler describes many classes in one unit only, and merely declares them in the others. This
 * replaces a declaration with the definition of the same qualified name, if there is one.
 */
void find_definition(struct dwarf_index *index, Dwarf_Die *type);
/* The class of another name in the same namespace. */
bool find_neighbour(struct dwarf_index *index, Dwarf_Die *type, const char *name, Dwarf_Die *neighbour);
/* Adds the namespaces and classes around a class or a typedef, as in "std::chrono::". */
void add_scope_of(struct dwarf_index *index, Dwarf_Die *type, struct text *name);
void dwarf_index_free(struct dwarf_index *index);

#define dwarf_each(child, parent)                                                                            \
    for (int status_ = dwarf_child(parent, &(child)); status_ == 0;                                          \
         status_ = dwarf_siblingof(&(child), &(child)))
/* Each of these also looks where the DIE's origin or declaration has the attribute. */
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);
bool die_number(Dwarf_Die *die, unsigned attribute, uint64_t *number);
bool is_class_tag(int tag);
