#include "parquet/fleet.h"

#include <dlfcn.h>
#include <stdio.h>

#include "parquet/service_builds.h"
#include "support/hardware.h"
#include "support/random.h"

enum function { FIND_SESSION, PARSE_REQUEST, ENCODE_REPLY, WRITE_LOG, SPIN_WAIT, SERVE, FUNCTIONS };
enum { ODD_HOST = 3, PID = 4000, THREADS = 16, CPUS = 8, LBR_DEPTH = 16, MAX_CALLERS = 24, CALL_PATHS = 500 };
enum { CODE_BYTES = 32, SESSION_BYTES = 4096 * 64, TABLE_BYTES = 512 * 8, HEAP_BYTES = 1 << 26 };

#define HEAP UINT64_C(0x560000000000)

struct host {
    struct gen *gen;
    enum host_kind kind;
    struct random random;
    uint64_t time;
    uint64_t base, sessions, table, functions[FUNCTIONS]; /* run-time addresses, which differ by host */
    uint32_t weights[FUNCTIONS], total_weight;
};

static uint64_t offset_of(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;
    Dl_info found;
    if (!address || !dladdr(address, &found)) {
        fprintf(stderr, "cannot find %s in the service's library\n", name);
        exit(1);
    }
    return (uintptr_t)address - (uintptr_t)found.dli_fbase;
}

static void start_service(struct host *host, bool is_new)
{
    static const char *const names[] = {"find_session", "parse_request", "encode_reply",
                                        "write_log",    "spin_wait",     "serve"};
    const char *path = is_new ? NEW_SERVICE : OLD_SERVICE;
    void *library = dlopen(path, RTLD_NOW);
    host->base = UINT64_C(0x7f0000000000) + ((uint64_t)random_below(&host->random, 1 << 16) << 20);
    for (size_t i = 0; i < FUNCTIONS; i++)
        host->functions[i] = host->base + offset_of(library, names[i]);
    host->sessions = host->base + offset_of(library, "sessions");
    host->table = host->base + offset_of(library, "lookup_table");
    dlclose(library);
    gen_build_id(host->gen, path, is_new ? NEW_BUILD_ID : OLD_BUILD_ID);
    gen_kernel(host->gen, KERNEL_BASE);
    gen_comm(host->gen, .pid = PID, .name = "service", .exec = true);
    gen_mmap(host->gen, .pid = PID, .start = host->base, .length = 1 << 20, .path = path);
    gen_mmap(host->gen, .pid = PID, .start = HEAP, .length = HEAP_BYTES, .path = "[heap]", .data = true);
    for (int32_t thread = 1; thread < THREADS; thread++)
        gen_fork(host->gen, .pid = PID, .tid = PID + thread);
}

static uint64_t address_in(const struct host *host, struct random *random, size_t function)
{
    return host->functions[function] + 1 + (uint64_t)random_below(random, CODE_BYTES / 4) * 4;
}

static uint64_t pick_ip(struct host *host)
{
    if (random_percent(&host->random, 5))
        return KERNEL_BASE + (uint64_t)random_below(&host->random, 2000) * 16;
    size_t function = 0;
    for (uint32_t left = random_below(&host->random, host->total_weight); left >= host->weights[function];)
        left -= host->weights[function++];
    return address_in(host, &host->random, function);
}

static struct gen_list pick_chain(struct host *host, uint64_t ip, uint64_t *chain)
{
    size_t count = 0;
    chain[count++] = ip >> 63 ? CONTEXT_KERNEL : CONTEXT_USER;
    chain[count++] = ip;
    if (ip >> 63)
        chain[count++] = CONTEXT_USER;
    struct random path = {random_below(&host->random, CALL_PATHS)};
    for (uint32_t depth = random_between(&path, 2, MAX_CALLERS); depth; depth--)
        chain[count++] = address_in(host, &path, depth == 1 ? SERVE : random_below(&path, SPIN_WAIT));
    return (struct gen_list){chain, count};
}

static struct gen_access pick_access(struct host *host, struct gen_sample *sample)
{
    static const uint32_t cycles[SERVED_BY_COUNT] = {5, 20, 14, 50, 110, 250, 420, 600};
    struct random *random = &host->random;
    uint32_t target = random_below(random, 10);
    struct gen_access access = {.from = random_below(random, target < 4 ? SERVED_BY_COUNT : FROM_L3_HITM),
                                .tlb_miss = random_percent(random, 4)};
    if (target < 4)
        sample->addr = host->sessions + (uint64_t)random_below(random, SESSION_BYTES / 8) * 8;
    else if (target < 7)
        sample->addr = host->table + (uint64_t)random_below(random, TABLE_BYTES / 8) * 8;
    else
        sample->addr = HEAP + (uint64_t)random_below(random, HEAP_BYTES / 8) * 8;
    sample->latency = random_between(random, cycles[access.from], 2 * cycles[access.from]);
    return access;
}

