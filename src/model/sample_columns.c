/* The columns of the views of samples, and the keys that only reports have. */
#include "decode/ibs.h"
#include "model/declaring.h"
#include "model/latency_buckets.h"

#define OF_CONTEXT(member) LOOKED_UP_MEMBER(FIELD(context), TABLE_CONTEXTS, context_row, member)
#define OF_ACCESS(member) LOOKED_UP_MEMBER(FIELD(access), TABLE_ACCESSES, access_row, member)
#define BY_CONTEXT(function, tables) LOOKED_UP(FIELD(context), TABLE_CONTEXTS, function, tables)
#define BY_CODE(function) LOOKED_UP(FIELD(code), TABLE_CODE, function, CODE_TABLES)
#define OP_DATA(first, count) BITS(FIELD(ibs_data), first, count)
#define OP_DATA3(first, count) BITS(FIELD(ibs_data3), first, count)

#define LEVELS "L0 L1 LFB L2 L2_MHB L3 L4 MSC CACHE RAM PMEM CXL IO UNCACHED"
#define NEEDS_CPU .advice = "Record with `perf record --sample-cpu`."

enum { SMALLEST_PAGE = 4096 };

void public_sample_ids(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = public_id(tables->recording, batch->fields[FIELD_ID][row]);
}

void public_stack_ids(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = public_id(tables->recording, batch->fields[FIELD(stack)][row]);
}

uint64_t recording_id_of(const struct tables *tables, uint64_t unused)
{
    (void)unused;
    return tables->recording->id;
}

static uint64_t public_id_if_any(const struct tables *tables, uint32_t id)
{
    return known_if(id, public_id(tables->recording, id));
}

static uint64_t event_id_of(const struct tables *tables, uint64_t context)
{
    return public_id_if_any(tables, vec_at(&tables->contexts, context)->event);
}

static uint64_t event_of(const struct tables *tables, uint64_t context)
{
    return pooled_word(vec_at(&tables->events, vec_at(&tables->contexts, context)->event)->name);
}

static uint64_t process_id_of(const struct tables *tables, uint64_t context)
{
    return public_id_if_any(tables, vec_at(&tables->contexts, context)->process);
}

static uint64_t process_comm_of(const struct tables *tables, uint64_t context)
{
    return pooled_word(vec_at(&tables->processes, vec_at(&tables->contexts, context)->process)->comm);
}

uint64_t ip_of_stack(const struct tables *tables, uint64_t stack)
{
    return vec_at(&tables->locations, vec_at(&tables->stacks, stack)->frames[0])->ip;
}

uint64_t dso_of_code(const struct tables *tables, uint64_t code)
{
    return pooled_word(binary_of_code(tables, code)->dso);
}

static uint64_t build_id_of(const struct tables *tables, uint64_t code)
{
    return pooled_word(binary_of_code(tables, code)->build_id);
}

static uint64_t binary_id_of(const struct tables *tables, uint64_t code)
{
    return public_id_if_any(tables, vec_at(&tables->code, code)->binary);
}

uint64_t offset_of_code(const struct tables *tables, uint64_t code)
{
    return known_if(vec_at(&tables->code, code)->binary, vec_at(&tables->code, code)->offset);
}

static uint64_t dso_addr_of(const struct tables *tables, uint64_t code)
{
    return vec_at(&tables->sources, code)->dso_addr;
}

static uint64_t symbol_of(const struct tables *tables, uint64_t code)
{
    return pooled_word(name_at(tables, vec_at(&tables->sources, code)->symbol));
}

uint64_t file_of_code(const struct tables *tables, uint64_t code)
{
    return pooled_word(name_at(tables, vec_at(&tables->sources, code)->file));
}

uint64_t line_of_code(const struct tables *tables, uint64_t code)
{
    return known_if(vec_at(&tables->sources, code)->line, vec_at(&tables->sources, code)->line);
}

uint64_t symbol_of_location(const struct tables *tables, uint64_t location)
{
    return symbol_of(tables, vec_at(&tables->locations, location)->code);
}

