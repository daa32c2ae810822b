#include "code/types.h"

#include <dwarf.h>
#include <xxhash.h>

#include "code/dialects.h"
#include "code/library_types.h"

enum { MAX_DEPTH = 100, MAX_DIMENSIONS = 16, POINTER_SIZE = 8, WIDEST_SCALAR = 16 };

struct known_type {
    uint64_t key;
    struct type *type; /* NULL while it is being described, so that damaged DWARF cannot make a cycle */
};

static struct type *describe(struct types *types, Dwarf_Die *die, unsigned depth);

struct type *describe_type_of(struct types *types, Dwarf_Die *typed, unsigned depth)
{
    Dwarf_Die type;
    return die_reference(typed, DW_AT_type, &type) ? describe(types, &type, depth + 1) : NULL;
}

struct type *new_type(struct types *types, struct type type)
{
    return type.height > MAX_DEPTH ? NULL
                                   : memcpy(arena_alloc(&types->arena, sizeof type), &type, sizeof type);
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 && size < OPEN_ENDED ? size : 0;
}

static uint64_t word_size_of(Dwarf_Die *die)
{
    uint8_t size = POINTER_SIZE;
    Dwarf_Die unit;
    dwarf_diecu(die, &unit, &size, NULL);
    return size;
}

static struct type *array_of(struct types *types, struct type *element, struct dimension dimension,
                             Dwarf_Die *die)
{
    if (!element || !element->size || dimension.count >= OPEN_ENDED / element->size)
        return NULL;
    struct type array = {TYPE_ARRAY,
                         .identity = hash_mix(element->identity, dimension.count),
                         .size = dimension.count * element->size,
                         .alignment = element->alignment,
                         .is_open_ended = !dimension.count,
                         .holds_own = element->holds_own,
                         .element = element,
                         .first_index = dimension.first,
                         .die = *die,
                         .height = element->height + 1};
    if (dwarf_hasattr(die, DW_AT_GNU_vector) &&
        array.size) /* a wide one's depends on the compiler's options */
        array.alignment =
            (struct bounds){MIN(array.size & -array.size, WIDEST_SCALAR), array.size & -array.size};
    return new_type(types, array);
}

/* With a data location, the bytes at hand are a descriptor and not the elements; with a stride, those have
 * gaps. */
static struct type *describe_array(struct types *types, Dwarf_Die *array, unsigned depth)
{
    Dwarf_Die child;
    struct dimension dimensions[MAX_DIMENSIONS] = {0};
    size_t count = 0;
    dwarf_each (child, array) {
        if (count == MAX_DIMENSIONS || dwarf_hasattr(&child, DW_AT_byte_stride))
            return NULL;
        dimensions[count++] = dimension_of(&child);
    }
    if (dwarf_hasattr(array, DW_AT_data_location) || dwarf_hasattr(array, DW_AT_bit_stride))
        return NULL;
    count = MAX(count, 1);
    uint64_t order = dialect_of(array).is_column_major ? DW_ORD_col_major : DW_ORD_row_major;
    die_number(array, DW_AT_ordering, &order);

    struct type *type = describe_type_of(types, array, depth);
    for (size_t i = 0; type && i < count; i++) { /* from the fastest index to the slowest */
        type = array_of(types, type, dimensions[order == DW_ORD_col_major ? i : count - 1 - i], array);
        if (type)
            type->is_column = order == DW_ORD_col_major && i + 1 < count;
    }
    return type;
}

/* A class without a name takes that of its typedef, `alias`. */
static struct type *describe_class(struct types *types, Dwarf_Die *die, Dwarf_Die *alias, unsigned depth)
{
    Dwarf_Die *named = dwarf_diename(die) || !alias ? die : alias;
    struct type class = {dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT, .size = size_of(die),
                         .die = *die};
    AUTO_TEXT name = {0};
    add_scope_of(&types->index, named, &name);
    size_t scope_length = name.count;
    add_own_name(&types->index, named, &name);
    if (name.count > scope_length) {
        class.name = string_pool_text(&types->names, string_pool_id(&types->names, text_string(&name)));
        class.own_name = class.name + scope_length;
    }
    class.is_library = is_library_name(text_string(&name));
    class.identity = XXH3_64bits_withSeed(text_string(&name), name.count, class.size);

    Dwarf_Die held;
    struct type *type = find_stored_type(&class, &held) ? describe(types, &held, depth + 1) : NULL;
    return type ? type : describe_members(types, class, depth);
}

/* By name, since one unit may only declare what another describes. */
static uint64_t identity_of_target(Dwarf_Die *pointer)
{
    Dwarf_Die type = *pointer;
    uint64_t hash = 0;
    const char *name = NULL;
    for (int depth = 0; depth < MAX_DEPTH && die_reference(&type, DW_AT_type, &type); depth++) {
        follow_signature(&type);
        int tag = dwarf_tag(&type);
        hash += tag == DW_TAG_pointer_type;
        name = (is_class_tag(tag) || tag == DW_TAG_typedef) && dwarf_diename(&type) ? dwarf_diename(&type)
                                                                                    : name;
        if (is_class_tag(tag))
            return name ? XXH3_64bits_withSeed(name, strcspn(name, "<"), hash) : hash;
    }
    return hash;
}

