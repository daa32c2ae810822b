#include "diagnose/walks.h"

#include <math.h>

#include "model/frame_names.h"

enum { FEWEST_PAIRS = 12, PAGE = 4096, LONGEST_TYPED_NAME = 120 };

/* Where only the start of the data is known, the access must have this part of its loop's time. */
#define LEAST_PART_OF_LOOP 0.6

static const struct ailment *const ailments[] = {&small_pages,  &sparse_struct, &set_conflict,
                                                 &large_stride, &pointer_chase, &scattered_access};

struct diagnosed {
    struct walk walk;
    const struct ailment *ailment;
    double weight;
    uint64_t data;
    uint32_t own; /* its heaviest line, which a compiler may have spread over several loops */
};

bool outgrows(const struct walk *walk, uint64_t bytes)
{
    return walk->missing >= 0.5 && walk->set.bytes >= bytes;
}

void add_working_set(const struct walk *walk, struct text *text)
{
    const struct evidence *e = walk->evidence;
    bool is_past_all = walk->set.bytes > e->last_cache;
    text_format(text, " It covers %s %s", walk->is_bounded ? "up to" : "about",
                spell_bytes((double)walk->set.bytes).text);
    if (!walk->is_bounded && 2 * walk->set.high > 3 * walk->set.low)
        text_format(text, " (%s to %s)", spell_bytes((double)walk->set.low).text,
                    spell_bytes((double)walk->set.high).text);
    if (e->tables->recording->l2_size)
        text_format(text, ", where %s holds %s", is_past_all ? "the last cache" : "L2",
                    spell_bytes((double)(is_past_all ? e->last_cache : e->l2)).text);
    text_add(text, ".");
}

struct own_line holder_of(const struct evidence *e, const struct observation *sample)
{
    const struct source_row *source = vec_at(&e->tables->sources, instruction_of(e, sample));
    return (struct own_line){name_at(e->tables, source->symbol), name_at(e->tables, source->outer_file),
                             source->outer_line};
}

static const struct type_row *struct_of(const struct evidence *e, const struct observation *sample)
{
    struct datum datum = datum_of(e->tables, sample->touch);
    uint32_t id = (uint32_t)(datum.type - e->tables->types.items);
    bool has_fields = datum.source && datum.naming == NAMED_AS_FIELD &&
                      (!datum.variable || leaf_at(e->tables, id, datum.type_offset));
    return has_fields && datum.type->name ? datum.type : NULL;
}

/* A loop of the user's own may go through the nodes, so their type tells too. */
static unsigned container_of(const struct walk *walk)
{
    static const struct {
        const char *node;
        unsigned container;
    } nodes[] = {{"tree_node", IN_TREE}, {"ash_node", IN_HASH_TABLE}, {"ist_node", IN_LIST}};
    const char *type = walk->type ? walk->type->name : "";
    for (size_t i = 0; i < LENGTH(nodes); i++)
        if (walk->typical->activity & nodes[i].container ||
            (starts_with(type, "std::") &&
             memmem(type, strcspn(type, "<"), nodes[i].node, strlen(nodes[i].node))))
            return nodes[i].container;
    return 0;
}

/* The same for all fields of a struct; 0 if it has no name. */
static uint64_t object_key(const struct evidence *e, const struct observation *sample)
{
    return (uintptr_t)struct_of(e, sample) ?: data_key(e, sample) ?: (uintptr_t)site_of_kind(e->tables, sample->touch.block_kind);
}

static uint64_t spot_key(const struct evidence *e, const struct observation *sample)
{
    (void)e;
    return sample->spot;
}

