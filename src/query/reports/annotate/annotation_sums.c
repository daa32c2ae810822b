/* Adds the samples and the branches of a function to its instructions. */
#include "model/data.h"
#include "query/reports/annotate/annotation.h"
#include "query/select/access_counts.h"
#include "symbols/identity.h"

static const char *const measured_columns[MEASURES] = {
    "tag_to_ret",  "comp_to_ret",         "dc_miss",       "dc_miss_latency",
    "l1_tlb_miss", "branch_mispredicted", "fetch_latency", "ic_miss"};

struct summing {
    struct annotation *annotation;
    enum weight weight;
    bool is_inferred;
    struct id_map group_of_access; /* LEVEL_GROUPS: it tells no level. HITM is in the bit above */
    struct id_map is_inexact;      /* by context */
    enum measure_id first_measure, measure_end;
};

enum { HITM_BIT = 8 };

struct group_sums {
    struct sample_sums sums;
    uint64_t inexact;
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    const struct summing *s = context;
    batch_each (row, batch) {
        struct group_sums *group = *states++;
        struct sample_sums *sums = &group->sums;
        uint32_t kind = *vec_at(&s->group_of_access, batch->fields[FIELD(access)][row]);
        bool is_blamed = s->is_inferred && batch->fields[FIELD(access)][row];
        group->inexact += !is_blamed && *vec_at(&s->is_inexact, batch->fields[FIELD(context)][row]);
        sums->weight += weight_of(s->weight, batch, row);
        sums->latency += batch->fields[FIELD(latency)][row];
        sums->cost += weight_of(WEIGHT_COST, batch, row);
        sums->samples++;
        sums->timed += batch->fields[FIELD(latency)][row] != 0;
        sums->hitm += kind >= HITM_BIT;
        if (kind % HITM_BIT < LEVEL_GROUPS)
            sums->levels[kind % HITM_BIT]++;
        for (enum measure_id id = s->first_measure; id < s->measure_end; id++) {
            uint64_t value = inputs[id - s->first_measure][row];
            sums->counts[id] += value != UNKNOWN;
            sums->sums[id] += known_or(value, 0);
        }
    }
}

static void merge_sums(struct sample_sums *sums, const struct sample_sums *more)
{
    sums->weight += more->weight;
    sums->latency += more->latency;
    sums->cost += more->cost;
    sums->samples += more->samples;
    sums->timed += more->timed;
    sums->hitm += more->hitm;
    merge_counts(sums->levels, more->levels, LEVEL_GROUPS);
    merge_counts(sums->sums, more->sums, MEASURES);
    merge_counts(sums->counts, more->counts, MEASURES);
}

static void merge_groups(void *into, const void *from)
{
    merge_sums(into, from);
    ((struct group_sums *)into)->inexact += ((const struct group_sums *)from)->inexact;
}

static uint32_t group_of(const struct access_row *access)
{
    static const char *const names[AT_OTHER] = {"L1", "LFB", "L2", "L3", "RAM"};
    uint32_t group = 0;
    while (group < AT_OTHER && !same_text(access->level, names[group]))
        group++;
    return (access->level ? group : LEVEL_GROUPS) + (same_text(access->snoop, "hitm") ? HITM_BIT : 0);
}

static struct error *begin_summing(void *context, const struct selected_recording *recording)
{
    struct summing *s = context;
    const struct tables *tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES) | TABLE_BIT(TABLE_CONTEXTS)));
    vec_each (access, &tables->accesses) {
        vec_push(&s->group_of_access, group_of(access));
        s->annotation->has_levels |= access->level != NULL;
    }
    s->annotation->tells_transfers = sampled_kinds_of(recording, s->is_inferred, NULL).transfers;
    vec_each (row, &tables->contexts)
        vec_push(&s->is_inexact, !has_exact_ip(vec_at(&tables->events, row->event), row));
    return NULL;
}

static void summing_free(struct summing *s)
{
    vec_free(&s->group_of_access);
    vec_free(&s->is_inexact);
}

static void add_group(struct annotation *annotation, const struct grouping *grouping, uint32_t group)
{
    const struct group_sums *sums = grouping_state(grouping, group);
    uint64_t offset = grouping_word(grouping, group, (size_t)keys_find(&grouping->keys, "dso_offset"));
    struct annotated *instruction = annotated_at(annotation, offset);
    if (!instruction)
        return;
    merge_sums(&instruction->sampled, &sums->sums);
    merge_sums(&annotation->whole, &sums->sums);
    annotation->inexact += sums->inexact;
    annotation->astray +=
        offset - annotation->function.offset != instruction->offset ? sums->sums.samples : 0;
    int key = keys_find(&grouping->keys, "data_field");
    uint64_t field = key < 0 ? UNKNOWN : grouping_word(grouping, group, (size_t)key);
    uint64_t member = key < 0 ? UNKNOWN : known_or(grouping_word(grouping, group, (size_t)key + 1), field);
    int order = sums->sums.samples != instruction->member_samples
                    ? COMPARE(instruction->member_samples, sums->sums.samples)
                    : compare_text_words(annotation->tables->texts, member, instruction->member);
    if (member != UNKNOWN && order < 0) {
        instruction->member = member;
        instruction->type = grouping_word(grouping, group, (size_t)key + 2);
        instruction->member_samples = sums->sums.samples;
    }
}

