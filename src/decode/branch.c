#include "decode/branch.h"

enum { MISPREDICTED = 1, PREDICTED = 2, IN_TRANSACTION = 4, ABORTED = 8, TYPE_EXTENDED = 15 };

uint32_t branch_flags_of_big_endian(uint64_t word)
{
    /* The word's bit-fields, less the cycles: four flags, the type, the speculation and the extended type. */
    static const uint8_t fields[][2] = {{0, 1}, {1, 1}, {2, 1}, {3, 1}, {20, 4}, {24, 2}, {26, 4}};
    uint32_t flags = 0;
    unsigned position = 0;
    for (size_t i = 0; i < LENGTH(fields); i++) {
        flags |= (uint32_t)bit_field(word, fields[i][0], fields[i][1], true) << position;
        position += fields[i][1];
    }
    return flags;
}

struct branch_description describe_branch(uint32_t flags)
{
    static const char *const types[16] = {NULL,       "cond", "uncond",  "ind",    "call",
                                          "ind_call", "ret",  "syscall", "sysret", "cond_call",
                                          "cond_ret", "eret", "irq",     "serror", "no_tx"};
    static const char *const extended_types[16] = {"fault_algn", "fault_data", "fault_inst", "arch_1",
                                                   "arch_2",     "arch_3",     "arch_4",     "arch_5"};
    static const char *const speculations[4] = {NULL, WRONG_PATH, "non_spec_correct_path", "correct_path"};
    uint64_t type = bits_at(flags, 4, 4);
    return (struct branch_description){
        .mispredicted = flags & MISPREDICTED ? MAYBE_YES
                        : flags & PREDICTED  ? MAYBE_NO
                                             : MAYBE_UNKNOWN,
        .in_transaction = flags & IN_TRANSACTION,
        .aborted = flags & ABORTED,
        .type = type == TYPE_EXTENDED ? extended_types[bits_at(flags, 10, 4)] : types[type],
        .speculation = speculations[bits_at(flags, 8, 2)],
    };
}
