#include "query/scenes.h"

#define SHARED UINT64_C(0x7f0000000000)
#define HEAP UINT64_C(0x7e0000000000)
#define ADDRESS_SPACE                                                                                        \
    "iif(addr IS NULL, 0, recording_id), iif(data_mapping = '/dev/shm/ring' OR addr < 0 OR addr IS NULL, "   \
    "0, process_id)"

enum { SAMPLES = 300, PROCESSES = 3, COUNTERS = 0x100000, MISSING = 0x200000, DEPTH = 8, BRANCH_DEPTH = 6 };

const struct key_case key_cases[ALL_KEYS] = {
    {"symbol", "symbol", LABEL, NULL},
    {"dso", "dso", NULL, NULL},
    {"dso_offset", "dso, dso_offset", NULL, NULL},
    {"build_id", "build_id", NULL, NULL},
    {"dso_addr", "dso, dso_addr", "dso, " HEX("dso_addr"), NULL},
    {"file", "file", NULL, NULL},
    {"line", "file, line", NULL, "iif(line IS NULL, " LABEL ", NULL)"},
    {"ip", "ip", HEX("ip"), NULL},
    {"event", "event", NULL, NULL},
    {"recording_id", "recording_id", NULL, NULL},
    {"process_id", "process_id", NULL, NULL},
    {"pid", "pid", NULL, NULL},
    {"tid", "tid", NULL, NULL},
    {"comm", "comm", NULL, NULL},
    {"cpu", "cpu", NULL, NULL},
    {"mode,exact_ip", "mode, exact_ip", NULL, NULL},
    {"time --bucket 50ms", "time", "time - since % 50000000", NULL},
    {"seconds --bucket 0.1", "CAST(round(seconds * 10) AS INTEGER)", "since / 100000000", NULL},
    {"comm,symbol,cpu,mode,dso", "comm, symbol, cpu, mode, dso", "comm, " LABEL ", cpu, mode, dso", NULL},
    {"cpu_node", "cpu_node", NULL, NULL},
    {"op", "op", NULL, NULL},
    {"level", "level", NULL, NULL},
    {"missed_level", "missed_level", NULL, NULL},
    {"served_by", "served_by",
     "CASE remote WHEN 1 THEN 'remote ' ELSE '' END || coalesce(level, 'missed ' || missed_level) || "
     "CASE snoop WHEN 'hitm' THEN ' HITM' ELSE '' END",
     NULL},
    {"remote,region", "remote, region", NULL, NULL},
    {"snoop", "snoop", NULL, NULL},
    {"tlb", "tlb", NULL, NULL},
    {"locked", "locked", NULL, NULL},
    {"blocked_by_data,blocked_by_address", "blocked_by_data, blocked_by_address", NULL, NULL},
    {"page_size", "page_size", NULL, NULL},
    {"access_size", "access_size", NULL, NULL},
    {"data_src", "data_src", HEX("data_src"), NULL},
    {"data_mapping", "data_mapping", NULL, NULL},
    {"data_symbol", "data_symbol", NULL, NULL},
    {"data_offset", "data_symbol, data_offset", NULL, NULL},
    {"data_member", "data_member", NULL, NULL},
    {"data_field", "data_field", NULL, NULL},
    {"data_type", "data_type", NULL, NULL},
    {"type_offset", "data_type, type_offset", NULL, NULL},
    {"type_source", "type_source", NULL, NULL},
    {"field_problem", "field_problem", NULL, NULL},
    {"addr", "addr", HEX("addr"), ADDRESS_SPACE},
    {"cache_line", "cache_line", HEX("cache_line"), ADDRESS_SPACE},
    {"page_addr", "page_addr", HEX("addr & -ifnull(page_size, 4096)"), ADDRESS_SPACE},
    {"line_offset", "line_offset", NULL, NULL},
    {"level,tlb,tid", "level, tlb, tid", NULL, NULL},
    {"symbol,data_member", "symbol, data_member", LABEL ", data_member", NULL},
    {"data_mapping,level,cpu,mode,locked", "data_mapping, level, cpu, mode, locked", NULL, NULL},
};

