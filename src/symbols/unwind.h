/* Steps from a frame to its caller, by call-frame information, over sampled registers and a copy of the
 * stack. */
#pragma once

#include "decode/sample.h"
#include "symbols/finder.h"

enum { MAX_REGISTERS = 33 };

struct unwind_arch;

struct unwind_state {
    const struct unwind_arch *arch;
    uint64_t pc;
    bool pc_is_return;                 /* as opposed to where the thread was interrupted */
    uint64_t registers[MAX_REGISTERS]; /* by DWARF number */
    uint64_t known;                    /* a bit for each */
    uint8_t word_size;
    uint64_t stack_address;
    struct cursor stack;
};

enum unwind_step { UNWIND_MOVED, UNWIND_AT_ROOT, UNWIND_STUCK };

/* Fails unless these are the registers of x86 or 64-bit Arm code. `arch` is the header's, and may be NULL. */
bool unwind_start(struct unwind_state *state, const char *arch, const struct attr *attr,
                  const struct sample *sample);

/* A binary's call-frame information. */
struct unwind_table;
/* How to leave the code at one address. They live as long as their table. */
struct frame_rules;

/* NULL if the binary is not found. */
struct unwind_table *unwind_table_open(const struct finder *finder, const struct binary_identity *identity);
void unwind_table_close(struct unwind_table *table);
/* NULL if the table has none for this file offset. */
const struct frame_rules *unwind_table_rules(struct unwind_table *table, const struct unwind_arch *arch,
                                             uint64_t offset);
/* Without rules, it follows the frame pointer. */
enum unwind_step unwind_step(struct unwind_state *state, const struct frame_rules *rules);
