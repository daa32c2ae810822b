#include "query/layout_advice.h"

#include <inttypes.h>

/* Hot members are the fewest that have this much of the weight. Few samples do not tell what is cold. */
enum { HOT_PERCENT = 90, FEWEST_SAMPLES = 100, OWNER_PERCENT = 90, FEWEST_WRITES = 4, MOST_COMPARED = 64 };

/* A member of the type itself. Those that share bytes, as bit-fields do, are one. */
struct part {
    const struct field_use *first, *last;
    uint64_t offset, size, alignment, samples;
    sum_t weight;
    bool is_hot;
    /* A base class or the pointer to the virtual functions, which come first; or an open array. */
    bool is_fixed;
};

struct parts {
    struct part *items;
    size_t count, capacity;
};

static void find_parts(const struct type_usage *usage, struct parts *parts)
{
    vec_each (field, &usage->fields) {
        const struct leaf_row *leaf = &field->leaf;
        struct part *last = parts->count ? vec_last(parts) : NULL;
        if (!last || leaf->part_offset >= last->offset + MAX(last->size, 1))
            vec_push(parts, (struct part){field, .offset = leaf->part_offset,
                                          .is_fixed = leaf->is_in_base || !leaf->part_size ||
                                                      strcmp(leaf->path, "_vptr") == 0});
        last = vec_last(parts);
        last->last = field;
        last->size = MAX(last->size, leaf->part_offset + leaf->part_size - last->offset);
        last->alignment = MAX(last->alignment, MAX(leaf->part_alignment, 1));
        last->weight += field->weight;
        last->samples += field->counts.samples;
    }
}

static void mark_hot(struct parts *parts, sum_t whole)
{
    for (double hot = 0; hot < HOT_PERCENT * (double)whole / 100;) {
        struct part *heaviest = NULL;
        vec_each (part, parts)
            heaviest = !part->is_hot && (!heaviest || part->weight > heaviest->weight) ? part : heaviest;
        if (!heaviest)
            return;
        heaviest->is_hot = true;
        hot += (double)heaviest->weight;
    }
}

static uint64_t rounded_up(uint64_t size, uint64_t grain)
{
    return (size + grain - 1) / grain * grain;
}

static int strictest_first(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    int ranks[2] = {a->is_fixed ? (a->size ? 0 : 2) : 1, b->is_fixed ? (b->size ? 0 : 2) : 1};
    if (ranks[0] != ranks[1])
        return COMPARE(ranks[0], ranks[1]);
    return a->is_fixed || a->alignment == b->alignment ? COMPARE(a->offset, b->offset)
                                                       : COMPARE(b->alignment, a->alignment);
}

/* Some of the parts, in the order that wastes least. */
struct choice {
    struct text names;
    uint64_t size, samples, lines; /* the lines are those that they lie on now */
    sum_t weight;
    size_t count;
};

enum which { ALL_PARTS, HOT_PARTS, COLD_PARTS };

static bool is_chosen(const struct part *part, enum which which)
{
    return which == ALL_PARTS || (which == HOT_PARTS) == (part->is_hot || part->is_fixed);
}

/* Bit-fields and the members of an anonymous struct or union are one part, and each has a name. */
static void add_names(const struct part *part, struct choice *choice)
{
    CLEANUP(string_pool_free) struct string_pool added = {0};
    for (const struct field_use *field = part->first; field <= part->last; field++) {
        AUTO_FREE char *name = xformat("%.*s", (int)strcspn(field->leaf.path, ".["), field->leaf.path);
        uint32_t known = added.table.count;
        if (string_pool_id(&added, name) > known)
            text_add_item(&choice->names, ", ", name);
    }
    choice->count++;
}

static void choose(const struct parts *all, enum which which, uint64_t line_size, struct choice *choice)
{
    AUTO_VEC struct parts parts = {0};
    uint64_t next_line = 0;
    vec_each (part, all) {
        if (!is_chosen(part, which))
            continue;
        vec_push(&parts, *part);
        uint64_t end = rounded_up(part->offset + part->size, line_size) / line_size;
        choice->lines += part->is_hot ? end - MIN(end, MAX(next_line, part->offset / line_size)) : 0;
        next_line = part->is_hot ? end : next_line;
    }
    vec_sort(&parts, strictest_first);
    uint64_t alignment = 1;
    vec_each (part, &parts) {
        choice->size = rounded_up(choice->size, part->alignment) + part->size;
        alignment = MAX(alignment, part->alignment);
        choice->weight += part->weight;
        choice->samples += part->samples;
        if (!part->is_fixed || !part->size)
            add_names(part, choice);
    }
    choice->size = rounded_up(choice->size, alignment);
}

static void choice_free(struct choice *choice)
{
    vec_free(&choice->names);
}