const struct filter_case filter_cases[ALL_FILTERS] = {
    {"", "1"},
    {"--pid 100,300", "pid IN (100, 300)"},
    {"--tid 101,200-201", "tid IN (101, 200, 201)"},
    {"--comm 'work*,app'", "comm IN ('worker', 'app')"},
    {"--cpu 0,2-3", "cpu IN (0, 2, 3)"},
    {"--time 0.05,0.2", "since BETWEEN 50000000 AND 200000000"},
    {"--time 100ms,", "since >= 100000000"},
    {"--exact", "exact_ip"},
    {"--pid 200 --cpu 1-3 --time ,0.25 --exact", "pid = 200 AND cpu > 0 AND since <= 250000000 AND exact_ip"},
    {"--dso kvstore", "dso = '" PROGRAM_PATH "'"},
    {"--dso '[kernel.kallsyms],/lib/missing.so'", "dso IN ('[kernel.kallsyms]', '/lib/missing.so')"},
    {"--symbol 'co*,hash_key'", "(symbol GLOB 'co*' OR symbol = 'hash_key' OR " LABEL " GLOB 'co*')"},
    {"--symbol missing.so+0x10,0x7000", "(dso = '/lib/missing.so' AND dso_offset = 16 OR ip = 0x7000)"},
    {"--where \"period > 500 OR mode = 'kernel'\"", "(period > 500 OR mode = 'kernel')"},
    {"--level l3,RAM", "level IN ('L3', 'RAM')"},
    {"--op load", "op = 'load'"},
    {"--remote", "remote"},
    {"--where 'latency > 200'", "latency > 200"},
    {"--level RAM --remote --comm worker", "level = 'RAM' AND remote AND comm = 'worker'"},
};

const struct filter_case weight_cases[4] = {
    {"period", "period"}, {"samples", "1"}, {"latency", "latency"}, {"cost", "latency * period"}};

const char *key_values(const struct key_case *key)
{
    return key->values ? key->values : key->columns;
}

const char *key_groups(const struct key_case *key)
{
    return formatted("%s, %s", key_values(key), key->apart ? key->apart : "NULL");
}

void start_kvstore(struct gen *g, int32_t pid, uint64_t base)
{
    gen_comm(g, .pid = pid, .name = "app", .exec = true);
    gen_mmap(g, .pid = pid, .start = base + TEXT_START, .length = 0x1000, .offset = TEXT_START,
             .path = PROGRAM_PATH, .build_id = PROGRAM_BUILD_ID);
    gen_mmap(g, .pid = pid, .start = base + DATA_START, .length = DATA_SIZE, .offset = DATA_START,
             .path = PROGRAM_PATH, .data = true);
}

uint64_t in_function(enum function function)
{
    return LOAD_BASE + TEXT_START + (uint64_t)function * FUNCTION_SIZE + 0x20;
}

void close_and_import(struct gen *g, const char *path)
{
    gen_close(g);
    import("--binaries", data_file(""), path);
}

struct scene {
    struct gen *g;
    struct random random;
    uint64_t time, base;
    uint64_t chain[DEPTH + 1];
    struct gen_branch branches[BRANCH_DEPTH];
};

static uint64_t base_of(int32_t pid)
{
    return LOAD_BASE + (pid == 300 ? 0x10000000 : 0); /* two processes have the same addresses */
}

static void start_processes(struct gen *g)
{
    const char *program = built_file("tests/query/counters");
    const char *build_id = must(shell("readelf -n '%s' | awk '/Build ID/ { printf $3 }'", program));
    gen_kernel(g, KERNEL_BASE);
    for (int32_t pid = 100; pid <= 100 * PROCESSES; pid += 100) {
        start_kvstore(g, pid, base_of(pid));
        gen_mmap(g, .pid = pid, .start = base_of(pid) + COUNTERS, .length = 0x1000, .offset = 0x1000,
                 .path = program, .build_id = *build_id ? build_id : NULL);
        gen_mmap(g, .pid = pid, .start = base_of(pid) + MISSING, .length = 0x1000, .path = "/lib/missing.so");
        gen_mmap(g, .pid = pid, .start = HEAP, .length = 1 << 22, .path = "[heap]", .data = true);
        gen_mmap(g, .pid = pid, .start = SHARED, .length = 0x1000, .path = "/dev/shm/ring", .inode = 9,
                 .data = true, .shared = true);
        gen_fork(g, .pid = pid, .tid = pid + 1);
        gen_comm(g, .pid = pid, .tid = pid + 1, .name = pid == 300 ? "helper" : "worker");
    }
}