static const struct column_info of_samples[] = {
    {INTEGER_COLUMN("sample_id", NULL, "the sample"), COMPUTED(public_sample_ids, FIELD_BIT(FIELD_ID), 0),
     .sql = "s.id"},
    {INTEGER_COLUMN("recording_id", NULL, "its recording"), BY_CONTEXT(recording_id_of, 0),
     .aliases = "recording", .sql = "r.id"},
    {INTEGER_COLUMN("event_id", NULL, "its event"), BY_CONTEXT(event_id_of, 0),
     .sql = "(SELECT CAST(r.base + event_id AS INTEGER) FROM _contexts WHERE id = r.base + s.context_id)"},
    {TEXT_COLUMN("event", "the event's name"), BY_CONTEXT(event_of, TABLE_BIT(TABLE_EVENTS)),
     .sql = "(SELECT e.name FROM _contexts c JOIN _events e ON e.id = r.base + c.event_id WHERE c.id = "
            "r.base + s.context_id)"},
    {INTEGER_COLUMN(
         "time", "nanoseconds",
         "on the recording's clock; NULL for the waits that `perf record --off-cpu` sums up at its end"),
     STORED(FIELD(time)), .key_kind = KEY_TIME, .needs = "seconds"},
    {INTEGER_COLUMN("cpu", NULL, "the CPU that took it"), OF_CONTEXT(cpu), NEEDS_CPU},
    {INTEGER_COLUMN("process_id", NULL, "its address space"), BY_CONTEXT(process_id_of, 0),
     .companion = "pid",
     .sql = "(SELECT CAST(r.base + process_id AS INTEGER) FROM _contexts WHERE id = r.base + "
            "s.context_id)"},
    {INTEGER_COLUMN("pid", NULL, "its process"), OF_CONTEXT(pid), .aliases = "process",
     .companion = "process_comm"},
    {INTEGER_COLUMN("tid", NULL, "its thread"), OF_CONTEXT(tid), .aliases = "thread",
     .companion = "thread_comm"},
    {TEXT_COLUMN("comm", "the thread's name at that time; `swapper` for pid 0"), OF_CONTEXT(comm)},
    {TEXT_COLUMN("mode", "`user`, `kernel`, `hypervisor`, `guest_user` or `guest_kernel`"), OF_CONTEXT(mode),
     .choices = "user kernel hypervisor guest_user guest_kernel"},
    {INTEGER_COLUMN(
         "ip", NULL,
         "NULL for an event that records none; its whole call chain then stands below an unknown leaf"),
     LOOKED_UP(FIELD(stack), TABLE_STACKS, ip_of_stack, TABLE_BIT(TABLE_LOCATIONS)), .style = STYLE_ADDRESS,
     .companion = "symbol",
     .sql = "(SELECT l.ip FROM _stacks k JOIN _locations l ON l.id = r.base + k.location_id WHERE k.id = "
            "r.base + s.stack_id)"},
    {INTEGER_COLUMN("exact_ip", NULL, "whether the IP is that of the very instruction"),
     OF_CONTEXT(exact_ip)},
    {INTEGER_COLUMN("interrupt_ip", NULL, "the call chain's first address, for a precise event"),
     LOOKED_UP_MEMBER(FIELD(interrupt), TABLE_LOCATIONS, location_row, ip), .style = STYLE_ADDRESS},
    {INTEGER_COLUMN(
         "period", "the event's `period_unit`",
         "the event's fixed period where the sample has none; in a `:S` group, the rise of the count"),
     STORED(FIELD(period))},
    {TEXT_COLUMN("dso", "the binary's path as recorded; `[kernel.kallsyms]` for the kernel"),
     BY_CODE(dso_of_code), .style = STYLE_PATH, .aliases = "binary",
     .sql = "(SELECT dso FROM _code_rows WHERE id = r.base + s.code_id)"},
    {TEXT_COLUMN("build_id", "the binary's"), BY_CODE(build_id_of),
     .sql = "(SELECT build_id FROM _code_rows WHERE id = r.base + s.code_id)"},
    {INTEGER_COLUMN(
         "dso_offset", NULL,
         "the file offset, which is free of ASLR and needs no binary. Where a file does not tell where "
         "the kernel lay, the kernel's is its address"),
     BY_CODE(offset_of_code), .style = STYLE_OFFSET, .aliases = "offset", .needs = "dso",
     .companion = "symbol", .sql = "(SELECT dso_offset FROM _code_rows WHERE id = r.base + s.code_id)"},
    {INTEGER_COLUMN("dso_addr", NULL, "the ELF address, which needs the binary"), BY_CODE(dso_addr_of),
     .style = STYLE_ADDRESS, .needs = "dso", .companion = "symbol", NEEDS_BINARIES,
     .sql = "(SELECT dso_addr FROM _sources WHERE id = r.base + s.code_id)"},
    {TEXT_COLUMN("symbol", "the demangled function that holds the code, not an inlined one"),
     BY_CODE(symbol_of), .sql = "(SELECT symbol FROM _source_rows WHERE id = r.base + s.code_id)"},
    {TEXT_COLUMN("file", "of the innermost source line"), BY_CODE(file_of_code), .style = STYLE_PATH,
     NEEDS_BINARIES, .sql = "(SELECT file FROM _source_rows WHERE id = r.base + s.code_id)"},
    {INTEGER_COLUMN("line", NULL, "the innermost source line"), BY_CODE(line_of_code), .aliases = "srcline",
     .needs = "file", .companion = "symbol", NEEDS_BINARIES,
     .sql = "(SELECT line FROM _sources WHERE id = r.base + s.code_id)"},
    {INTEGER_COLUMN("stack_id", NULL, "never NULL: with no chain, the stack is the IP alone"),
     COMPUTED(public_stack_ids, NEEDS(stack), 0), .sql = "CAST(r.base + s.stack_id AS INTEGER)"},
    {TEXT_COLUMN("interrupt_symbol", "the function at `interrupt_ip`"),
     LOOKED_UP(FIELD(interrupt), TABLE_LOCATIONS, symbol_of_location, CODE_TABLES),
     .sql = "(SELECT symbol FROM _location_rows WHERE id = base + interrupt_id)"},
};

