#include "code/layouts.h"

#define ANONYMOUS "(anonymous)"

/* With more, the remaining members are not opened. */
enum { MOST_LEAVES = 4096, MOST_STEPS = 1 << 16, MOST_ALTERNATIVES = 4 };

struct flattening {
    struct layouts *layouts;
    struct types *types;
    struct layout *layout;
    struct text path;
    size_t steps;
    bool is_foreign; /* the struct at hand is a library's, or lies in one */
};

static void add_leaf(struct flattening *f, struct leaf leaf, const struct type *type,
                     const Dwarf_Die *declared)
{
    AUTO_TEXT name = {0};
    Dwarf_Die die = declared ? *declared : type->die;
    spell_type(&f->types->index, &die, &name);
    leaf.type_name = arena_text(&f->layouts->texts, span_of(text_string(&name)));
    leaf.path = arena_text(&f->layouts->texts, span_of(text_string(&f->path)));
    leaf.element_size = type->kind == TYPE_ARRAY ? type->element->size : 0;
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    leaf.kind = type->kind;
    if (f->path.count)
        vec_push(&f->layout->leaves, leaf);
}

static bool has_public_members(const struct type *type)
{
    members_each (member, type)
        if (!is_internal_member(type, member))
            return true;
    return false;
}

/* A library class that is the root has no name of the user's above it, so there its internals must do. */
static bool is_opened(const struct flattening *f, const struct type *type)
{
    return type->member_count && f->layout->leaves.count < MOST_LEAVES && f->steps < MOST_STEPS &&
           (type->holds_own || !f->path.count || has_public_members(type));
}

static void flatten(struct flattening *f, const struct type *type, struct leaf leaf,
                    const Dwarf_Die *declared);

static void add_step(struct flattening *f, const struct type *holder, const struct type_member *member)
{
    const char *name = member->name ? member->name : member->is_variant ? "(tag)" : NULL;
    if (member->is_base && member->type->is_opaque && !(holder->is_library && f->path.count)) {
        text_add_item(&f->path, ".", "(base)");
        return;
    }
    bool is_last = !member->type->member_count && member->type->kind != TYPE_ARRAY;
    if (is_internal_member(holder, member) &&
        (f->path.count || (!is_last && member->type->is_library) || !member->name))
        return;
    if (name && *name == '_' && starts_with(name, "_vptr"))
        name = "_vptr";
    if (name) /* Rust calls a tuple's fields __0 and so on */
        text_add_item(&f->path, ".",
                      starts_with(name, "__") && name[2] >= '0' && name[2] <= '9' ? name + 2 : name);
}

static void flatten_members(struct flattening *f, const struct type *type, struct leaf outer)
{
    size_t length = f->path.count;
    bool is_foreign = f->is_foreign || is_foreign_type(type);
    members_each (member, type) {
        struct leaf leaf = outer;
        leaf.offset += member->offset;
        leaf.size = member->size;
        leaf.is_open_ended &= member->is_open_ended;
        leaf.is_bits = member->bits;
        if (!leaf.union_length && (type->kind == TYPE_UNION || member->is_variant))
            leaf.union_length = length;
        add_step(f, type, member);
        f->steps++;
        leaf.own_length = is_foreign ? leaf.own_length : f->path.count;
        f->is_foreign = is_foreign;
        bool is_empty = has_members(member->type)
                            ? !member->type->member_count && (member->is_base || member->size <= 1)
                            : member->is_base && !member->size;
        if (!is_empty)
            flatten(f, member->type, leaf,
                    member->is_base && !member->type->is_opaque ? NULL : &member->declared);
        f->path.count = length;
    }
}

/* They lie after all else in a whole object, but one that has no data shares the start. Nothing there is a
 * hole. */
static void add_virtual_bases(struct flattening *f, const struct type *type, struct leaf whole)
{
    uint64_t start = type->size;
    members_each (member, type)
        start = MIN(start, member->offset);
    uint64_t end = MAX(data_end_of(type), start);
    const uint64_t ranges[][2] = {{0, start}, {end, type->size}};
    AUTO_FREE char *path = xformat("%s%s(virtual base)", text_string(&f->path), f->path.count ? "." : "");
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        struct leaf leaf = whole;
        leaf.path = arena_text(&f->layouts->texts, span_of(path));
        leaf.offset += ranges[i][0];
        leaf.size = ranges[i][1] - ranges[i][0];
        leaf.is_open_ended = false;
        if (ranges[i][0] < ranges[i][1])
            vec_push(&f->layout->leaves, leaf);
    }
}

