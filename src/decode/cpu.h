/* The recording machine's CPU, and what follows from its model. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum vendor { VENDOR_UNKNOWN, VENDOR_INTEL, VENDOR_AMD, VENDOR_OTHER };

struct cpu_model {
    enum vendor vendor;
    uint32_t family, model;
};

enum intel_core {
    CORE_UNKNOWN,
    CORE_BEFORE_PDIR,  /* up to Westmere, and Atoms before Goldmont */
    CORE_SANDY_BRIDGE, /* has PDIR, but only by name */
    CORE_IVY_BRIDGE,   /* up to Comet Lake: `cycles:ppp` uses PDIR */
    CORE_ICE_LAKE,     /* up to Rocket Lake: `instructions:ppp` uses PDIR */
    CORE_GOLDEN_COVE,  /* and later: every `:ppp` event uses PDIR or PDist */
};

/* From the header's "GenuineIntel,6,85,4" or "GenuineIntel-6-55-4". NULL is allowed. */
struct cpu_model decode_cpuid(const char *cpuid);
enum intel_core intel_core_of(struct cpu_model cpu);
/* Errata 1238, 1293 and 1347. */
bool amd_has_zen3_errata(struct cpu_model cpu);
/* Where it is not, IBS cannot tell a modified line from a shared one. */
bool amd_hit_state_usable(struct cpu_model cpu);
/* 5 or 6, with all later ones as 6; 0 for any CPU before Zen 5. */
unsigned amd_zen_generation(struct cpu_model cpu);