static void group_walks(struct evidence *e, struct groups *walks)
{
    AUTO_FREE uint64_t *object_of_spot = xcalloc((size_t)e->spots.count + 1, sizeof *object_of_spot);
    vec_each (sample, e->accesses) {
        const struct pattern_row *pattern = pattern_of_touch(e->tables, sample->touch);
        if (sample->is_claimed || !sample->touch.access || pattern->kind == PATTERN_FIXED ||
            sample->activity & (ALLOCATING | FREEING))
            continue;
        uint64_t *object = &object_of_spot[sample->spot];
        *object = *object ?: object_key(e, sample) ?: sample->own;
        uint64_t key = hash_mix(hash_mix(*object, (uintptr_t)own_line_of(e, sample)->symbol), pattern->kind);
        groups_add(walks, hash_mix(key, pattern->kind == PATTERN_STRIDED ? pattern->step : 0), sample);
    }
}

static uint64_t address_of(const struct evidence *e, const struct observation *sample, enum lead lead)
{
    return sample->touch.addr && lead == LEAD_NEXT ? sample->touch.addr
           : access_of(e, sample)->lead == lead    ? sample->lead
                                                   : 0;
}

/* The kernel joins neighbouring mappings, so an array ends where the next that was recorded starts. The heap
 * has many. */
static uint64_t room_at(const struct evidence *e, uint32_t process, uint64_t address)
{
    uint64_t end = 0;
    uint64_t next = UINT64_MAX;
    vec_each (mapping, &e->tables->mappings) {
        bool holds = address - mapping->start_addr < mapping->end_addr - mapping->start_addr;
        if (mapping->process != process)
            continue;
        end = holds && !same_text(mapping->dso, "[heap]") ? MAX(end, mapping->end_addr) : end;
        next = mapping->start_addr > address ? MIN(next, mapping->start_addr) : next;
    }
    return end ? MIN(end, next) - address : 0;
}

static struct working_set set_by(const struct walk *walk, enum lead lead)
{
    AUTO_VEC struct addresses addresses = {0};
    size_t known = 0;
    pick_each (sample, walk->accesses) {
        uint64_t address = address_of(walk->evidence, sample, lead);
        known += address != 0;
        if (address && is_picked(sample->position, walk->accesses->count))
            vec_push(&addresses, address);
    }
    addresses.count = 4 * known >= walk->accesses->count ? addresses.count : 0;
    return estimate_working_set(&addresses, walk->evidence->line);
}

/* A typical sample has half of them still to go. Only samples of time have the registers that tell. */
static uint64_t count_turns(const struct walk *walk)
{
    const struct evidence *e = walk->evidence;
    AUTO_VEC VEC(uint64_t) left = {0};
    vec_each (sample, &e->timed)
        if (sample->spot == walk->typical->spot && access_of(e, sample)->pattern.turns_left)
            vec_push(&left, access_of(e, sample)->pattern.turns_left);
    vec_sort(&left, rising_numbers);
    return left.count ? 2 * left.items[left.count / 2] : 0;
}

/* The most that it can use, where the instruction overwrites its address. */
static uint64_t room_by(const struct walk *walk, enum lead lead)
{
    const struct evidence *e = walk->evidence;
    if (walk->stride && walk->turns)
        return walk->turns * walk->stride;
    if (lead == LEAD_ARRAY)
        return room_at(e, context_of(e, walk->typical)->process, walk->typical->lead);
    if (lead == LEAD_TWIN)
        return set_by(walk, lead).pages * PAGE;
    if (lead != LEAD_COLUMN) /* each pointer of a feeding array may lead to a line of its own */
        return set_by(walk, lead).bytes / sizeof(void *) * e->line;
    uint64_t row = e->line;
    pick_each (sample, walk->accesses)
        row = MAX(row, (uint32_t)address_of(e, sample, LEAD_COLUMN));
    return walk->turns * row;
}

