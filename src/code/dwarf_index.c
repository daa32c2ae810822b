#include "code/dwarf_index.h"

#include <dwarf.h>
#include <xxhash.h>

enum { MAX_DEPTH = 100, LARGE_DWARF = 32 << 20, MOST_HOMES = 4 };
enum reading { SHALLOW, INTO_FUNCTIONS };

struct indexed_unit {
    const Dwarf_CU *unit;
    bool is_read[2];
    struct ranged_dies functions;
};

/* A namespace or a class. A qualified name goes by its hash. */
struct scope {
    void *die;
    uint32_t outer;
    uint64_t hash;
};

struct keyed_die {
    uint64_t key;
    Dwarf_Die die;
};

struct name_list {
    uint64_t key;
    uint32_t first, last;
};

/* The first few units with methods of the classes of one name. */
struct class_homes {
    uint64_t key;
    Dwarf_CU *units[MOST_HOMES];
};

struct unit_walk {
    struct dwarf_index *index;
    struct ranged_dies *functions;
    enum reading reading;
    bool is_c; /* so its structs are no scopes */
};

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), result);
}

bool die_number(Dwarf_Die *die, unsigned attribute, uint64_t *number)
{
    Dwarf_Attribute found;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), number) == 0;
}

bool is_class_tag(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

void follow_signature(Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Die whole;
    if (dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), &whole))
        *type = whole;
}

static void add_ranges(struct ranged_dies *ranges, Dwarf_Die *die, const Dwarf_Die *found)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1) /* linkers put discarded code at 0 or 1 */
            vec_push(ranges, (struct ranged_die){start, end, *found});
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct ranged_die *)a)->start, ((const struct ranged_die *)b)->start);
}

static const struct ranged_die *last_from(const struct ranged_dies *ranges, uint64_t address)
{
    size_t low = 0;
    for (size_t high = ranges->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &ranges->items[low - 1] : NULL;
}

static bool find_in(const struct ranged_dies *ranges, uint64_t address, Dwarf_Die *die)
{
    const struct ranged_die *range = last_from(ranges, address);
    if (range && address < range->end)
        *die = range->die;
    return range && address < range->end;
}

enum storage { STORED_ELSEWHERE, STORED_STATIC, STORED_BY_THREAD };

static enum storage storage_of(Dwarf_Die *variable, uint64_t *address)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *ops;
    size_t count;
    Dwarf_Die first;
    if (dwarf_tag(variable) == DW_TAG_common_block && dwarf_child(variable, &first) == 0)
        variable = &first;
    if (!dwarf_attr(variable, DW_AT_location, &location) || dwarf_getlocation(&location, &ops, &count) != 0 ||
        !count)
        return STORED_ELSEWHERE;
    *address = ops->number;
    bool is_indexed = ops->atom == DW_OP_addrx || ops->atom == DW_OP_GNU_addr_index;
    if (is_indexed &&
        (dwarf_getlocation_attr(&location, ops, &indexed) != 0 || dwarf_formaddr(&indexed, address) != 0))
        return STORED_ELSEWHERE;
    if (count == 2 && (ops[1].atom == DW_OP_form_tls_address || ops[1].atom == DW_OP_GNU_push_tls_address) &&
        (ops->atom == DW_OP_const4u || ops->atom == DW_OP_const8u))
        return STORED_BY_THREAD;
    return count == 1 && (is_indexed || ops->atom == DW_OP_addr) ? STORED_STATIC : STORED_ELSEWHERE;
}

bool fixed_address(Dwarf_Die *variable, uint64_t *address)
{
    return storage_of(variable, address) == STORED_STATIC;
}

/* It differs from any address. */
static uint64_t key_of_declaration(const char *symbol)
{
    return XXH3_64bits(symbol, strlen(symbol)) | UINT64_C(1) << 62;
}

