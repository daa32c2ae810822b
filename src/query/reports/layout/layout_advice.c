#include "query/reports/layout/layout_advice.h"

#include <inttypes.h>
#include <stdio.h>

/* The members that have this much of the weight are hot, and so is any other in use. Few samples tell
 * nothing. */
enum { HOT_PERCENT = 90, FEWEST_SAMPLES = 100 };

/* What moves as one: a member, or a run of bit-fields. */
struct part {
    const struct member_row *first;
    size_t count;
    enum member_role role;
    uint64_t alignment;
    sum_t weight;
    bool is_hot;
    int rank; /* in a new order; a negative one leaves the struct */
};

struct parts {
    struct part *items;
    size_t count, capacity;
};

static void add_weights(struct parts *parts, const struct field_uses *fields)
{
    vec_each (field, fields) {
        struct part *holder = NULL;
        vec_each (part, parts)
            for (size_t i = 0; field->weight && i < part->count; i++)
                holder = touches_member(&part->first[i], field->leaf.offset, 1) ? part : holder;
        if (holder)
            holder->weight += field->weight;
    }
}

static void find_parts(const struct type_usage *usage, struct parts *parts)
{
    vec_each (member, &usage->members) {
        if (!parts->count || !member->is_bits || !member[-1].is_bits)
            vec_push(parts, (struct part){member, .role = (enum member_role)member->role});
        struct part *part = vec_last(parts);
        part->count++;
        part->alignment = MAX(part->alignment, member->alignment);
        part->is_hot |= usage->reach.items[member - usage->members.items] > LEAST_SHARE_IN_USE;
    }
    add_weights(parts, &usage->fields);
    add_weights(parts, &usage->overlaps);
}

/* Returns the part of the weight that the hot ones have. */
static double mark_hot(struct parts *parts, sum_t whole)
{
    for (;;) {
        double hot = 0;
        struct part *heaviest = NULL;
        vec_each (part, parts) {
            part->is_hot |= (double)part->weight > LEAST_SHARE_IN_USE * (double)whole;
            hot += part->is_hot ? (double)part->weight / (double)whole : 0;
            heaviest = !part->is_hot && (!heaviest || part->weight > heaviest->weight) ? part : heaviest;
        }
        if (!heaviest || 100 * hot >= HOT_PERCENT)
            return hot;
        heaviest->is_hot = true;
    }
}

/* Members with these ranks keep their order, but for those that are sorted by falling alignment. */
enum { LEAVES = -1, RANK_START, RANK_SORTED, RANK_UNSORTED, RANK_END };

static int by_rank(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->rank == RANK_SORTED && a->alignment != b->alignment ? COMPARE(b->alignment, a->alignment)
                                                                  : COMPARE(a->first, b->first);
}

enum change { CHANGE_NOTHING, CHANGE_PACK, CHANGE_GROUP_HOT, CHANGE_SPLIT_COLD };

static int rank_of(const struct part *part, enum change change)
{
    if (part->role == ROLE_FRONT || part->role == ROLE_FIRST)
        return RANK_START;
    if (change == CHANGE_SPLIT_COLD && !part->is_hot && part->role != ROLE_OPEN_END)
        return LEAVES;
    if (part->role != ROLE_FREE)
        return RANK_END;
    return change == CHANGE_PACK || (change == CHANGE_GROUP_HOT && part->is_hot) ? RANK_SORTED
                                                                                 : RANK_UNSORTED;
}

/* What a change gives. */
struct outcome {
    struct text names; /* of the members that the advice lists */
    size_t listed;     /* parts */
    uint64_t listed_bytes, size, hot_lines;
    bool is_certain;
    bool joins_bits; /* two runs of bit-fields become one, which threads could then no longer write side by
                        side */
};

static void outcome_free(struct outcome *outcome)
{
    vec_free(&outcome->names);
}

static uint64_t count_hot_lines(const struct parts *parts, const struct member_row *placed,
                                uint64_t line_bits)
{
    uint64_t lines = 0;
    uint64_t next = 0;
    vec_each (part, parts) {
        for (size_t i = 0; part->rank != LEAVES && i < part->count; i++, placed++) {
            uint64_t end = rounded_up(placed->first_bit + MAX(placed->bits, 1), line_bits) / line_bits;
            lines += part->is_hot ? end - MIN(end, MAX(next, placed->first_bit / line_bits)) : 0;
            next = part->is_hot ? MAX(next, end) : next;
        }
    }
    return lines;
}

static void list_part(const struct part *part, struct outcome *outcome)
{
    uint64_t bits = 0;
    for (const struct member_row *member = part->first; member < part->first + part->count; member++) {
        bits += member->bits;
        if (member->name)
            text_add_item(&outcome->names, ", ", member->name);
    }
    outcome->listed++;
    outcome->listed_bytes += (bits + 7) / 8;
}