struct error *annotate_samples(struct annotation *annotation, struct selection *selection)
{
    CLEANUP(summing_free)
    struct summing s = {annotation, selection->weight, selection->is_inferred, .first_measure = 0};
    AUTO_GROUPING grouping = {0};
    AUTO_SCAN scan = {0};
    const struct function_row *function = &annotation->function;
    bool has_accesses = selection->is_inferred;
    chosen_each (event, selection) {
        has_accesses |= event->mem_samples;
        s.first_measure = event->ibs_samples && strcmp(event->mechanism, "ibs_fetch") == 0 ? FETCH_LATENCY
                                                                                           : s.first_measure;
        s.measure_end = !event->ibs_samples ? s.measure_end : s.first_measure ? MEASURES : FETCH_LATENCY;
    }
    conditions_add_number(&selection->conditions, "binary_id",
                          public_id(annotation->tables->recording, function->binary));
    conditions_add_number(&selection->conditions, "dso_offset", function->offset);
    vec_last(&selection->conditions.on_keys)->numbers.items->last += annotation->code.bytes.count - 1;
    TRY(keys_add(&grouping.keys, has_accesses ? "dso_offset,data_field" : "dso_offset"));
    static const char *const companions[] = {"data_member" /* where all samples have one index */,
                                             "data_type"};
    for (size_t i = 0; has_accesses && i < LENGTH(companions); i++)
        grouping.keys.items[grouping.keys.count++] =
            (struct used_key){find_column(VIEW_MEM_SAMPLES, companions[i]), true};
    struct aggregate sums = {sizeof(struct group_sums),
                             NEEDS(context) | NEEDS(access) | weight_fields(WEIGHT_COST),
                             required_for_weight(s.weight),
                             .add = add_rows,
                             .merge = merge_groups,
                             .begin = begin_summing,
                             .context = &s};
    for (enum measure_id id = s.first_measure; id < s.measure_end; id++)
        sums.inputs[id - s.first_measure] = find_column(
            id < FETCH_LATENCY ? VIEW_IBS_OP_SAMPLES : VIEW_IBS_FETCH_SAMPLES, measured_columns[id]);
    TRY(grouping_plan(&grouping, selection, &sums, &scan));
    TRY(scan_run(&scan));
    tally_each (group, &grouping.tally)
        add_group(annotation, &grouping, group);
    return NULL;
}

/* UNKNOWN in another binary. */
static uint64_t offset_of(const struct annotation *annotation, uint32_t code)
{
    const struct code_row *row = vec_at(&annotation->tables->code, code);
    return known_if(row->binary == annotation->function.binary, row->offset);
}

static void add_edge(void *context, const struct edge *edge, struct branch_counts counts)
{
    struct annotation *annotation = context;
    struct annotated *from = annotated_at(annotation, offset_of(annotation, edge->from));
    struct annotated *to = annotated_at(annotation, offset_of(annotation, edge->to));
    if (!from)
        return;
    if (to && from->target == UNKNOWN && from->is_jump) /* a switch */
        to->is_jump_target = true;
    merge_counts(&from->taken.count, &counts.count, sizeof counts / sizeof counts.count);
    from->predictions += edge->is_predicted || edge->is_mispredicted ? counts.count : 0;
    from->mispredicted += edge->is_mispredicted ? counts.count : 0;
}

/*
 * Hardware loses an entry now and then, and the range then passes a jump or a return. The kernel patches its
 * jumps away, so there that proves nothing. `last` is NULL past the function's end.
 */
static bool can_run_through(const struct annotation *annotation, uint64_t start,
                            const struct annotated *first, const struct annotated *last)
{
    if (vec_at(&annotation->tables->binaries, annotation->function.binary)->kind == BINARY_KERNEL)
        return true;
    return start >= annotation->function.offset && last && first->exits_before == last->exits_before;
}

/* At first `runs` is how much more often an instruction ran than the one before it. */
static void add_range(void *context, struct range range, struct branch_counts counts)
{
    struct annotation *annotation = context;
    uint64_t start = offset_of(annotation, range.start);
    uint64_t end = offset_of(annotation, range.end);
    if (start == UNKNOWN || end < annotation->function.offset)
        return;
    struct annotated *first = annotated_at(annotation, MAX(start, annotation->function.offset));
    struct annotated *last = annotated_at(annotation, end);
    if (!first)
        return;
    if (!can_run_through(annotation, start, first, last)) {
        annotation->impossible_runs += counts.count;
        return;
    }
    first->runs += (int64_t)counts.count;
    if (last && last != vec_last(&annotation->instructions))
        last[1].runs -= (int64_t)counts.count;
}

static struct error *begin_branches(void *context, const struct selected_recording *recording)
{
    (void)context, (void)recording;
    return NULL;
}

struct error *annotate_branches(struct annotation *annotation, const struct question *question)
{
    struct monitor quiet = monitor_without_notes(question->monitor);
    struct question of_branches = *question;
    AUTO_SELECTION selection = {0};
    AUTO_SCAN scan = {0};
    CLEANUP(branch_sums_free)
    struct branch_sums sums = {begin_branches, add_edge, add_range, .context = annotation};
    of_branches.monitor = &quiet;
    if (question->conditions.where) {
        monitor_tell(question->monitor, NOTE("branches_left_out"),
                     "The counts of branches are left out, since --where is on samples here.");
        return NULL;
    }
    TRY(select_samples(&of_branches, SUBJECT_BRANCHES, &selection));
    branch_sums_plan(&sums, &selection, &scan);
    TRY(scan_run(&scan));
    annotation->has_branches = true;
    chosen_each (event, &selection)
        annotation->has_runs |= event->all_branches;
    for (size_t i = 1; i < annotation->instructions.count; i++)
        annotation->instructions.items[i].runs += annotation->instructions.items[i - 1].runs;
    return NULL;
}
