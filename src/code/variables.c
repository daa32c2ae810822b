#include "code/variables.h"

#include <dwarf.h>

#include "base/limits.h"

enum { MOST_FACTS = 1 << 20 };

/* One piece of a location, as far as it is of the form "register, plus constant, perhaps loaded". */
struct location {
    uint8_t reg;
    int64_t offset;
    bool is_value;    /* the variable has this value, and does not lie at this address */
    bool is_indirect; /* the word there holds the variable's address */
};

/* The innermost that has code, and the innermost function, inlined or not. */
struct scope {
    Dwarf_Die *die;
    const char *function;
    bool is_inlined;
};

static struct location read_start(const struct function_facts *facts, const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
        return (struct location){register_from_dwarf(op->atom - DW_OP_reg0), .is_value = true};
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return (struct location){register_from_dwarf(op->atom - DW_OP_breg0), .offset = (int64_t)op->number};
    if (op->atom == DW_OP_fbreg)
        return (struct location){facts->frame_base,
                                 .offset = (int64_t)(op->number + (uint64_t)facts->frame_base_offset)};
    return (struct location){.reg = op->atom == DW_OP_call_frame_cfa ? FRAME_ORIGIN : NO_REGISTER};
}

static struct location read_location(const struct function_facts *facts, const Dwarf_Op *ops, size_t count)
{
    struct location location = count ? read_start(facts, ops) : (struct location){.reg = NO_REGISTER};
    for (size_t i = 1; i < count; i++) {
        bool is_open = !location.is_value && !location.is_indirect;
        if (is_open && ops[i].atom == DW_OP_plus_uconst)
            location.offset = (int64_t)((uint64_t)location.offset + ops[i].number);
        else if (is_open && ops[i].atom == DW_OP_deref)
            location.is_indirect = true;
        else if (ops[i].atom == DW_OP_stack_value &&
                 location.is_indirect) /* the word there is the variable */
            location.is_indirect = false;
        else if (ops[i].atom == DW_OP_stack_value)
            location.is_value = true;
        else
            location.reg = NO_REGISTER;
    }
    return location;
}

/* Where a pointer to a number lies far into what the register points to, that is some other object. */
static void add_register_fact(struct function_facts *facts, struct code_range range, struct location location,
                              struct known_value value)
{
    value.offset = (int64_t)((uint64_t)value.offset - (uint64_t)location.offset);
    /* An empty range is a moment between two instructions. */
    range.end += range.start == range.end;
    if (value.kind && location.reg < REGISTER_COUNT && location.reg != STACK_POINTER &&
        (has_members(value.type) || (uint64_t)location.offset + value.type->size <= 2 * value.type->size))
        vec_push(&facts->registers, (struct register_fact){range, value, .reg = location.reg});
}

static void add_piece(struct function_facts *facts, struct frame_fact piece, struct location location)
{
    if (location.reg == NO_REGISTER || facts->registers.count + facts->frame.count >= MOST_FACTS)
        return;
    if (location.is_value) {
        if (piece.size == WORD)
            add_register_fact(facts, piece.range, location,
                              pointer_at(facts->types, piece.type, piece.skipped, piece.anchor));
        return;
    }
    if (location.is_indirect)
        piece = (struct frame_fact){piece.range, piece.skipped ? NULL : pointer_to(facts->types, piece.type),
                                    .size = WORD, .anchor = piece.anchor};
    if (!piece.type)
        return;
    piece.reg = location.reg;
    piece.offset = location.offset;
    if (location.reg == STACK_POINTER || location.reg == FRAME_POINTER || location.reg == FRAME_ORIGIN ||
        location.reg == facts->frame_base)
        vec_push(&facts->frame, piece);
    /* A compiler also says that a copy of a field lies where the field does, so only a whole struct tells. */
    if (has_members(piece.type) && piece.size == piece.type->size && piece.size > WORD &&
        location.reg != facts->frame_base)
        add_register_fact(facts, piece.range, location,
                          pointer_value((struct pointee){.type = piece.type}, piece.anchor));
}

void add_location(struct function_facts *facts, struct frame_fact variable, const Dwarf_Op *ops, size_t count)
{
    size_t first = 0;
    for (size_t i = 0; i < count && variable.skipped < variable.type->size; i++) {
        if (ops[i].atom == DW_OP_bit_piece)
            return;
        if (ops[i].atom != DW_OP_piece)
            continue;
        variable.size = MIN(ops[i].number, variable.type->size - variable.skipped);
        add_piece(facts, variable, read_location(facts, ops + first, i - first));
        variable.skipped += variable.size;
        first = i + 1;
    }
    variable.size = variable.type->size;
    if (!first)
        add_piece(facts, variable, read_location(facts, ops, count));
}

/* A variable that has one location has it throughout its scope. */
static void add_for_scope(struct function_facts *facts, struct frame_fact variable, Dwarf_Die *scope,
                          const Dwarf_Op *ops, size_t count)
{
    Dwarf_Addr base;
    variable.stays = true;
    for (ptrdiff_t at = 0;
         (at = dwarf_ranges(scope, at, &base, &variable.range.start, &variable.range.end)) > 0;)
        add_location(facts, variable, ops, count);
}

