/*
 * Writes the example recordings into the current folder. Nothing in them was measured.
 *
 * Each statement draws at most one random number, so that every compiler draws them in the same order.
 */
#include "program.h"
#include "support/hardware.h"
#include "support/random.h"

#define HEAP UINT64_C(0x55d0c2000000)
#define TABLE UINT64_C(0x7f3a00000000)
#define STACKS UINT64_C(0x7f3a80000000)
#define BPF_PROGRAM UINT64_C(0xffffffffc0010000)

enum { PID = 4100, STACK_SIZE = 1 << 20, LBR_DEPTH = 16, MAX_CHAIN = 12 };

/* Places in every function. */
enum { LOOP_TOP = 0x10, ACCESS = 0x20, LOOP_END = 0x40, FIRST_CALL = 0x48, CALL_SIZE = 5, RETURN = 0xf0 };

enum target { OWN_STACK, BUFFER, ENTRY, OWN_COUNTER, LOCK };

/* An instruction that touches memory. */
static const struct site {
    enum function function;
    enum target target;
    bool store;
    uint32_t share;                   /* percent of the accesses */
    uint32_t served[SERVED_BY_COUNT]; /* percent: L1, LFB, L2, L3, HITM, RAM, remote RAM, remote HITM */
} sites[] = {
    {PARSE_REQUEST, BUFFER, false, 12, {55, 25, 15, 5}},
    {HASH_KEY, OWN_STACK, false, 8, {100}},
    {TABLE_LOOKUP, ENTRY, false, 19, {0, 5, 5, 25, 0, 42, 23}},
    {COMPARE_KEYS, ENTRY, false, 9, {20, 30, 15, 20, 0, 10, 5}},
    {COUNT_HIT, OWN_COUNTER, false, 16, {5, 10, 0, 5, 45, 0, 0, 35}},
    {COUNT_HIT, OWN_COUNTER, true, 9, {25, 0, 0, 75}},
    {SPIN_LOCK, LOCK, false, 6, {20, 10, 0, 10, 35, 0, 0, 25}},
    {QUEUE_POP, LOCK, true, 3, {60, 0, 0, 40}},
    {COPY_VALUE, ENTRY, false, 8, {10, 45, 15, 15, 0, 10, 5}},
    {COPY_VALUE, BUFFER, true, 10, {85, 0, 15}},
};

struct scene {
    struct gen *g;
    struct random random;
    uint64_t time;
    uint32_t worker;
    uint64_t chain[MAX_CHAIN];
};

static uint64_t address_in(enum function function, uint64_t offset)
{
    return LOAD_BASE + TEXT_START + (uint64_t)function * FUNCTION_SIZE + offset;
}

static uint64_t call_site_of(enum function callee)
{
    return address_in(functions[callee].caller, FIRST_CALL + 12 * (uint64_t)callee);
}

static struct scene open_scene(const char *path, const char *cpuid, const char *cmdline, uint64_t seed)
{
    bool amd = starts_with(cpuid, "AuthenticAMD");
    struct gen *g = gen_open(path, .cpuid = cpuid, .cmdline = cmdline, .cpus = 8, .nodes = 2,
                             .cache_line_size = 64, .wall_clock = UINT64_C(1767225600000000000),
                             .cpu_desc = amd ? "Generated data, as of an AMD Zen 4"
                                             : "Generated data, as of an Intel Xeon",
                             .cpu_caps = amd ? NULL : "branches=16 max_precise=3",
                             .pmu_caps = amd ? "ibs_op:zen4_ibs_extensions=1" : NULL);
    gen_build_id(g, PROGRAM_PATH, PROGRAM_BUILD_ID);
    return (struct scene){.g = g, .random = {seed}, .time = UINT64_C(100000000000)};
}