static void seconds_since_first(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    const uint64_t *times = batch->fields[FIELD(time)];
    batch_each (row, batch) {
        double seconds = (double)(int64_t)(times[row] - tables->recording->first_time) / 1e9;
        memcpy(&values[row], &seconds, sizeof seconds);
        values[row] = known_if(times[row] != UNKNOWN, values[row]);
    }
}

static const struct column_info later_of_samples[] = {
    {INTEGER_COLUMN("binary_id", NULL, "the row of `binaries` that holds the code"), BY_CODE(binary_id_of),
     .sql = "(SELECT CAST(r.base + binary_id AS INTEGER) FROM _code WHERE id = r.base + s.code_id)"},
    {REAL_COLUMN("seconds", "seconds", "from the recording's first sample"),
     COMPUTED(seconds_since_first, NEEDS(time), 0), .sql = "(s.time - r.first_time) / 1e9"},
    {TEXT_COLUMN("cgroup", "the path of the thread's cgroup"), OF_CONTEXT(cgroup), .style = STYLE_PATH,
     .advice = "Record with `perf record --all-cgroups`."},
    {INTEGER_COLUMN(
         "off_cpu", "nanoseconds",
         "how long the thread then stayed off the CPU; for samples of context switches, and of `perf "
         "record --off-cpu`"),
     STORED(WAIT_FIELD(off_cpu)), OR_NULL, .sql = "(SELECT off_cpu FROM _waits WHERE id = s.id)"},
    {INTEGER_COLUMN("preempted", NULL, "whether it waited for a CPU, and not for anything else"),
     STORED(WAIT_FIELD(preempted)), .sql = "(SELECT preempted FROM _waits WHERE id = s.id)"},
};

static void cache_lines(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    const uint64_t *addrs = batch->fields[FIELD(addr)];
    uint64_t mask = tables->recording->line_mask;
    batch_each (row, batch)
        values[row] = known_if(addrs[row], addrs[row] & ~mask);
}

static void line_offsets(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    const uint64_t *addrs = batch->fields[FIELD(addr)];
    batch_each (row, batch)
        values[row] = known_if(addrs[row], addrs[row] & tables->recording->line_mask);
}

static void pages(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    const uint64_t *addrs = batch->fields[FIELD(addr)];
    batch_each (row, batch) {
        uint64_t size = vec_at(&tables->accesses, batch->fields[FIELD(access)][row])->page_size;
        values[row] = known_if(addrs[row], addrs[row] & ~(MAX(size / SMALLEST_PAGE, 1) * SMALLEST_PAGE - 1));
    }
}

