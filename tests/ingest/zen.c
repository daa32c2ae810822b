/* Where AMD's generations, and the kernels that drive them, differ. */
#include "app.h"

#define IBS_FIELDS (BASIC_FIELDS | SAMPLE_RAW)
#define app_op(g, ...) app_sample(g, .ip = APP, .raw = ibs_op_raw(.ip = APP, __VA_ARGS__))
#define app_slow_load(g, ...)                                                                                \
    app_op(g, .load = true, .addr = DATA, .dc_miss = true, .miss_latency = 900, __VA_ARGS__)

enum { DATA = 0x7000, PHYSICAL = 0x9000, ONLY_STREAMING_STORES = 1 << 12 };

TEST_EACH(without_hops_a_cache_one_hop_away_is_of_this_node_only_on_amd, 2)
{
    enum { LOAD = 2, HIT = 2 << 5, ONE_HOP = 0x400 << 5, TWO_HOPS = 0x800 << 5 };
    struct gen *g = _i ? record_app(CPUID_HASWELL, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS)
                       : record_app(CPUID_ZEN3, EVENT_IBS_OP, .fields = MEMORY_FIELDS);
    app_sample(g, .ip = APP, .addr = DATA, .data_src = LOAD | HIT | ONE_HOP);
    app_sample(g, .ip = APP, .addr = DATA, .data_src = LOAD | HIT | TWO_HOPS);
    close_and_import(g);
    assert_sql("SELECT level, remote FROM mem_samples ORDER BY time",
               _i ? "CACHE|1\nCACHE|1" : "CACHE|0\nCACHE|1");
}

TEST_EACH(ldlat_is_exact_and_brings_l3missonly_only_on_zen_5, 2)
{
    struct gen *g =
        record_app(_i ? CPUID_ZEN6 : CPUID_ZEN5, EVENT_IBS_OP, .config1 = 200, .fields = IBS_FIELDS);
    app_slow_load(g, .caps = _i ? IBS_CAPS_ZEN6 : IBS_CAPS_ZEN5, .ldlat = 128);
    close_and_import(g);
    assert_sql("SELECT ldlat, l3_miss_only FROM events", _i ? "200|0" : "200|1");
    const char *notes = perfdb("mem").err;
    assert_contains(notes, "those up to ldlat=200 cycles were never sampled");
    ck_assert_uint_eq(count_of(notes, "l3missonly"), !_i);
}

static const struct {
    const char *cpuid;
    uint32_t caps;
    const char *only_linear, *only_physical;
} translations[] = {
    {CPUID_ZEN2, IBS_CAPS_ZEN2, "1|1|40|miss", "36864"},
    {CPUID_ZEN4, IBS_CAPS_ZEN4, "1|1|NULL|miss", "NULL"},
    {CPUID_ZEN5, IBS_CAPS_ZEN5, "NULL|NULL|NULL|NULL", "NULL"},
};

TEST_EACH(capabilities_11_and_19_make_a_translation_need_both_addresses, LENGTH(translations))
{
    uint32_t caps = translations[_i].caps;
    struct gen *g = record_app(translations[_i].cpuid, EVENT_IBS_OP, .fields = IBS_FIELDS);
    for (uint64_t physical = 0; physical <= PHYSICAL; physical += PHYSICAL)
        app_op(g, .caps = caps, .load = true, .addr = DATA, .phys_addr = physical, .l1_tlb_miss = true,
               .l2_tlb_miss = true, .refill_latency = 40);
    app_op(g, .caps = caps, .store = true, .phys_addr = PHYSICAL);
    close_and_import(g);
    assert_sql("SELECT l1_tlb_miss, l2_tlb_miss, tlb_refill_latency, tlb FROM ibs_op_samples o "
               "JOIN mem_samples USING (sample_id) WHERE is_load ORDER BY o.time",
               formatted("%s\n1|1|40|miss", translations[_i].only_linear));
    assert_sql("SELECT phys_addr FROM ibs_op_samples ORDER BY time",
               formatted("NULL\n36864\n%s", translations[_i].only_physical));
}

