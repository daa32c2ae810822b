#include "symbols/data_types.h"

#include <dwarf.h>

#include "symbols/type_definitions.h"

enum { MAX_DEPTH = 100, MAX_DIMENSIONS = 16 };

/* The size of what reaches to the end of whatever holds it. */
#define OPEN_ENDED (UINT64_C(1) << 60)

struct known_type {
    const void *die;
    uint32_t id; /* 0 while it is being described, so that damaged DWARF cannot make a cycle */
};

struct typing {
    struct data_layout *layout;
    struct interner known;
    struct type_definitions definitions;
    size_t untyped;
    bool into_functions;
};

struct field_list {
    struct type_field *items;
    size_t count, capacity;
};

static uint32_t describe_type(struct typing *typing, Dwarf_Die *type, int depth);

static bool type_of(struct typing *typing, Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) ||
        dwarf_peel_type(type, type) != 0)
        return false;
    if (dwarf_attr(type, DW_AT_signature, &attribute))
        return dwarf_formref_die(&attribute, type);
    find_definition(&typing->definitions, type);
    return true;
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 && size < OPEN_ENDED ? size : 0;
}

static uint32_t describe_array(struct typing *typing, Dwarf_Die *array, int depth)
{
    Dwarf_Die element;
    Dwarf_Die child;
    Dwarf_Word counts[MAX_DIMENSIONS] = {0};
    size_t dimensions = 0;
    if (!type_of(typing, array, &element))
        return 0;
    for (int status = dwarf_child(array, &child); status == 0 && dimensions < MAX_DIMENSIONS;
         status = dwarf_siblingof(&child, &child)) {
        Dwarf_Word *count = &counts[dimensions++];
        if (!number_of(&child, DW_AT_count, count) && number_of(&child, DW_AT_upper_bound, count))
            (*count)++;
    }
    uint32_t inner = describe_type(typing, &element, depth + 1);
    uint64_t stride = size_of(&element);
    for (dimensions = MAX(dimensions, 1); dimensions; stride *= counts[--dimensions]) {
        if (!stride || stride >= OPEN_ENDED)
            return 0;
        uint32_t type = ++typing->layout->type_count;
        vec_push(&typing->layout->fields, (struct type_field){type, inner, 0, OPEN_ENDED, stride, NULL});
        inner = type;
    }
    return inner;
}

/* Fails for a static member and for a virtual base, which have no fixed place. */
static bool place_member(Dwarf_Die *member, struct type_field *field)
{
    Dwarf_Word bit;
    Dwarf_Word bits;
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (number_of(member, DW_AT_data_bit_offset, &bit) && number_of(member, DW_AT_bit_size, &bits)) {
        field->start = bit / 8;
        field->size = (bit % 8 + bits + 7) / 8;
        return true;
    }
    if (!dwarf_attr(member, DW_AT_data_member_location, &attribute))
        return !dwarf_hasattr(member, DW_AT_declaration) && !dwarf_hasattr(member, DW_AT_external);
    if (dwarf_formudata(&attribute, &field->start) != 0) {
        if (dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1 ||
            ops[0].atom != DW_OP_plus_uconst)
            return false;
        field->start = ops[0].number;
    }
    /* DWARF 4 counts a bit-field from the top of its storage unit. */
    if (number_of(member, DW_AT_bit_offset, &bit) && number_of(member, DW_AT_bit_size, &bits) &&
        bit + bits <= field->size * 8) {
        uint64_t first = field->size * 8 - bit - bits;
        field->start += first / 8;
        field->size = (first % 8 + bits + 7) / 8;
    }
    return true;
}

static void add_member(struct typing *typing, Dwarf_Die *member, struct field_list *fields, int depth)
{
    Dwarf_Die type;
    if (!type_of(typing, member, &type))
        return;
    struct type_field field = {.type = (uint32_t)fields->count, .size = size_of(&type)};
    if (!place_member(member, &field) || field.start >= OPEN_ENDED)
        return;
    const char *name = dwarf_tag(member) == DW_TAG_member ? dwarf_diename(member) : NULL;
    AUTO_FREE char *step = xformat("%s%s", name ? "." : "", name ? name : "");
    field.name = arena_text(&typing->layout->names, span_of(step));
    field.inner = describe_type(typing, &type, depth + 1);
    if (name || field.inner) /* an empty base class takes no room */
        vec_push(fields, field);
}

/* Of members that start together, as in a union, the largest and then the first names the bytes. */
static int by_start_then_largest(const void *left, const void *right)
{
    const struct type_field *a = left;
    const struct type_field *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->type, b->type);
}

