#include "code/types.h"

#include <dwarf.h>
#include <xxhash.h>

#include "code/library_types.h"

enum { MAX_DEPTH = 100, MAX_DIMENSIONS = 16, POINTER_SIZE = 8, MOST_ALIGNMENT = 1 << 20 };

struct known_type {
    uint64_t key;
    struct type *type; /* NULL while it is being described, so that damaged DWARF cannot make a cycle */
};

struct member_list {
    struct type_member *items;
    size_t count, capacity;
};

static struct type *describe(struct types *types, Dwarf_Die *die, unsigned depth);

static struct type *describe_type_of(struct types *types, Dwarf_Die *typed, unsigned depth)
{
    Dwarf_Die type;
    return die_reference(typed, DW_AT_type, &type) ? describe(types, &type, depth + 1) : NULL;
}

static struct type *new_type(struct types *types, struct type type)
{
    return type.height > MAX_DEPTH ? NULL
                                   : memcpy(arena_alloc(&types->arena, sizeof type), &type, sizeof type);
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 && size < OPEN_ENDED ? size : 0;
}

static uint64_t stated_alignment(Dwarf_Die *die)
{
    uint64_t alignment;
    return die_number(die, DW_AT_alignment, &alignment) && alignment && alignment <= MOST_ALIGNMENT
               ? alignment
               : 1;
}

static struct type *describe_array(struct types *types, Dwarf_Die *array, unsigned depth)
{
    Dwarf_Die child;
    uint64_t counts[MAX_DIMENSIONS] = {0};
    size_t dimensions = 0;
    dwarf_each (child, array) {
        if (dimensions == MAX_DIMENSIONS)
            return NULL;
        uint64_t *count = &counts[dimensions++];
        if (!die_number(&child, DW_AT_count, count) && die_number(&child, DW_AT_upper_bound, count))
            (*count)++;
    }
    struct type *type = describe_type_of(types, array, depth);
    for (dimensions = MAX(dimensions, 1); type && dimensions--;) {
        uint64_t count = counts[dimensions];
        if (!type->size || count >= OPEN_ENDED / type->size)
            return NULL;
        type = new_type(types,
                        (struct type){TYPE_ARRAY, .size = count * type->size, .alignment = type->alignment,
                                      .is_open_ended = !count, .holds_own = type->holds_own, .element = type,
                                      .die = *array, .height = type->height + 1});
    }
    return type;
}

static void place_bits(struct type_member *member, uint64_t first, uint64_t bits)
{
    member->offset += first / 8;
    member->size = (first % 8 + bits + 7) / 8;
    member->is_bits = true;
}

/* Fails for a static member and for a virtual base, which have no fixed place. */
static bool place_member(Dwarf_Die *die, struct type_member *member)
{
    uint64_t bit;
    uint64_t bits;
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    bool has_bits = die_number(die, DW_AT_bit_size, &bits) && bits < OPEN_ENDED;
    if (has_bits && die_number(die, DW_AT_data_bit_offset, &bit)) {
        place_bits(member, bit, bits);
        return true;
    }
    if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
        return !dwarf_hasattr(die, DW_AT_declaration) && !dwarf_hasattr(die, DW_AT_external);
    if (dwarf_formudata(&attribute, &member->offset) != 0) {
        if (dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_plus_uconst)
            return false;
        member->offset = ops->number;
    }
    /* DWARF 4 counts a bit-field from the top of its storage unit. */
    if (has_bits && die_number(die, DW_AT_bit_offset, &bit) && bit + bits <= member->size * 8)
        place_bits(member, member->size * 8 - bit - bits, bits);
    return true;
}

static void add_members(struct types *types, Dwarf_Die *parent, struct member_list *members, unsigned depth)
{
    Dwarf_Die child;
    dwarf_each (child, parent) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < MAX_DEPTH)
            add_members(types, &child, members, depth + 1);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        struct type_member member = {.name = tag == DW_TAG_member ? dwarf_diename(&child) : NULL,
                                     .type = describe_type_of(types, &child, depth),
                                     .is_base = tag == DW_TAG_inheritance,
                                     .is_variant = !is_class_tag(dwarf_tag(parent))};
        if (!member.type || !die_reference(&child, DW_AT_type, &member.declared))
            continue;
        member.size = member.type->size;
        member.alignment = MAX(member.type->alignment, stated_alignment(&child));
        if (place_member(&child, &member) && member.offset < OPEN_ENDED)
            vec_push(members, member);
    }
}

/* Before C99 an open array was declared with one element. */
static void open_last_array(struct types *types, struct type *type)
{
    struct type_member *last = &type->members[type->member_count - 1];
    if (type->kind == TYPE_STRUCT && !type->is_library && type->member_count > 1 &&
        last->type->kind == TYPE_ARRAY && last->size == last->type->element->size) {
        last->type = new_type(types, *last->type);
        last->type->is_open_ended = true;
    }
    type->is_open_ended = last->type->is_open_ended;
}

static struct type *describe_class(struct types *types, struct type type, unsigned depth)
{
    AUTO_VEC struct member_list members = {0};
    add_members(types, &type.die, &members, depth);
    type.holds_own = !type.is_library && members.count;
    vec_each (member, &members) {
        type.alignment = MAX(type.alignment, member->alignment);
        type.height = MAX(type.height, member->type->height + 1);
        type.holds_own |= member->type->holds_own && member->type->size > 1; /* a comparator takes no room */
    }
    if (members.count) {
        size_t bytes = members.count * sizeof *members.items;
        type.members = memcpy(arena_alloc(&types->arena, bytes), members.items, bytes);
        type.member_count = members.count;
        open_last_array(types, &type);
    }
    return new_type(types, type);
}