static void start_program(struct scene *scene)
{
    struct gen *g = scene->g;
    gen_ksymbol(g, .time = TIME_ZERO, .start = BPF_PROGRAM, .length = 0x200,
                .name = "bpf_prog_socket_filter");
    gen_comm(g, .time = scene->time - 1000000, .pid = PID, .name = "kvstore", .exec = true);
    gen_mmap(g, .pid = PID, .start = LOAD_BASE + TEXT_START, .length = 0x1000, .offset = TEXT_START,
             .path = PROGRAM_PATH);
    gen_mmap(g, .pid = PID, .start = LOAD_BASE + DATA_START, .length = DATA_SIZE, .offset = DATA_START,
             .path = PROGRAM_PATH, .data = true);
    gen_mmap(g, .pid = PID, .start = HEAP, .length = 1 << 20, .path = "[heap]", .data = true);
    gen_mmap(g, .pid = PID, .start = TABLE, .length = 1 << 30, .path = "//anon", .data = true);
    gen_mmap(g, .pid = PID, .start = STACKS, .length = WORKERS * STACK_SIZE, .path = "[stack]", .data = true);
    for (int32_t worker = 0; worker < WORKERS; worker++) {
        AUTO_FREE char *name = xformat("worker-%d", worker);
        gen_fork(g, .pid = PID, .tid = PID + 1 + worker);
        gen_comm(g, .pid = PID, .tid = PID + 1 + worker, .name = name);
    }
}

/* The chain is the interrupt's: a few bytes on, or now and then back in the caller. */
static struct gen_sample sample_in(struct scene *scene, enum function function, uint64_t offset)
{
    scene->time += random_between(&scene->random, 200000, 3000000);
    struct gen_sample sample = {.time = scene->time,
                                .pid = PID,
                                .tid = PID + 1 + (int32_t)scene->worker,
                                .cpu = 2 * scene->worker,
                                .exact = true,
                                .ip = address_in(function, offset),
                                .chain = {scene->chain, 0}};
    scene->chain[sample.chain.count++] = CONTEXT_USER;
    if (function == START_THREAD || !random_percent(&scene->random, 8))
        scene->chain[sample.chain.count++] = sample.ip + random_between(&scene->random, 1, 12);
    for (; function != START_THREAD; function = functions[function].caller)
        scene->chain[sample.chain.count++] = call_site_of(function) + CALL_SIZE;
    return sample;
}

static struct gen_sample sample_in_kernel(struct scene *scene)
{
    struct gen_sample sample = sample_in(scene, SEND_REPLY, ACCESS);
    memmove(scene->chain + 2, scene->chain, sample.chain.count * sizeof *scene->chain);
    sample.chain.count += 2;
    sample.ip = BPF_PROGRAM + 0x40;
    scene->chain[0] = CONTEXT_KERNEL;
    scene->chain[1] = sample.ip + 4;
    return sample;
}

static uint64_t address_of(struct scene *scene, enum target target, bool padded)
{
    uint64_t worker = scene->worker;
    switch (target) {
    case OWN_STACK:
        return STACKS + (worker + 1) * STACK_SIZE - 0x200 + 8 * random_below(&scene->random, 16);
    case BUFFER:
        return HEAP + worker * 0x10000 + 8 * random_below(&scene->random, 512);
    case ENTRY:
        return TABLE + 64 * random_below(&scene->random, 1 << 24);
    case OWN_COUNTER:
        return padded ? HEAP + 0x80000 + 128 * worker : LOAD_BASE + STATS + 16 * worker;
    default:
        return LOAD_BASE + QUEUE;
    }
}

/* With `padded`, each worker's counter has a line of its own. */
static struct gen_sample sample_access(struct scene *scene, bool padded, struct gen_access *access)
{
    static const uint32_t cycles[SERVED_BY_COUNT] = {32, 60, 40, 75, 130, 240, 400, 460};
    const struct site *site = sites;
    for (uint32_t draw = random_below(&scene->random, 100); draw >= site->share; site++)
        draw -= site->share;
    *access = (struct gen_access){.store = site->store, .locked = site->function == SPIN_LOCK};
    for (uint32_t draw = random_below(&scene->random, 100); draw >= site->served[access->from];)
        draw -= site->served[access->from++];
    if (padded && site->target == OWN_COUNTER)
        access->from = FROM_L1;
    access->tlb_miss =
        site->target == ENTRY && access->from >= FROM_RAM && random_percent(&scene->random, 40);
    scene->worker = random_below(&scene->random, WORKERS);
    struct gen_sample sample = sample_in(scene, site->function, ACCESS + (site->store ? 8 : 0));
    sample.addr = address_of(scene, site->target, padded);
    sample.phys_addr = 0x100000000 + (sample.addr & 0x7fffffff);
    sample.page_size = 4096;
    uint32_t spread = random_percent(&scene->random, 5) ? 3 * cycles[access->from] : cycles[access->from] / 2;
    sample.latency = site->store ? 0 : cycles[access->from] + random_below(&scene->random, spread);
    return sample;
}

