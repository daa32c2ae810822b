#include "ingest/samples/inference.h"

#include "ingest/origin.h"

/* Each step of an instruction takes a row, and so does each number of turns that are left. */
enum { MOST_STEPS = 1000 };

struct known_blame {
    struct blame_key {
        uint32_t code, is_exact;
    } key;
    struct blame blame;
    uint32_t access; /* 0 until a sample has it */
    uint32_t code;   /* that is blamed */
    uint64_t step;   /* of `access`, like the next */
    uint32_t turns_left;
    uint32_t steps; /* how many different ones it has had */
};

static bool is_sample_of_time(const struct event *event, const struct sample *sample)
{
    return event->kind.samples_time && !event->is_off_cpu && sample->mode == MODE_USER &&
           sample->fields & SAMPLE_IP;
}

static struct blamer *blamer_of(struct inference *inference, uint32_t binary)
{
    if (!inference->finder.options)
        finder_init(&inference->finder, inference->options, origin_of(inference->reader));
    vec_extend(&inference->binaries, (size_t)binary + 1);
    struct opened_blamer *opened = &inference->binaries.items[binary];
    if (!opened->is_tried)
        blamer_open(&opened->blamer, &inference->finder,
                    &binary_at(inference->locations->spaces->binaries, binary)->identity);
    opened->is_tried = true;
    return &opened->blamer;
}

/* NULL if the code is not here. */
static struct known_blame *blame_of(struct inference *inference, struct location leaf, bool is_exact)
{
    struct blamer *blamer = leaf.binary ? blamer_of(inference, leaf.binary) : NULL;
    if (!blamer || !blamer->file)
        return NULL;
    bool is_new;
    struct known_blame *known = intern_item(&inference->blames, struct known_blame,
                                            (&(struct blame_key){leaf.code, is_exact}), &is_new);
    if (is_new)
        known->blame = blame_at(blamer, code_at(inference->locations, leaf.code)->offset, is_exact);
    return known;
}

struct registers {
    uint64_t mask; /* of perf's numbers */
    struct words values;
};

/* Under PEBS, older kernels give as the user's registers those of the interrupt, which comes later. */
static struct registers registers_of(const struct event *event, const struct sample *sample)
{
    if (sample->interrupt_registers.count)
        return (struct registers){event->attr.interrupt_registers, sample->interrupt_registers};
    bool is_usable = !event->kind.precise && sample->registers_abi == REGISTERS_ABI_64;
    return (struct registers){is_usable ? event->attr.user_registers : 0, sample->registers};
}

/* It takes a register as an operand names it. NO_REGISTER reads as 0. */
static bool read_register(struct registers registers, uint8_t name, uint64_t *value)
{
    static const uint8_t perf_numbers[] = {
        0, 2, 3, 1, 7, 6, 4, 5, 16, 17, 18, 19, 20, 21, 22, 23, [FROM_IP] = 8};
    uint64_t bit = UINT64_C(1) << perf_numbers[name];
    size_t index = (size_t)__builtin_popcountll(registers.mask & (bit - 1));
    bool is_there = name != NO_REGISTER && registers.mask & bit && index < registers.values.count;
    *value = is_there ? word_at(registers.values, index) : 0;
    return is_there || name == NO_REGISTER;
}

/* None unless they are those of the sampled instruction. */
static struct registers registers_at_ip(const struct event *event, const struct sample *sample)
{
    struct registers registers = registers_of(event, sample);
    uint64_t ip;
    return read_register(registers, FROM_IP, &ip) && ip != sample->ip ? (struct registers){0} : registers;
}

static uint64_t value_of(const struct memory_operand *memory, struct registers registers,
                         const struct sample *sample)
{
    uint64_t base = sample->ip;
    uint64_t index;
    if (!registers.mask || (memory->base != FROM_IP && !read_register(registers, memory->base, &base)) ||
        !read_register(registers, memory->index, &index))
        return 0;
    return base + index * memory->scale + (uint64_t)memory->displacement;
}

static uint64_t address_of(const struct blame *blame, const struct event *event, const struct sample *sample)
{
    return blame->keeps_address ? value_of(&blame->memory, registers_at_ip(event, sample), sample) : 0;
}

static struct cursor stack_at(uint64_t address, struct registers registers, const struct sample *sample)
{
    uint64_t top;
    return cursor_from(sample->stack,
                       read_register(registers, STACK_POINTER, &top) ? address - top : UINT64_MAX);
}

