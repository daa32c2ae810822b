/* A name reads from the inside out, which is not C's order for a pointer to an array. */
#include "code/type_names.h"

#include <dwarf.h>
#include <inttypes.h>
#include <xxhash.h>

#include "code/dialects.h"

/* The second bounds the work for one name, since arguments within arguments multiply. */
enum { MAX_DEPTH = 32, MOST_STEPS = 1 << 14 };

struct spelling {
    struct dwarf_index *index;
    struct text *name;
    int steps;
};

static void spell(struct spelling *s, Dwarf_Die die, int depth);

struct dimension dimension_of(Dwarf_Die *subrange)
{
    uint64_t first = 0;
    uint64_t count = 0;
    if (!dwarf_hasattr_integrate(subrange, DW_AT_lower_bound))
        first = (uint64_t)dialect_of(subrange).first_index;
    else if (!die_number(subrange, DW_AT_lower_bound, &first))
        return (struct dimension){0};
    if (!die_number(subrange, DW_AT_count, &count) && die_number(subrange, DW_AT_upper_bound, &count))
        count += 1 - first;
    return (struct dimension){(int64_t)first, count};
}

static void add_dimensions(Dwarf_Die *array, struct text *name)
{
    Dwarf_Die child;
    dwarf_each (child, array)
        text_format(name, "[%.0" PRIu64 "]", dimension_of(&child).count);
}

static const char *mark_of(int tag)
{
    switch (tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
        return " *";
    case DW_TAG_reference_type:
        return " &";
    case DW_TAG_rvalue_reference_type:
        return " &&";
    case DW_TAG_subroutine_type:
        return "()";
    default:
        return "";
    }
}

static void add_argument(struct spelling *s, Dwarf_Die *parameter, int depth)
{
    Dwarf_Die type;
    Dwarf_Attribute attribute;
    uint64_t number;
    const char *template = dwarf_formstring(dwarf_attr(parameter, DW_AT_GNU_template_name, &attribute));
    if (template) {
        text_add(s->name, template);
    } else if (die_number(parameter, DW_AT_const_value, &number)) {
        text_format(s->name, "%" PRId64, (int64_t)number);
    } else if (die_reference(parameter, DW_AT_type, &type)) {
        text_add(s->name, dwarf_tag(&type) == DW_TAG_const_type ? "const " : "");
        spell(s, type, depth + 1);
    } else {
        text_add(s->name, "void");
    }
}

/* `count` is of the arguments so far. Returns whether it is a template, which may have none. */
static bool add_arguments(struct spelling *s, Dwarf_Die *parent, size_t *count, int depth)
{
    bool is_template = false;
    Dwarf_Die child;
    dwarf_each (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_template_parameter_pack && depth < MAX_DEPTH) {
            add_arguments(s, &child, count, depth + 1);
            is_template = true;
        } else if (tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter ||
                   tag == DW_TAG_GNU_template_template_param) {
            text_add(s->name, (*count)++ ? ", " : "<");
            add_argument(s, &child, depth);
            is_template = true;
        }
    }
    return is_template;
}

/* clang -gsimple-template-names leaves the arguments out of a name, and gives them only as children. */
static void add_own(struct spelling *s, Dwarf_Die *die, int depth)
{
    const char *own = dwarf_diename(die);
    size_t count = 0;
    text_add(s->name, own ? own : "");
    if (own && !strchr(own, '<') && is_class_tag(dwarf_tag(die)) && dialect_of(die).has_unique_names &&
        add_arguments(s, die, &count, depth))
        text_add(s->name, !count ? "<>" : *vec_last(s->name) == '>' ? " >" : ">");
}

static void add_scopes(struct spelling *s, const Dwarf_Die *inner, int depth)
{
    Dwarf_Die scope;
    if (depth >= MAX_DEPTH || !find_scope(s->index, inner, &scope))
        return;
    follow_signature(&scope);
    add_scopes(s, &scope, depth + 1);
    add_own(s, &scope, depth + 1);
    text_add(s->name, dwarf_diename(&scope) ? "::" : "");
}