static void add_variable(struct function_facts *facts, Dwarf_Die *variable, struct scope scope)
{
    bool may_tell = facts->dialect.derives_by_first_member || dwarf_hasattr(variable, DW_AT_location);
    struct type *type = may_tell ? type_of(facts->types, variable) : NULL;
    struct type *pointee = type && type->kind == TYPE_POINTER ? pointee_of(facts->types, type) : NULL;
    if (pointee && has_members(pointee))
        intern(&facts->mentioned, void *, &(void *){pointee}, NULL);
    Dwarf_Attribute location;
    if (!type || !dwarf_attr(variable, DW_AT_location, &location))
        return;
    bool matters = pointee || has_members(type) || type->kind == TYPE_ARRAY;
    struct frame_fact fact = {.type = type};
    fact.anchor = matters && !(pointee && pointee->holds_own && !pointee->is_library)
                      ? variable_anchor(facts->types, type,
                                        (struct anchor){scope.function ?: "", dwarf_diename(variable),
                                                        .is_inlined = scope.is_inlined})
                      : 0;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_whatform(&location) != DW_FORM_sec_offset && dwarf_getlocation(&location, &ops, &count) == 0) {
        index_variable(&facts->types->index, variable);
        size_t first = facts->registers.count;
        add_for_scope(facts, fact, scope.die, ops, count);
        for (size_t i = first; i < facts->registers.count; i++) {
            facts->registers.items[i].is_parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
            dwarf_decl_line(variable, &facts->registers.items[i].line);
        }
        return;
    }
    facts->has_lists = true;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; matters && (at = dwarf_getlocations(&location, at, &base, &fact.range.start,
                                                               &fact.range.end, &ops, &count)) > 0;)
        add_location(facts, fact, ops, count);
}

static void add_call(struct function_facts *facts, Dwarf_Die *site)
{
    struct call_fact call;
    Dwarf_Attribute attribute;
    bool is_gnu = dwarf_tag(site) == DW_TAG_GNU_call_site;
    if (dwarf_formaddr(dwarf_attr(site, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc, &attribute),
                       &call.return_address) == 0 &&
        dwarf_formref_die(dwarf_attr(site, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &attribute),
                          &call.callee))
        *intern_item(&facts->calls, struct call_fact, &call.return_address, NULL) = call;
}

bool find_callee(const struct function_facts *facts, uint64_t return_address, Dwarf_Die *callee)
{
    uint32_t id = intern_find(&facts->calls, struct call_fact, &return_address);
    if (id)
        *callee = interned(&facts->calls, struct call_fact, id)->callee;
    return id;
}

static struct scope enter_scope(struct scope outer, Dwarf_Die *die)
{
    bool has_code = dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
    bool is_call = dwarf_tag(die) == DW_TAG_inlined_subroutine;
    return (struct scope){has_code ? die : outer.die, is_call ? dwarf_diename(die) : outer.function,
                          is_call || outer.is_inlined};
}

static void add_children(struct function_facts *facts, Dwarf_Die *parent, struct scope scope, int depth)
{
    Dwarf_Die child;
    dwarf_each (child, parent) {
        int tag = dwarf_tag(&child);
        bool is_scope = tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine;
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(facts, &child, scope);
        else if (tag == DW_TAG_common_block)
            index_variable(&facts->types->index, &child);
        else if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call(facts, &child);
        else if ((is_scope || tag == DW_TAG_GNU_formal_parameter_pack) && depth < LIMIT_INLINE_DEPTH)
            add_children(facts, &child, enter_scope(scope, &child), depth + 1);
    }
}

struct known_value result_of(struct types *types, Dwarf_Die *function)
{
    struct type *type = type_of(types, function);
    /* A class that has a destructor comes back in memory, which DWARF does not always tell. An iterator has
     * none. */
    bool is_in_register = type && type->size == WORD &&
                          (type->kind == TYPE_POINTER ||
                           (type->is_library && strstr(type->name ? type->name : "", "iterator<")));
    return is_in_register ? pointer_value(pointee_at(types, type, 0), 0) : (struct known_value){0};
}

void read_function_facts(struct function_facts *facts, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    facts->dialect = dialect_of(function);
    facts->frame_base = NO_REGISTER;
    if (dwarf_attr(function, DW_AT_frame_base, &attribute) &&
        dwarf_getlocation(&attribute, &ops, &count) == 0 && count == 1) {
        struct location base = read_start(facts, ops);
        facts->frame_base = base.reg;
        facts->frame_base_offset = base.offset;
    }
    facts->result = result_of(facts->types, function);
    facts->unit = function->cu;
    add_children(facts, function, (struct scope){function, dwarf_diename(function), false}, 0);
}

void function_facts_free(struct function_facts *facts)
{
    vec_free(&facts->registers);
    vec_free(&facts->frame);
    interner_free(&facts->calls);
    interner_free(&facts->mentioned);
}
