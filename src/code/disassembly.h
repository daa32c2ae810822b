/* Machine code as text: x86 by Zydis, in AT&T's syntax as perf and objdump show it, and AArch64 by Capstone.
 */
#pragma once

#include "base/text.h"

enum transfer { TRANSFER_NONE, TRANSFER_JUMP, TRANSFER_CALL, TRANSFER_RETURN };

struct disassembled {
    size_t length; /* not 0 */
    enum transfer transfer;
    bool has_target;
    bool always_leaves; /* a return, or a jump without a condition */
    uint64_t target;    /* of a direct jump or call */
};

/* The caller sets `machine`, an ELF file's e_machine, and the rest starts as zeros. */
struct disassembler {
    unsigned machine;
    size_t capstone;
};

bool can_disassemble(unsigned machine);
/* Reads the instruction that the bytes start with, and adds it to `text` unless that is NULL. `bytes` is not
 * empty. */
struct disassembled disassemble(struct disassembler *disassembler, struct span bytes, uint64_t address,
                                struct text *text);
/* Much faster, where only that is wanted. */
size_t instruction_length(unsigned machine, struct span bytes);
void disassembler_free(struct disassembler *disassembler);
