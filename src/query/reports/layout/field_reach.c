#include "query/reports/layout/field_reach.h"

#include "model/data.h"

/* Of 64 bits. One object sets two at most, in each process. */
enum { FEWEST_OBJECT_BITS = 16 };

static bool is_of_type(const struct field_reach *reach, const struct use_row *use)
{
    return vec_at(&reach->tables->types, use->type)->name == reach->usage->type.name;
}

static struct error *begin(void *context, const struct selected_recording *recording)
{
    struct field_reach *reach = context;
    const struct tables *tables = reach->tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_TARGETS) |
                                             TABLE_BIT(TABLE_USES) | TABLE_BIT(TABLE_ACCESSES)));
    interner_clear(&reach->regions);
    vec_each (use, &tables->uses)
        if (is_of_type(reach, use))
            intern(&reach->regions, uint32_t, &use->region, NULL);
    reach->region_of_code.count = 0;
    vec_each (target, &tables->targets)
        vec_push(&reach->region_of_code, intern_find(&reach->regions, uint32_t, &target->region));
    return NULL;
}

static void add_rows(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct field_reach *reach = context;
    struct reach_of_worker *own = &reach->workers[workspace->worker];
    uint64_t size = MAX(reach->usage->type.size, 1);
    vec_extend(&own->by_region, (size_t)reach->regions.count + 1);
    batch_each (row, batch) {
        uint32_t code = code_of_access(reach->tables, batch->fields[FIELD(access)][row],
                                       batch->fields[FIELD_INSTRUCTION][row]);
        struct reach_sum *sum = &own->by_region.items[id_map_get(&reach->region_of_code, code)];
        double period = (double)weight_of(WEIGHT_PERIOD, batch, row);
        sum->period += period;
        sum->cost += period * (double)batch->fields[FIELD(latency)][row];
        if (~own->objects)
            own->objects |= UINT64_C(1) << (hash_mix(0, batch->fields[FIELD(addr)][row] / size) >> 58);
    }
}

static void add_sum(struct reach_sum *into, struct reach_sum from)
{
    into->cost += from.cost;
    into->period += from.period;
}

static struct reach_sum take_region(struct field_reach *reach, uint32_t region)
{
    struct reach_sum sum = {0};
    for (struct reach_of_worker *worker = reach->workers; worker < reach->workers + MAX_WORKERS; worker++) {
        if (region < worker->by_region.count) {
            add_sum(&sum, worker->by_region.items[region]);
            worker->by_region.items[region] = (struct reach_sum){0};
        }
    }
    add_sum(&reach->whole, sum);
    return sum;
}

/* A region's uses lie side by side. */
static struct error *end(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct field_reach *reach = context;
    const struct member_order *members = &reach->usage->members;
    AUTO_FREE uint32_t *counted_for = xcalloc(members->count, sizeof *counted_for);
    struct reach_sum sum = {0};
    uint32_t latest = 0;
    vec_extend(&reach->of_member, members->count);
    add_sum(&reach->unread, take_region(reach, 0));
    vec_each (use, &reach->tables->uses) {
        uint32_t region = is_of_type(reach, use) ? intern_find(&reach->regions, uint32_t, &use->region) : 0;
        sum = region && region != latest ? take_region(reach, latest = region) : sum;
        for (size_t i = 0; region && i < members->count; i++) {
            if (counted_for[i] != region && touches_member(&members->items[i], use->offset, use->size)) {
                counted_for[i] = region;
                add_sum(&reach->of_member.items[i], sum);
            }
        }
    }
    return NULL;
}

void field_reach_plan(struct field_reach *reach, const struct selection *selection, struct scan *scan)
{
    scan_add(scan, (struct consumer){selection, ACCESS_FIELDS | NEEDS(code) | NEEDS(addr), NEEDS(access),
                                     begin, add_rows, end, .context = reach});
}

static double share_of(const struct field_reach *reach, struct reach_sum sum)
{
    double whole = reach->usage->is_timed ? reach->whole.cost : reach->whole.period;
    return whole > 0 ? (reach->usage->is_timed ? sum.cost : sum.period) / whole : 0;
}

void field_reach_finish(const struct field_reach *reach)
{
    struct type_usage *usage = reach->usage;
    usage->unread_share = share_of(reach, reach->unread);
    vec_each (sum, &reach->of_member)
        vec_push(&usage->reach, share_of(reach, *sum) + usage->unread_share);
    vec_extend(&usage->reach, usage->members.count);
    uint64_t objects = 0;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        objects |= reach->workers[i].objects;
    usage->has_many_objects = __builtin_popcountll(objects) >= FEWEST_OBJECT_BITS;
}

void field_reach_free(struct field_reach *reach)
{
    vec_free(&reach->of_member);
    interner_free(&reach->regions);
    vec_free(&reach->region_of_code);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        vec_free(&reach->workers[i].by_region);
}
