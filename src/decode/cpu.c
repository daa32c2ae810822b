#include "decode/cpu.h"

#include "base/parse.h"
#include "base/text.h"

struct cpu_model decode_cpuid(const char *cpuid)
{
    if (!cpuid)
        return (struct cpu_model){VENDOR_UNKNOWN, 0, 0};
    bool dashed = !strchr(cpuid, ',');
    struct span rest = span_of(cpuid);
    struct span parts[3] = {{"", 0}, {"", 0}, {"", 0}};
    for (size_t i = 0; i < LENGTH(parts); i++)
        span_split(&rest, dashed ? '-' : ',', &parts[i]);
    struct cpu_model cpu = {.vendor = span_is(parts[0], "GenuineIntel")   ? VENDOR_INTEL
                                      : span_is(parts[0], "AuthenticAMD") ? VENDOR_AMD
                                                                          : VENDOR_OTHER};
    uint64_t family;
    uint64_t model;
    if (parse_unsigned(parts[1], &family) && (dashed ? parse_hex : parse_unsigned)(parts[2], &model)) {
        cpu.family = (uint32_t)family;
        cpu.model = (uint32_t)model;
    }
    return cpu;
}

enum intel_core intel_core_of(struct cpu_model cpu)
{
    static const uint8_t family_6[256] = {
        [0x0f] = CORE_BEFORE_PDIR,  [0x16] = CORE_BEFORE_PDIR,  [0x17] = CORE_BEFORE_PDIR,
        [0x1a] = CORE_BEFORE_PDIR,  [0x1c] = CORE_BEFORE_PDIR,  [0x1d] = CORE_BEFORE_PDIR,
        [0x1e] = CORE_BEFORE_PDIR,  [0x1f] = CORE_BEFORE_PDIR,  [0x25] = CORE_BEFORE_PDIR,
        [0x2c] = CORE_BEFORE_PDIR,  [0x2e] = CORE_BEFORE_PDIR,  [0x2f] = CORE_BEFORE_PDIR,
        [0x37] = CORE_BEFORE_PDIR,  [0x4c] = CORE_BEFORE_PDIR,  [0x4d] = CORE_BEFORE_PDIR,
        [0x2a] = CORE_SANDY_BRIDGE, [0x2d] = CORE_SANDY_BRIDGE, [0x3a] = CORE_IVY_BRIDGE,
        [0x3e] = CORE_IVY_BRIDGE,   [0x3c] = CORE_IVY_BRIDGE,   [0x3f] = CORE_IVY_BRIDGE,
        [0x45] = CORE_IVY_BRIDGE,   [0x46] = CORE_IVY_BRIDGE,   [0x3d] = CORE_IVY_BRIDGE,
        [0x47] = CORE_IVY_BRIDGE,   [0x4f] = CORE_IVY_BRIDGE,   [0x56] = CORE_IVY_BRIDGE,
        [0x4e] = CORE_IVY_BRIDGE,   [0x5e] = CORE_IVY_BRIDGE,   [0x55] = CORE_IVY_BRIDGE,
        [0x8e] = CORE_IVY_BRIDGE,   [0x9e] = CORE_IVY_BRIDGE,   [0xa5] = CORE_IVY_BRIDGE,
        [0xa6] = CORE_IVY_BRIDGE,   [0x6a] = CORE_ICE_LAKE,     [0x6c] = CORE_ICE_LAKE,
        [0x7d] = CORE_ICE_LAKE,     [0x7e] = CORE_ICE_LAKE,     [0x8c] = CORE_ICE_LAKE,
        [0x8d] = CORE_ICE_LAKE,     [0xa7] = CORE_ICE_LAKE,     [0x8f] = CORE_GOLDEN_COVE,
        [0xcf] = CORE_GOLDEN_COVE,  [0xad] = CORE_GOLDEN_COVE,  [0xae] = CORE_GOLDEN_COVE,
        [0x97] = CORE_GOLDEN_COVE,  [0x9a] = CORE_GOLDEN_COVE,  [0xb7] = CORE_GOLDEN_COVE,
        [0xba] = CORE_GOLDEN_COVE,  [0xbf] = CORE_GOLDEN_COVE,  [0xaa] = CORE_GOLDEN_COVE,
        [0xac] = CORE_GOLDEN_COVE,  [0xb5] = CORE_GOLDEN_COVE,  [0xc5] = CORE_GOLDEN_COVE,
        [0xc6] = CORE_GOLDEN_COVE,  [0xbd] = CORE_GOLDEN_COVE,  [0xcc] = CORE_GOLDEN_COVE,
    };
    bool listed = cpu.vendor == VENDOR_INTEL && cpu.family == 6 && cpu.model < LENGTH(family_6);
    return listed ? family_6[cpu.model] : CORE_UNKNOWN;
}

bool amd_has_zen3_errata(struct cpu_model cpu)
{
    return cpu.vendor == VENDOR_AMD && cpu.family == 0x19 && cpu.model <= 0x0f;
}

bool amd_hit_state_usable(struct cpu_model cpu)
{
    return !amd_has_zen3_errata(cpu) && !(cpu.family == 0x19 && cpu.model >= 0x20 && cpu.model <= 0x5f);
}

unsigned amd_zen_generation(struct cpu_model cpu)
{
    static const uint8_t zen6_models[][2] = {{0x50, 0x5f}, {0x80, 0xaf}, {0xc0, 0xcf}, {0xd8, 0xef}};
    if (cpu.vendor != VENDOR_AMD || cpu.family < 0x1a)
        return 0;
    bool is_zen6 = cpu.family > 0x1a;
    for (size_t i = 0; i < LENGTH(zen6_models); i++)
        is_zen6 |= cpu.model >= zen6_models[i][0] && cpu.model <= zen6_models[i][1];
    return is_zen6 ? 6 : 5;
}