TEST_EACH(capability_16_tells_streaming_stores_and_other_sockets, 2)
{
    uint32_t caps = _i ? IBS_CAPS_ZEN6 : IBS_CAPS_ZEN5;
    struct gen *g = record_app(_i ? CPUID_ZEN6 : CPUID_ZEN5, EVENT_IBS_OP, .fields = IBS_FIELDS);
    for (int set = 0; set < 2; set++) {
        app_op(g, .caps = caps, .store = true, .addr = DATA, .streaming = set);
        app_slow_load(g, .caps = caps, .l2_miss = true, .source = 3, .remote = true, .remote_socket = set);
    }
    close_and_import(g);
    assert_sql("SELECT streaming_store, remote_socket FROM ibs_op_samples ORDER BY time",
               _i ? "0|NULL\nNULL|0\n1|NULL\nNULL|1" : "NULL|NULL\nNULL|NULL\nNULL|NULL\nNULL|NULL");
}

TEST(sampling_only_streaming_stores_is_stated_as_a_bias)
{
    struct gen *g =
        record_app(CPUID_ZEN6, EVENT_IBS_OP, .config1 = ONLY_STREAMING_STORES, .fields = IBS_FIELDS);
    app_op(g, .caps = IBS_CAPS_ZEN6, .store = true, .addr = DATA, .streaming = true);
    close_and_import(g);
    assert_sql("SELECT streaming_stores_only, ldlat FROM events", "1|NULL");
    assert_exit(perfdb("ibs"), 0, "only streaming stores were sampled");
    assert_exit(perfdb("mem"), 0, "only streaming stores were sampled");
    assert_exit(perfdb("top"), 0, "only streaming stores were sampled");
}

static const struct {
    unsigned family, model;
    bool is_zen6;
} models[] = {
    {0x1a, 0x4f, false}, {0x1a, 0x50, true}, {0x1a, 0x5f, true},  {0x1a, 0x60, false},
    {0x1a, 0x80, true},  {0x1a, 0xaf, true}, {0x1a, 0xb0, false}, {0x1a, 0xc0, true},
    {0x1a, 0xd7, false}, {0x1a, 0xd8, true}, {0x1a, 0xef, true},  {0x1b, 0x00, true},
};

TEST_EACH(a_fetch_of_zen_6_is_measured_only_if_it_was_translated, LENGTH(models))
{
    struct gen *g = record_app(formatted("AuthenticAMD,%u,%u,0", models[_i].family, models[_i].model),
                               EVENT_IBS_FETCH, .fields = IBS_FIELDS);
    for (uint64_t physical = 0; physical <= PHYSICAL; physical += PHYSICAL)
        app_sample(g, .ip = APP,
                   .raw = ibs_fetch_raw(.addr = APP, .phys_addr = physical, .latency = 300, .completed = true,
                                        .ic_miss = true, .l3_miss = true, .l1_tlb_miss = true));
    close_and_import(g);
    assert_sql("SELECT fetch_latency, ic_miss, l2_miss, l3_miss, op_cache_miss, l1_tlb_miss, l2_tlb_miss "
               "FROM ibs_fetch_samples ORDER BY time",
               models[_i].is_zen6 ? "NULL|NULL|NULL|NULL|NULL|NULL|NULL\n300|1|0|1|0|1|0"
                                  : "300|1|0|1|0|1|0\n300|1|0|1|0|1|0");
}

TEST(a_fetch_from_physical_address_0_has_none)
{
    struct gen *g = record_app(CPUID_ZEN6, EVENT_IBS_FETCH, .fields = IBS_FIELDS);
    struct gen_raw raw = ibs_fetch_raw(.addr = APP, .phys_addr = PHYSICAL, .latency = 300);
    raw.words[2] = 0;
    app_sample(g, .ip = APP, .raw = raw);
    close_and_import(g);
    assert_sql("SELECT phys_addr, fetch_latency FROM ibs_fetch_samples", "NULL|300");
}

TEST(fetchlat_is_stated_as_a_bias)
{
    struct gen *g = record_app(CPUID_ZEN6, EVENT_IBS_FETCH, .config1 = 1920, .fields = IBS_FIELDS);
    app_sample(g, .ip = APP, .raw = ibs_fetch_raw(.addr = APP, .phys_addr = PHYSICAL, .latency = 1920));
    close_and_import(g);
    assert_sql("SELECT fetchlat, ldlat FROM events", "1920|NULL");
    assert_exit(perfdb("ibs", "--fetch"), 0, "those under fetchlat=1920 cycles were never sampled");
    assert_exit(perfdb("top"), 0, "fetchlat=1920");
}