static void try_change(const struct type_usage *usage, const struct parts *all, enum change change,
                       struct outcome *outcome)
{
    AUTO_VEC struct parts parts = {0};
    AUTO_VEC struct member_order order = {0};
    vec_each (part, all) {
        vec_push(&parts, *part);
        vec_last(&parts)->rank = rank_of(part, change);
    }
    vec_sort(&parts, by_rank);
    vec_each (part, &parts) {
        outcome->joins_bits |=
            part->rank != LEAVES && part->first->is_bits && order.count && vec_last(&order)->is_bits;
        for (size_t i = 0; part->rank != LEAVES && i < part->count; i++)
            vec_push(&order, part->first[i]);
        if (change == CHANGE_PACK ? part->role != ROLE_FRONT
                                  : part->rank == (change == CHANGE_GROUP_HOT ? RANK_SORTED : LEAVES))
            list_part(part, outcome);
    }
    const struct type_row *type = &usage->type;
    uint64_t most = place_members(&order, type->most_front, type->most_alignment, true);
    uint64_t most_lines = count_hot_lines(&parts, order.items, 8 * usage->line_size);
    outcome->size = place_members(&order, type->front, type->alignment, false);
    outcome->hot_lines = count_hot_lines(&parts, order.items, 8 * usage->line_size);
    outcome->is_certain = type->freedom == FREEDOM_TO_ORDER && most == outcome->size &&
                          (change != CHANGE_GROUP_HOT || most_lines == outcome->hot_lines);
}

static struct phrase bytes(uint64_t count)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%" PRIu64 " %s", count, count == 1 ? "byte" : "bytes");
    return phrase;
}

/* "the start", or the member that has to stay before them. */
static char *start_of(const struct parts *parts)
{
    const char *first = parts->items->role == ROLE_FIRST ? parts->items->first->name : NULL;
    return first ? xformat("right after %s", first) : xstrdup("at the start");
}

static void advise_grouping(const struct type_usage *usage, const struct parts *parts, const char *share,
                            struct advice_list *list)
{
    CLEANUP(outcome_free) struct outcome now = {0};
    CLEANUP(outcome_free) struct outcome then = {0};
    try_change(usage, parts, CHANGE_NOTHING, &now);
    try_change(usage, parts, CHANGE_GROUP_HOT, &then);
    if (!then.is_certain || then.joins_bits || !then.names.count || then.hot_lines >= now.hot_lines)
        return;
    const char *names = text_string(&then.names);
    AUTO_FREE char *start = start_of(parts);
    vec_push(list,
             (struct advice){
                 "group_hot", xstrdup(names),
                 xformat(strchr(names, ',') ? "Put %s next to each other, %s" : "Put %s %s", names, start),
                 xformat("the members in use have %s, and would lie on %s, not %" PRIu64
                         "; the type takes %s then",
                         share, inflected((int64_t)then.hot_lines, "# cache {line|lines}").text,
                         now.hot_lines, bytes(then.size).text)});
}

/* The hot members of one object lie on as many lines as before. A split pays by bringing those of many
 * together. */
static void advise_splitting(const struct type_usage *usage, const struct parts *parts, const char *share,
                             struct advice_list *list)
{
    CLEANUP(outcome_free) struct outcome then = {0};
    try_change(usage, parts, CHANGE_SPLIT_COLD, &then);
    uint64_t size = usage->type.size;
    uint64_t rest = then.is_certain ? then.size : size - MIN(size, then.listed_bytes);
    if (!usage->has_many_objects || !then.names.count || then.joins_bits || 2 * rest > size ||
        2 * then.listed_bytes < usage->line_size)
        return;
    AUTO_FREE char *gain =
        then.is_certain
            ? xformat("the type takes %s then, not %" PRIu64, bytes(rest).text, size)
            : xformat("what moves is %" PRIu64 " of the type's %s", then.listed_bytes, bytes(size).text);
    vec_push(list,
             (struct advice){"split_cold", xstrdup(text_string(&then.names)),
                             xformat("Move %s to a struct of %s own", text_string(&then.names),
                                     strchr(text_string(&then.names), ',') ? "their" : "its"),
                             xformat("the code that has %s uses only the other members; %s", share, gain)});
}

static void advise_packing(const struct type_usage *usage, const struct parts *parts,
                           struct advice_list *list)
{
    CLEANUP(outcome_free) struct outcome then = {0};
    try_change(usage, parts, CHANGE_PACK, &then);
    uint64_t size = usage->type.size;
    if (then.is_certain && !then.joins_bits && then.size < size)
        vec_push(list, (struct advice){"pack", xstrdup(text_string(&then.names)),
                                       xformat("Order the members as %s", text_string(&then.names)),
                                       xformat("that saves %s of padding: the type takes %s, not %" PRIu64,
                                               bytes(size - then.size).text, bytes(then.size).text, size)});
}

static uint64_t samples_of(const struct field_uses *fields)
{
    uint64_t samples = 0;
    vec_each (field, fields)
        samples += field->counts.samples;
    return samples;
}

/* Bringing fields together would undo the parting, so it waits until that has been done and measured. */
void advise(const struct type_usage *usage, struct advice_list *list)
{
    AUTO_VEC struct parts parts = {0};
    find_parts(usage, &parts);
    advise_parting(usage, list);
    if (list->count || parts.count < 2)
        return;

    /* A member that is aligned to a whole line was parted from the others on purpose. */
    bool is_parted = false;
    vec_each (part, &parts)
        is_parted |= part != parts.items && part->alignment >= usage->line_size;
    if (!is_parted && usage->weight &&
        samples_of(&usage->fields) + samples_of(&usage->overlaps) >= FEWEST_SAMPLES) {
        AUTO_FREE char *share =
            xformat("%.1f%% of the %s", 100 * mark_hot(&parts, usage->weight), usage->weight_name);
        advise_grouping(usage, &parts, share, list);
        advise_splitting(usage, &parts, share, list);
    }
    if (!is_parted && parts.items->alignment < usage->line_size)
        advise_packing(usage, &parts, list);
}

void advice_list_free(struct advice_list *list)
{
    vec_each (advice, list) {
        free(advice->members);
        free(advice->change);
        free(advice->evidence);
    }
    vec_free(list);
}
