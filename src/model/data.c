#include "model/data.h"

#include <inttypes.h>

/* Only a damaged database nests deeper. */
enum { MAX_NESTING = 256 };

/* Starts are sorted as SQLite sorts them, which is with their sign. */
static const struct extent_row *extent_at(const struct extents *extents, uint32_t owner, uint64_t position)
{
    size_t low = 0;
    for (size_t high = extents->count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct extent_row *extent = &extents->items[middle];
        if (extent->owner < owner || (extent->owner == owner && (int64_t)extent->start <= (int64_t)position))
            low = middle + 1;
        else
            high = middle;
    }
    const struct extent_row *found = low ? &extents->items[low - 1] : NULL;
    return found && found->owner == owner && position - found->start < found->size ? found : NULL;
}

const struct extent_row *variable_at(const struct tables *tables, uint64_t area, uint64_t addr,
                                     uint64_t *offset)
{
    const struct area_row *row = vec_at(&tables->areas, area);
    if (!row->binary || row->bias == UNKNOWN)
        return NULL;
    const struct extent_row *variable = extent_at(&tables->variables, row->binary, addr - row->bias);
    *offset = variable ? addr - row->bias - variable->start : 0;
    return variable;
}

bool has_exact_ip(const struct event_row *event, const struct context_row *context)
{
    return context->exact_ip == 1 || (event->period_unit && ends_with(event->period_unit, "_faults"));
}

static bool tells_instruction(const struct tables *tables, struct touch touch)
{
    const struct context_row *context = vec_at(&tables->contexts, touch.context);
    return vec_at(&tables->accesses, touch.access)->code ||
           has_exact_ip(vec_at(&tables->events, context->event), context);
}

/* A page fault in the binary's own mapping may be of the code, and not of what that touches. */
static bool may_be_fetch(const struct tables *tables, struct touch touch)
{
    return vec_at(&tables->areas, touch.area)->mapping == binary_of_code(tables, touch.code)->dso;
}

static struct datum by_instruction(const struct tables *tables, struct touch touch)
{
    const struct target_row *target =
        vec_at(&tables->targets, code_of_access(tables, touch.access, touch.code));
    const struct binary_row *binary = binary_of_code(tables, touch.code);
    struct datum datum = {.type = tables->types.items, .type_offset = UNKNOWN};
    if (!tells_instruction(tables, touch))
        datum.problem = "inexact_ip";
    else if (target->is_merged)
        datum.problem = "merged_code";
    else if (target->offset == UNKNOWN)
        datum.problem = binary->field_problem ? binary->field_problem
                        : binary->dso         ? "not_symbolized"
                                              : "no_debug_info";
    else if (!target->member)
        datum.problem = "no_struct";
    else if (may_be_fetch(tables, touch))
        datum.problem = "unknown_type";
    else
        datum = (struct datum){SOURCE_INSTRUCTION, vec_at(&tables->types, target->type), target->offset,
                               .member = name_at(tables, target->member),
                               .naming = (enum target_naming)target->naming};
    datum.type_offset = datum.type->name ? datum.type_offset : UNKNOWN;
    return datum;
}

uint64_t offset_in_block_type(const struct tables *tables, const struct block_type_row *type, uint64_t offset)
{
    uint64_t size = known_or(vec_at(&tables->types, type->type)->size, 0);
    if (!size || offset < type->start || (!type->is_array && offset - type->start >= size))
        return UNKNOWN;
    return (offset - type->start) % size;
}

const struct leaf_row *leaf_at(const struct tables *tables, uint32_t type, uint64_t offset)
{
    const struct leaf_row *leaves = tables->leaves.items;
    size_t low = 0;
    for (size_t high = tables->leaves.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (leaves[middle].type < type || (leaves[middle].type == type && leaves[middle].offset <= offset))
            low = middle + 1;
        else
            high = middle;
    }
    /* Past an array's first element, any of that element's leaves may be the one. */
    for (; low && leaves[low - 1].type == type; low--) {
        const struct leaf_row *leaf = &leaves[low - 1];
        uint64_t distance = offset - leaf->offset;
        if (leaf->member &&
            (leaf->stride ? distance % leaf->stride < leaf->size && distance / leaf->stride < leaf->count
                          : distance < leaf->size))
            return leaf;
        if (!leaf->stride)
            break;
    }
    return NULL;
}

static struct datum by_instruction_or_block(const struct tables *tables, struct touch touch)
{
    struct datum datum = by_instruction(tables, touch);
    const struct block_type_row *type = vec_at(&tables->block_types, touch.block_kind);
    if (datum.source && datum.naming != NAMED_VAGUELY)
        return datum;
    uint64_t offset = offset_in_block_type(tables, type, touch.block_offset);
    const struct leaf_row *leaf = offset == UNKNOWN ? NULL : leaf_at(tables, type->type, offset);
    if (leaf)
        return (struct datum){SOURCE_ALLOCATION, vec_at(&tables->types, type->type), offset,
                              .member = leaf->member};
    if (type->rest && offset == UNKNOWN && touch.block_offset >= type->rest_start &&
        name_at(tables, type->rest) != datum.member)
        return (struct datum){SOURCE_ALLOCATION, tables->types.items, UNKNOWN,
                              .member = name_at(tables, type->rest)};
    return datum;
}

