/* Reads a class's members: where each lies, how it is aligned, and what DWARF leaves unsaid about it. */
#include <dwarf.h>
#include <xxhash.h>

#include "code/dialects.h"
#include "code/types.h"

enum { MAX_DEPTH = 100, MOST_ALIGNMENT = 1 << 20, WIDEST_SCALAR = 16 };

struct member_list {
    struct type_member *items;
    size_t count, capacity;
    bool has_virtual_base;
};

static uint64_t lowest_bit(uint64_t number)
{
    return number ? MIN(number & -number, MOST_ALIGNMENT) : MOST_ALIGNMENT;
}

/* A stated alignment below the natural one lowers that in a typedef or with `packed`, and else does nothing.
 */
static struct bounds with_stated(struct bounds natural, Dwarf_Die *die)
{
    uint64_t stated;
    if (!die_number(die, DW_AT_alignment, &stated) || !stated || stated > MOST_ALIGNMENT)
        return natural;
    return (struct bounds){stated, MAX(stated, natural.most)};
}

/* Typedefs and _Atomic are looked through for the type, but they have a say in its alignment. */
static struct bounds alignment_as_declared(Dwarf_Die *declared, const struct type *type, int depth)
{
    int tag = dwarf_tag(declared);
    Dwarf_Die inner;
    bool is_array =
        tag == DW_TAG_array_type && type->kind == TYPE_ARRAY && !dwarf_hasattr(declared, DW_AT_GNU_vector);
    bool wraps = is_array || tag == DW_TAG_typedef || tag == DW_TAG_const_type ||
                 tag == DW_TAG_volatile_type || tag == DW_TAG_atomic_type;
    if (!wraps || depth == MAX_DEPTH || !die_reference(declared, DW_AT_type, &inner))
        return type->alignment;
    while (is_array && type->element->kind == TYPE_ARRAY && type->element->die.addr == type->die.addr)
        type = type->element;
    struct bounds alignment = alignment_as_declared(&inner, is_array ? type->element : type, depth + 1);
    if (tag == DW_TAG_atomic_type && type->size <= WIDEST_SCALAR) {
        bool is_whole = lowest_bit(type->size) == type->size; /* clang pads any other, and gcc does not */
        alignment.least = is_whole ? MAX(alignment.least, type->size) : alignment.least;
        alignment.most = MAX(alignment.most, is_whole ? type->size : WIDEST_SCALAR);
    }
    return with_stated(alignment, declared);
}

static void place_bits(struct type_member *member, uint64_t first, uint64_t bits)
{
    member->offset += first / 8;
    member->size = (first % 8 + bits + 7) / 8;
    member->first_bit = first % 8;
    member->bits = bits;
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

static bool place_in_block(Dwarf_Die *block, Dwarf_Die *variable, struct type_member *member)
{
    uint64_t start;
    bool is_placed = fixed_address(block, &start) && fixed_address(variable, &member->offset);
    member->offset -= is_placed ? start : 0;
    return is_placed;
}

static struct type *opaque_type(struct types *types, Dwarf_Die *declared)
{
    AUTO_TEXT name = {0};
    spell_type(&types->index, declared, &name);
    return new_type(types,
                    (struct type){TYPE_INTEGER, .identity = XXH3_64bits(text_string(&name), name.count),
                                  .alignment = {1, MOST_ALIGNMENT}, .is_opaque = true, .die = *declared});
}

static void add_members(struct types *types, Dwarf_Die *parent, struct member_list *members, unsigned depth)
{
    Dwarf_Die child;
    dwarf_each (child, parent) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < MAX_DEPTH)
            add_members(types, &child, members, depth + 1);
        bool is_common = tag == DW_TAG_variable && dwarf_tag(parent) == DW_TAG_common_block;
        tag = is_common ? DW_TAG_member : tag;
        struct type_member member = {.name = tag == DW_TAG_member ? dwarf_diename(&child) : NULL,
                                     .is_base = tag == DW_TAG_inheritance,
                                     .is_variant = !is_common && !is_class_tag(dwarf_tag(parent))};
        if ((tag != DW_TAG_member && !member.is_base) || dwarf_hasattr(&child, DW_AT_declaration) ||
            !die_reference(&child, DW_AT_type, &member.declared))
            continue;
        member.type = describe_type_of(types, &child, depth);
        member.type = member.type ? member.type : opaque_type(types, &member.declared);
        member.size = member.type->size;
        member.is_artificial = dwarf_hasattr(&child, DW_AT_artificial);
        member.alignment = with_stated(alignment_as_declared(&member.declared, member.type, 0), &child);
        bool is_placed =
            (is_common ? place_in_block(parent, &child, &member) : place_member(&child, &member)) &&
            member.offset < OPEN_ENDED;
        if (is_placed)
            vec_push(members, member);
        members->has_virtual_base |= member.is_base && (!is_placed || member.type->has_virtual_base);
    }
}