static bool declared_key(Dwarf_Die *variable, uint64_t *key)
{
    Dwarf_Attribute attribute;
    if (!dwarf_hasattr(variable, DW_AT_external))
        return false;
    const char *name =
        dwarf_formstring(dwarf_attr(variable, DW_AT_linkage_name, &attribute)) ?: dwarf_diename(variable);
    *key = name ? key_of_declaration(name) : 0;
    return name;
}

void index_variable(struct dwarf_index *index, Dwarf_Die *variable)
{
    uint64_t address;
    enum storage storage = storage_of(variable, &address);
    if (storage == STORED_BY_THREAD) {
        vec_push(&index->thread_variables, (struct ranged_die){address, 0, *variable});
    } else if (storage == STORED_STATIC || (index->is_large && declared_key(variable, &address))) {
        bool is_new;
        struct keyed_die *known = intern_item(&index->variables, struct keyed_die, &address, &is_new);
        if (is_new)
            known->die = *variable;
    }
}

static struct scope scope_at(const struct dwarf_index *index, uint32_t id)
{
    return id ? *interned(&index->scopes, struct scope, id) : (struct scope){0};
}

static uint64_t hash_in(const struct dwarf_index *index, uint32_t outer, const char *name)
{
    return XXH3_64bits_withSeed(name, strlen(name), scope_at(index, outer).hash);
}

static void add_named(struct dwarf_index *index, uint64_t key, const Dwarf_Die *die)
{
    vec_push(&index->named, (struct named_die){die->addr, 0});
    struct name_list *list = intern_item(&index->names, struct name_list, &key, NULL);
    *(list->last ? &index->named.items[list->last - 1].next : &list->first) = (uint32_t)index->named.count;
    list->last = (uint32_t)index->named.count;
}

static uint32_t add_scope(struct dwarf_index *index, Dwarf_Die *die, uint32_t outer)
{
    Dwarf_Attribute attribute;
    Dwarf_Die declaration;
    if (dwarf_formref_die(dwarf_attr(die, DW_AT_specification, &attribute),
                          &declaration)) /* outside its scope */
        outer = scope_at(index, intern_find(&index->scopes, struct scope, &declaration.addr)).outer;
    Dwarf_Die whole = *die;
    follow_signature(&whole);
    const char *name = dwarf_diename(&whole);
    /* What has no name cannot be referred to from another unit. */
    struct scope scope = {die->addr, outer, name ? hash_in(index, outer, name) : (uintptr_t)die->cu};
    bool is_new;
    uint32_t id = intern(&index->scopes, struct scope, &scope.die, &is_new);
    if (is_new)
        *interned(&index->scopes, struct scope, id) = scope;
    if (is_new && name && is_class_tag(dwarf_tag(die)) && !dwarf_hasattr(die, DW_AT_declaration) &&
        whole.addr == die->addr)
        add_named(index, scope.hash, die);
    return id;
}

static void add_function(const struct unit_walk *walk, Dwarf_Die *function, uint32_t scope)
{
    add_ranges(walk->functions, function, function);
    const char *name = scope || dwarf_hasattr(function, DW_AT_inline) ? NULL : dwarf_diename(function);
    if (name)
        add_named(walk->index, functions_called(name).key, function);
}

static void read_children(const struct unit_walk *walk, Dwarf_Die *parent, uint32_t scope, int depth)
{
    Dwarf_Die child;
    dwarf_each (child, parent) {
        int tag = dwarf_tag(&child);
        bool is_scope = is_class_tag(tag) || tag == DW_TAG_namespace || tag == DW_TAG_module;
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if (tag == DW_TAG_variable || tag == DW_TAG_common_block)
            index_variable(walk->index, &child);
        else if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration))
            add_function(walk, &child, scope);
        else if (tag == DW_TAG_typedef && scope && !is_class_tag(dwarf_tag(parent)))
            add_scope(walk->index, &child, scope);
        uint32_t inner = is_scope ? add_scope(walk->index, &child, scope) : 0;
        if (depth < MAX_DEPTH && ((is_scope && !walk->is_c) || (is_code && walk->reading == INTO_FUNCTIONS)))
            read_children(walk, &child, inner, depth + 1);
    }
}

