#include "code/outer_types.h"

#include <dwarf.h>

enum { MOST_STEPS = 4096 };

struct search {
    struct types *types;
    struct known_value inner, found;
    uint64_t size;
    int steps;
    bool is_ambiguous;
};

/* The structs of a unit that start with one type, and the unions that hold it. */
struct first_member {
    const void *type, *unit;
    struct holder {
        Dwarf_Die die;
        struct holder *next;
    } * holders;
};

/* `place` is where the inner struct lies in `outer`. */
static void propose(struct search *s, struct type *outer, uint64_t place)
{
    struct known_value pointer = s->inner;
    uint64_t offset;
    pointer.type = outer;
    pointer.offset = (int64_t)((uint64_t)pointer.offset + place);
    if (!settle_pointer(pointer, &offset) || !starts_field(outer, offset, s->size))
        return;
    if (!s->found.kind || encloses(s->found, pointer))
        s->found = pointer;
    else
        s->is_ambiguous |= !encloses(pointer, s->found);
}

static void propose_places(struct search *s, struct type *outer, const struct type *within, uint64_t start)
{
    members_each (member, within) {
        if (++s->steps > MOST_STEPS || member->size < s->inner.type->size)
            continue;
        if (!same_type(member->type, s->inner.type))
            propose_places(s, outer, member->type, start + member->offset);
        else if (start + member->offset)
            propose(s, outer, start + member->offset);
    }
}

static struct first_member *holders_of(struct types *types, Dwarf_Die *type, Dwarf_CU *unit)
{
    struct first_member key = {type->addr, unit, NULL};
    uint32_t id =
        interner_put(&types->firsts, &key, offsetof(struct first_member, holders), sizeof key, NULL);
    return interned(&types->firsts, struct first_member, id);
}

static void add_holder(struct types *types, Dwarf_Die *type, Dwarf_Die die, Dwarf_CU *unit)
{
    struct holder *holder = arena_alloc(&types->arena, sizeof *holder);
    struct first_member *list = holders_of(types, type, unit);
    *holder = (struct holder){die, list->holders};
    list->holders = holder;
}

static void list_first_members(struct types *types, Dwarf_CU *unit)
{
    bool is_new;
    Dwarf_Die root;
    Dwarf_Die holder;
    Dwarf_Die member;
    Dwarf_Die type;
    intern(&types->listed_units, const void *, &(const void *){unit}, &is_new);
    if (!is_new || !dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL))
        return;
    dwarf_each (holder, &root) {
        bool goes_on = is_class_tag(dwarf_tag(&holder)) && dwarf_child(&holder, &member) == 0;
        for (; goes_on;
             goes_on = dwarf_tag(&holder) == DW_TAG_union_type && dwarf_siblingof(&member, &member) == 0)
            if (die_reference(&member, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0)
                add_holder(types, &type, holder, unit);
    }
}

/* A union of structs that start alike, as interpreters have, stands for each of them. */
static void propose_derived(struct search *s, Dwarf_Die *base, Dwarf_CU *unit)
{
    for (struct holder *holder = holders_of(s->types, base, unit)->holders;
         holder && ++s->steps <= MOST_STEPS; holder = holder->next) {
        struct type *outer = type_from(s->types, &holder->die);
        if (outer && outer->kind == TYPE_STRUCT)
            propose(s, outer, 0);
        else if (outer)
            members_each (member, outer)
                if (has_members(member->type))
                    propose(s, member->type, 0);
        propose_derived(s, &holder->die, unit);
    }
}

/* It has nothing but a few words, one of which points to its like. */
static bool is_link(struct types *types, const struct type *type)
{
    bool has_link = false;
    members_each (member, type)
        has_link |= member->type->kind == TYPE_POINTER && same_type(pointee_of(types, member->type), type);
    return has_link && type->size <= 3 * WORD;
}

/*
 * A link in the middle of a struct is in too many to choose from, but the function has a variable for the one
 * that it walks. A header is cast to any of its kinds without one, so there all those of the unit count.
 */
struct known_value widen_pointer(const struct function_facts *facts, struct known_value pointer,
                                 uint64_t size)
{
    if (pointer.kind != KNOWN_POINTER || !has_members(pointer.type) || pointer.type->is_library ||
        pointer.is_in_array ||
        (pointer.offset >= 0 && !lies_past_members(pointer.type, (uint64_t)pointer.offset)))
        return pointer;
    struct search s = {facts->types, pointer, .size = size};
    for (uint32_t id = 1; is_link(s.types, pointer.type) && id <= facts->mentioned.count; id++, s.steps = 0) {
        struct type *outer = *interned(&facts->mentioned, struct type *, id);
        propose_places(&s, outer, outer, 0);
    }
    if (pointer.offset > 0 && facts->dialect.derives_by_first_member) {
        list_first_members(s.types, facts->unit);
        propose_derived(&s, &pointer.type->die, facts->unit);
    }
    return s.found.kind && !s.is_ambiguous && s.steps <= MOST_STEPS ? s.found : pointer;
}
