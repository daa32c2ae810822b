/*
 * Finds things in a binary's DWARF: a function or a variable by its address, a class by its qualified name.
 *
 * DWARF has no index that compilers always write, so units are read as they are needed: first the one that
 * the question is about, and the others only until the answer turns up. What is nowhere would so cost a
 * reading of all, which takes seconds in a large program. There a variable is sought in the units at hand,
 * which declare what they use, and a class also in those that have code of its methods.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/intern.h"
#include "base/text.h"
#include "symbols/symbol_table.h"

struct ranged_die {
    uint64_t start, end;
    Dwarf_Die die;
};

struct ranged_dies {
    struct ranged_die *items;
    size_t count, capacity;
};

struct name_verdict {
    uint64_t key;
    bool is_ambiguous; /* classes that differ have this name */
};

/* All zeros but the first two is ready. It is for one thread, as libdw is. */
struct dwarf_index {
    Dwarf *dwarf;
    const struct symbol_table *functions;
    bool has_unit_list, is_large;
    struct interner homes; /* of classes, by their own names */
    VEC(Dwarf_Die) roots;
    struct ranged_dies code_of_units;
    size_t next_unread[2]; /* among the roots: for a shallow reading, and for one that enters functions */
    struct interner units, scopes, variables;
    struct interner names; /* of classes and functions: where each one's list in `named` starts and ends */
    VEC(struct named_die {
        void *die;
        uint32_t next; /* counted from 1 */
    }) named;
    struct interner verdicts;            /* of struct name_verdict */
    struct ranged_dies thread_variables; /* `start` is the offset in the binary's thread-local block */
};

bool find_function(struct dwarf_index *index, uint64_t address, Dwarf_Die *function);
/* A function's static variable is found only if `in_functions`, or if that was read. It may be a declaration.
 * `is_declared`: a unit that uses it declares it. */
struct variable_search {
    const struct symbol *symbol;
    bool in_functions, is_declared;
};

bool find_variable(struct dwarf_index *index, struct variable_search search, Dwarf_Die *variable);
/* The one that starts last at or before the offset; NULL if there is none. */
const struct ranged_die *find_thread_variable(struct dwarf_index *index, uint64_t offset);
bool fixed_address(Dwarf_Die *variable, uint64_t *address);
/* Notes a variable that the caller came across, if its address is fixed. */
void index_variable(struct dwarf_index *index, Dwarf_Die *variable);

/* Goes through the DIEs that define something of one name, and reads further units as it needs them. */
struct namesakes {
    uint64_t key;
    uint32_t at;
    Dwarf_Die die;
};

/* The classes called `name` in the namespace or class that holds `type`. */
struct namesakes classes_called(struct dwarf_index *index, Dwarf_Die *type, const char *name);
/* The functions outside any namespace that have a body in the source, whether or not they still have code. */
struct namesakes functions_called(const char *name);
bool next_namesake(struct dwarf_index *index, struct namesakes *namesakes);

/* The namespace or class around a class, a namespace or a typedef. */
bool find_scope(struct dwarf_index *index, const Dwarf_Die *inner, Dwarf_Die *outer);
void dwarf_index_free(struct dwarf_index *index);

#define dwarf_each(child, parent)                                                                            \
    for (int status_ = dwarf_child(parent, &(child)); status_ == 0;                                          \
         status_ = dwarf_siblingof(&(child), &(child)))
/* Each of these also looks where the DIE's origin or declaration has the attribute. */
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);
bool die_number(Dwarf_Die *die, unsigned attribute, uint64_t *number);
bool is_class_tag(int tag);
/* Replaces a stand-in for a type that has a unit of its own with that type. */
void follow_signature(Dwarf_Die *type);