/* The result lasts until another unit is read. */
static const struct indexed_unit *read_unit(struct dwarf_index *index, Dwarf_CU *unit, enum reading reading)
{
    struct indexed_unit *indexed =
        intern_item(&index->units, struct indexed_unit, &(const void *){unit}, NULL);
    Dwarf_Die root;
    if (indexed->is_read[reading] || !dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL))
        return indexed;
    indexed->is_read[SHALLOW] = indexed->is_read[reading] = true;
    indexed->functions.count = 0;
    int language = dwarf_srclang(&root);
    bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
    read_children(&(struct unit_walk){index, &indexed->functions, reading, is_c}, &root, 0, 0);
    vec_sort(&indexed->functions, by_start);
    return indexed;
}

/* Each unit's own ranges serve as the index, since clang writes no .debug_aranges. */
static void list_units(struct dwarf_index *index)
{
    Dwarf_Die top;
    Dwarf_Die inner; /* a skeleton's split unit, or a type unit's type */
    uint8_t type;
    for (Dwarf_CU *unit = NULL; !index->has_unit_list &&
                                dwarf_get_units(index->dwarf, unit, &unit, NULL, &type, &top, &inner) == 0;) {
        vec_push(&index->roots, type == DW_UT_skeleton && inner.addr ? inner : top);
        index->is_large |= top.addr && dwarf_dieoffset(&top) > LARGE_DWARF;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_ranges(&index->code_of_units, &top, vec_last(&index->roots));
    }
    if (!index->has_unit_list)
        vec_sort(&index->code_of_units, by_start);
    index->has_unit_list = true;
}

static bool read_another_unit(struct dwarf_index *index, enum reading reading)
{
    list_units(index);
    if (index->next_unread[reading] == index->roots.count)
        return false;
    read_unit(index, index->roots.items[index->next_unread[reading]++].cu, reading);
    return true;
}

bool find_function(struct dwarf_index *index, uint64_t address, Dwarf_Die *function)
{
    Dwarf_Die root;
    list_units(index);
    return find_in(&index->code_of_units, address, &root) &&
           (find_in(&read_unit(index, root.cu, SHALLOW)->functions, address, function) ||
            find_in(&read_unit(index, root.cu, INTO_FUNCTIONS)->functions, address, function));
}

static bool known_variable(const struct dwarf_index *index, uint64_t key, Dwarf_Die *die)
{
    uint32_t id = intern_find(&index->variables, struct keyed_die, &key);
    if (id)
        *die = interned(&index->variables, struct keyed_die, id)->die;
    return id;
}

/* C++'s tables of virtual functions, its type information and its guards have no DWARF. */
bool find_variable(struct dwarf_index *index, struct variable_search search, Dwarf_Die *variable)
{
    const struct symbol *symbol = search.symbol;
    list_units(index);
    if (starts_with(symbol->name, "_ZT") || starts_with(symbol->name, "_ZG"))
        return false;
    while (!known_variable(index, symbol->start, variable)) {
        if (!symbol->is_local && known_variable(index, key_of_declaration(symbol->name), variable))
            return true;
        if ((index->is_large && search.is_declared) ||
            (!read_another_unit(index, SHALLOW) &&
             !(search.in_functions && read_another_unit(index, INTO_FUNCTIONS))))
            return search.is_declared && known_variable(index, key_of_declaration(symbol->name), variable);
    }
    return true;
}

const struct ranged_die *find_thread_variable(struct dwarf_index *index, uint64_t offset)
{
    const struct ranged_dies *variables = &index->thread_variables;
    size_t best = SIZE_MAX;
    size_t next = 0;
    do {
        for (; next < variables->count; next++)
            if (variables->items[next].start <= offset &&
                (best == SIZE_MAX || variables->items[next].start > variables->items[best].start))
                best = next;
    } while ((best == SIZE_MAX || variables->items[best].start != offset) && !index->is_large &&
             read_another_unit(index, SHALLOW));
    return best == SIZE_MAX ? NULL : &variables->items[best];
}

