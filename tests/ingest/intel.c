/* Intel's events and data sources that are not what they seem. */
#include "app.h"

enum { DATA = 0x7000 };

static const struct {
    const char *cpuid;
    uint32_t type;
    uint64_t config;
    const char *has_pdir;
} precise_events[] = {
    {CPUID_HASWELL, TYPE_RAW, 0x003c, "1"},     {CPUID_SKYLAKE, TYPE_RAW, 0x003c, "1"},
    {CPUID_SKYLAKE, TYPE_RAW, 0x0100003c, "0"}, /* a counter mask makes it another event */
    {CPUID_SKYLAKE, TYPE_HARDWARE, 1, "0"},     {CPUID_ICE_LAKE, TYPE_RAW, 0x003c, "0"},
};

TEST_EACH(raw_cycles_get_pdir_where_cycles_do, LENGTH(precise_events))
{
    struct gen *g = record_app(precise_events[_i].cpuid, .type = precise_events[_i].type,
                               .config = precise_events[_i].config, .precise_ip = 3);
    app_sample(g, .ip = APP, .exact = true);
    close_and_import(g);
    assert_sql("SELECT precise_distribution FROM events", precise_events[_i].has_pdir);
}

#define STORES "SELECT op, level, snoop, tlb, locked, latency FROM mem_samples"

TEST(a_store_of_an_e_core_is_a_store_though_the_kernel_calls_it_a_load)
{
    struct gen *g =
        record_app_with(&(struct gen_options){.cpuid = CPUID_ALDER_LAKE, .pmus = "cpu_core=4 cpu_atom=8"},
                        &(struct gen_event){"cpu_atom/mem-stores/P", PMU_CPU_ATOM, 0x06d0, .precise_ip = 2,
                                            .fields = MEMORY_FIELDS});
    app_sample(g, .ip = APP, .addr = DATA, .latency = 14,
               .data_src = pebs_source(.from = FROM_L2, .tlb_miss = true));
    close_and_import(g);
    assert_sql(STORES, "store|L2|none|miss|0|14");
}

TEST(a_store_of_sapphire_rapids_keeps_its_source_and_latency)
{
    enum { LOAD = 2, STORE = 4 };
    struct gen *g = record_app(CPUID_SAPPHIRE_RAPIDS, .name = "cpu/mem-stores/P", .type = TYPE_RAW,
                               .config = 0x02cd, .precise_ip = 2, .fields = MEMORY_FIELDS);
    uint64_t of_load = pebs_source(.from = FROM_L3_HITM, .tlb_miss = true, .locked = true);
    app_sample(g, .ip = APP, .addr = DATA, .latency = 90, .data_src = of_load - LOAD + STORE);
    close_and_import(g);
    assert_sql(STORES, "store|L3|hitm|miss|1|90");
}
