#include "ingest/samples/accesses.h"

#include "base/limits.h"

struct access_kind {
    uint64_t data_src, page_size;
    uint32_t access_size;
    uint16_t has_data_src;
    uint16_t is_store;       /* by its event; older kernels call the stores of E-cores loads */
    uint32_t code, distance; /* these are of one that was inferred */
    uint64_t step, turns_left;
};

/* Zero is "not measured". */
struct access {
    struct access_kind kind;
    uint64_t addr, phys_addr, latency, instr_latency, retire_latency;
};

static struct access_row row_of_kind(const struct access_kind *kind, enum vendor vendor)
{
    struct memory_access decoded = decode_data_src(kind->data_src, vendor);
    return (struct access_row){.op = decoded.op && kind->is_store ? "store" : decoded.op,
                               .level = decoded.level,
                               .missed_level = decoded.missed_level,
                               .snoop = decoded.snoop,
                               .tlb = decoded.tlb,
                               .data_src = known_if(kind->has_data_src, kind->data_src),
                               .remote = known_unless_negative(decoded.remote),
                               .locked = known_unless_negative(decoded.locked),
                               .blocked_by_data = known_unless_negative(decoded.blocked_by_data),
                               .blocked_by_address = known_unless_negative(decoded.blocked_by_address),
                               .page_size = kind->page_size,
                               .access_size = kind->access_size,
                               .region = decoded.region};
}

static uint32_t kind_id(struct accesses *accesses, const struct access_kind *kind)
{
    bool added;
    uint32_t id = intern(&accesses->kinds, struct access_kind, kind, &added);
    if (added) {
        struct access_row row = row_of_kind(kind, accesses->features->cpu.vendor);
        store_row(accesses->areas.spaces->writer, TABLE_ACCESSES, id, &row);
    }
    return id;
}

static bool usable(struct accesses *accesses, struct event *event, enum ibs_status status)
{
    if (status != IBS_OK)
        diagnose(accesses->diagnostics,
                 status == IBS_TOO_SHORT ? DIAGNOSTIC_IBS_SHORT : DIAGNOSTIC_IBS_INVALID, 1);
    event->ibs_samples += status == IBS_OK;
    return status == IBS_OK;
}

static void add_fetch(struct accesses *accesses, uint32_t sample_id, struct event *event,
                      const struct sample *sample)
{
    struct ibs_fetch fetch;
    if (!usable(accesses, event, decode_ibs_fetch(sample->raw, accesses->features->cpu, &fetch)))
        return;
    store_row(accesses->areas.spaces->writer, TABLE_FETCHES, sample_id,
              &(struct fetch_row){.ctl = fetch.ctl,
                                  .completed = fetch.completed,
                                  .ic_miss = known_unless_negative(fetch.ic_miss),
                                  .l2_miss = known_unless_negative(fetch.l2_miss),
                                  .l3_miss = known_unless_negative(fetch.l3_miss),
                                  .op_cache_miss = known_unless_negative(fetch.op_cache_miss),
                                  .l1_tlb_miss = known_unless_negative(fetch.l1_tlb_miss),
                                  .l2_tlb_miss = known_unless_negative(fetch.l2_tlb_miss),
                                  .latency = fetch.latency,
                                  .refill_latency = fetch.refill_latency,
                                  .page_size = fetch.page_size,
                                  .addr = fetch.addr,
                                  .phys_addr = fetch.phys_addr});
}

static uint64_t either(uint64_t recorded, uint64_t derived)
{
    return recorded ? recorded : derived;
}

/* What the kernel filled in stands; the registers give the rest. */
static void complete_from_registers(struct access *access, const struct ibs_op *op)
{
    if (!(op->valid & IBS_VALID_MEMORY))
        return;
    if (!data_src_has_op(access->kind.data_src))
        access->kind.data_src = op->data_src;
    access->kind.has_data_src = true;
    access->kind.access_size = op->access_size;
    access->kind.page_size = either(access->kind.page_size, op->page_size);
    access->addr = either(access->addr, op->addr);
    access->phys_addr = either(access->phys_addr, op->phys_addr);
    access->latency = either(access->latency, op->latency);
    access->instr_latency = either(access->instr_latency, op->tag_to_retire);
}