#define ADDR_COLUMN(meaning)                                                                                 \
    INTEGER_COLUMN("addr", NULL, meaning), STORED(FIELD(addr)), OR_NULL, .style = STYLE_ADDRESS
#define PHYS_ADDR_COLUMN(field)                                                                              \
    INTEGER_COLUMN("phys_addr", NULL, "the same, as a physical address"), STORED(field), OR_NULL,            \
        .style = STYLE_ADDRESS
#define ACCESS_SIZE_COLUMN                                                                                   \
    INTEGER_COLUMN("access_size", "bytes", "of the access"), OF_ACCESS(access_size), OR_NULL

static const struct column_info of_memory[] = {
    {ADDR_COLUMN("the data's address"), .key_kind = KEY_BLOCK, .companion = "pid"},
    {PHYS_ADDR_COLUMN(FIELD(phys_addr))},
    {INTEGER_COLUMN("page_size", "bytes", "of the data's page"), OF_ACCESS(page_size), OR_NULL,
     .advice = "Record with `perf record --data-page-size`."},
    {ACCESS_SIZE_COLUMN},
    {INTEGER_COLUMN("cpu_node", NULL, "the NUMA node of the sample's CPU"), OF_CONTEXT(cpu_node),
     .aliases = "node", NEEDS_CPU},
    {INTEGER_COLUMN("cache_line", NULL,
                    "the line's address; a user address means something only within its `process_id`"),
     COMPUTED(cache_lines, NEEDS(addr), 0), .key_kind = KEY_BLOCK, .style = STYLE_ADDRESS, .companion = "pid",
     .sql = "addr & ~line_mask"},
    {INTEGER_COLUMN("line_offset", "bytes", "the offset in the cache line"),
     COMPUTED(line_offsets, NEEDS(addr), 0), .sql = "addr & line_mask"},
    {INTEGER_COLUMN("latency", "cycles", "how long the access took"), STORED(FIELD(latency)), OR_NULL},
    {INTEGER_COLUMN("instr_latency", "cycles", "how long its instruction took"),
     BITS(FIELD(latencies), 0, 16), OR_NULL},
    {INTEGER_COLUMN("retire_latency", "cycles", "since the instruction before it retired"),
     BITS(FIELD(latencies), 16, 48), OR_NULL},
    {INTEGER_COLUMN("data_src", NULL, "the kernel's raw value, or the same derived from IBS registers"),
     OF_ACCESS(data_src), .style = STYLE_ADDRESS},
    {TEXT_COLUMN("op", "`load`, `store`, `prefetch` or `exec`"), OF_ACCESS(op),
     .choices = "load store prefetch exec"},
    {TEXT_COLUMN("level",
                 "what served it: `L0`, `L1`, `LFB`, `L2`, `L2_MHB`, `L3`, `L4`, `MSC`, `CACHE` (level not "
                 "told), `RAM`, `PMEM`, `CXL`, `IO` or `UNCACHED`"),
     OF_ACCESS(level), .companion = "missed_level", .choices = LEVELS},
    {TEXT_COLUMN("missed_level", "set instead of `level` where the hardware tells only what was missed"),
     OF_ACCESS(missed_level), .choices = LEVELS},
    {INTEGER_COLUMN("remote", NULL, "1 if another NUMA node served it; NULL where `level` is"),
     OF_ACCESS(remote)},
    {INTEGER_COLUMN("region", NULL, "the memory-region code of newer Intel CPUs"), OF_ACCESS(region),
     OR_NULL},
    {TEXT_COLUMN("snoop", "`none`, `hit`, `miss`, `hitm`, `fwd` or `peer`"), OF_ACCESS(snoop),
     .choices = "none hit miss hitm fwd peer"},
    {TEXT_COLUMN("tlb", "`hit`, or `miss` for a page walk"), OF_ACCESS(tlb), .choices = "hit miss"},
    {INTEGER_COLUMN("locked", NULL, "it was atomic"), OF_ACCESS(locked)},
    {INTEGER_COLUMN("blocked_by_data", NULL, "it waited for an earlier store's data"),
     OF_ACCESS(blocked_by_data)},
    {INTEGER_COLUMN("blocked_by_address", NULL, "it waited for an earlier store's address"),
     OF_ACCESS(blocked_by_address)},
    {TEXT_COLUMN("data_mapping", "the mapping's path, or `[heap]`, `[stack]`, `[anon]`"), OF_AREA(mapping),
     .style = STYLE_PATH, .aliases = "mapping"},
};