static void spell(struct spelling *s, Dwarf_Die die, int depth)
{
    follow_signature(&die);
    int tag = dwarf_tag(&die);
    Dwarf_Die inner;
    if (depth >= MAX_DEPTH || ++s->steps >= MOST_STEPS) {
        text_add(s->name, "...");
    } else if (dwarf_diename(&die)) {
        add_scopes(s, &die, depth);
        add_own(s, &die, depth);
    } else if (is_class_tag(tag) || tag == DW_TAG_enumeration_type) {
        text_add(s->name, tag == DW_TAG_union_type         ? "union"
                          : tag == DW_TAG_enumeration_type ? "enum"
                                                           : "struct");
    } else {
        text_add(s->name, tag == DW_TAG_atomic_type ? "_Atomic " : "");
        if (die_reference(&die, DW_AT_type, &inner))
            spell(s, inner, depth + 1);
        else
            text_add(s->name, "void");
        text_add(s->name, mark_of(tag) + (*mark_of(tag) == ' ' && ends_with(text_string(s->name), "*")));
        if (tag == DW_TAG_array_type)
            add_dimensions(&die, s->name);
    }
}

void spell_type(struct dwarf_index *index, Dwarf_Die *type, struct text *name)
{
    spell(&(struct spelling){index, name, 0}, *type, 0);
}

void add_scope_of(struct dwarf_index *index, Dwarf_Die *type, struct text *name)
{
    add_scopes(&(struct spelling){index, name, 0}, type, 0);
}

void add_own_name(struct dwarf_index *index, Dwarf_Die *type, struct text *name)
{
    add_own(&(struct spelling){index, name, 0}, type, 0);
}

static bool next_spelled(struct dwarf_index *index, struct namesakes *namesakes, const char *wanted)
{
    for (AUTO_TEXT name = {0}; next_namesake(index, namesakes); name.count = 0) {
        spell_type(index, &namesakes->die, &name);
        if (strcmp(text_string(&name), wanted) == 0)
            return true;
    }
    return false;
}

/* Enough to tell two definitions of one name apart, without describing their members' types. */
static uint64_t outline_of(Dwarf_Die *class)
{
    uint64_t hash = (uint64_t)dwarf_bytesize(class);
    Dwarf_Die child;
    Dwarf_Die type;
    dwarf_each (child, class) {
        const char *name = dwarf_diename(&child);
        hash = name ? XXH3_64bits_withSeed(name, strlen(name), hash) : hash;
        type = child;
        for (int depth = 0; depth < MAX_DEPTH && die_reference(&type, DW_AT_type, &type); depth++) {
            if ((name = dwarf_diename(&type))) {
                hash = XXH3_64bits_withSeed(name, strlen(name), hash);
                break;
            }
        }
    }
    return hash;
}

static bool is_only_definition(struct dwarf_index *index, struct namesakes others)
{
    bool is_new;
    uint32_t id = intern(&index->verdicts, struct name_verdict, &others.key, &is_new);
    bool is_only = true;
    for (uint64_t outline = is_new ? outline_of(&others.die) : 0;
         is_new && is_only && next_namesake(index, &others);)
        is_only = outline_of(&others.die) == outline;
    interned(&index->verdicts, struct name_verdict, id)->is_ambiguous |= !is_only;
    return !interned(&index->verdicts, struct name_verdict, id)->is_ambiguous;
}

bool find_definition(struct dwarf_index *index, Dwarf_Die *type)
{
    if (!dwarf_diename(type))
        return false;
    AUTO_TEXT name = {0};
    spell_type(index, type, &name);
    struct namesakes found = classes_called(index, type, dwarf_diename(type));
    if (!next_spelled(index, &found, text_string(&name)))
        return false;
    /* A template of a private class is as private as that class. */
    bool is_private =
        strstr(text_string(&name), "(anonymous namespace)") || strstr(text_string(&name), "lambda");
    bool is_unique = dialect_of(&found.die).has_unique_names && !is_private;
    if (!is_unique &&
        (is_private || index->is_large ? found.die.cu != type->cu : !is_only_definition(index, found)))
        return false;
    *type = found.die;
    return true;
}

bool find_like_instance(struct dwarf_index *index, Dwarf_Die *instance, const char *template,
                        Dwarf_Die *found)
{
    AUTO_TEXT own = {0};
    AUTO_TEXT wanted = {0};
    add_own_name(index, instance, &own);
    add_scope_of(index, instance, &wanted);
    text_format(&wanted, "%s%s", template, strchrnul(text_string(&own), '<'));
    AUTO_FREE char *listed = xformat("%s%s", template, strchrnul(dwarf_diename(instance), '<'));

    /* Two units may each have an element type of one name, so the instance's own unit goes first. */
    bool is_private = strstr(text_string(&wanted), "(anonymous namespace)") || !strchr(listed, '<');
    bool has_one = false;
    for (struct namesakes all = classes_called(index, instance, listed);
         next_spelled(index, &all, text_string(&wanted));) {
        if (!has_one || all.die.cu == instance->cu)
            *found = all.die;
        has_one = true;
        if (!is_private || all.die.cu == instance->cu)
            break;
    }
    return has_one;
}
