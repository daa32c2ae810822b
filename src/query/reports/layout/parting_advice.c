/* The advice `separate`. */
#include <inttypes.h>

#include "query/reports/layout/field_clashes.h"
#include "query/reports/layout/layout_advice.h"

enum { OWNER_PERCENT = 90, FEWEST_WRITES = 4, MOST_COMPARED = 64 };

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
    return fields_clash(usage, written, used) && !written->leaf.stride && are_apart(written, used);
}

/* The length of the path of the outermost member that holds `later` and not `earlier`; 0 if the user cannot
 * align it. */
static size_t member_to_align(const struct type_usage *usage, const struct leaf_row *earlier,
                              const struct leaf_row *later)
{
    size_t length = strcspn(later->path, ".");
    while (later->path[length] && strncmp(later->path, earlier->path, length + 1) == 0)
        length += 1 + strcspn(later->path + length + 1, ".");
    while (length > 3 && strncmp(later->path + length - 3, "[*]", 3) == 0)
        length -= 3;
    vec_each (field, &usage->fields) /* in a union, that member may start before the other ends */
        if (strncmp(field->leaf.path, later->path, length) == 0 && strchr(".[", field->leaf.path[length]) &&
            field->leaf.offset < earlier->offset + earlier->size)
            return 0;
    return length <= later->own_length && later->path[length - 1] != ')' ? length : 0;
}

static struct advice parting(const struct type_usage *usage, const struct field_use *written,
                             const struct field_use *used, size_t length)
{
    const struct leaf_row *later = written->leaf.offset > used->leaf.offset ? &written->leaf : &used->leaf;
    AUTO_TEXT evidence = {0};
    text_format(&evidence, "thread %" PRId64 " writes %s while thread %" PRId64 " %s %s in the same line",
                (int64_t)busiest_thread(written, true), written->leaf.path,
                (int64_t)busiest_thread(used, false), used->counts.writes ? "writes" : "reads",
                used->leaf.path);
    if (usage->tells_transfers)
        text_format(
            &evidence, "; they have %s",
            inflected((int64_t)(written->counts.hitm + used->counts.hitm), "# HITM {sample|samples}").text);
    bool is_bits = later->is_bits && !later->path[length]; /* which cannot be aligned itself */
    return (struct advice){
        "separate", xformat("%s, %s", written->leaf.path, used->leaf.path),
        xformat(is_bits ? "Part %s from %s: put %.*s into a struct that is aligned to %" PRIu64 " bytes"
                        : "Part %s from %s: align %.*s to %" PRIu64 " bytes",
                written->leaf.path, used->leaf.path, (int)length, later->path, usage->line_size),
        text_release(&evidence)};
}

/* Each field is parted from the nearest one before it that it clashes with, which parts it from all before.
 */
void advise_parting(const struct type_usage *usage, struct advice_list *list)
{
    const struct field_use *fields = usage->fields.items;
    for (size_t later = 1, start = 0; later < usage->fields.count; later++) {
        for (size_t earlier = later; earlier-- > start && later - earlier <= MOST_COMPARED;) {
            bool forward = disturbs(usage, &fields[earlier], &fields[later]);
            size_t length = forward || disturbs(usage, &fields[later], &fields[earlier])
                                ? member_to_align(usage, &fields[earlier].leaf, &fields[later].leaf)
                                : 0;
            if (!length)
                continue;
            vec_push(list, parting(usage, &fields[forward ? earlier : later],
                                   &fields[forward ? later : earlier], length));
            start = later;
        }
    }
}
