#include "code/library_types.h"

#include <dwarf.h>

#include "code/positions.h"

enum { SEARCH_DEPTH = 6, SEARCH_STEPS = 400 };

struct known_node {
    const struct type *holder, *base;
    struct type *node;
};

static bool starts_with_any(const char *name, const char *prefixes)
{
    for (const char *prefix = prefixes; name && *prefix; prefix += strspn(prefix, " ")) {
        size_t length = strcspn(prefix, " ");
        if (strncmp(name, prefix, length) == 0)
            return true;
        prefix += length;
    }
    return false;
}

static bool is_called(const struct type *type, const char *prefixes)
{
    return type->is_library && starts_with_any(type->own_name, prefixes);
}

/* Rust's tuples and slices have no namespace. */
static bool is_rust_library(const char *name)
{
    return starts_with_any(
        name, "core::cell:: core::option:: core::result:: core::mem:: core::ptr:: core::sync:: core::slice:: "
              "core::iter:: core::ops:: core::marker:: core::num:: core::str:: core::array:: core::fmt:: "
              "core::cmp:: core::hash:: "
              "alloc::vec:: alloc::raw_vec:: alloc::boxed:: alloc::rc:: alloc::sync:: alloc::string:: "
              "alloc::collections:: alloc::alloc:: "
              "std::sync:: std::sys:: std::collections:: std::thread::local:: hashbrown:: ( & *");
}

bool is_library_name(const char *name)
{
    return starts_with_any(name, "std:: __gnu_cxx:: boost:: absl::") || is_rust_library(name);
}

bool is_internal_member(const struct type *holder, const struct type_member *member)
{
    bool is_tuple = holder->name && *holder->name == '(';
    return holder->is_library && !is_tuple &&
           (!member->name || *member->name == '_' || is_rust_library(holder->name));
}

bool is_filler_name(const char *name)
{
    static const char *const words[] = {"pad", "padding", "filler", "align"};
    if (strcmp(name, "__size") == 0 || strcmp(name, "_") == 0)
        return true;
    for (const char *at = name; *at; at += strspn(at, "_0123456789")) {
        size_t length = strcspn(at, "_0123456789");
        for (size_t i = 0; i < LENGTH(words); i++)
            if (length == strlen(words[i]) && strncasecmp(at, words[i], length) == 0)
                return strcmp(words[i], "align") != 0 || *name == '_';
        at += length;
    }
    return false;
}

static bool first_argument(const struct type *type, Dwarf_Die *argument)
{
    Dwarf_Die die = type->die;
    Dwarf_Die child;
    dwarf_each (child, &die)
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            return die_reference(&child, DW_AT_type, argument);
    return false;
}

bool find_stored_type(struct type *buffer, Dwarf_Die *stored)
{
    return is_called(buffer, "__aligned_membuf< __aligned_buffer<") && first_argument(buffer, stored);
}

bool is_node(const struct type *type)
{
    return is_called(type, "_List_node _Fwd_list_node _Rb_tree_node _Hash_node __list_node __tree_node "
                           "__tree_end_node __hash_node __forward_list_node __forward_begin_node");
}

/* A list's header derives from the nodes' base too, but it is no template. */
static bool is_node_on(const struct type *type, const struct type *base)
{
    return type && type->size > base->size && is_node(type) && ends_with(type->name, ">") &&
           type_holds(type, 0, base);
}

/* A container's allocator, which is one of its bases, has the whole node as its argument. */
static struct type *search_node(struct types *types, const struct type *within, const struct type *base,
                                int depth, int *steps)
{
    Dwarf_Die die = within->die;
    Dwarf_Die child;
    dwarf_each (child, &die) {
        int tag = dwarf_tag(&child);
        bool is_argument = tag == DW_TAG_template_type_parameter &&
                           is_called(within, "allocator< new_allocator< __new_allocator<");
        struct type *type = (is_argument || tag == DW_TAG_inheritance) && (*steps)++ < SEARCH_STEPS
                                ? type_of(types, &child)
                                : NULL;
        if (type && !is_argument)
            type = type->is_library && depth < SEARCH_DEPTH ? search_node(types, type, base, depth + 1, steps)
                                                            : NULL;
        if (is_node_on(type, base))
            return type;
    }
    return NULL;
}

/* An iterator names only the element, but its node has the same arguments. */
static struct type *node_of_iterator(struct types *types, struct type *iterator)
{
    static const char *const families[][2] = {
        {"_List_iterator< _List_const_iterator<", "_List_node"},
        {"_Fwd_list_iterator< _Fwd_list_const_iterator<", "_Fwd_list_node"},
        {"_Rb_tree_iterator< _Rb_tree_const_iterator<", "_Rb_tree_node"}};
    for (size_t i = 0; i < LENGTH(families); i++) {
        if (!is_called(iterator, families[i][0]))
            continue;
        Dwarf_Die node;
        return dwarf_diename(&iterator->die) &&
                       find_like_instance(&types->index, &iterator->die, families[i][1], &node)
                   ? type_from(types, &node)
                   : NULL;
    }
    return NULL;
}

static struct type *whole_node(struct types *types, struct type *holder, struct type *base)
{
    struct known_node key = {holder, base, NULL};
    bool is_new;
    uint32_t id = interner_put(&types->nodes, &key, offsetof(struct known_node, node), sizeof key, &is_new);
    if (is_new) {
        struct type *node = is_node(holder) ? holder : node_of_iterator(types, holder);
        node = is_node_on(node, base) ? node : search_node(types, holder, base, 0, &(int){0});
        interned(&types->nodes, struct known_node, id)->node = node;
    }
    return interned(&types->nodes, struct known_node, id)->node;
}

static bool is_boxed_slice(const struct type *type)
{
    return type->is_library && starts_with_any(type->name, "alloc::boxed::Box<[");
}

void refine_pointee(struct types *types, struct type *holder, struct pointee *pointee)
{
    struct type *declared = pointee->type;
    Dwarf_Die element;
    if (!declared || pointee->is_array)
        return;
    if (declared->size == 1 && is_called(holder, "Vec< RawVec< VecDeque<") &&
        first_argument(holder, &element)) {
        *pointee = (struct pointee){type_from(types, &element), .is_array = true};
        return;
    }
    if (declared->size == 1 && is_called(holder, "RawTable<") && first_argument(holder, &element))
        pointee->before = type_from(types, &element);
    pointee->is_array =
        is_called(holder, "vector< _Vector_ __normal_iterator< __wrap_iter< _Deque_iterator< "
                          "span< Vec< RawVec< Iter< IterMut< IntoIter< Drain< Bucket< &[ &mut *const *mut") ||
        is_boxed_slice(holder);
    bool is_bucket = declared->kind == TYPE_POINTER;
    struct type *base = is_bucket ? pointee_of(types, declared) : declared;
    struct type *node = base && is_node(base) ? whole_node(types, holder, base) : NULL;
    if (node)
        *pointee = (struct pointee){is_bucket ? pointer_to(types, node) : node, .is_array = is_bucket};
}