static void find_working_set(struct walk *walk)
{
    struct evidence *e = walk->evidence;
    walk->set = set_by(walk, LEAD_NEXT);
    enum lead lead = (enum lead)access_of(e, walk->typical)->lead;
    if (!walk->set.bytes && (lead || walk->turns) &&
        weight_of_picks(walk->accesses) >= LEAST_PART_OF_LOOP * claim_loop(NULL, e, walk->typical)) {
        uint64_t bytes = MIN(room_by(walk, lead), walk->pattern.reach ?: UINT64_MAX);
        walk->set = (struct working_set){bytes, 0, bytes, bytes / PAGE, 1};
        walk->is_bounded = true;
    }
    walk->missing = walk->set.rare;
    double slow = 0;
    pick_each (sample, walk->accesses)
        slow += has_word("L0 L1 L2 L2_MHB", access_of(e, sample)->level ?: "none") ? 0 : sample->weight;
    if (has_measured(e))
        walk->missing = slow > 0 ? fmin(walk->missing, slow / weight_of_picks(walk->accesses)) : 0;
}

/* A sweep may wrap around between two samples. But the timer is regular, so it gets as far each time. */
static bool is_in_order(const struct walk *walk)
{
    struct trail {
        uint64_t tid, address, time;
        double moved, waited;
    };
    CLEANUP(interner_free) struct interner threads = {0};
    double span = (double)walk->set.high;
    double steps = 0, rising = 0, pairs = 0, steady = 0; /* NOLINT(readability-isolate-declaration) */
    pick_each (sample, walk->accesses) {
        uint64_t address = address_of(walk->evidence, sample, LEAD_NEXT);
        struct trail *trail =
            address ? intern_item(&threads, struct trail, &context_of(walk->evidence, sample)->tid, NULL)
                    : NULL;
        if (!trail)
            continue;
        double moved = (double)(int64_t)(address - trail->address);
        double waited = (double)(sample->time - trail->time);
        bool is_pair = trail->address && fabs(waited - trail->waited) < waited / 10;
        steps += trail->address != 0;
        rising += trail->address && moved > 0;
        pairs += is_pair;
        steady += is_pair && fabs(remainder(moved - trail->moved, span)) < span / 10;
        *trail = (struct trail){trail->tid, address, sample->time, moved, waited};
    }
    return fabs(rising - steps / 2) > steps / 5 + sqrt(steps) / 2 ||
           (pairs >= FEWEST_PAIRS && steady > pairs / 2);
}

static struct diagnosed diagnose_walk(struct evidence *e, const struct picks *accesses)
{
    struct walk walk = {e, accesses, .typical = heaviest_by(e, accesses, spot_key)};
    walk.pattern = *pattern_of_touch(e->tables, walk.typical->touch);
    walk.stride = MIN(walk.pattern.step, -walk.pattern.step);
    walk.type = struct_of(e, walk.typical);
    walk.container = container_of(&walk);
    walk.turns = goes_down_column(&walk.pattern) ? count_turns(&walk) : 0;
    find_working_set(&walk);
    walk.is_in_order = walk.set.bytes && is_in_order(&walk);
    e->unsized += !walk.set.bytes && walk.pattern.kind >= PATTERN_STRIDED ? weight_of_picks(accesses) : 0;
    struct diagnosed diagnosed = {walk, NULL, weight_of_picks(accesses), object_key(e, walk.typical),
                                  heaviest_by(e, accesses, own_line_key)->own};
    for (size_t i = 0; i < LENGTH(ailments) && !diagnosed.ailment; i++)
        diagnosed.ailment = ailments[i]->is_in(&walk) ? ailments[i] : NULL;
    return diagnosed;
}

static bool jumps_about(const struct diagnosed *diagnosed)
{
    return diagnosed->ailment == &pointer_chase || diagnosed->ailment == &scattered_access;
}

static uint64_t loop_of(const struct walk *walk)
{
    const struct code_row *code =
        vec_at(&walk->evidence->tables->code, instruction_of(walk->evidence, walk->typical));
    return hash_mix(hash_mix(code->binary, code->offset - walk->pattern.before),
                    (uintptr_t)own_line_of(walk->evidence, walk->typical)->symbol);
}