static uint32_t describe_struct(struct typing *typing, Dwarf_Die *type, int depth)
{
    AUTO_VEC struct field_list fields = {0};
    Dwarf_Die child;
    for (int status = dwarf_child(type, &child); status == 0; status = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_member || dwarf_tag(&child) == DW_TAG_inheritance)
            add_member(typing, &child, &fields, depth);
    if (!fields.count)
        return 0;
    vec_sort(&fields, by_start_then_largest);
    uint32_t id = ++typing->layout->type_count;
    for (size_t i = 0, next = 0; i < fields.count; i = next) {
        struct type_field field = fields.items[i];
        while (next < fields.count && fields.items[next].start == field.start)
            next++;
        uint64_t room = next < fields.count ? fields.items[next].start - field.start : OPEN_ENDED;
        field.size = field.size ? MIN(field.size, room) : room;
        field.type = id;
        vec_push(&typing->layout->fields, field);
    }
    return id;
}

/* Returns 0 for a type without parts. */
static uint32_t describe_type(struct typing *typing, Dwarf_Die *type, int depth)
{
    int tag = dwarf_tag(type);
    bool has_members = tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
    if ((!has_members && tag != DW_TAG_array_type) || depth > MAX_DEPTH)
        return 0;
    bool added;
    uint32_t known = intern(&typing->known, struct known_type, &type->addr, &added);
    if (added) {
        uint32_t id =
            has_members ? describe_struct(typing, type, depth) : describe_array(typing, type, depth);
        interned(&typing->known, struct known_type, known)->id = id;
    }
    return interned(&typing->known, struct known_type, known)->id;
}

static bool fixed_address_of(Dwarf_Die *variable, Dwarf_Addr *address)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) || dwarf_getlocation(&location, &ops, &count) != 0 ||
        count != 1)
        return false;
    *address = ops[0].number;
    if (ops[0].atom == DW_OP_addrx || ops[0].atom == DW_OP_GNU_addr_index)
        return dwarf_getlocation_attr(&location, ops, &indexed) == 0 &&
               dwarf_formaddr(&indexed, address) == 0;
    return ops[0].atom == DW_OP_addr;
}

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct typed_variable *)a)->address, ((const struct typed_variable *)b)->address);
}

static void consider_variable(struct typing *typing, Dwarf_Die *die)
{
    struct data_layout *layout = typing->layout;
    struct typed_variable wanted = {0};
    Dwarf_Die type;
    if (!fixed_address_of(die, &wanted.address))
        return;
    struct typed_variable *variable =
        bsearch(&wanted, layout->variables.items, layout->variables.count, sizeof wanted, by_address);
    if (!variable || variable->type || !type_of(typing, die, &type))
        return;
    uint32_t id = describe_type(typing, &type, 0);
    variable->type = id ? id : ++layout->type_count;
    typing->untyped--;
}

static void search_children(struct typing *typing, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0 && typing->untyped;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if (tag == DW_TAG_variable)
            consider_variable(typing, &child);
        else if (depth < MAX_DEPTH &&
                 (tag == DW_TAG_namespace || tag == DW_TAG_module || (is_code && typing->into_functions)))
            search_children(typing, &child, depth + 1);
    }
}

/* A union's lesser members were described in vain. A type's fields come after those of the types in it. */
static void drop_unused_types(struct data_layout *layout)
{
    AUTO_FREE bool *is_used = xcalloc((size_t)layout->type_count + 1, sizeof *is_used);
    vec_each (variable, &layout->variables)
        is_used[variable->type] = true;
    for (size_t i = layout->fields.count; i > 0; i--)
        is_used[layout->fields.items[i - 1].inner] |= is_used[layout->fields.items[i - 1].type];
    size_t kept = 0;
    vec_each (field, &layout->fields)
        if (is_used[field->type])
            layout->fields.items[kept++] = *field;
    layout->fields.count = kept;
}

/* Functions are searched for their static variables only if some are left over. */
void find_data_types(Dwarf *dwarf, struct data_layout *layout)
{
    struct typing typing = {.layout = layout, .definitions.dwarf = dwarf, .untyped = layout->variables.count};
    for (int pass = 0; pass < 2; pass++) {
        typing.into_functions = pass;
        Dwarf_Die top;
        Dwarf_Die split;
        uint8_t type;
        for (Dwarf_CU *unit = NULL;
             typing.untyped && dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, &split) == 0;)
            if (type == DW_UT_compile || type == DW_UT_partial || (type == DW_UT_skeleton && split.addr))
                search_children(&typing, type == DW_UT_skeleton ? &split : &top, 0);
    }
    drop_unused_types(layout);
    interner_free(&typing.known);
    type_definitions_free(&typing.definitions);
}

void data_layout_free(struct data_layout *layout)
{
    vec_free(&layout->variables);
    vec_free(&layout->fields);
    arena_free(&layout->names);
}