static struct type *describe_scalar(struct types *types, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    uint64_t encoding = 0;
    die_number(die, DW_AT_encoding, &encoding);
    bool is_pointer =
        tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
    uint64_t word = word_size_of(die);
    uint64_t size = size_of(die);
    if (!size && (is_pointer || tag == DW_TAG_unspecified_type))
        size = word;
    uint64_t alignment = encoding == DW_ATE_complex_float ? size / 2 : size;
    if (tag == DW_TAG_ptr_to_member_type) { /* one to a function also says how to adjust `this` */
        Dwarf_Die target;
        bool is_of_function = die_reference(die, DW_AT_type, &target) &&
                              dwarf_peel_type(&target, &target) == 0 &&
                              dwarf_tag(&target) == DW_TAG_subroutine_type;
        alignment = word;
        size = is_of_function ? 2 * word : word;
    }
    alignment = MIN(MAX(alignment & -alignment, 1), WIDEST_SCALAR);
    enum type_kind kind = is_pointer ? TYPE_POINTER : encoding == DW_ATE_float ? TYPE_FLOAT : TYPE_INTEGER;
    struct type scalar = {
        kind, .identity = hash_mix(hash_mix(kind, size), is_pointer ? identity_of_target(die) : 0),
        .size = size,
        /* Machines of 32 bits differ in how they align wider numbers. */
        .alignment = {word < POINTER_SIZE ? MIN(alignment, MAX(word, 1)) : alignment, alignment},
        .die = *die};
    return size ? new_type(types, scalar) : NULL;
}

static struct type *describe_new(struct types *types, Dwarf_Die *die, unsigned depth)
{
    Dwarf_Die type;
    if (dwarf_tag(die) == DW_TAG_common_block)
        return describe_class(types, die, NULL, depth);
    if (dwarf_peel_type(die, &type) != 0)
        return NULL;
    follow_signature(&type);
    int tag = dwarf_tag(&type);
    bool takes_alias = dwarf_tag(die) == DW_TAG_typedef && is_class_tag(tag) && !dwarf_diename(&type);
    Dwarf_Die inner;
    if (type.addr != die->addr && dwarf_tag(die) != tag && die_reference(die, DW_AT_type, &inner) &&
        (!takes_alias || dwarf_tag(&inner) == DW_TAG_typedef))
        return describe(types, &inner, depth + 1);
    if (!is_class_tag(tag))
        return tag == DW_TAG_array_type ? describe_array(types, &type, depth) : describe_scalar(types, &type);
    if (dwarf_hasattr(&type, DW_AT_declaration) && !find_definition(&types->index, &type))
        return NULL;
    return takes_alias || type.addr == die->addr
               ? describe_class(types, &type, takes_alias ? die : NULL, depth)
               : describe(types, &type, depth + 1);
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
        if (type && type->name && dwarf_tag(die) == DW_TAG_typedef)
            vec_push(&types->typedefs, (struct type_alias){type, *die});
    }
    return interned(&types->by_die, struct known_type, id)->type;
}

struct type *type_of(struct types *types, Dwarf_Die *typed)
{
    return describe_type_of(types, typed, 0);
}

struct type *type_of_variable(struct types *types, Dwarf_Die *variable)
{
    return dwarf_tag(variable) == DW_TAG_common_block ? describe(types, variable, 0)
                                                      : type_of(types, variable);
}

struct type *type_from(struct types *types, Dwarf_Die *die)
{
    return describe(types, die, 0);
}

static void read_typedefs_in(struct types *types, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    Dwarf_Die class;
    dwarf_each (child, scope) {
        if (dwarf_tag(&child) == DW_TAG_namespace && depth < MAX_DEPTH)
            read_typedefs_in(types, &child, depth + 1);
        else if (dwarf_tag(&child) == DW_TAG_typedef && dwarf_peel_type(&child, &class) == 0 &&
                 is_class_tag(dwarf_tag(&class)) &&
                 intern_find(&types->by_die, struct known_type, &(uint64_t){(uintptr_t) class.addr}))
            type_from(types, &child);
    }
}

void read_typedefs(struct types *types, Dwarf_CU *unit)
{
    Dwarf_Die root;
    if (dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL))
        read_typedefs_in(types, &root, 0);
}

struct type *pointer_to(struct types *types, struct type *pointee)
{
    struct known_type *known =
        intern_item(&types->pointers, struct known_type, &(uint64_t){(uintptr_t)pointee}, NULL);
    if (!known->type)
        known->type = new_type(types, (struct type){TYPE_POINTER, .size = POINTER_SIZE,
                                                    .alignment = {POINTER_SIZE, POINTER_SIZE},
                                                    .element = pointee, .has_pointee = true});
    return known->type;
}

bool leads_to_void(Dwarf_Die *pointer)
{
    Dwarf_Die target;
    return dwarf_tag(pointer) == DW_TAG_pointer_type &&
           (!die_reference(pointer, DW_AT_type, &target) || dwarf_peel_type(&target, &target) == 1);
}

struct type *pointee_of(struct types *types, struct type *pointer)
{
    if (pointer->has_pointee)
        return pointer->element;
    if (!types->void_type)
        types->void_type =
            new_type(types, (struct type){TYPE_INTEGER, .size = 1, .alignment = {1, 1}, .is_void = true});
    pointer->has_pointee = true;
    pointer->element = leads_to_void(&pointer->die) ? types->void_type : type_of(types, &pointer->die);
    return pointer->element;
}

void types_free(struct types *types)
{
    dwarf_index_free(&types->index);
    arena_free(&types->arena);
    string_pool_free(&types->names);
    interner_free(&types->by_die);
    interner_free(&types->pointers);
    interner_free(&types->nodes);
    interner_free(&types->anchors);
    interner_free(&types->firsts);
    interner_free(&types->listed_units);
    vec_free(&types->typedefs);
}