static uint64_t random_code(struct scene *s)
{
    uint32_t where = random_below(&s->random, 10);
    uint64_t slot = random_below(&s->random, 24);
    if (where < 5)
        return s->base + TEXT_START + 0x10 + slot * FUNCTION_SIZE / 2;
    if (where < 8)
        return s->base + COUNTERS + 0x60 + slot * 0x18;
    return where == 8 ? s->base + MISSING + 0x10 * (1 + slot % 2) : 0x7000 + slot % 2 * 8;
}

static struct gen_sample random_sample(struct scene *s)
{
    struct gen_sample sample = {.pid = 100 * (int32_t)random_between(&s->random, 1, PROCESSES)};
    s->base = base_of(sample.pid);
    s->time += random_between(&s->random, 1, 2000000);
    sample.time = s->time;
    sample.tid = sample.pid + random_percent(&s->random, 50);
    sample.cpu = random_below(&s->random, 4);
    sample.exact = random_percent(&s->random, 80);
    sample.period = 1 + (random_next(&s->random) >> 44 >> s->time % 20);
    bool in_kernel = random_percent(&s->random, 10);
    sample.ip = in_kernel ? KERNEL_BASE + 0x100 * (1 + s->time % 3) : random_code(s);
    sample.chain = (struct gen_list){s->chain, random_between(&s->random, 2, DEPTH)};
    s->chain[0] = in_kernel ? CONTEXT_KERNEL : CONTEXT_USER;
    s->chain[1] = in_kernel || random_percent(&s->random, 40) ? sample.ip : random_code(s);
    for (size_t i = 2; i < sample.chain.count; i++) {
        uint64_t ip = random_code(s);
        s->chain[i] =
            ip == 0x7008 ? HEAP - i : ip; /* a large number in no mapping is stored in another way */
    }
    if (in_kernel) {
        s->chain[2] = CONTEXT_USER;
        s->chain[3] = s->base - LOAD_BASE + in_function(SEND_REPLY);
    }
    return sample;
}

static struct gen_access add_access(struct scene *s, struct gen_sample *sample)
{
    const uint64_t starts[] = {s->base + STATS, s->base + QUEUE,        HEAP, HEAP + 0x201000,
                               SHARED,          KERNEL_BASE + 0x800000, 0};
    uint64_t start = starts[random_below(&s->random, LENGTH(starts))];
    struct gen_access access = {.from = random_below(&s->random, SERVED_BY_COUNT)};
    access.store = random_percent(&s->random, 30);
    access.locked = random_percent(&s->random, 5);
    access.tlb_miss = random_percent(&s->random, 20);
    sample->addr = start ? start + 8 * random_below(&s->random, 12) : 0;
    sample->page_size = start == HEAP + 0x201000 ? 1 << 21 : 4096;
    if (!access.store && random_percent(&s->random, 95))
        sample->latency = 1 + (random_next(&s->random) >> 49 >> s->time % 12);
    return access;
}

static void add_pebs(struct scene *s, struct gen_sample *sample)
{
    struct gen_access access = add_access(s, sample);
    sample->event = access.store;
    sample->data_src = pebs_source_of(access);
}