static struct scope scope_of(struct dwarf_index *index, const Dwarf_Die *type)
{
    read_unit(index, type->cu, SHALLOW);
    return scope_at(index, intern_find(&index->scopes, struct scope, &type->addr));
}

/* A mangled method is `_ZN`, and then its scopes and its name, each after its length. */
static void note_homes(struct dwarf_index *index, const struct symbol *method)
{
    Dwarf_Die root;
    if (!starts_with(method->name, "_ZN") || !find_in(&index->code_of_units, method->start, &root))
        return;
    char *at = (char *)method->name + strspn(method->name, "_ZNKRO");
    for (size_t length; (length = strtoul(at, &at, 10)) && length <= strlen(at); at += length) {
        Dwarf_CU **units =
            intern_item(&index->homes, struct class_homes, &(uint64_t){XXH3_64bits(at, length)}, NULL)->units;
        size_t place = 0;
        while (place + 1 < MOST_HOMES && units[place] && units[place] != root.cu)
            place++;
        units[place] = root.cu;
    }
}

static void read_homes(struct dwarf_index *index, const char *class)
{
    if (!index->homes.count) {
        intern(&index->homes, struct class_homes, &(uint64_t){0}, NULL);
        vec_each (function, &index->functions->symbols)
            note_homes(index, function);
    }
    uint32_t id =
        intern_find(&index->homes, struct class_homes, &(uint64_t){XXH3_64bits(class, strcspn(class, "<"))});
    for (size_t i = 0; id && i < MOST_HOMES && interned(&index->homes, struct class_homes, id)->units[i]; i++)
        read_unit(index, interned(&index->homes, struct class_homes, id)->units[i], SHALLOW);
}

struct namesakes classes_called(struct dwarf_index *index, Dwarf_Die *type, const char *name)
{
    struct namesakes namesakes = {.key = hash_in(index, scope_of(index, type).outer, name)};
    if (index->is_large && !intern_find(&index->names, struct name_list, &namesakes.key))
        read_homes(index, name);
    return namesakes;
}

struct namesakes functions_called(const char *name)
{
    return (struct namesakes){.key = ~XXH3_64bits(name, strlen(name))};
}

static uint32_t next_listed(const struct dwarf_index *index, const struct namesakes *namesakes)
{
    if (namesakes->at)
        return index->named.items[namesakes->at - 1].next;
    uint32_t id = intern_find(&index->names, struct name_list, &namesakes->key);
    return id ? interned(&index->names, struct name_list, id)->first : 0;
}

bool next_namesake(struct dwarf_index *index, struct namesakes *namesakes)
{
    uint32_t next;
    while (!(next = next_listed(index, namesakes)))
        if (index->is_large || !read_another_unit(index, SHALLOW))
            return false;
    namesakes->at = next;
    return dwarf_die_addr_die(index->dwarf, index->named.items[next - 1].die, &namesakes->die);
}

bool find_scope(struct dwarf_index *index, const Dwarf_Die *inner, Dwarf_Die *outer)
{
    void *die = scope_at(index, scope_of(index, inner).outer).die;
    return die && dwarf_die_addr_die(index->dwarf, die, outer);
}

void dwarf_index_free(struct dwarf_index *index)
{
    for (uint32_t id = 1; id <= index->units.count; id++)
        vec_free(&interned(&index->units, struct indexed_unit, id)->functions);
    vec_free(&index->roots);
    vec_free(&index->code_of_units);
    vec_free(&index->thread_variables);
    interner_free(&index->units);
    interner_free(&index->homes);
    interner_free(&index->scopes);
    interner_free(&index->names);
    vec_free(&index->named);
    interner_free(&index->verdicts);
    interner_free(&index->variables);
}