static uint64_t summable_latency(struct accesses *accesses, uint64_t latency, uint64_t period)
{
    sum_t cost = accesses->cost + (sum_t)latency * period;
    if (latency > INT64_MAX || cost >> LIMIT_COST_BITS) {
        diagnose(accesses->diagnostics, DIAGNOSTIC_LATENCY_TOO_LARGE, 1);
        return 0;
    }
    accesses->cost = cost;
    return latency;
}

static void fill_access(struct accesses *accesses, struct sample_row *row, struct event *event,
                        const struct access *access, const struct space *space)
{
    bool is_access = access->addr || access->latency || data_src_has_op(access->kind.data_src);
    event->mem_samples += is_access;
    event->address_samples += access->addr != 0;
    event->latency_samples += access->latency != 0;
    if (access->kind.data_src & OP_LOAD && !access->kind.is_store && !access->addr && !access->latency)
        diagnose(accesses->diagnostics, DIAGNOSTIC_EMPTY_LOAD, 1);
    row->access = is_access ? kind_id(accesses, &access->kind) : 0;
    row->latency = access->latency;
    row->area = access->addr ? area_of(&accesses->areas, space, access->addr) : 0;
    row->addr = access->addr;
    row->phys_addr = access->phys_addr;
    row->latencies = access->instr_latency | access->retire_latency << 16;
}

static void fill_registers(struct sample_row *row, struct event *event, const struct ibs_op *op)
{
    row->ibs_valid = op->valid;
    row->ibs_ctl = op->ctl;
    row->ibs_data = op->data;
    row->ibs_data2 = op->data2;
    row->ibs_data3 = op->data3;
    row->ibs_target = op->branch_target;
    /* The attribute has the exact threshold, but only the register shows what the kernel turned on with it.
     */
    event->kind.ldlat = (uint32_t)either(event->kind.ldlat, op->ldlat);
    if (op->l3_miss_only)
        event->kind.l3_miss_only = MAYBE_YES;
}

void accesses_add(struct accesses *accesses, struct sample_row *row, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space)
{
    struct access access = {
        .kind = {sample->data_src, sample->data_page_size, 0, (sample->fields & SAMPLE_DATA_SRC) != 0,
                 event->kind.only_stores, .code = 0},
        .addr = sample->addr,
        .phys_addr = sample->phys_addr,
        .latency = sample->latency,
        .instr_latency = sample->instr_latency,
        .retire_latency = sample->retire_latency,
    };
    bool has_raw = event->attr.sample_type & SAMPLE_RAW;
    if (has_raw && event->kind.mechanism == MECHANISM_IBS_FETCH)
        add_fetch(accesses, sample_id, event, sample);
    struct ibs_op op;
    bool has_op = has_raw && event->kind.mechanism == MECHANISM_IBS_OP &&
                  usable(accesses, event, decode_ibs_op(sample->raw, accesses->features->cpu, &op));
    if (has_op) {
        complete_from_registers(&access, &op);
        fill_registers(row, event, &op);
    }
    access.latency = summable_latency(accesses, access.latency, known_or(row->period, 1));
    fill_access(accesses, row, event, &access, space);
}

uint64_t data_address_of(const struct accesses *accesses, const struct event *event,
                         const struct sample *sample)
{
    struct ibs_op op;
    bool has_op =
        !sample->addr && event->attr.sample_type & SAMPLE_RAW && event->kind.mechanism == MECHANISM_IBS_OP &&
        decode_ibs_op(sample->raw, accesses->features->cpu, &op) == IBS_OK && op.valid & IBS_VALID_MEMORY;
    return has_op ? op.addr : sample->addr;
}

uint32_t accesses_add_inferred(struct accesses *accesses, const struct access_row *row)
{
    struct access_kind kind = {.code = row->code,
                               .distance = (uint32_t)row->distance,
                               .step = row->pattern.step,
                               .turns_left = row->pattern.turns_left};
    bool added;
    uint32_t id = intern(&accesses->kinds, struct access_kind, &kind, &added);
    if (added)
        store_row(accesses->areas.spaces->writer, TABLE_ACCESSES, id, row);
    return id;
}

void accesses_free(struct accesses *accesses)
{
    areas_free(&accesses->areas);
    interner_free(&accesses->kinds);
}