static const char *qualified_name(struct types *types, Dwarf_Die *die)
{
    const char *own = dwarf_diename(die);
    AUTO_TEXT name = {0};
    if (!own)
        return NULL;
    add_scope_of(&types->index, die, &name);
    text_add(&name, own);
    return string_pool_text(&types->names, string_pool_id(&types->names, text_string(&name)));
}

/* Two files may each have a `struct node` of their own. */
static uint64_t identity_of(Dwarf_Die *die, const char *name)
{
    uint64_t hash = hash_mix(XXH3_64bits(name, strlen(name)), size_of(die));
    Dwarf_Die child;
    dwarf_each (child, die) {
        const char *member = dwarf_tag(&child) == DW_TAG_member ? dwarf_diename(&child) : NULL;
        if (member && !dwarf_hasattr(&child, DW_AT_declaration))
            hash = XXH3_64bits_withSeed(member, strlen(member), hash);
    }
    return hash;
}

/* A class without a name takes that of its typedef, `alias`. */
static struct type *find_class(struct types *types, Dwarf_Die *die, Dwarf_Die *alias, unsigned depth)
{
    const char *name = qualified_name(types, dwarf_diename(die) || !alias ? die : alias);
    uint64_t identity = name ? identity_of(die, name) : (uintptr_t)die->addr;
    bool is_new;
    uint32_t id = intern(&types->by_identity, struct known_type, &identity, &is_new);
    if (is_new) {
        AUTO_TEXT scope = {0};
        if (!name)
            add_scope_of(&types->index, die, &scope);
        struct type class = {dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT,
                             name,
                             size_of(die),
                             stated_alignment(die),
                             .is_library = is_library_name(name ? name : text_string(&scope)),
                             .die = *die};
        Dwarf_Die held;
        struct type *type = find_stored_type(&class, &held) ? describe(types, &held, depth + 1) : NULL;
        type = type ? type : describe_class(types, class, depth);
        interned(&types->by_identity, struct known_type, id)->type = type;
    }
    return interned(&types->by_identity, struct known_type, id)->type;
}

static struct type *describe_scalar(struct types *types, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    uint64_t encoding = 0;
    die_number(die, DW_AT_encoding, &encoding);
    bool is_pointer =
        tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
    uint64_t size = size_of(die);
    if (!size && (is_pointer || tag == DW_TAG_ptr_to_member_type))
        size = POINTER_SIZE;
    enum type_kind kind = is_pointer ? TYPE_POINTER : encoding == DW_ATE_float ? TYPE_FLOAT : TYPE_INTEGER;
    return size ? new_type(types,
                           (struct type){kind, .size = size, .alignment = MIN(size & -size, 16), .die = *die})
                : NULL;
}

static struct type *describe_new(struct types *types, Dwarf_Die *die, unsigned depth)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (dwarf_peel_type(die, &type) != 0)
        return NULL;
    if (dwarf_attr(&type, DW_AT_signature, &attribute) && !dwarf_formref_die(&attribute, &type))
        return NULL;
    bool takes_alias =
        dwarf_tag(die) == DW_TAG_typedef && is_class_tag(dwarf_tag(&type)) && !dwarf_diename(&type);
    Dwarf_Die inner;
    if (type.addr != die->addr && die_reference(die, DW_AT_type, &inner) &&
        (!takes_alias || dwarf_tag(&inner) == DW_TAG_typedef))
        return describe(types, &inner, depth + 1);
    find_definition(&types->index, &type);
    if (is_class_tag(dwarf_tag(&type)))
        return dwarf_hasattr(&type, DW_AT_declaration)
                   ? NULL
                   : find_class(types, &type, takes_alias ? die : NULL, depth);
    return dwarf_tag(&type) == DW_TAG_array_type ? describe_array(types, &type, depth)
                                                 : describe_scalar(types, &type);
}

static struct type *describe(struct types *types, Dwarf_Die *die, unsigned depth)
{
    if (depth > 3 * MAX_DEPTH)
        return NULL;
    bool is_new;
    uint32_t id = intern(&types->by_die, struct known_type, &(uint64_t){(uintptr_t)die->addr}, &is_new);
    if (is_new) {
        struct type *type = describe_new(types, die, depth);
        interned(&types->by_die, struct known_type, id)->type = type;
    }
    return interned(&types->by_die, struct known_type, id)->type;
}

struct type *type_of(struct types *types, Dwarf_Die *typed)
{
    return describe_type_of(types, typed, 0);
}

struct type *type_from(struct types *types, Dwarf_Die *die)
{
    return describe(types, die, 0);
}

struct type *pointer_to(struct types *types, struct type *pointee)
{
    struct known_type *known =
        intern_item(&types->pointers, struct known_type, &(uint64_t){(uintptr_t)pointee}, NULL);
    if (!known->type)
        known->type =
            new_type(types, (struct type){TYPE_POINTER, .size = POINTER_SIZE, .alignment = POINTER_SIZE,
                                          .element = pointee, .has_pointee = true});
    return known->type;
}

struct type *pointee_of(struct types *types, struct type *pointer)
{
    if (!pointer->has_pointee) {
        pointer->has_pointee = true;
        pointer->element = type_of(types, &pointer->die);
    }
    return pointer->element;
}

void types_free(struct types *types)
{
    dwarf_index_free(&types->index);
    arena_free(&types->arena);
    string_pool_free(&types->names);
    interner_free(&types->by_die);
    interner_free(&types->by_identity);
    interner_free(&types->pointers);
    interner_free(&types->nodes);
}
