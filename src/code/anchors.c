#include "code/anchors.h"

/* A list of lists of lists would otherwise get a new anchor in each turn of its loop. */
enum { MOST_INDEXES = 4 };

static uint32_t id_of(struct types *types, struct anchor anchor)
{
    return anchor.indexes <= MOST_INDEXES
               ? interner_put(&types->anchors, &anchor, sizeof anchor, sizeof anchor, NULL)
               : 0;
}

/* The user's own structs name themselves. */
static bool needs_anchor(const struct type *type)
{
    while (type && type->kind == TYPE_ARRAY)
        type = type->element;
    return type && (!has_members(type) || type->is_library);
}

uint32_t variable_anchor(struct types *types, const struct type *type, struct anchor anchor)
{
    if (!anchor.variable || !needs_anchor(type))
        return 0;
    anchor.kind = anchor.function ? ANCHOR_LOCAL : ANCHOR_STATIC;
    for (; type->kind == TYPE_ARRAY; type = type->element)
        anchor.indexes++;
    return id_of(types, anchor);
}

uint32_t payload_anchor(struct types *types, struct type *header)
{
    return id_of(types,
                 (struct anchor){.holder = header, .indexes = 1, .kind = ANCHOR_PAYLOAD, .is_raw = true});
}

uint32_t pointee_anchor(struct types *types, struct type *object, uint64_t offset, uint32_t outer,
                        struct pointee pointee)
{
    if (!needs_anchor(pointee.type))
        return 0;
    struct type *root = own_root(object, &offset);
    bool is_field = has_members(root) && (!root->is_library || !outer);
    if (!is_field && !outer)
        return 0;
    struct anchor anchor = is_field ? (struct anchor){.holder = root, .offset = offset, .kind = ANCHOR_FIELD}
                                    : *anchor_at(types, outer);
    anchor.indexes += pointee.is_array || !has_members(pointee.type);
    for (struct type *row = pointee.type; row->kind == TYPE_ARRAY; row = row->element)
        anchor.indexes++;
    anchor.is_raw = is_raw(pointee.type);
    anchor.before = pointee.before;
    return id_of(types, anchor);
}
