/* Reads from .eh_frame how to get from an x86-64 frame to its caller's. */
#pragma once

#include <stdint.h>

/*
 * The caller's stack pointer is so many words above this frame's, or above rbp with RULE_FROM_BASE. The
 * caller's rbp is saved so many words below that, or with 0 is still in the register. No rule is 0.
 */
enum {
    RULE_FROM_BASE = 1,
    RULE_BASE_SHIFT = 1,
    RULE_BASE_MASK = 0xff,
    RULE_SIZE_SHIFT = 9,
    /* These two have a size of 0, which no frame has. */
    RULE_LAST = 2,
    RULE_UNUSUAL = 4,
};

uint32_t find_frame_rule(uintptr_t return_address);