static void write_pebs(const char *path, bool padded)
{
    uint64_t fields = (MEMORY_FIELDS & ~(uint64_t)SAMPLE_WEIGHT) | SAMPLE_WEIGHT_STRUCT | SAMPLE_CALLCHAIN |
                      SAMPLE_PHYS_ADDR | SAMPLE_DATA_PAGE_SIZE;
    struct scene scene =
        open_scene(path, CPUID_ICE_LAKE, "perf mem record -g -p --data-page-size -- kvstore", 1 + padded);
    uint32_t loads = gen_event(scene.g, EVENT_MEM_LOADS, .config1 = 30, .fields = fields, .period = 2003);
    uint32_t stores = gen_event(scene.g, EVENT_MEM_STORES, .fields = fields, .period = 20011);
    start_program(&scene);
    for (int i = 0; i < 1200; i++) {
        struct gen_access access;
        struct gen_sample sample = sample_access(&scene, padded, &access);
        sample.event = access.store ? stores : loads;
        sample.data_src = pebs_source_of(access);
        gen_sample_with(scene.g, &sample);
    }
    gen_close(scene.g);
}

static struct gen_sample sample_anywhere(struct scene *scene, uint64_t offset)
{
    scene->worker = random_below(&scene->random, WORKERS);
    if (random_percent(&scene->random, 6))
        return sample_in_kernel(scene);
    return sample_in(scene, random_between(&scene->random, SPIN_LOCK, FUNCTION_COUNT - 1), offset);
}

static void add_ibs_access(struct scene *scene)
{
    struct gen_access access;
    struct gen_sample sample = sample_access(scene, false, &access);
    struct gen_ibs_op op = {.ip = sample.ip, .addr = sample.addr, .phys_addr = sample.phys_addr, .size = 8};
    ibs_op_serve(&op, access);
    op.miss_latency = op.dc_miss ? (uint16_t)sample.latency : 0;
    op.refill_latency = access.tlb_miss ? (uint16_t)random_between(&scene->random, 30, 200) : 0;
    op.open_requests = op.dc_miss ? (uint8_t)random_between(&scene->random, 1, 6) : 0;
    op.comp_to_ret = (uint16_t)random_between(&scene->random, 1, 20);
    op.tag_to_ret = (uint16_t)(op.miss_latency + op.comp_to_ret + 12);
    sample.raw = ibs_op_raw_of(&op);
    gen_sample_with(scene->g, &sample);
}

static void add_ibs_other_op(struct scene *scene)
{
    bool branch = random_percent(&scene->random, 45);
    struct gen_sample sample = sample_anywhere(scene, branch ? LOOP_END : LOOP_TOP);
    struct gen_ibs_op op = {.ip = sample.ip, .branch = branch && sample.ip < BPF_PROGRAM};
    if (op.branch) {
        enum function function = (enum function)((sample.ip - address_in(START_THREAD, 0)) / FUNCTION_SIZE);
        op.taken = random_percent(&scene->random, 70);
        op.mispredicted = random_percent(&scene->random, functions[function].mispredicted);
        op.branch_target = address_in(function, op.taken ? LOOP_TOP : LOOP_END + 2);
    }
    op.comp_to_ret = (uint16_t)random_between(&scene->random, 1, 30);
    op.tag_to_ret = (uint16_t)(op.comp_to_ret + (op.mispredicted ? 40 : 8));
    sample.raw = ibs_op_raw_of(&op);
    gen_sample_with(scene->g, &sample);
}

static void add_ibs_fetch(struct scene *scene, uint32_t event)
{
    struct gen_sample sample = sample_anywhere(scene, 0);
    struct gen_ibs_fetch fetch = {
        .addr = sample.ip, .phys_addr = 0x180000000 + (sample.ip & 0xfffff), .completed = true};
    fetch.op_cache_miss = random_percent(&scene->random, 30);
    fetch.ic_miss = fetch.op_cache_miss && random_percent(&scene->random, 40);
    fetch.l2_miss = fetch.ic_miss && random_percent(&scene->random, 30);
    fetch.l1_tlb_miss = random_percent(&scene->random, 4);
    fetch.refill_latency = fetch.l1_tlb_miss ? 9 : 0;
    fetch.latency =
        (uint16_t)(random_between(&scene->random, 6, 12) + 14U * fetch.ic_miss + 50U * fetch.l2_miss);
    sample.event = event;
    sample.raw = ibs_fetch_raw_of(&fetch);
    gen_sample_with(scene->g, &sample);
}