static void source_codes(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    (void)tables;
    batch_each (row, batch) {
        uint64_t valid = known_or(batch->fields[FIELD(ibs_valid)][row], 0);
        uint64_t data2 = batch->fields[FIELD(ibs_data2)][row];
        uint64_t high = valid & IBS_VALID_WIDE_SOURCE ? bits_at(data2, 6, 2) << 3 : 0;
        values[row] = known_if(valid & IBS_VALID_SOURCE, bits_at(data2, 0, 3) | high);
    }
}

#define REGISTER(name, field)                                                                                \
    INTEGER_COLUMN(name, NULL, "the raw register"), STORED(field), .style = STYLE_ADDRESS

static const struct column_info of_ops[] = {
    {INTEGER_COLUMN("rip_invalid", NULL, "the IP is the interrupt's"), OP_DATA(38, 1)},
    {INTEGER_COLUMN("tag_to_ret", "cycles", "from tagging to retirement"), OP_DATA(16, 16)},
    {INTEGER_COLUMN("comp_to_ret", "cycles", "from completion to retirement"), OP_DATA(0, 16)},
    {INTEGER_COLUMN("is_branch", NULL, "the op is a branch"), OP_DATA(37, 1)},
    {INTEGER_COLUMN("branch_taken", NULL, "it was taken"), OP_DATA(35, 1), .valid = IBS_VALID_BRANCH},
    {INTEGER_COLUMN("branch_mispredicted", NULL, "it was mispredicted"), OP_DATA(36, 1),
     .valid = IBS_VALID_BRANCH},
    {INTEGER_COLUMN("is_return", NULL, "it is a return"), OP_DATA(34, 1), .valid = IBS_VALID_BRANCH},
    {INTEGER_COLUMN("branch_target_ip", NULL, "where it went"), STORED(FIELD(ibs_target)), OR_NULL,
     .valid = UINT16_MAX, .style = STYLE_ADDRESS},
    {INTEGER_COLUMN("microcode", NULL, "the op came from microcode"), OP_DATA(40, 1)},
    {INTEGER_COLUMN("is_load", NULL, "the op loads"), OP_DATA3(0, 1)},
    {INTEGER_COLUMN("is_store", NULL, "the op stores"), OP_DATA3(1, 1)},
    {INTEGER_COLUMN("sw_prefetch", NULL, "it is a software prefetch"), OP_DATA3(21, 1),
     .valid = IBS_VALID_MEMORY},
    {ACCESS_SIZE_COLUMN},
    {INTEGER_COLUMN("dc_miss", NULL, "it missed the L1 data cache"), OP_DATA3(7, 1),
     .valid = IBS_VALID_CACHE},
    {INTEGER_COLUMN("l2_miss", NULL, "it missed L2"), OP_DATA3(20, 1), .valid = IBS_VALID_L2},
    {INTEGER_COLUMN("dc_miss_latency", "cycles", "of a load that missed L1"), OP_DATA3(32, 16), OR_NULL,
     .valid = IBS_VALID_MISS_LATENCY},
    {INTEGER_COLUMN("open_mem_reqs", NULL, "misses outstanding at the time"), OP_DATA3(26, 6),
     .valid = IBS_VALID_OPEN_REQUESTS},
    {INTEGER_COLUMN("no_mab_alloc", NULL, "the miss joined one that was under way"), OP_DATA3(16, 1),
     .valid = IBS_VALID_CACHE},
    {INTEGER_COLUMN("l1_tlb_miss", NULL, "it missed the first TLB"), OP_DATA3(2, 1), .valid = IBS_VALID_TLB},
    {INTEGER_COLUMN("l2_tlb_miss", NULL, "it missed the second"), OP_DATA3(3, 1), .valid = IBS_VALID_TLB},
    {INTEGER_COLUMN("tlb_refill_latency", "cycles", "of a miss in the first"), OP_DATA3(48, 16), OR_NULL,
     .valid = IBS_VALID_REFILL},
    {INTEGER_COLUMN("misaligned", NULL, "the access was misaligned"), OP_DATA3(8, 1),
     .valid = IBS_VALID_MEMORY},
    {INTEGER_COLUMN("locked", NULL, "it was atomic"), OP_DATA3(15, 1), .valid = IBS_VALID_MEMORY},
    {INTEGER_COLUMN("uncacheable", NULL, "the memory is uncacheable"), OP_DATA3(14, 1),
     .valid = IBS_VALID_MEMORY},
    {INTEGER_COLUMN("write_combining", NULL, "the memory is write-combining"), OP_DATA3(13, 1),
     .valid = IBS_VALID_MEMORY},
    {INTEGER_COLUMN("source_code", NULL, "the register's data source"),
     COMPUTED(source_codes, NEEDS(ibs_valid) | NEEDS(ibs_data2), 0),
     .sql = "CASE ibs_valid & 384 WHEN 128 THEN ibs_data2 & 7 WHEN 384 THEN (ibs_data2 & 7) + (ibs_data2 "
            ">> 3 & 24) END"},
    {INTEGER_COLUMN("remote_node", NULL, "the register's node bit"), BITS(FIELD(ibs_data2), 4, 1),
     .valid = IBS_VALID_SOURCE},
    {ADDR_COLUMN("the data's address")},
    {PHYS_ADDR_COLUMN(FIELD(phys_addr))},
    {REGISTER("op_ctl", FIELD(ibs_ctl))},
    {REGISTER("op_data", FIELD(ibs_data))},
    {REGISTER("op_data2", FIELD(ibs_data2))},
    {REGISTER("op_data3", FIELD(ibs_data3))},
    {INTEGER_COLUMN("streaming_store", NULL, "the store bypassed the caches; from Zen 6"),
     BITS(FIELD(ibs_data2), 8, 1), .valid = IBS_VALID_STREAMING},
    {INTEGER_COLUMN("remote_socket", NULL, "another socket served the load; from Zen 6"),
     BITS(FIELD(ibs_data2), 9, 1), .valid = IBS_VALID_SOCKET},
};

