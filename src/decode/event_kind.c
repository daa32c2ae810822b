#include "decode/event_kind.h"

#include <inttypes.h>

#include "base/text.h"

enum { HARDWARE_CYCLES, HARDWARE_INSTRUCTIONS, SOFTWARE_DUMMY = 9 };

/* Raw events as umask << 8 | event. */
enum {
    INTEL_CYCLES = 0x003c,
    INTEL_INSTRUCTIONS = 0x00c0,
    INTEL_PREC_DIST = 0x01c0,
    INTEL_FIXED_PREC_DIST = 0x0100,
    INTEL_LOADS_AUX = 0x8203,
    AMD_CYCLES = 0x76,
    AMD_RETIRED_OPS = 0xc1,
};

struct generic_event {
    const char *name, *unit;
};

static const struct generic_event *generic_event(const struct attr *attr)
{
    static const struct generic_event hardware[] = {
        {"cycles", "cycles"},
        {"instructions", "instructions"},
        {"cache-references", "cache_references"},
        {"cache-misses", "cache_misses"},
        {"branches", "branches"},
        {"branch-misses", "branch_misses"},
        {"bus-cycles", "bus_cycles"},
        {"stalled-cycles-frontend", "frontend_stall_cycles"},
        {"stalled-cycles-backend", "backend_stall_cycles"},
        {"ref-cycles", "ref_cycles"},
    };
    static const struct generic_event software[] = {
        {"cpu-clock", "nanoseconds"},     {"task-clock", "nanoseconds"},
        {"page-faults", "page_faults"},   {"context-switches", "context_switches"},
        {"cpu-migrations", "migrations"}, {"minor-faults", "minor_faults"},
        {"major-faults", "major_faults"}, {"alignment-faults", "events"},
        {"emulation-faults", "events"},   {"dummy", "events"},
        {"bpf-output", "events"},         {"cgroup-switches", "events"},
    };
    uint32_t index = (uint32_t)attr->config;
    if (attr->type == TYPE_HARDWARE && index < LENGTH(hardware))
        return &hardware[index];
    return attr->type == TYPE_SOFTWARE && index < LENGTH(software) ? &software[index] : NULL;
}

static bool is_generic(const struct attr *attr)
{
    return attr->type == TYPE_HARDWARE || attr->type == TYPE_HW_CACHE;
}

static bool is_hardware(const struct attr *attr, uint32_t event)
{
    return attr->type == TYPE_HARDWARE && (uint32_t)attr->config == event;
}

static const char *pmu_of(const struct attr *attr, const struct features *features)
{
    static const char *const fixed[] = {"cpu", "software", "tracepoint", "cpu", "cpu", "breakpoint"};
    /* On a hybrid CPU a generic event names its core type in the upper half of `config`. */
    uint32_t core_type = attr->config >> 32 ? (uint32_t)(attr->config >> 32) : TYPE_RAW;
    const char *name = features_pmu_name(features, is_generic(attr) ? core_type : attr->type);
    return name || attr->type >= LENGTH(fixed) ? name : fixed[attr->type];
}

static bool is_core_pmu(const struct attr *attr, const char *pmu)
{
    return is_generic(attr) || attr->type == TYPE_RAW ||
           (pmu && (starts_with(pmu, "cpu") || starts_with(pmu, "armv")));
}

static enum mechanism mechanism_of(const struct attr *attr, const char *pmu, enum vendor vendor)
{
    if (attr->type == TYPE_SOFTWARE)
        return MECHANISM_SOFTWARE;
    if (attr->type == TYPE_TRACEPOINT)
        return MECHANISM_TRACEPOINT;
    if (same_text(pmu, "ibs_op"))
        return MECHANISM_IBS_OP;
    if (same_text(pmu, "ibs_fetch"))
        return MECHANISM_IBS_FETCH;
    if (!is_core_pmu(attr, pmu))
        return MECHANISM_OTHER;
    if (!attr->precise_ip || vendor == VENDOR_OTHER)
        return MECHANISM_COUNTER;
    if (vendor == VENDOR_INTEL)
        return MECHANISM_PEBS;
    bool served_by_ibs =
        is_hardware(attr, HARDWARE_CYCLES) ||
        (attr->type == TYPE_RAW && (attr->config == AMD_CYCLES || attr->config == AMD_RETIRED_OPS));
    return vendor == VENDOR_AMD && served_by_ibs ? MECHANISM_IBS_OP : MECHANISM_OTHER;
}

/* The kernel looks at the event, the unit mask, the edge and invert bits, and the counter mask. */
static bool counts_intel_cycles(const struct attr *attr)
{
    return is_generic(attr) ? is_hardware(attr, HARDWARE_CYCLES)
                            : (attr->config & 0xff84ffff) == INTEL_CYCLES;
}

static enum maybe uses_precise_distribution(const struct attr *attr, const struct features *features)
{
    uint16_t raw = is_generic(attr) ? 0 : (uint16_t)attr->config;
    enum intel_core core = intel_core_of(features->cpu);
    if (core == CORE_BEFORE_PDIR) /* there the same code is the ordinary INST_RETIRED.ANY_P */
        return MAYBE_NO;
    if (raw == INTEL_PREC_DIST || raw == INTEL_FIXED_PREC_DIST)
        return MAYBE_YES;
    if (attr->precise_ip < 3 || core == CORE_SANDY_BRIDGE)
        return MAYBE_NO;
    if (core == CORE_IVY_BRIDGE)
        return counts_intel_cycles(attr) ? MAYBE_YES : MAYBE_NO;
    if (core == CORE_ICE_LAKE)
        return is_hardware(attr, HARDWARE_INSTRUCTIONS) || raw == INTEL_INSTRUCTIONS ? MAYBE_YES : MAYBE_NO;
    return core == CORE_GOLDEN_COVE ? MAYBE_YES : MAYBE_UNKNOWN;
}

