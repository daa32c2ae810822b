#include "decode/event_kind.h"
#include "support/harness.h"

#define NEHALEM "GenuineIntel,6,26,5"
#define SANDY_BRIDGE "GenuineIntel-6-2D-7"
#define FUTURE_INTEL "GenuineIntel,19,1,0"

static const struct {
    const char *cpuid;
    uint64_t config, config1;
    uint32_t type;
    uint8_t precise_ip;
    const char *expected; /* mechanism, unit, precise distribution, ldlat */
} cases[] = {
    {CPUID_SKYLAKE, 0, 0, TYPE_HARDWARE, 0, "counter cycles no 0"},
    {CPUID_SKYLAKE, 0, 0, TYPE_HARDWARE, 2, "pebs cycles no 0"},
    {CPUID_SKYLAKE, 0, 0, TYPE_HARDWARE, 3, "pebs cycles yes 0"},
    {SANDY_BRIDGE, 0, 0, TYPE_HARDWARE, 3, "pebs cycles no 0"},
    {SANDY_BRIDGE, 0x1c0, 0, TYPE_RAW, 2, "pebs instructions yes 0"},
    {NEHALEM, 0x1c0, 0, TYPE_RAW, 2, "pebs instructions no 0"},
    {CPUID_ICE_LAKE, 0, 0, TYPE_HARDWARE, 3, "pebs cycles no 0"},
    {CPUID_ICE_LAKE, 1, 0, TYPE_HARDWARE, 3, "pebs instructions yes 0"},
    {CPUID_ICE_LAKE, 0x100, 0, TYPE_RAW, 1, "pebs instructions yes 0"},
    {CPUID_SAPPHIRE_RAPIDS, 0, 0, TYPE_HARDWARE, 3, "pebs cycles yes 0"},
    {FUTURE_INTEL, 0, 0, TYPE_HARDWARE, 3, "pebs cycles unknown 0"},
    {NULL, 0, 0, TYPE_HARDWARE, 3, "other cycles unknown 0"},
    {CPUID_SKYLAKE, 0x1cd, 30, TYPE_RAW, 2, "pebs loads no 30"},
    {NEHALEM, 0x100b, 3, TYPE_RAW, 2, "pebs loads no 3"},
    {CPUID_SKYLAKE, 0x82d0, 30, TYPE_RAW, 2, "pebs stores no 0"},
    {CPUID_SKYLAKE, 0x108000c0, 0, TYPE_RAW, 2, "pebs events no 0"},
    {CPUID_ZEN4, 0, 0, TYPE_HARDWARE, 0, "counter cycles no 0"},
    {CPUID_ZEN4, 0, 0, TYPE_HARDWARE, 2, "ibs_op cycles no 0"},
    {CPUID_ZEN4, 0x76, 0, TYPE_RAW, 1, "ibs_op cycles no 0"},
    {CPUID_ZEN4, 0xc1, 0, TYPE_RAW, 1, "ibs_op ops no 0"},
    {CPUID_ZEN4, 0x1cd, 30, TYPE_RAW, 0, "counter events no 0"},
    {CPUID_ZEN4, 0, 0, PMU_IBS_OP, 0, "ibs_op cycles no 0"},
    {CPUID_ZEN5, 1 << 19, 256, PMU_IBS_OP, 0, "ibs_op ops no 256"},
    {CPUID_ZEN4, 0, 0, PMU_IBS_FETCH, 0, "ibs_fetch fetches no 0"},
    {CPUID_SKYLAKE, 0, 0, TYPE_SOFTWARE, 3, "software nanoseconds no 0"},
    {CPUID_SKYLAKE, 300, 0, TYPE_TRACEPOINT, 0, "tracepoint events no 0"},
};

TEST(an_event_is_told_from_its_attributes_and_the_cpu)
{
    static const char *const answers[] = {"unknown", "no", "yes"};
    struct pmu pmus[] = {{.type = PMU_IBS_OP, .name = "ibs_op"},
                         {.type = PMU_IBS_FETCH, .name = "ibs_fetch"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct features features = {.cpu = decode_cpuid(cases[i].cpuid),
                                    .pmus = {pmus, LENGTH(pmus), LENGTH(pmus)}};
        struct attr attr = {.type = cases[i].type,
                            .config = cases[i].config,
                            .config1 = cases[i].config1,
                            .precise_ip = cases[i].precise_ip};
        struct event_kind kind = classify_event(&attr, &features);
        assert_text(formatted("%zu: %s %s %s %u", i, mechanism_name(kind.mechanism), kind.period_unit,
                              answers[kind.precise_distribution + 1], kind.ldlat),
                    formatted("%zu: %s", i, cases[i].expected));
    }
}

TEST(an_unnamed_event_gets_a_name_that_perf_accepts)
{
    struct pmu atom = {.type = PMU_CPU_ATOM, .name = "cpu_atom"};
    struct features features = {.pmus = {&atom, 1, 1}};
    const struct attr attrs[] = {{.type = TYPE_SOFTWARE, .config = 2},
                                 {.type = TYPE_RAW, .config = 0x1cd, .precise_ip = 2},
                                 {.config = (uint64_t)PMU_CPU_ATOM << 32},
                                 {.config = (uint64_t)PMU_CPU_ATOM << 32, .precise_ip = 3},
                                 {.type = PMU_CPU_ATOM, .config = 0x5d0}};
    AUTO_TEXT names = {0};
    for (size_t i = 0; i < LENGTH(attrs); i++)
        text_add_item(&names, " ", keep(default_event_name(&attrs[i], &features)));
    assert_text(text_string(&names),
                "page-faults r1cd:pp cpu_atom/cycles/ cpu_atom/cycles/ppp cpu_atom/config=0x5d0/");
}

TEST(the_hit_state_is_unusable_on_some_models_of_family_0x19)
{
    AUTO_TEXT usable = {0};
    static const uint32_t models[] = {0x00, 0x0f, 0x10, 0x1f, 0x20, 0x5f, 0x60};
    for (size_t i = 0; i < LENGTH(models); i++)
        text_format(&usable, "%d", amd_hit_state_usable((struct cpu_model){VENDOR_AMD, 0x19, models[i]}));
    assert_text(text_string(&usable), "0011001");
}
