/* What perfdb refuses to go past. docs/limits.md explains each. */
#pragma once

enum {
    LIMIT_EVENTS = 16384,
    LIMIT_EVENT_IDS = 1 << 24,
    LIMIT_CPUS = 1 << 16,
    LIMIT_SAMPLES = 2000000000,
    LIMIT_MAPPINGS = 100000000,
    LIMIT_HEADER_SECTION_BYTES = 1 << 28,
    LIMIT_STRING_BYTES = 1 << 20,
    LIMIT_STACK_DEPTH = 1 << 15,
    LIMIT_INLINE_DEPTH = 1023,
    /* A recording's sum of latency times period. Sums have 127 bits, so they never wrap. */
    LIMIT_COST_BITS = 120,
    LIMIT_SYMBOL_LIST_BYTES = 1 << 30,
    LIMIT_FUNCTION_BYTES = 1 << 20,
    LIMIT_SOURCE_BYTES = 1 << 26,
    /* Compressed data may expand freely up to the allowance, and by this factor beyond it. */
    LIMIT_EXPANSION_ALLOWANCE = 1 << 28,
    LIMIT_EXPANSION_FACTOR = 2000,
};

/* The two limits that are too large for a test to reach, so that it can lower them. 0 is the limit above. */
struct size_limits {
    unsigned samples, mappings;
};