static void add_ibs(struct scene *s, struct gen_sample *sample)
{
    struct gen_access access = add_access(s, sample);
    uint64_t bits = random_next(&s->random);
    uint32_t kind = random_below(&s->random, 10);
    struct gen_ibs_op op = {.ip = sample->ip, .tag_to_ret = bits >> 16 & 511, .comp_to_ret = bits >> 32 & 15};
    if (kind < 6) {
        ibs_op_serve(&op, access);
        op.addr = sample->addr;
        op.size = bits & 1 ? 4 : 8;
        op.miss_latency = (uint16_t)sample->latency;
        op.refill_latency = bits >> 40 & 127;
    } else {
        op.branch = bits & 1;
        op.mispredicted = bits & 2;
    }
    sample->event = kind >= 8;
    sample->raw = kind < 8 ? ibs_op_raw_of(&op)
                           : ibs_fetch_raw(.addr = sample->ip, .phys_addr = 0x1000,
                                           .latency = bits >> 16 & 255, .refill_latency = bits >> 32 & 31,
                                           .completed = bits & 3, .ic_miss = bits & 4, .l2_miss = bits & 8,
                                           .l3_miss = bits & 16, .op_cache_miss = bits & 32,
                                           .l1_tlb_miss = bits & 64, .l2_tlb_miss = bits & 128);
}

static void add_branches(struct scene *s, struct gen_sample *sample)
{
    sample->branches = (struct gen_branches){s->branches, random_below(&s->random, BRANCH_DEPTH + 1)};
    for (size_t i = 0; i < sample->branches.count; i++) {
        uint64_t bits = random_next(&s->random);
        s->branches[i] = (struct gen_branch){.from = random_code(s),
                                             .mispredicted = bits % 4 == 1,
                                             .predicted = bits % 4 > 1,
                                             .cycles = bits >> 8 & 7};
        s->branches[i].to = random_code(s);
        s->branches[i].type = s->branches[i].from & 0x100 ? KIND_INDIRECT_CALL : KIND_CONDITIONAL;
    }
}

static void add_events(struct gen *g, enum scene_kind kind)
{
    uint64_t fields = BASIC_FIELDS | SAMPLE_CALLCHAIN;
    if (kind == SCENE_PEBS) {
        fields |= MEMORY_FIELDS | SAMPLE_DATA_PAGE_SIZE;
        gen_event(g, EVENT_MEM_LOADS, .config1 = 30, .fields = fields, .frequency = true);
        gen_event(g, EVENT_MEM_STORES, .fields = fields, .frequency = true);
    } else if (kind == SCENE_IBS) {
        gen_event(g, EVENT_IBS_OP, .fields = fields | SAMPLE_RAW, .frequency = true);
        gen_event(g, EVENT_IBS_FETCH, .fields = fields | SAMPLE_RAW, .frequency = true);
    } else {
        gen_event(g, EVENT_CYCLES, .precise_ip = 2, .fields = fields | SAMPLE_BRANCH_STACK,
                  .branch_type = BRANCH_ANY, .frequency = true);
    }
}

void import_long_scene(const char *name, enum scene_kind kind, uint64_t seed, int samples)
{
    static void (*const add_details[])(struct scene *, struct gen_sample *) = {add_pebs, add_ibs,
                                                                               add_branches};
    struct scene s = {.g = gen_open(name, .nodes = 2, .cpuid = kind == SCENE_IBS ? CPUID_ZEN4 : CPUID_SKYLAKE,
                                    .pmu_caps = kind == SCENE_IBS ? "ibs_op:zen4_ibs_extensions=1" : NULL),
                      .random = {seed},
                      .time = 1000000000 * (1 + seed % 5)};
    add_events(s.g, kind);
    start_processes(s.g);
    for (int i = 0; i < samples; i++) {
        struct gen_sample sample = random_sample(&s);
        add_details[kind](&s, &sample);
        gen_sample_with(s.g, &sample);
    }
    close_and_import(s.g, name);
}

void import_scene(const char *name, enum scene_kind kind, uint64_t seed)
{
    import_long_scene(name, kind, seed, SAMPLES);
}

void import_scenes(enum scene_kind kind, uint64_t seed)
{
    import_scene("first", kind, 2 * seed);
    struct gen *g = gen_open("other", .cpus = 2);
    gen_event(g, EVENT_CPU_CLOCK);
    start_kvstore(g, 100, LOAD_BASE);
    gen_sample(g, .pid = 100, .ip = in_function(HASH_KEY));
    close_and_import(g, "other");
    import_scene("second", kind, 2 * seed + 1);
}
