#include "code/variable_parts.h"

struct numbered_type {
    const struct type *type;
    uint32_t number;
};

struct member_list {
    const struct type_member **items;
    size_t count, capacity;
};

static uint32_t number_type(struct variable_parts *tree, const struct type *type);

/* Of members that start together, as in a union, the largest and then the first names the bytes. */
static int by_start_then_largest(const void *left, const void *right)
{
    const struct type_member *a = *(const struct type_member *const *)left;
    const struct type_member *b = *(const struct type_member *const *)right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a, b);
}

/* An empty base class takes no room. */
static bool is_nameable(const struct type_member *member)
{
    if (member->is_variant || member->name)
        return !member->is_variant;
    members_each (inner, member->type)
        if (inner->name || inner->size > 1)
            return true;
    return false;
}

static uint32_t number_struct(struct variable_parts *tree, const struct type *type)
{
    AUTO_VEC struct member_list members = {0};
    AUTO_VEC VEC(struct type_part) parts = {0};
    members_each (member, type)
        if (is_nameable(member))
            vec_push(&members, member);
    vec_sort(&members, by_start_then_largest);
    for (size_t i = 0, next = 0; i < members.count; i = next) {
        const struct type_member *member = members.items[i];
        while (next < members.count && members.items[next]->offset == member->offset)
            next++;
        uint64_t room = next < members.count ? members.items[next]->offset - member->offset : OPEN_ENDED;
        AUTO_FREE char *step = xformat("%s%s", member->name ? "." : "", member->name ? member->name : "");
        vec_push(&parts, (struct type_part){0, number_type(tree, member->type), member->offset,
                                            member->size ? MIN(member->size, room) : room, 0,
                                            arena_text(&tree->names, span_of(step))});
    }
    uint32_t number = parts.count ? ++tree->type_count : 0;
    vec_each (part, &parts) {
        part->type = number;
        vec_push(&tree->parts, *part);
    }
    return number;
}

static uint32_t number_array(struct variable_parts *tree, const struct type *type)
{
    uint32_t inner = number_type(tree, type->element);
    vec_push(&tree->parts,
             (struct type_part){++tree->type_count, inner, 0, OPEN_ENDED, type->element->size, NULL});
    return tree->type_count;
}

/* 0 for a type without parts. */
static uint32_t number_type(struct variable_parts *tree, const struct type *type)
{
    bool is_new;
    uint32_t id = intern(&tree->numbers, struct numbered_type, &(const void *){type}, &is_new);
    if (is_new) {
        uint32_t number = type->kind == TYPE_ARRAY ? number_array(tree, type) : number_struct(tree, type);
        interned(&tree->numbers, struct numbered_type, id)->number = number;
    }
    return interned(&tree->numbers, struct numbered_type, id)->number;
}

uint32_t add_variable_parts(struct variable_parts *tree, const struct type *type)
{
    uint32_t number = type ? number_type(tree, type) : 0;
    return number ? number : ++tree->type_count;
}

void variable_parts_free(struct variable_parts *tree)
{
    vec_free(&tree->parts);
    interner_free(&tree->numbers);
    arena_free(&tree->names);
}