/* What has no known size takes all the room up to the next member. */
static void size_opaque_member(struct type_member *member, const struct member_list *members,
                               const struct type *class)
{
    uint64_t end = MAX(class->size, member->offset);
    vec_each (other, members)
        if (class->kind == TYPE_STRUCT && !member->is_variant && !(other->is_base && other->size == 1) &&
            (other->offset > member->offset || (other->offset == member->offset && other > member)))
            end = MIN(end, other->offset);
    member->size = member->bits ? member->size : end - member->offset;
    member->type->size = member->size;
}

/* Before C99 an open array was declared with one element. Within a struct, one of none only marks a place. */
static void open_last_member(struct types *types, struct type *type)
{
    struct type_member *last = &type->members[type->member_count - 1];
    if (type->kind == TYPE_STRUCT && !type->is_library && last->type->kind == TYPE_ARRAY &&
        last->size == last->type->element->size) {
        last->type = new_type(types, *last->type);
        last->type->is_open_ended = true;
    }
    for (struct type_member *member = type->members; member <= last; member++) {
        bool is_at_end = true;
        for (const struct type_member *other = type->members; member->type->is_open_ended && other <= last;
             other++)
            is_at_end &= type->kind == TYPE_UNION || other == member || other->offset < member->offset ||
                         (other < member && other->offset == member->offset);
        member->is_open_ended = member->type->is_open_ended && is_at_end;
        type->is_open_ended |= member->is_open_ended;
    }
}

/* Offsets and the size bound what DWARF does not state: that a class is packed, or an unstated `alignas`. */
static void bound_alignments(struct type *type)
{
    bool may_be_more = dialect_of(&type->die).may_omit_alignments;
    uint64_t most = lowest_bit(type->size);
    struct bounds whole = {1, may_be_more && most >= WIDEST_SCALAR ? most : 1};
    bool is_packed = false;
    for (size_t i = 0; i < type->member_count; i++) {
        struct type_member *member = &type->members[i];
        uint64_t allowed = member->bits ? most : MIN(most, lowest_bit(member->offset));
        is_packed |= member->alignment.least > allowed;
        member->alignment.most = may_be_more && allowed >= WIDEST_SCALAR && !member->bits
                                     ? allowed
                                     : MIN(member->alignment.most, allowed);
        member->alignment.most = MAX(member->alignment.most, member->alignment.least);
        whole = (struct bounds){MAX(whole.least, member->alignment.least),
                                MAX(whole.most, member->alignment.most)};
    }
    whole =
        (struct bounds){is_packed ? 1 : whole.least, type->has_virtual_base ? most : MIN(whole.most, most)};
    struct bounds stated = with_stated(whole, &type->die);
    type->alignment = (struct bounds){MAX(whole.least, stated.least), stated.most};
}

struct type *describe_members(struct types *types, struct type class, unsigned depth)
{
    AUTO_VEC struct member_list members = {0};
    add_members(types, &class.die, &members, depth);
    class.has_virtual_base = members.has_virtual_base;
    class.holds_own = !class.is_library && members.count;
    if (dwarf_tag(&class.die) == DW_TAG_common_block && members.count)
        class.size = vec_last(&members)->offset + vec_last(&members)->size;
    vec_each (member, &members) {
        if (member->type->is_opaque)
            size_opaque_member(member, &members, &class);
        class.height = MAX(class.height, member->type->height + 1);
        class.holds_own |= member->type->holds_own && member->type->size > 1; /* a comparator takes no room */
        uint64_t place =
            hash_mix(hash_mix(class.identity, member->offset), member->type->identity + member->bits);
        /* gcc and clang call the pointer to the virtual functions differently. */
        class.identity = member->is_artificial ? class.identity
                         : member->name ? XXH3_64bits_withSeed(member->name, strlen(member->name), place)
                                        : place;
    }
    if (members.count) {
        size_t bytes = members.count * sizeof *members.items;
        class.members = memcpy(arena_alloc(&types->arena, bytes), members.items, bytes);
        class.member_count = members.count;
        open_last_member(types, &class);
    }
    bound_alignments(&class);
    return new_type(types, class);
}