/* A chain's first node, or the bucket before it, is not chased, but the cure for the chain cures it too. */
static bool have_one_cause(const struct diagnosed *a, const struct diagnosed *b)
{
    if (a->ailment != b->ailment && !(jumps_about(a) && jumps_about(b)))
        return false;
    const struct evidence *e = a->walk.evidence;
    bool are_of_one_container =
        a->walk.container && a->walk.container == b->walk.container &&
        own_line_of(e, a->walk.typical)->symbol == own_line_of(e, b->walk.typical)->symbol;
    return are_of_one_container || (a->data && a->data == b->data) || a->own == b->own ||
           loop_of(&a->walk) == loop_of(&b->walk);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct diagnosed *a = left;
    const struct diagnosed *b = right;
    return COMPARE(b->weight, a->weight) ?: COMPARE(a->walk.typical->position, b->walk.typical->position);
}

static char *without_indexes(const char *data)
{
    struct span name = span_of(data);
    while (span_ends_with(name, "[*]"))
        name.length -= strlen("[*]");
    return xstrndup(name.text, name.length);
}

/* The heaviest walk of a cause speaks for all. */
static struct error *add_cause(struct findings *findings, struct diagnosed *first, struct diagnosed *end)
{
    struct walk *walk = &first->walk;
    struct finding *finding = add_finding(findings, walk->evidence, first->ailment->kind, walk->accesses);
    claim_spots(finding, walk->evidence, walk->accesses);
    for (struct diagnosed *other = first + 1; other < end; other++) {
        if (other->ailment && have_one_cause(first, other)) {
            claim_spots(finding, walk->evidence, other->walk.accesses);
            other->ailment = NULL;
        }
    }
    finding->type = walk->type ? walk->type->name : NULL;
    finding->working_set = walk->set.bytes;
    AUTO_FREE char *name = finding->type   ? xstrdup(finding->type)
                           : finding->data ? without_indexes(finding->data)
                           : finding->site ? xformat("the blocks of %s", finding->site)
                                           : xstrdup("its data");
    AUTO_TEXT short_name = {0};
    add_short_name(&short_name, name);
    walk->name = text_string(&short_name);
    struct own_line holder = holder_of(walk->evidence, walk->typical);
    bool is_unwieldy =
        holder.symbol && strlen(holder.symbol) > LONGEST_TYPED_NAME && walk->evidence->has_stacks;
    set_command(finding, walk->evidence, "mem --by line,data_field,access_pattern,access_step --working-set",
                is_unwieldy ? "--frame " : "--is symbol=", is_unwieldy ? finding->own.symbol : holder.symbol,
                NULL);
    TRY(first->ailment->describe(walk, finding));
    if (holder.symbol && holder.symbol != finding->own.symbol) {
        text_add(&finding->evidence, " The instruction lies in ");
        add_own_line(&finding->evidence, &holder);
        text_add(&finding->evidence, ".");
    }
    finding->least *= walk->missing;
    return NULL;
}

struct error *find_walks(struct evidence *e, struct findings *findings)
{
    CLEANUP(groups_free) struct groups walks = {0};
    AUTO_VEC VEC(struct diagnosed) ailing = {0};
    TRY(dataset_load(e->dataset, TABLE_BIT(TABLE_USES) | (has_measured(e) ? 0 : TABLE_BIT(TABLE_MAPPINGS))));
    group_walks(e, &walks);
    group_each (group, &walks) {
        struct diagnosed diagnosed =
            are_worth_a_look(e, &group->picks) ? diagnose_walk(e, &group->picks) : (struct diagnosed){0};
        if (diagnosed.ailment)
            vec_push(&ailing, diagnosed);
    }
    vec_sort(&ailing, heaviest_first);
    vec_each (first, &ailing)
        TRY(first->ailment ? add_cause(findings, first, ailing.items + ailing.count) : NULL);
    return NULL;
}