static void classify_raw_intel(const struct attr *attr, struct event_kind *kind)
{
    static const struct {
        uint16_t code;
        bool has_threshold;
        const char *unit;
    } events[] = {
        {0x01cd, true, "loads"},
        {0x100b, true, "loads"},
        {0x05d0, true, "loads"},
        {0x81d0, false, "loads"},
        {0x02cd, false, "stores"},
        {0x82d0, false, "stores"},
        {0x06d0, false, "stores"},
        {INTEL_CYCLES, false, "cycles"},
        {INTEL_INSTRUCTIONS, false, "instructions"},
        {INTEL_PREC_DIST, false, "instructions"},
        {INTEL_FIXED_PREC_DIST, false, "instructions"},
    };
    kind->auxiliary = (uint16_t)attr->config == INTEL_LOADS_AUX;
    if (bits_at(attr->config, 24, 8)) /* with a counter mask, an event counts cycles that meet a condition */
        return;
    for (size_t i = 0; i < LENGTH(events); i++) {
        if (events[i].code != (uint16_t)attr->config)
            continue;
        kind->period_unit = events[i].unit;
        kind->only_stores = same_text(events[i].unit, "stores");
        kind->ldlat = events[i].has_threshold ? (uint16_t)attr->config1 : 0;
    }
}

static void classify_ibs(const struct attr *attr, struct cpu_model cpu, struct event_kind *kind)
{
    bool by_name = starts_with(kind->pmu, "ibs_");
    uint64_t config = by_name ? attr->config : 0;
    uint64_t config1 = by_name ? attr->config1 : 0;
    if (kind->mechanism == MECHANISM_IBS_FETCH) {
        kind->period_unit = "fetches";
        kind->l3_miss_only = (enum maybe)bits_at(config, 59, 1);
        kind->fetchlat = (uint32_t)bits_at(config1, 0, 11);
        return;
    }
    bool counts_ops = by_name ? bits_at(config, 19, 1) : attr->config == AMD_RETIRED_OPS;
    kind->period_unit = counts_ops ? "ops" : "cycles";
    kind->ldlat = (uint32_t)bits_at(config1, 0, 12);
    kind->streaming_stores_only = (enum maybe)bits_at(config1, 12, 1);
    /* On Zen 5 the kernel turns it on with ldlat, and leaves the attribute as it was. */
    kind->l3_miss_only =
        bits_at(config, 16, 1) || (kind->ldlat && amd_zen_generation(cpu) < 6) ? MAYBE_YES : MAYBE_NO;
}

struct event_kind classify_event(const struct attr *attr, const struct features *features)
{
    const struct generic_event *generic = generic_event(attr);
    struct event_kind kind = {.pmu = pmu_of(attr, features),
                              .period_unit = generic ? generic->unit : "events",
                              .l3_miss_only = MAYBE_UNKNOWN,
                              .streaming_stores_only = MAYBE_UNKNOWN,
                              .auxiliary = attr->type == TYPE_SOFTWARE && attr->config == SOFTWARE_DUMMY};
    bool core = is_core_pmu(attr, kind.pmu);
    kind.mechanism = mechanism_of(attr, kind.pmu, features->cpu.vendor);
    bool ibs = kind.mechanism == MECHANISM_IBS_OP || kind.mechanism == MECHANISM_IBS_FETCH;
    kind.precise = ibs || (core && attr->precise_ip);
    kind.lbr_depth = (uint32_t)features_capability(features, kind.pmu, "branches");
    if (ibs)
        classify_ibs(attr, features->cpu, &kind);
    else if (core && !is_generic(attr) && features->cpu.vendor == VENDOR_INTEL)
        classify_raw_intel(attr, &kind);
    if (kind.mechanism == MECHANISM_PEBS)
        kind.precise_distribution = uses_precise_distribution(attr, features);
    else if (kind.mechanism == MECHANISM_OTHER && attr->precise_ip)
        kind.precise_distribution = MAYBE_UNKNOWN;
    kind.samples_time =
        has_word("nanoseconds cycles", kind.period_unit) && !ibs && kind.mechanism != MECHANISM_OTHER;
    return kind;
}

char *default_event_name(const struct attr *attr, const struct features *features)
{
    const struct generic_event *generic = generic_event(attr);
    const char *pmu = pmu_of(attr, features);
    const char *precision = &":ppp"[attr->precise_ip ? 0 : 4];
    int precision_length = attr->precise_ip + 1;
    if (generic && pmu && starts_with(pmu, "cpu_"))
        return xformat("%s/%s/%.*s", pmu, generic->name, attr->precise_ip, "ppp");
    if (generic)
        return xformat("%s%.*s", generic->name, precision_length, precision);
    if (attr->type == TYPE_RAW)
        return xformat("r%" PRIx64 "%.*s", attr->config, precision_length, precision);
    if (pmu && !is_generic(attr))
        return xformat("%s/config=%#" PRIx64 "/", pmu, attr->config);
    return xformat("type%" PRIu32 "/config=%#" PRIx64 "/", attr->type, attr->config);
}

const char *mechanism_name(enum mechanism mechanism)
{
    static const char *const names[] = {"other", "counter", "software", "tracepoint",
                                        "pebs",  "ibs_op",  "ibs_fetch"};
    return names[mechanism];
}