static double percent_of(sum_t part, sum_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static void advise_by_heat(const struct type_usage *usage, const struct parts *parts,
                           struct advice_list *list)
{
    CLEANUP(choice_free) struct choice hot = {0};
    CLEANUP(choice_free) struct choice cold = {0};
    choose(parts, HOT_PARTS, usage->line_size, &hot);
    choose(parts, COLD_PARTS, usage->line_size, &cold);
    const char *weight = usage->is_timed ? "cost" : "accesses";
    uint64_t needed = rounded_up(hot.size, usage->line_size) / usage->line_size;
    if (hot.samples + cold.samples < FEWEST_SAMPLES || !hot.count)
        return;
    if (hot.lines > needed)
        vec_push(list,
                 (struct advice){"group_hot", xstrdup(text_string(&hot.names)),
                                 xformat("Put %s next to each other, at the start", text_string(&hot.names)),
                                 xformat("they have %.1f%% of the %s, and lie on %" PRIu64
                                         " cache lines though their %" PRIu64 " bytes fit in %" PRIu64,
                                         percent_of(hot.weight, usage->weight), weight, hot.lines, hot.size,
                                         needed)});
    if (cold.count && 2 * hot.size <= usage->size && 2 * cold.size >= usage->line_size)
        vec_push(list, (struct advice){
                           "split_cold", xstrdup(text_string(&cold.names)),
                           xformat("Move %s to a struct of its own", text_string(&cold.names)),
                           xformat("that has %.1f%% of the %s, and without it the type takes %" PRIu64
                                   " bytes, not %" PRIu64,
                                   percent_of(cold.weight, usage->weight), weight, hot.size, usage->size)});
}

/* A member that is aligned to a whole line was parted from the others on purpose. */
static void advise_packing(const struct type_usage *usage, const struct parts *parts,
                           struct advice_list *list)
{
    vec_each (part, parts)
        if (part->alignment >= usage->line_size)
            return;
    CLEANUP(choice_free) struct choice all = {0};
    choose(parts, ALL_PARTS, usage->line_size, &all);
    bool is_padded_on_purpose = all.size < usage->size && usage->size % usage->line_size == 0 &&
                                vec_last(parts)->offset + vec_last(parts)->size <= all.size;
    if (all.size < usage->size && !is_padded_on_purpose)
        vec_push(list,
                 (struct advice){"pack", xstrdup(text_string(&all.names)),
                                 xformat("Order the members as %s", text_string(&all.names)),
                                 xformat("that saves %" PRIu64 " bytes of padding: the type takes %" PRIu64
                                         " bytes, not %" PRIu64,
                                         usage->size - all.size, all.size, usage->size)});
}

/* Whether one field is written, and another is used nearly only by threads that do not write the first. */
static bool are_apart(const struct field_use *written, const struct field_use *used)
{
    uint64_t writes = 0;
    uint64_t common = 0;
    const struct thread_use *user = used->threads.items;
    vec_each (writer, &written->threads) {
        while (user < used->threads.items + used->threads.count && user->thread < writer->thread)
            user++;
        writes += writer->writes;
        if (user < used->threads.items + used->threads.count && user->thread == writer->thread &&
            100 * writer->writes > (100 - OWNER_PERCENT) * writer->samples)
            common += user->samples;
    }
    return writes >= FEWEST_WRITES && used->counts.samples >= FEWEST_WRITES &&
           100 * common <= (100 - OWNER_PERCENT) * used->counts.samples;
}

static uint64_t busiest_thread(const struct field_use *field, bool as_writer)
{
    const struct thread_use *best = field->threads.items;
    vec_each (use, &field->threads)
        best = (as_writer ? use->writes > best->writes : use->samples > best->samples) ? use : best;
    return best->thread;
}

static bool disturbs(const struct type_usage *usage, const struct field_use *written,
                     const struct field_use *used)
{
    bool shares_line = written->leaf.offset / usage->line_size == used->leaf.offset / usage->line_size;
    bool has_transfers = !usage->tells_transfers ||
                         written->counts.hitm + written->counts.peer + used->counts.hitm + used->counts.peer;
    return shares_line && has_transfers && written->leaf.offset != used->leaf.offset &&
           !written->leaf.stride && are_apart(written, used);
}

static struct advice parting(const struct type_usage *usage, const struct field_use *written,
                             const struct field_use *used)
{
    const struct field_use *later = written->leaf.offset > used->leaf.offset ? written : used;
    AUTO_TEXT evidence = {0};
    text_format(&evidence, "thread %" PRId64 " writes %s while thread %" PRId64 " %s %s in the same line",
                (int64_t)busiest_thread(written, true), written->leaf.path,
                (int64_t)busiest_thread(used, false),
                used->counts.stores || used->counts.locked ? "writes" : "reads", used->leaf.path);
    if (usage->tells_transfers)
        text_format(
            &evidence, "; they have %s",
            inflected((int64_t)(written->counts.hitm + used->counts.hitm), "# HITM {sample|samples}").text);
    return (struct advice){"separate", xformat("%s, %s", written->leaf.path, used->leaf.path),
                           xformat("Part %s from %s: align %s to %" PRIu64 " bytes", written->leaf.path,
                                   used->leaf.path, later->leaf.path, usage->line_size),
                           text_release(&evidence)};
}

/* Each field is parted from the nearest one before it that it clashes with, which parts it from all before.
 */
static void advise_parting(const struct type_usage *usage, struct advice_list *list)
{
    const struct field_use *fields = usage->fields.items;
    for (size_t later = 1, start = 0; later < usage->fields.count; later++) {
        for (size_t earlier = later; earlier-- > start && later - earlier <= MOST_COMPARED;) {
            bool forward = disturbs(usage, &fields[earlier], &fields[later]);
            if (!forward && !disturbs(usage, &fields[later], &fields[earlier]))
                continue;
            vec_push(list,
                     parting(usage, &fields[forward ? earlier : later], &fields[forward ? later : earlier]));
            start = later;
        }
    }
}

/* Bringing fields together would undo the parting, so it waits until that has been done and measured. */
void advise(const struct type_usage *usage, struct advice_list *list)
{
    AUTO_VEC struct parts parts = {0};
    find_parts(usage, &parts);
    advise_parting(usage, list);
    if (list->count || parts.count < 2)
        return;
    mark_hot(&parts, usage->weight);
    bool is_parted = false;
    vec_each (part, &parts)
        is_parted |= part->offset && part->alignment >= usage->line_size;
    if (!is_parted)
        advise_by_heat(usage, &parts, list);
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
