#include "code/values.h"

/* Larger steps say nothing of types, and smaller ones cannot overflow. */
#define MOST_STEP (INT64_C(1) << 29)

static int64_t wrapped_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static int64_t wrapped_difference(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static int32_t common_step(int64_t first, int64_t second)
{
    uint64_t a = magnitude(first);
    for (uint64_t b = magnitude(second), rest; b; a = b, b = rest)
        rest = a % b;
    return a > MOST_STEP ? 1 : (int32_t)a;
}

struct known_value pointer_value(struct pointee pointee, uint32_t anchor)
{
    for (; pointee.type && pointee.type->kind == TYPE_ARRAY; pointee.type = pointee.type->element)
        pointee.is_array = true;
    if (!pointee.type)
        return (struct known_value){0};
    return (struct known_value){pointee.type, .anchor = anchor, .kind = KNOWN_POINTER,
                                .is_in_array = pointee.is_array || !has_members(pointee.type)};
}

struct known_value pointer_at(struct types *types, struct type *object, uint64_t offset, uint32_t anchor)
{
    struct pointee pointee = pointee_at(types, object, offset);
    return pointer_value(pointee, pointee_anchor(types, object, offset, anchor, pointee));
}

static bool repeats(const struct type *type)
{
    return type->size && !type->is_open_ended;
}

static struct known_value with_step(struct known_value value, int64_t step)
{
    if (step && value.kind == KNOWN_POINTER && repeats(value.type) && magnitude(step) % value.type->size == 0)
        value.is_in_array = true;
    else
        value.step = common_step(value.step, step);
    return value;
}

bool settle_pointer(struct known_value pointer, uint64_t *offset)
{
    if (pointer.kind != KNOWN_POINTER)
        return false;
    int64_t size = (int64_t)pointer.type->size;
    *offset = (uint64_t)(pointer.is_in_array && repeats(pointer.type) ? (pointer.offset % size + size) % size
                                                                      : pointer.offset);
    return is_in_one_field(pointer.type, *offset, magnitude(pointer.step));
}

static struct known_value number(int64_t offset, int64_t step, uint32_t symbol)
{
    if (magnitude(step) > MOST_STEP)
        return unknown_value(symbol);
    return (struct known_value){NULL, offset, (int32_t)step, step ? symbol : 0, .kind = KNOWN_NUMBER};
}

/* The kernel adds it to a pointer to get at one CPU's copy of the object. */
static bool is_cpu_offset(struct known_value value)
{
    return value.kind == KNOWN_THREAD && !value.offset && !value.step;
}

struct known_value add_values(struct known_value a, struct known_value b, uint32_t fresh)
{
    if (!a.kind || !b.kind)
        return (struct known_value){0};
    if (b.kind != KNOWN_NUMBER)
        return a.kind == KNOWN_NUMBER || is_cpu_offset(a)
                   ? add_values(b, is_cpu_offset(a) ? constant_value(0) : a, fresh)
               : is_cpu_offset(b) ? a
                                  : unknown_value(fresh);
    a.offset = wrapped_sum(a.offset, b.offset);
    if (a.kind == KNOWN_POINTER && b.step)
        a.symbol = fresh;
    if (a.kind != KNOWN_NUMBER)
        return with_step(a, b.step);
    if (!a.step || !b.step || a.symbol == b.symbol)
        return number(a.offset, a.step + b.step, a.step ? a.symbol : b.symbol);
    return number(a.offset, common_step(a.step, b.step), fresh);
}

struct known_value subtract_values(struct known_value a, struct known_value b, uint32_t fresh)
{
    if (a.kind == KNOWN_POINTER && b.kind == KNOWN_POINTER && same_type(a.type, b.type) && a.type->size)
        return number(wrapped_difference(a.offset, b.offset),
                      common_step(common_step(a.step, b.step), (int64_t)a.type->size), fresh);
    /* What is taken from a pointer and is no known multiple of anything is most likely another pointer. */
    if (a.kind == KNOWN_POINTER && (b.kind == KNOWN_POINTER || (b.kind == KNOWN_NUMBER && b.step == 1)))
        return unknown_value(fresh);
    return add_values(a, multiply_value(b, -1, fresh), fresh);
}

struct known_value multiply_value(struct known_value value, int64_t factor, uint32_t fresh)
{
    if (factor == 1 || !value.kind)
        return value;
    if (value.kind != KNOWN_NUMBER)
        value = unknown_value(fresh);
    int64_t step;
    if (__builtin_mul_overflow(value.step, factor, &step) || magnitude(step) > MOST_STEP)
        return unknown_value(fresh);
    return number((int64_t)((uint64_t)value.offset * (uint64_t)factor), step, value.symbol);
}

struct known_value mask_value(struct known_value value, int64_t mask, uint32_t fresh)
{
    enum { TAG_BITS = 7 };
    if (!value.kind || (value.kind == KNOWN_POINTER && !value.offset && (mask | TAG_BITS) == -1))
        return value;
    /* A stack pointer that is aligned afresh starts a second frame, far from the first. */
    if (value.kind == KNOWN_FRAME && mask < 0)
        return (struct known_value){.kind = KNOWN_FRAME, .offset = INT32_MIN};
    uint64_t lowest = (uint64_t)mask & -(uint64_t)mask;
    return is_constant(value) ? constant_value(value.offset & mask) : number(0, (int64_t)lowest, fresh);
}

bool encloses(struct known_value outer, struct known_value inner)
{
    uint64_t start;
    outer.offset = wrapped_difference(outer.offset, inner.offset);
    return inner.kind == KNOWN_POINTER && settle_pointer(outer, &start) &&
           type_holds(outer.type, start, inner.type);
}

/* The links of a container's header lead to whole nodes, and so the header may pass for one. */
static bool passes_for_node(struct known_value header, struct known_value node)
{
    if (!is_node(node.type) || node.offset || !node.type->member_count)
        return false;
    for (node.type = node.type->members->type; is_node(node.type); node.type = node.type->members->type) {
        if (encloses(header, node))
            return true;
        if (!node.type->member_count)
            break;
    }
    return false;
}

static struct known_value mixed_value(uint32_t symbol)
{
    struct known_value mixed = unknown_value(symbol);
    mixed.is_mixed = true;
    return mixed;
}

/*
 * What is a pointer to a whole object on one path is the same variable on the other, be it null there or of
 * no known type. A pointer to a field is not: on the other path it may well point to another one.
 */
static bool prevails(struct known_value pointer, struct known_value other)
{
    uint64_t offset;
    if (pointer.kind != KNOWN_POINTER || other.is_mixed)
        return false;
    bool has_no_type = other.kind == KNOWN_POINTER ? other.type->is_void && !pointer.type->is_void
                                                   : other.kind == KNOWN_NUMBER && other.step == 1;
    return is_null(other) || (has_no_type && !pointer.step && settle_pointer(pointer, &offset) && !offset);
}

static struct known_value join_pointers(struct known_value a, struct known_value b, uint32_t fresh)
{
    if (passes_for_node(b, a))
        return a;
    if (passes_for_node(a, b) || encloses(a, b))
        return b;
    return encloses(b, a) ? a : mixed_value(fresh);
}

/* Each unit has descriptions of its own of numbers and pointers. */
static bool are_alike(const struct type *a, const struct type *b)
{
    if (same_type(a, b) || has_members(a) || a->kind != b->kind || a->size != b->size)
        return same_type(a, b);
    return a->kind != TYPE_POINTER ||
           (a->element ? same_type(a->element, b->element) : a->identity == b->identity);
}

static struct known_value join_types(struct known_value a, struct known_value b, uint32_t fresh)
{
    if (prevails(b, a))
        return b;
    if (prevails(a, b))
        return a;
    if (a.kind != b.kind || a.is_mixed || b.is_mixed)
        return mixed_value(fresh);
    if (!are_alike(a.type, b.type))
        return join_pointers(a, b, fresh);
    a.is_in_array |= b.is_in_array;
    a = with_step(with_step(a, b.step), wrapped_difference(a.offset, b.offset));
    a.symbol = a.kind == KNOWN_NUMBER ? fresh : 0;
    a.offset = a.kind == KNOWN_NUMBER && a.step == 1 ? 0 : a.offset;
    return a;
}

struct known_value join_values(struct known_value a, struct known_value b, uint32_t fresh)
{
    if (!a.kind || !b.kind || same_value(a, b))
        return a.kind ? a : b;
    struct known_value joined = join_types(a, b, fresh);
    if (joined.kind != KNOWN_POINTER)
        return joined;
    joined.symbol = a.symbol == b.symbol && a.offset == b.offset && a.type == b.type ? a.symbol : fresh;
    joined.anchor = a.anchor == b.anchor || is_null(b) ? a.anchor : is_null(a) ? b.anchor : 0;
    return joined;
}

static struct known_value better_type(struct known_value followed, struct known_value stated)
{
    uint64_t offset;
    if (followed.kind != KNOWN_POINTER)
        return stated;
    if (stated.type->is_void ||
        (is_raw(stated.type) && (followed.step != 1 || settle_pointer(followed, &offset))))
        return followed.type->is_void ? stated : followed;
    if (!same_type(followed.type, stated.type))
        return has_members(followed.type) && encloses(followed, stated) ? followed : stated;
    /* It has moved on by whole objects, so they are an array. */
    stated.is_in_array |= followed.is_in_array ||
                          with_step(stated, wrapped_difference(followed.offset, stated.offset)).is_in_array;
    return stated;
}

struct known_value better_value(struct known_value followed, struct known_value stated)
{
    if (!stated.kind)
        return followed;
    struct known_value better = better_type(followed, stated);
    better.anchor = followed.anchor ?: stated.anchor;
    better.symbol = followed.kind == KNOWN_POINTER || followed.step == 1 ? followed.symbol : 0;
    return better;
}