static const struct column_info of_fetches[] = {
    {INTEGER_COLUMN("fetch_latency", "cycles", "until the fetch was done or given up"),
     STORED(FETCH_FIELD(latency)), OR_NULL},
    {INTEGER_COLUMN("completed", NULL, "it was done"), STORED(FETCH_FIELD(completed))},
    {INTEGER_COLUMN("ic_miss", NULL, "it missed the instruction cache"), STORED(FETCH_FIELD(ic_miss))},
    {INTEGER_COLUMN("l2_miss", NULL, "it missed L2"), STORED(FETCH_FIELD(l2_miss))},
    {INTEGER_COLUMN("l3_miss", NULL, "it missed L3"), STORED(FETCH_FIELD(l3_miss))},
    {INTEGER_COLUMN("op_cache_miss", NULL, "it missed the op cache"), STORED(FETCH_FIELD(op_cache_miss))},
    {INTEGER_COLUMN("l1_tlb_miss", NULL, "it missed the first TLB"), STORED(FETCH_FIELD(l1_tlb_miss))},
    {INTEGER_COLUMN("l2_tlb_miss", NULL, "it missed the second"), STORED(FETCH_FIELD(l2_tlb_miss))},
    {INTEGER_COLUMN("itlb_refill_latency", "cycles", "of a miss in the first"),
     STORED(FETCH_FIELD(refill_latency)), OR_NULL},
    {INTEGER_COLUMN("page_size", "bytes", "of the code's page"), STORED(FETCH_FIELD(page_size)), OR_NULL},
    {INTEGER_COLUMN("addr", NULL, "of the fetched code"), STORED(FETCH_FIELD(addr)), OR_NULL,
     .style = STYLE_ADDRESS},
    {PHYS_ADDR_COLUMN(FETCH_FIELD(phys_addr))},
    {REGISTER("fetch_ctl", FETCH_FIELD(ctl))},
};