static struct gen_raw pick_op(struct host *host, struct gen_sample *sample)
{
    struct random *random = &host->random;
    struct gen_ibs_op op = {.ip = sample->ip,
                            .tag_to_ret = (uint16_t)random_between(random, 10, 900),
                            .comp_to_ret = (uint16_t)random_below(random, 10)};
    if (random_percent(random, 50)) {
        struct gen_access access = pick_access(host, sample);
        access.store = random_percent(random, 25);
        ibs_op_serve(&op, access);
        op.addr = sample->addr;
        op.size = 8;
        op.miss_latency = op.dc_miss ? (uint16_t)sample->latency : 0;
    } else if (random_percent(random, 30)) {
        op.branch = true;
        op.taken = random_percent(random, 60);
        op.mispredicted = random_percent(random, 3);
        op.branch_target = op.taken ? pick_ip(host) : 0;
    }
    return ibs_op_raw_of(&op);
}

static struct gen_branches pick_branches(struct host *host, struct gen_branch *branches)
{
    for (size_t i = 0; i < LBR_DEPTH; i++) {
        struct random site = {pick_ip(host)};
        branches[i] = (struct gen_branch){.from = site.state,
                                          .mispredicted = random_percent(&host->random, 3),
                                          .cycles = (uint16_t)random_below(&host->random, 40)};
        branches[i].predicted = !branches[i].mispredicted;
        branches[i].to = address_in(host, &site, random_below(&site, FUNCTIONS));
    }
    return (struct gen_branches){branches, LBR_DEPTH};
}

static void add_sample(struct host *host)
{
    struct random *random = &host->random;
    uint64_t chain[MAX_CALLERS + 3];
    struct gen_branch branches[LBR_DEPTH];
    struct gen_sample sample = {.pid = PID, .time = host->time += random_between(random, 1000, 60000)};
    sample.tid = PID + (int32_t)random_below(random, THREADS);
    sample.cpu = random_below(random, CPUS);
    sample.ip = pick_ip(host);
    sample.exact = host->kind == HOST_PEBS || host->kind == HOST_IBS_OP;
    if (host->kind == HOST_CALL_STACKS) {
        sample.period = random_between(random, 600000, 900000);
        sample.chain = pick_chain(host, sample.ip, chain);
    } else if (host->kind == HOST_PEBS) {
        sample.data_src = pebs_source_of(pick_access(host, &sample));
    } else if (host->kind == HOST_IBS_OP) {
        sample.raw = pick_op(host, &sample);
    } else if (host->kind == HOST_LBR) {
        sample.branches = pick_branches(host, branches);
    } else {
        uint16_t latency = (uint16_t)random_between(random, 4, 90);
        sample.raw =
            ibs_fetch_raw(.addr = sample.ip, .completed = true, .latency = latency, .ic_miss = latency > 70);
    }
    gen_sample_with(host->gen, &sample);
}

void generate_host(const char *path, unsigned number, size_t samples)
{
    static const struct gen_event events[HOST_KINDS] = {
        {EVENT_CYCLES, .frequency = true, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN},
        {EVENT_MEM_LOADS, .config1 = 3, .fields = MEMORY_FIELDS},
        {EVENT_IBS_OP, .period = 65536, .fields = BASIC_FIELDS | SAMPLE_RAW},
        {EVENT_CYCLES, .period = 750000, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK,
         .branch_type = BRANCH_ANY},
        {EVENT_IBS_FETCH, .period = 65536, .fields = BASIC_FIELDS | SAMPLE_RAW},
    };
    bool is_new = number / HOST_KINDS % 2;
    struct host host = {.kind = number % HOST_KINDS,
                        .random = {number},
                        .time = 1000000000,
                        .weights = {45, is_new ? 30 : 15, 20, 12, number == ODD_HOST ? 50 : 3, 5}};
    for (size_t i = 0; i < FUNCTIONS; i++)
        host.total_weight += host.weights[i];
    bool is_amd = host.kind == HOST_IBS_OP || host.kind == HOST_IBS_FETCH;
    AUTO_FREE char *name = xformat("generated-%03u", number);
    host.gen = gen_open(path, .hostname = name, .cpus = CPUS, .cache_line_size = 64,
                        .cpuid = is_amd ? CPUID_ZEN4 : CPUID_SKYLAKE,
                        .cpu_desc = is_amd ? "Generated Zen 4" : "Generated Skylake");
    gen_event_with(host.gen, &events[host.kind]);
    start_service(&host, is_new);
    for (size_t i = 1; i <= samples; i++) {
        add_sample(&host);
        if (i % 4096 == 0)
            gen_round(host.gen);
    }
    gen_close(host.gen);
}
