#include "code/variable_parts.h"

#include "code/library_types.h"

struct numbered_type {
    const struct type *type;
    uint32_t number;
};

struct member_list {
    const struct type_member **items;
    size_t count, capacity;
};

static uint32_t number_type(struct variable_parts *tree, const struct type *type);

static int by_start_then_largest(const void *left, const void *right)
{
    const struct type_member *a = *(const struct type_member *const *)left;
    const struct type_member *b = *(const struct type_member *const *)right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a, b);
}

/* An empty base class takes no room, and neither does a marker. */
static bool is_nameable(const struct type *holder, const struct type_member *member)
{
    if ((!member->size && !member->is_open_ended) ||
        (holder->kind == TYPE_UNION && member->name && is_filler_name(member->name)))
        return false;
    if (member->is_variant || member->name)
        return !member->is_variant;
    members_each (inner, member->type)
        if (inner->name || inner->size > 1)
            return true;
    return false;
}

static void add_alternative(const struct type_member *member, struct text *names, size_t *count)
{
    enum { MOST_ALTERNATIVES = 4 };
    if (member->name && ++*count <= MOST_ALTERNATIVES + 1)
        text_format(names, "%c%s", *count > 1 ? '|' : '.', *count > MOST_ALTERNATIVES ? "..." : member->name);
    members_each (inner, member->type)
        if (!member->name && *count <= MOST_ALTERNATIVES)
            add_alternative(inner, names, count);
}

/* An address does not tell which of several members that share its byte is meant, so all are named. */
static struct type_part part_of(struct variable_parts *tree, const struct type_member *const *members,
                                size_t count)
{
    struct type_part part = {.start = members[0]->offset, .size = members[0]->size};
    AUTO_TEXT names = {0};
    size_t named = 0;
    for (size_t i = 0; i < count; i++) {
        part.size = members[i]->is_open_ended && !members[i]->size ? OPEN_ENDED : part.size;
        if (members[i]->name || count > 1)
            add_alternative(members[i], &names, &named);
    }
    part.inner = count == 1 ? number_type(tree, members[0]->type) : 0;
    part.name = arena_text(&tree->names, span_of(text_string(&names)));
    return part;
}

/* With a name of its own, such a union is where the path ends. */
static bool is_choice(const struct type *type)
{
    size_t count = 0;
    members_each (member, type)
        count += is_nameable(type, member);
    return type->kind == TYPE_UNION && count > 1;
}

static uint32_t number_struct(struct variable_parts *tree, const struct type *type)
{
    AUTO_VEC struct member_list members = {0};
    AUTO_VEC VEC(struct type_part) parts = {0};
    members_each (member, type)
        if (is_nameable(type, member))
            vec_push(&members, member);
    vec_sort(&members, by_start_then_largest);
    for (size_t i = 0, next = 0; i < members.count; i = next) {
        const struct type_member *member = members.items[i];
        size_t sharing = 0; /* an empty member may lie where another does */
        for (; next < members.count && members.items[next]->offset == member->offset; next++)
            sharing += next == i || !has_members(members.items[next]->type) ||
                       members.items[next]->type->member_count;
        struct type_part part = part_of(tree, members.items + i, sharing);
        part.inner = member->name && is_choice(member->type) ? 0 : part.inner;
        if (next < members.count)
            part.size = MIN(part.size, members.items[next]->offset - member->offset);
        vec_push(&parts, part);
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
    vec_push(&tree->parts, (struct type_part){++tree->type_count, inner, 0, OPEN_ENDED, type->element->size,
                                              NULL, type->first_index, type->is_column});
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