static void flatten(struct flattening *f, const struct type *type, struct leaf leaf,
                    const Dwarf_Die *declared)
{
    const struct type *element = type;
    while (element->kind == TYPE_ARRAY)
        element = element->element;
    if (element != type && !leaf.stride && (leaf.size || leaf.is_open_ended) && element->holds_own &&
        is_opened(f, element)) {
        leaf.stride = element->size;
        leaf.element_offset = leaf.offset;
        leaf.count = leaf.is_open_ended ? 0 : type->size / element->size;
        leaf.is_open_ended = false;
        for (; type != element; type = type->element)
            text_add(&f->path, "[*]");
    }
    if (!is_opened(f, type)) {
        add_leaf(f, leaf, type, declared);
        return;
    }
    flatten_members(f, type, leaf);
    if (type->has_virtual_base && declared) /* a base class's own lie where the whole object has them */
        add_virtual_bases(f, type, leaf);
}

/* Members that start together stay in the order of their declaration. */
static void sort_leaves(struct layout *layout)
{
    for (size_t i = 1; i < layout->leaves.count; i++) {
        struct leaf leaf = layout->leaves.items[i];
        size_t at = i;
        for (; at && layout->leaves.items[at - 1].offset > leaf.offset; at--)
            layout->leaves.items[at] = layout->leaves.items[at - 1];
        layout->leaves.items[at] = leaf;
    }
}

static uint64_t key_of(const struct type *type)
{
    return type->name ? type->identity : (uintptr_t)type;
}

uint32_t find_layout(const struct layouts *layouts, const struct type *type)
{
    return intern_find(&layouts->of_types, struct layout, &(uint64_t){key_of(type)});
}

uint32_t layout_of(struct layouts *layouts, struct types *types, struct type *type)
{
    bool is_new;
    uint32_t id = intern(&layouts->of_types, struct layout, &(uint64_t){key_of(type)}, &is_new);
    if (!is_new)
        return id;
    struct flattening f = {layouts, types, interned(&layouts->of_types, struct layout, id), .steps = 0};
    if (type->name)
        text_add(&f.path, type->name);
    else if (has_members(type) || type->is_void)
        text_add(&f.path, type->is_void ? "void" : ANONYMOUS);
    else
        spell_type(&types->index, &type->die, &f.path);
    f.layout->name = arena_text(&layouts->texts, span_of(text_string(&f.path)));
    f.layout->size = type->size;
    f.layout->type = type;
    f.layout->identity = type->identity;
    const char *file = has_members(type) ? defining_file(type) : NULL;
    f.layout->file = file ? arena_text(&layouts->texts, span_of(base_name(file))) : NULL;
    find_arrangement(type, &layouts->texts, &f.layout->arrangement);
    f.path.count = 0;
    flatten_members(&f, type, (struct leaf){.is_open_ended = true});
    if (type->has_virtual_base)
        add_virtual_bases(&f, type, (struct leaf){0});
    sort_leaves(f.layout);
    vec_free(&f.path);
    return id;
}

/* How far into the leaf, or into its like in a later element, the offset lies; UINT64_MAX if it does not. */
static uint64_t distance_into(const struct leaf *leaf, uint64_t offset)
{
    uint64_t distance = offset - leaf->offset;
    if (offset < leaf->offset || (leaf->stride && leaf->count && distance / leaf->stride >= leaf->count))
        return UINT64_MAX;
    distance = leaf->stride ? distance % leaf->stride : distance;
    return distance < leaf->size || leaf->is_open_ended ? distance : UINT64_MAX;
}

/* Of the members of a union, those fit best that have the size of the access, and its kind of number. */
static int fit_of(const struct leaf *leaf, const struct access_query *query, uint64_t offset)
{
    uint64_t distance = distance_into(leaf, offset);
    if (distance == UINT64_MAX ||
        !leaf->type_name) /* in a derived class, other members lie where virtual bases do here */
        return 0;
    uint64_t size = leaf->element_size ? leaf->element_size : leaf->size;
    bool is_whole = size && size == query->size && distance % size == 0;
    bool is_other_class =
        query->class == DATA_ADDRESS
            ? leaf->kind == TYPE_INTEGER || leaf->kind == TYPE_FLOAT
            : query->class != DATA_ANY && (leaf->kind == TYPE_FLOAT) != (query->class == DATA_FLOAT);
    return 1 + is_whole + (is_other_class ? 0 : 2);
}

