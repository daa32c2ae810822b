#include "code/positions.h"

/* Unions within unions multiply the ways down. No real type comes near this many. */
enum { MOST_STEPS = 4096 };

static bool indexes_array(const struct type *type, uint64_t offset, uint64_t step, int *steps)
{
    if (type->kind == TYPE_ARRAY)
        return step % type->element->size == 0 ||
               indexes_array(type->element, offset % type->element->size, step, steps);
    members_each (member, type)
        if (member_covers(member, offset) && ++*steps < MOST_STEPS &&
            indexes_array(member->type, offset - member->offset, step, steps))
            return true;
    return false;
}

bool is_in_one_field(const struct type *type, uint64_t offset, uint64_t step)
{
    return offset < (type->is_open_ended ? OPEN_ENDED : type->size) &&
           (!step || indexes_array(type, offset, step, &(int){0}));
}

static bool is_same(const struct type *a, const struct type *b)
{
    return same_type(a, b) || (a->kind == b->kind && a->size == b->size && !has_members(a) &&
                               (a->kind != TYPE_ARRAY || is_same(a->element, b->element)));
}

static bool holds(const struct type *outer, uint64_t offset, const struct type *inner, int *steps)
{
    if (!offset && is_same(outer, inner))
        return true;
    if (outer->kind == TYPE_ARRAY)
        return holds(outer->element, offset % outer->element->size, inner, steps);
    members_each (member, outer)
        if (member_covers(member, offset) && ++*steps < MOST_STEPS &&
            holds(member->type, offset - member->offset, inner, steps))
            return true;
    return false;
}

bool type_holds(const struct type *outer, uint64_t offset, const struct type *inner)
{
    return holds(outer, offset, inner, &(int){0});
}

struct pointer_search {
    struct types *types;
    int steps;
    bool disagrees;
};

/* Returns whether a pointer starts there at all. */
static bool find_pointer(struct pointer_search *search, struct type *type, uint64_t offset,
                         struct pointee *found)
{
    if (type->kind == TYPE_ARRAY)
        return find_pointer(search, type->element, offset % type->element->size, found);
    if (type->kind == TYPE_POINTER && !offset) {
        *found = (struct pointee){pointee_of(search->types, type), false};
        return true;
    }
    bool has_one = false;
    members_each (member, type) {
        struct pointee next;
        if (!member_covers(member, offset) || ++search->steps >= MOST_STEPS ||
            !find_pointer(search, member->type, offset - member->offset, &next))
            continue;
        search->disagrees |= has_one && !same_type(next.type, found->type);
        *found = next;
        has_one = true;
    }
    if (has_one && type->is_library)
        refine_pointee(search->types, type, found);
    return has_one;
}

struct pointee pointee_at(struct types *types, struct type *type, uint64_t offset)
{
    struct pointer_search search = {types, 0, false};
    struct pointee found;
    return find_pointer(&search, type, offset, &found) && !search.disagrees && search.steps < MOST_STEPS
               ? found
               : (struct pointee){0};
}