static uint64_t served_by(const struct tables *tables, uint64_t access)
{
    const struct access_row *row = vec_at(&tables->accesses, access);
    if (!row->level && !row->missed_level)
        return UNKNOWN;
    AUTO_FREE char *text =
        xformat("%s%s%s%s", row->remote == 1 ? "remote " : "", row->level ? "" : "missed ",
                row->level ? row->level : row->missed_level, same_text(row->snoop, "hitm") ? " HITM" : "");
    return text_word(tables->texts, text);
}

/* As in reports, an unknown period counts as 1. */
static void costs(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    (void)tables;
    batch_each (row, batch) {
        uint64_t latency = batch->fields[FIELD(latency)][row];
        sum_t cost = (sum_t)latency * known_or(batch->fields[FIELD(period)][row], 1);
        values[row] = known_if(latency && cost <= INT64_MAX, (uint64_t)cost);
    }
}

static const struct column_info later_of_memory[] = {
    {TEXT_COLUMN("served_by", "the level in a person's words, such as `remote RAM` or `L3 HITM`"),
     LOOKED_UP(FIELD(access), TABLE_ACCESSES, served_by, 0),
     .sql = "(SELECT iif(remote = 1, 'remote ', '') || ifnull(level, 'missed ' || missed_level) || "
            "iif(snoop = 'hitm', ' HITM', '') FROM _accesses WHERE id = base + access_id)"},
    {INTEGER_COLUMN("page_addr", NULL, "the address of the data's page, of 4 KiB where its size is unknown"),
     COMPUTED(pages, NEEDS(addr) | NEEDS(access), TABLE_BIT(TABLE_ACCESSES)), .key_kind = KEY_BLOCK,
     .style = STYLE_ADDRESS, .aliases = "page", .companion = "pid",
     .sql = "addr & ~((SELECT max(ifnull(page_size, 0) / 4096, 1) FROM _accesses WHERE id = base + "
            "access_id) * 4096 - 1)"},
    {INTEGER_COLUMN("cost", NULL, "`latency` times `period`; NULL past 2^63"),
     COMPUTED(costs, NEEDS(latency) | NEEDS(period), 0),
     .sql = "CASE WHEN ifnull(period, 1) BETWEEN 0 AND 9223372036854775807 / latency THEN latency * "
            "ifnull(period, 1) END"},
};

static uint64_t caller_of(const struct tables *tables, uint64_t stack)
{
    return code_label(tables, id_map_get(&tables->caller_of_stack, stack));
}

static void latency_buckets(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    (void)tables;
    const uint64_t *latencies = batch->fields[FIELD(latency)];
    batch_each (row, batch)
        values[row] = known_if(latencies[row],
                               latency_bucket_start(latency_bucket_of(latencies[row] | !latencies[row])));
}

static const struct column_info of_reports[] = {
    {TEXT_COLUMN("symbol", "the function or, where that is unknown, the binary and the offset"),
     BY_CODE(code_label), .aliases = "function sym"},
    {REAL_COLUMN("seconds", "seconds", "the start of a bucket of time, from the first sample"),
     STORED(FIELD(time)), .key_kind = KEY_SECONDS},
    {TEXT_COLUMN("thread_comm", "the thread's last name"), OF_CONTEXT(last_comm)},
    {TEXT_COLUMN("process_comm", "the last name of the process's main thread"),
     BY_CONTEXT(process_comm_of, TABLE_BIT(TABLE_PROCESSES))},
    {TEXT_COLUMN("caller", "the function that called the sampled one"),
     LOOKED_UP(FIELD(stack), TABLE_STACKS, caller_of, CODE_TABLES | CALLERS_OF_STACKS), .aliases = "parent",
     .advice = "Record with `perf record -g`."},
    {INTEGER_COLUMN("latency_bucket", "cycles",
                    "the least latency of the sample's bucket in `mem --histogram`"),
     COMPUTED(latency_buckets, NEEDS(latency), 0)},
};

const struct column_list sample_columns = COLUMN_LIST(of_samples);
const struct column_list later_sample_columns = COLUMN_LIST(later_of_samples);
const struct column_list memory_columns = COLUMN_LIST(of_memory);
const struct column_list later_memory_columns = COLUMN_LIST(later_of_memory);
const struct column_list op_columns = COLUMN_LIST(of_ops);
const struct column_list fetch_columns = COLUMN_LIST(of_fetches);
const struct column_list report_keys = COLUMN_LIST(of_reports);
