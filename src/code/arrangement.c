#include "code/arrangement.h"

#include <dwarf.h>

#include "code/dialects.h"
#include "code/library_types.h"
#include "model/toolchains.h"

/* Before C99, an array of any length at a struct's end stood for an open one. Short ones still do. */
enum { MOST_ELEMENTS_OF_OPEN_ARRAY = 8 };

/* dwarf_decl_file() takes file 0 for none, and fails an assertion on split units. */
const char *defining_file(const struct type *type)
{
    Dwarf_Die die = type->die;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (!die.addr || dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, number, NULL, NULL);
}

bool is_foreign_type(const struct type *type)
{
    return type->is_library || is_toolchain_file(defining_file(type));
}

uint64_t data_end_of(const struct type *type)
{
    uint64_t end = 0;
    members_each (member, type) {
        uint64_t size =
            member->is_base && has_members(member->type) ? data_end_of(member->type) : member->size;
        end = size ? MAX(end, member->offset + size) : end;
    }
    return end;
}

/* Two empty objects of one type cannot share an address, so where they go depends on each other. */
static bool starts_empty(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    members_each (member, type)
        if (!member->offset && (member->is_base || member == type->members) && starts_empty(member->type))
            return true;
    return has_members(type) && !type->member_count;
}

/* The fewest elements of an array that the type ends in; UINT64_MAX if it ends in none. */
static uint64_t trailing_elements(const struct type *type, int *steps)
{
    enum { MOST_STEPS = 4096 };
    Dwarf_Die die = type->die;
    if (type->kind == TYPE_ARRAY)
        return dwarf_hasattr(&die, DW_AT_GNU_vector) ? UINT64_MAX : type->size / type->element->size;
    uint64_t fewest = UINT64_MAX;
    bool is_foreign = type->member_count && is_foreign_type(type);
    members_each (member, type) {
        bool is_last = type->kind == TYPE_UNION || member == type->members + type->member_count - 1;
        uint64_t elements = is_last && !is_foreign && ++*steps < MOST_STEPS
                                ? trailing_elements(member->type, steps)
                                : UINT64_MAX;
        fewest = MIN(fewest, elements);
    }
    return type->is_open_ended ? 0 : fewest;
}

static enum member_role role_of(const struct type *type, const struct type_member *member)
{
    if (member->is_base || member->is_artificial)
        return ROLE_FRONT;
    uint64_t elements = member == type->members + type->member_count - 1
                            ? trailing_elements(member->type, &(int){0})
                            : UINT64_MAX;
    if (elements != UINT64_MAX)
        return elements <= MOST_ELEMENTS_OF_OPEN_ARRAY ? ROLE_OPEN_END : ROLE_LAST;
    /* This is how C derives one struct from another, and casts between them. */
    bool is_header = !member->offset && member->type->member_count && !member->type->is_library;
    return is_header ? ROLE_FIRST : ROLE_FREE;
}

/* An anonymous struct or union goes by the names of its members. */
static void add_names(const struct type_member *member, struct text *names)
{
    enum { LONGEST = 4096 };
    if (member->name)
        text_add_item(names, ", ", member->name);
    members_each (inner, member->type)
        if (!member->name && names->count < LONGEST)
            add_names(inner, names);
}

static struct member_row row_of(const struct type *type, const struct type_member *member,
                                struct arena *texts)
{
    AUTO_TEXT names = {0};
    enum member_role role = role_of(type, member);
    if (role != ROLE_FRONT)
        add_names(member, &names);
    uint64_t size = member->is_base && has_members(member->type) ? data_end_of(member->type) : member->size;
    return (struct member_row){.number = (uint32_t)(member - type->members),
                               .name = names.count ? arena_text(texts, span_of(text_string(&names))) : NULL,
                               .role = role,
                               .is_bits = member->bits != 0,
                               .first_bit = 8 * member->offset + member->first_bit,
                               .bits = member->bits ? member->bits : 8 * size,
                               .alignment = member->alignment.least,
                               .most_alignment = member->alignment.most};
}

/* Members go into a base class's padding unless that is plain old data, which only the first one's offset
 * tells. */
static struct bounds front_of(const struct type *type, const struct member_order *members)
{
    struct bounds front = {0};
    vec_each (row, members) {
        const struct type_member *member = &type->members[row->number];
        if (row->role == ROLE_FRONT && row->bits)
            front = (struct bounds){MAX(front.least, member->offset + row->bits / 8),
                                    MAX(front.most, member->offset + member->size)};
    }
    vec_each (row, members) {
        uint64_t offset = row->first_bit / 8;
        if (row->role != ROLE_FRONT && front.least < front.most)
            return (struct bounds){MAX(front.least, offset + 1 - MIN(offset + 1, row->most_alignment)),
                                   MIN(front.most, offset)};
    }
    return front;
}

static bool follows_the_rules(const struct type *type, const struct arrangement *a)
{
    bool has_empty_base = false;
    bool has_empty_start = false;
    members_each (member, type) {
        if (member->type->is_opaque)
            return false;
        *(member->is_base ? &has_empty_base : &has_empty_start) |= starts_empty(member->type);
    }
    AUTO_VEC struct member_order placed = {0};
    vec_each (member, &a->members)
        vec_push(&placed, *member);
    bool follows = place_members(&placed, a->front.least, a->alignment.least, false) == type->size;
    for (size_t i = 0; i < placed.count; i++)
        follows &= placed.items[i].first_bit == a->members.items[i].first_bit;
    Dwarf_Die die = type->die;
    return follows && a->front.least <= a->front.most && !(has_empty_base && has_empty_start) &&
           !type->has_virtual_base && dialect_of(&die).places_as_declared;
}

/* Markers and explicit padding show that the code relies on where the other members lie. */
static bool is_laid_out_on_purpose(const struct type *type)
{
    members_each (member, type) {
        bool is_marker = member->type->kind == TYPE_ARRAY && !member->size && !member->is_open_ended;
        if (is_marker || member->is_variant || (member->name && is_filler_name(member->name)))
            return true;
    }
    return false;
}

/* gcc states an alignment for a struct whose member has one, so it is surely the struct's own only if it is
 * larger. */
static struct bounds own_alignment(const struct type *type)
{
    struct bounds inherited = {1, 1};
    members_each (member, type)
        inherited = (struct bounds){MAX(inherited.least, member->alignment.least),
                                    MAX(inherited.most, member->alignment.most)};
    Dwarf_Die die = type->die;
    bool may_have_own = dwarf_hasattr(&die, DW_AT_alignment) || type->alignment.most > inherited.least;
    return (struct bounds){type->alignment.least > inherited.least ? type->alignment.least : 1,
                           may_have_own ? type->alignment.most : 1};
}

void find_arrangement(const struct type *type, struct arena *texts, struct arrangement *arrangement)
{
    arrangement->freedom = FREEDOM_NONE;
    if (type->kind != TYPE_STRUCT || is_foreign_type(type) || is_laid_out_on_purpose(type))
        return;
    members_each (member, type)
        vec_push(&arrangement->members, row_of(type, member, texts));
    arrangement->front = front_of(type, &arrangement->members);
    arrangement->alignment = own_alignment(type);
    arrangement->freedom = follows_the_rules(type, arrangement) ? FREEDOM_TO_ORDER : FREEDOM_TO_SPLIT;
}