static uint64_t lead_of(const struct pattern *pattern, struct registers registers,
                        const struct sample *sample)
{
    uint64_t value = pattern->lead_kind ? value_of(&pattern->lead, registers, sample) : 0;
    struct cursor word = stack_at(value, registers, sample);
    return pattern->is_lead_stored ? cursor_u64(&word) : value;
}

/* Fails if the sample does not hold it. It takes the low half, since a register's upper one may be unused. */
static bool read_sum(const struct run_time_sum *sum, struct registers registers, const struct sample *sample,
                     int64_t *result)
{
    uint64_t total = (uint64_t)sum->constant;
    if (!sum->is_known || !registers.mask)
        return false;
    for (const struct run_time_term *term = sum->terms; term < sum->terms + MOST_TERMS && term->factor;
         term++) {
        uint64_t value;
        if (!read_register(registers, term->reg, &value))
            return false;
        struct cursor word = stack_at(value + (uint64_t)term->displacement, registers, sample);
        total += (uint64_t)term->factor * (term->size ? cursor_u32(&word) : value);
        if (term->size && word.overrun)
            return false;
    }
    *result = (int32_t)total;
    return true;
}

/* With three significant bits, so that few rows are needed. 0: unknown. */
static uint32_t turns_left_of(const struct pattern *pattern, struct registers registers,
                              const struct sample *sample)
{
    int64_t to_end;
    int64_t pace;
    if (!read_sum(&pattern->to_end, registers, sample, &to_end) ||
        !read_sum(&pattern->pace, registers, sample, &pace) || !pace)
        return 0;
    uint64_t turns = MIN(((uint64_t)llabs(to_end / pace) + 1) * pattern->copies, INT32_MAX);
    uint64_t unit = UINT64_C(1) << (63 - __builtin_clzll(turns / 4 | 1));
    return (uint32_t)((turns + unit - 1) / unit * unit);
}

static uint32_t access_of(struct inference *inference, struct known_blame *known, uint64_t step,
                          uint32_t turns_left)
{
    step = known->steps < MOST_STEPS ? step : 0;
    turns_left = known->steps < MOST_STEPS / 2 ? turns_left : 0;
    if (known->access && known->step == step && known->turns_left == turns_left)
        return known->access;
    if (!known->code) {
        struct code_row blamed = *code_at(inference->locations, known->key.code);
        blamed.offset -= (uint64_t)known->blame.distance;
        known->code = add_code(inference->locations, blamed);
    }
    struct access_row access = row_of_blame(&known->blame, known->code);
    if (step) {
        access.pattern.step = step;
        access.pattern.kind = pattern_of_step(step);
    }
    access.pattern.turns_left = known->turns_left = turns_left;
    uint32_t rows = inference->accesses->kinds.count;
    known->step = step;
    known->access = accesses_add_inferred(inference->accesses, &access);
    known->steps += known->access > rows;
    return known->access;
}

void infer_access(struct inference *inference, struct sample_row *row, struct event *event,
                  const struct sample *sample, const struct space *space, struct location leaf)
{
    if (!is_sample_of_time(event, sample))
        return;
    event->time_samples++;
    struct known_blame *known = blame_of(inference, leaf, sample->exact_ip);
    diagnose(inference->accesses->diagnostics, DIAGNOSTIC_BLAME_IN_DOUBT,
             known && known->blame.kind == BLAME_IN_DOUBT);
    if (!known || known->blame.kind != BLAME_ACCESS)
        return;
    const struct pattern *pattern = &known->blame.pattern;
    struct registers registers = registers_at_ip(event, sample);
    int64_t step;
    step = read_sum(&pattern->step, registers, sample, &step) ? step : 0;
    row->access = access_of(inference, known, (uint64_t)step, turns_left_of(pattern, registers, sample));
    row->lead = known->blame.keeps_address ? 0 : lead_of(pattern, registers, sample);
    row->addr = address_of(&known->blame, event, sample);
    row->area = row->addr ? area_of(&inference->accesses->areas, space, row->addr) : 0;
    event->inferred_samples++;
    event->inferred_addresses += row->addr != 0;
}

uint64_t inferred_address_of(struct inference *inference, const struct event *event,
                             const struct sample *sample, const struct space *space)
{
    const struct known_blame *known =
        is_sample_of_time(event, sample)
            ? blame_of(inference, locate(inference->locations, space, sample->ip, ORIGIN_SAMPLE),
                       sample->exact_ip)
            : NULL;
    return known ? address_of(&known->blame, event, sample) : 0;
}

void inference_free(struct inference *inference)
{
    vec_each (opened, &inference->binaries)
        blamer_close(&opened->blamer);
    vec_free(&inference->binaries);
    interner_free(&inference->blames);
    finder_deinit(&inference->finder);
}
