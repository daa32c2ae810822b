#include "query/range_origins.h"

struct counting {
    const struct branch_sums *sums;
    const struct id_map *function_of_code;
    struct range_origin *origins;
};

static void add_range(const struct counting *c, const struct summed_edge *older,
                      const struct summed_edge *newer)
{
    struct summed_range range = {.key = {.start = older->to, .end = newer->from}};
    struct range_origin *origin = &c->origins[intern_find(&c->sums->ranges, struct summed_range, &range.key)];
    const struct code_position *code = c->sums->code.items;
    origin->count++;
    origin->from_other_function +=
        code[older->from].binary != code[older->to].binary ||
        id_map_get(c->function_of_code, older->from) != id_map_get(c->function_of_code, older->to);
}

static void add_stack(void *context, const struct scanned *sample)
{
    const struct counting *c = context;
    const struct summed_edge *newer = NULL;
    for (char *rest = (char *)sqlite3_value_text(sample->extra[0]); rest && *rest && *rest != ']';) {
        uint64_t id = strtoull(rest + 1, &rest, 10) >> 16;
        const struct summed_edge *edge = id && id < c->sums->edges.count ? &c->sums->edges.items[id] : NULL;
        if (edge && newer && !newer->aborted)
            add_range(c, edge, newer);
        newer = edge;
    }
}

struct error *count_range_origins(const struct branch_sums *sums, const struct selection *selection,
                                  const struct selected_recording *recording,
                                  const struct id_map *function_of_code, struct range_origin *origins)
{
    struct counting counting = {sums, function_of_code, origins};
    struct scan scan = {0, add_stack, &counting, .join = "CROSS JOIN _branch_stacks b ON b.id = s.id",
                        .extra = "b.entries"};
    return scan_samples(selection, recording, &scan);
}
