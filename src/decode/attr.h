/* An event's attributes: what was measured, and which fields its records hold. */
#pragma once

#include "base/cursor.h"
#include "decode/abi.h"

struct attr {
    uint32_t type;
    uint32_t size; /* as the file states it */
    uint64_t config, config1;
    uint64_t period; /* a frequency in Hz if `frequency` is set */
    uint64_t sample_type, read_format, branch_sample_type;
    uint64_t user_registers, interrupt_registers; /* masks */
    uint16_t max_stack;
    uint8_t precise_ip;
    bool frequency, inherit, sample_id_all, write_backward;
    bool has_monotonic_clock, excludes_kernel, records_switches;
};

enum { ATTR_MIN_SIZE = 64, ATTR_KNOWN_SIZE = 144 };

/* Decodes the attributes at the cursor. Fields that an older perf did not write are zero. */
bool decode_attr(struct cursor bytes, struct attr *attr);
/* Whether samples hold fields that are newer than this program. */
bool attr_has_unknown_fields(const struct attr *attr);
