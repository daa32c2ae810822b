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

static bool starts_like(const struct type *outer, const struct type *header)
{
    if (outer->kind != TYPE_STRUCT || header->kind != TYPE_STRUCT || header->member_count < 2 ||
        header->member_count >= outer->member_count || header->is_library)
        return false;
    for (size_t i = 0; i < header->member_count; i++)
        if (!header->members[i].name || !same_text(header->members[i].name, outer->members[i].name) ||
            header->members[i].offset != outer->members[i].offset ||
            header->members[i].type->identity != outer->members[i].type->identity)
            return false;
    return true;
}

bool lies_past_members(const struct type *type, uint64_t offset)
{
    for (size_t i = type->member_count; offset < type->size && i--;)
        if (offset < type->members[i].offset + type->members[i].size)
            return false;
    return !type->is_open_ended && (offset >= type->size || !type->has_virtual_base);
}

static bool holds(const struct type *outer, uint64_t offset, const struct type *inner, int *steps)
{
    if (!offset && (is_same(outer, inner) || starts_like(outer, inner)))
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

static bool has_field(const struct type *type, uint64_t offset, uint64_t size, int *steps)
{
    if (type->kind == TYPE_ARRAY)
        return has_field(type->element, offset % type->element->size, size, steps);
    members_each (member, type)
        if (member_covers(member, offset) && ++*steps < MOST_STEPS &&
            (member->bits || has_field(member->type, offset - member->offset, size, steps)))
            return true;
    return !has_members(type) && !offset && type->size == size;
}

bool starts_field(const struct type *type, uint64_t offset, uint64_t size)
{
    return has_field(type, offset, size, &(int){0});
}

const struct type_member *way_in(const struct type *type, uint64_t offset)
{
    const struct type_member *found = NULL;
    members_each (member, type) {
        bool leads_on = member->type->holds_own || (is_node(type) && member->type->member_count &&
                                                    (member->is_base || member->size > 1));
        if (!member_covers(member, offset) || !leads_on || (member->is_base && member->size <= 1))
            continue;
        if (found && !same_type(found->type, member->type))
            return NULL;
        found = member;
    }
    return found;
}

struct type *own_root(struct type *type, uint64_t *offset)
{
    for (;;) {
        const struct type_member *member = type->is_library ? way_in(type, *offset) : NULL;
        if (type->kind != TYPE_ARRAY && !member)
            return type;
        *offset = member ? *offset - member->offset : *offset % type->element->size;
        type = member ? member->type : type->element;
    }
}

static bool tells_type(const struct type *pointee)
{
    return pointee && !pointee->is_void;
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
        *found = (struct pointee){.type = pointee_of(search->types, type)};
        return true;
    }
    bool has_one = false;
    members_each (member, type) {
        struct pointee next;
        if (!member_covers(member, offset) || ++search->steps >= MOST_STEPS ||
            !find_pointer(search, member->type, offset - member->offset, &next))
            continue;
        bool has_type = has_one && tells_type(found->type);
        search->disagrees |= has_type && tells_type(next.type) && !same_type(next.type, found->type);
        *found = has_type ? *found : next;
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