const struct pattern_row *pattern_of_touch(const struct tables *tables, struct touch touch)
{
    const struct access_row *access = vec_at(&tables->accesses, touch.access);
    return access->code || !touch.access || !tells_instruction(tables, touch)
               ? &access->pattern
               : &vec_at(&tables->targets, touch.code)->pattern;
}

uint64_t instruction_access_size(const struct tables *tables, struct touch touch)
{
    return tells_instruction(tables, touch)
               ? vec_at(&tables->targets, code_of_access(tables, touch.access, touch.code))->size
               : 0;
}

struct datum datum_of(const struct tables *tables, struct touch touch)
{
    uint64_t offset = 0;
    if (!touch.access)
        return (struct datum){.type = tables->types.items, .type_offset = UNKNOWN};
    const struct extent_row *variable = variable_at(tables, touch.area, touch.addr, &offset);
    if (!variable || !variable->type)
        return by_instruction_or_block(tables, touch);
    const struct type_row *type = vec_at(&tables->types, variable->data_type);
    /* Past a type's size lies the next element, or else the type's own open array. */
    return (struct datum){SOURCE_VARIABLE, type,
                          known_if(type->name, variable->stride ? offset % variable->stride : offset),
                          .variable = variable, .variable_offset = offset};
}

/* Steps from a variable down to the part at an offset. */
struct descent {
    const struct extent_row *part;
    uint64_t rest;  /* the offset in that part */
    uint64_t index; /* if the part is an array */
    int depth;
};

static bool descend(const struct tables *tables, struct descent *d)
{
    const struct extent_row *part =
        d->part->type && d->depth++ < MAX_NESTING ? extent_at(&tables->fields, d->part->type, d->rest) : NULL;
    if (!part)
        return false;
    d->part = part;
    d->index = part->stride ? d->rest / part->stride : 0;
    d->rest -= part->stride ? d->index * part->stride : part->start;
    return true;
}

/* A field of a variable. Those that differ only in the index of the outermost array are spelled once. */
struct spelled_member {
    struct member_shape {
        const struct extent_row *variable;
        uint64_t offset; /* as if that index were 0 */
    } shape;
    uint64_t word;    /* if it has no index */
    uint32_t pattern; /* if it has */
};

static struct member_shape shape_of(const struct tables *tables, const struct datum *datum, uint64_t *index)
{
    struct member_shape shape = {datum->variable, datum->variable_offset};
    struct descent d = {.part = shape.variable, .rest = shape.offset};
    while (descend(tables, &d) && !d.part->stride)
        continue;
    *index = d.part != shape.variable && d.part->stride ? d.index : 0;
    shape.offset -= *index * d.part->stride;
    *index += d.part->first_index;
    return shape;
}

/* The outermost index is left out, between `before` and `after`, if it is to be a number. */
static void spell(const struct tables *tables, struct spelled_member *member, bool rolls_up)
{
    AUTO_TEXT path = {0};
    size_t indexes = 0; /* where those of the array at hand start */
    size_t gap = SIZE_MAX;
    text_add(&path, member->shape.variable->name ? member->shape.variable->name : "");
    for (struct descent d = {.part = member->shape.variable, .rest = member->shape.offset};
         descend(tables, &d);) {
        if (!d.part->stride) {
            text_add(&path, d.part->name ? d.part->name : "");
            continue;
        }
        bool is_gap = gap == SIZE_MAX && !rolls_up;
        AUTO_FREE char *step = rolls_up ? xstrdup("[*]")
                               : is_gap ? xstrdup("[]")
                                        : xformat("[%" PRId64 "]", (int64_t)(d.index + d.part->first_index));
        indexes = d.part->is_column ? indexes : path.count;
        AUTO_FREE char *later = xstrdup(text_string(&path) + indexes);
        path.count = indexes;
        text_format(&path, "%s%s", step, later);
        gap = is_gap ? indexes + 1 : gap != SIZE_MAX && gap > indexes ? gap + strlen(step) : gap;
    }
    AUTO_FREE char *before = xstrndup(text_string(&path), gap);
    HOLD_LOCK(&tables->texts->lock);
    member->word = text_word(tables->texts, before);
    if (gap != SIZE_MAX)
        member->pattern = text_pattern(tables->texts, member->word, NUMERAL_DECIMAL,
                                       text_word(tables->texts, text_string(&path) + gap));
}

uint64_t member_word(struct member_speller *speller, const struct tables *tables, const struct datum *datum)
{
    if (datum->source != SOURCE_VARIABLE)
        return pooled_word(datum->member);
    uint64_t index;
    struct member_shape shape = shape_of(tables, datum, &index);
    bool is_new;
    struct spelled_member *known = intern_item(&speller->spelled, struct spelled_member, &shape, &is_new);
    if (is_new)
        spell(tables, known, speller->rolls_up);
    return known->pattern ? pattern_word(tables->texts, known->pattern, index) : known->word;
}

void member_speller_free(struct member_speller *speller)
{
    interner_free(&speller->spelled);
}