static void write_ibs(const char *path)
{
    uint64_t fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_RAW;
    struct scene scene = open_scene(
        path, CPUID_ZEN4, "perf record -a -g --raw-samples -e ibs_op/cnt_ctl=1/,ibs_fetch// -- kvstore", 3);
    gen_event(scene.g, .name = "ibs_op/cnt_ctl=1/", .type = PMU_IBS_OP, .config = 1 << 19, .fields = fields,
              .period = 65536);
    uint32_t fetches = gen_event(scene.g, EVENT_IBS_FETCH, .fields = fields, .period = 65536);
    start_program(&scene);
    for (int i = 0; i < 1200; i++) {
        uint32_t draw = random_below(&scene.random, 100);
        if (draw < 55)
            add_ibs_access(&scene);
        else if (draw < 85)
            add_ibs_other_op(&scene);
        else
            add_ibs_fetch(&scene, fetches);
    }
    gen_close(scene.g);
}

struct execution {
    struct scene scene;
    struct gen_branch ring[LBR_DEPTH]; /* newest first */
    uint32_t until_sample, samples;
};

static void take_branch(struct execution *e, enum function into, struct gen_branch branch)
{
    branch.predicted = !branch.mispredicted;
    branch.cycles += (uint16_t)(random_between(&e->scene.random, 1, 4) + (branch.mispredicted ? 16 : 0));
    memmove(e->ring + 1, e->ring, sizeof e->ring - sizeof *e->ring);
    e->ring[0] = branch;
    if (--e->until_sample)
        return;
    struct gen_sample sample = sample_in(&e->scene, into, branch.to - address_in(into, 0));
    sample.branches = (struct gen_branches){e->ring, LBR_DEPTH};
    gen_sample_with(e->scene.g, &sample);
    e->until_sample = random_between(&e->scene.random, 100, 200);
    e->samples++;
}

static void execute(struct execution *e, enum function function)
{
    const struct function_facts *facts = &functions[function];
    take_branch(e, function,
                (struct gen_branch){
                    .from = call_site_of(function), .to = address_in(function, 0), .type = KIND_CALL});
    for (uint32_t rounds = random_below(&e->scene.random, facts->loops + 1); rounds; rounds--)
        take_branch(e, function,
                    (struct gen_branch){.from = address_in(function, LOOP_END),
                                        .to = address_in(function, LOOP_TOP),
                                        .type = KIND_CONDITIONAL,
                                        .mispredicted = random_percent(&e->scene.random, facts->mispredicted),
                                        .cycles = function == TABLE_LOOKUP ? 180 : 2});
    for (enum function callee = function + 1; callee < FUNCTION_COUNT; callee++)
        if (functions[callee].caller == function)
            execute(e, callee);
    take_branch(e, facts->caller,
                (struct gen_branch){.from = address_in(function, RETURN),
                                    .to = call_site_of(function) + CALL_SIZE,
                                    .type = KIND_RETURN,
                                    .cycles = function == COUNT_HIT ? 150 : 0});
}

static void write_lbr(const char *path)
{
    struct execution e = {
        .scene =
            open_scene(path, CPUID_SKYLAKE, "perf record -g -j any,u,save_type -e cycles:uppp -- kvstore", 4),
        .until_sample = 100};
    gen_event(e.scene.g, .name = "cycles:uppp", .precise_ip = 3, .user_only = true, .period = 2000003,
              .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK, .branch_type = BRANCH_ANY | 1);
    start_program(&e.scene);
    while (e.samples < 400) {
        e.scene.worker = random_below(&e.scene.random, WORKERS);
        execute(&e, WORKER_LOOP);
    }
    gen_close(e.scene.g);
}

int main(void)
{
    write_program("kvstore.elf");
    write_pebs("pebs.data", false);
    write_pebs("pebs-padded.data", true);
    write_ibs("ibs.data");
    write_lbr("lbr.data");
    return EXIT_SUCCESS;
}
