/*
 * Tells which access a sample of time waited for.
 *
 * A core that waits for memory has the access as its oldest instruction, and takes an interrupt only when
 * that retires. So the sample lies on the instruction after it, and its registers still hold the address:
 *
 *     mov 16(%rsi), %rax      blamed: a load of 8 bytes at rsi + 16
 *     add %rax, %rdx          sampled
 *
 * A precise event names the instruction itself. Nothing is blamed where it is in doubt what ran before (see
 * predecessors.h), or where the wait may be that of a division. Only x86-64 programs and
 * libraries are read. docs/hardware.md says what the method cannot tell.
 */
#pragma once

#include "base/intern.h"
#include "code/patterns.h"
#include "model/recording.h"
#include "symbols/finder.h"

enum blame_kind {
    BLAME_NOTHING, /* the instruction is no access, or its code is not here */
    BLAME_IN_DOUBT,
    BLAME_ACCESS,
};

/* The rest is set with BLAME_ACCESS. */
struct blame {
    enum blame_kind kind;
    struct memory_operand memory; /* with FROM_IP, the displacement counts from the sample's IP */
    int32_t distance;             /* in bytes, back from the sample's IP; a jump may make it negative */
    bool is_locked, is_prefetch;
    bool is_written_back; /* a load whose bytes the next few instructions store again */
    struct pattern pattern;
    bool keeps_address; /* the registers still give the address when it has run */
};

/* The code of one binary. All zeros has none. */
struct blamer {
    struct elf_file *file;
    bool fuses_jumps;        /* the recording's CPU does; see predecessors.h */
    VEC(uint64_t) starts;    /* of its functions, rising */
    struct interner decoded; /* the functions that were asked about */
};

void blamer_open(struct blamer *blamer, const struct finder *finder, const struct binary_identity *identity);
/* `offset` is that of the sample's IP in the file. */
struct blame blame_at(struct blamer *blamer, uint64_t offset, bool is_exact);
void blamer_close(struct blamer *blamer);

/* `code` is the id of the blamed instruction. */
struct access_row row_of_blame(const struct blame *blame, uint32_t code);
