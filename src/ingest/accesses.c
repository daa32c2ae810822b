#include "ingest/accesses.h"

struct access_kind {
    uint64_t data_src, page_size;
    uint32_t access_size, has_data_src;
};

/* Zero is "not measured". */
struct access {
    struct access_kind kind;
    uint64_t addr, phys_addr, latency, instr_latency, retire_latency;
};

static void write_kind(struct row row, const struct access_kind *kind)
{
    struct memory_access decoded = decode_data_src(kind->data_src);
    put_text(&row, decoded.level);
    put_text(&row, decoded.op);
    put_if(&row, kind->has_data_src, (int64_t)kind->data_src);
    put_nonzero(&row, kind->page_size);
    put_nonzero(&row, kind->access_size);
    put_text(&row, decoded.missed_level);
    put_known(&row, decoded.remote);
    put_nonzero(&row, decoded.region);
    put_text(&row, decoded.snoop);
    put_text(&row, decoded.tlb);
    put_known(&row, decoded.locked);
    put_known(&row, decoded.blocked_by_data);
    put_known(&row, decoded.blocked_by_address);
}

static uint32_t kind_id(struct accesses *accesses, const struct access_kind *kind)
{
    bool added;
    uint32_t id = intern(&accesses->kinds, struct access_kind, kind, &added);
    if (added)
        write_kind(writer_row(accesses->areas.spaces->writer, TABLE_ACCESSES, id), kind);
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
    struct row row = writer_row(accesses->areas.spaces->writer, TABLE_FETCHES, sample_id);
    put_nonzero(&row, fetch.latency);
    put_integer(&row, fetch.completed);
    put_known(&row, fetch.ic_miss);
    put_known(&row, fetch.l2_miss);
    put_known(&row, fetch.l3_miss);
    put_known(&row, fetch.op_cache_miss);
    put_integer(&row, fetch.l1_tlb_miss);
    put_integer(&row, fetch.l2_tlb_miss);
    put_nonzero(&row, fetch.refill_latency);
    put_nonzero(&row, fetch.page_size);
    put_nonzero(&row, fetch.addr);
    put_if(&row, fetch.has_phys_addr, (int64_t)fetch.phys_addr);
    put_word(&row, fetch.ctl);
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

static void put_access(struct accesses *accesses, struct row *row, struct event *event,
                       const struct access *access, const struct space *space)
{
    bool is_access = access->addr || access->latency || data_src_has_op(access->kind.data_src);
    event->mem_samples += is_access;
    event->address_samples += access->addr != 0;
    event->latency_samples += access->latency != 0;
    if (access->kind.data_src & OP_LOAD && !access->addr && !access->latency)
        diagnose(accesses->diagnostics, DIAGNOSTIC_EMPTY_LOAD, 1);
    put_nonzero(row, is_access ? kind_id(accesses, &access->kind) : 0);
    put_nonzero(row, MIN(access->latency, INT64_MAX));
    put_nonzero(row, access->addr ? area_of(&accesses->areas, space, access->addr) : 0);
    put_nonzero(row, access->addr);
    put_nonzero(row, access->phys_addr);
    put_nonzero(row, access->instr_latency | access->retire_latency << 16);
}

static void put_registers(struct row *row, const struct ibs_op *op)
{
    put_integer(row, op->valid);
    put_word(row, op->ctl);
    put_word(row, op->data);
    put_word(row, op->data2);
    put_word(row, op->data3);
    put_nonzero(row, op->branch_target);
}

void accesses_put(struct accesses *accesses, struct row *row, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space)
{
    struct access access = {
        .kind = {sample->data_src, sample->data_page_size, 0, (sample->fields & SAMPLE_DATA_SRC) != 0},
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
        event->kind.ldlat = (uint32_t)either(op.ldlat, event->kind.ldlat);
    }
    put_access(accesses, row, event, &access, space);
    if (has_op)
        put_registers(row, &op);
}

void accesses_free(struct accesses *accesses)
{
    areas_free(&accesses->areas);
    interner_free(&accesses->kinds);
}
