#include "ingest/samples/inference.h"

#include "ingest/origin.h"

/* Each step of an instruction takes a row. */
enum { MOST_STEPS = 1000 };

struct known_blame {
    struct blame_key {
        uint32_t code, is_exact;
    } key;
    struct blame blame;
    uint32_t access; /* 0 until a sample has it */
    uint32_t code;   /* that is blamed */
    uint64_t step;   /* of `access` */
    uint32_t steps;  /* how many different ones it has had */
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

/* 0 if the sample does not hold it. */
static uint64_t step_of(const struct step_source *source, struct registers registers,
                        const struct sample *sample)
{
    uint64_t value;
    uint64_t top;
    if (!source->factor || !registers.mask || !read_register(registers, source->reg, &value) ||
        !read_register(registers, STACK_POINTER, &top))
        return 0;
    struct cursor word = cursor_from(sample->stack, value + (uint64_t)source->displacement - top);
    value = !source->size ? value : source->size == WORD ? cursor_u64(&word) : cursor_u32(&word);
    return (uint64_t)((int64_t)(int32_t)value * source->factor);
}

static uint32_t access_of(struct inference *inference, struct known_blame *known, uint64_t step)
{
    step = known->steps < MOST_STEPS ? step : 0;
    if (known->access && known->step == step)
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
    row->access = access_of(inference, known, step_of(&pattern->step, registers, sample));
    row->lead =
        !known->blame.keeps_address && pattern->lead_kind ? value_of(&pattern->lead, registers, sample) : 0;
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