/* Where several fit as well, their union is named; and if that has no name, they all are. */
static void spell_field(const struct layout *layout, const struct access_query *query, uint64_t offset,
                        struct text *path)
{
    int best = 0;
    size_t count = 0;
    const struct leaf *first = NULL;
    vec_each (leaf, &layout->leaves) {
        int fit = fit_of(leaf, query, offset);
        if (fit > best) {
            best = fit;
            first = leaf;
            path->count = count = 0;
        }
        if (!fit || fit < best || (count && strcmp(leaf->path, first->path) == 0))
            continue;
        if (++count <= MOST_ALTERNATIVES)
            text_format(path, "%s%s%s", count > 1 ? "|" : "", leaf->path, leaf->element_size ? "[*]" : "");
        else if (count == MOST_ALTERNATIVES + 1)
            text_add(path, "|...");
        if (count > 1 && first->union_length && leaf->union_length == first->union_length &&
            strncmp(leaf->path, first->path, first->union_length) == 0) {
            path->count = first->union_length;
            count = MOST_ALTERNATIVES + 1;
        }
    }
}

struct field_name name_field(struct layouts *layouts, struct types *types, const struct access_query *query)
{
    struct field_name field = {.offset = query->offset};
    struct type *root = own_root(query->type, &field.offset);
    field.layout = root->member_count ? layout_of(layouts, types, root) : 0;
    /* A wrapper of one number, such as an atomic or an iterator, says no more than the number does. */
    if (!field.layout ||
        (root->is_library && !is_node(root) && layout_at(layouts, field.layout)->leaves.count < 2))
        return (struct field_name){0};
    AUTO_TEXT path = {0};
    spell_field(layout_at(layouts, field.layout), query, field.offset, &path);
    field.path = path.count ? arena_text(&layouts->texts, span_of(text_string(&path))) : NULL;
    return field;
}

struct field_name name_pointer(struct layouts *layouts, struct types *types, struct type *holder,
                               uint64_t offset)
{
    struct field_name field = {layout_of(layouts, types, holder), offset, NULL};
    AUTO_TEXT path = {0};
    spell_field(layout_at(layouts, field.layout), &(struct access_query){.size = WORD, .class = DATA_ADDRESS},
                offset, &path);
    field.path = path.count ? arena_text(&layouts->texts, span_of(text_string(&path))) : NULL;
    return field;
}

uint32_t layout_of_variable(struct layouts *layouts, struct types *types, struct type *type,
                            const char *variable)
{
    for (;;) {
        const struct type_member *member = type->is_library ? way_in(type, 0) : NULL;
        if (type->kind != TYPE_ARRAY && (!member || member->size != type->size))
            break;
        type = member ? member->type : type->element;
    }
    uint32_t id = layout_of(layouts, types, type);
    struct layout *layout = interned(&layouts->of_types, struct layout, id);
    if (variable && strcmp(layout->name, ANONYMOUS) == 0) {
        AUTO_FREE char *name = xformat("typeof(%s)", variable);
        layout->name = arena_text(&layouts->texts, span_of(name));
    }
    return id;
}

void add_typedef_names(struct layouts *layouts, struct types *types)
{
    CLEANUP(interner_free) struct interner units = {0};
    for (uint32_t id = 1; id <= layouts->of_types.count; id++) {
        bool is_new;
        Dwarf_CU *unit = layout_at(layouts, id)->type->die.cu;
        intern(&units, const void *, &(const void *){unit}, &is_new);
        if (is_new && unit)
            read_typedefs(types, unit);
    }
    vec_each (alias, &types->typedefs) {
        uint32_t id = find_layout(layouts, alias->type);
        AUTO_TEXT name = {0};
        Dwarf_Die scope;
        /* Those within a class, such as `value_type`, are not what a user would call it. */
        if (!id || (find_scope(&types->index, &alias->definition, &scope) && is_class_tag(dwarf_tag(&scope))))
            continue;
        text_add(&name, "\n");
        spell_type(&types->index, &alias->definition, &name);
        text_add(&name, "\n");
        struct text *names = &interned(&layouts->of_types, struct layout, id)->typedefs;
        if (!strstr(text_string(names), text_string(&name)) &&
            !starts_with(text_string(names), name.items + 1))
            text_add(names, name.items + 1);
    }
}

void layouts_free(struct layouts *layouts)
{
    for (uint32_t id = 1; id <= layouts->of_types.count; id++) {
        struct layout *layout = interned(&layouts->of_types, struct layout, id);
        vec_free(&layout->leaves);
        vec_free(&layout->typedefs);
        vec_free(&layout->arrangement.members);
    }
    interner_free(&layouts->of_types);
    arena_free(&layouts->texts);
}
