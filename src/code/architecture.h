/*
 * What the analysis of code takes from the architecture and its ABI, which is x86-64's for System V. Besides
 * this, only instructions.c knows an encoding, and only dialects.c how a language departs from the ABI.
 */
#pragma once

#include <elf.h>
#include <stdint.h>

/* In the order of their encoding. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11 };
enum { REGISTER_COUNT = 16, NO_REGISTER, FROM_IP };

enum {
    ANALYSED_MACHINE = EM_X86_64,
    WORD = 8,

    STACK_POINTER = RSP,
    FRAME_POINTER = RBP,
    FIRST_ARGUMENT = RDI,
    RESULT = RAX,
    STACK_ON_ENTRY = -WORD, /* where the stack pointer is on entry, from where it was before the call */

    /* These have a bit for each register. */
    RESULTS = 1U << RAX | 1U << RDX,
    ARGUMENTS = 1U << RDI | 1U << RSI | 1U << RDX | 1U << RCX | 1U << R8 | 1U << R9,
    SCRATCH = RESULTS | ARGUMENTS | 1U << R10 | 1U << R11,
    ARGUMENTS_OF_GO = SCRATCH | 1U << RBX,
    ALL_BUT_THE_FRAME = 0xffff & ~(1U << RSP | 1U << RBP),

    /* The relocations that fill the global offset table. */
    RELOCATES_DATA = R_X86_64_GLOB_DAT,
    RELOCATES_CALL = R_X86_64_JUMP_SLOT,
    RELOCATES_OWN = R_X86_64_RELATIVE,
    RELOCATES_THREAD_OFFSET = R_X86_64_TPOFF64,
    RELOCATES_THREAD_INDEX = R_X86_64_DTPMOD64,
};

static inline uint8_t register_from_dwarf(uint64_t number)
{
    static const uint8_t first[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
    return number < sizeof first ? first[number] : number < REGISTER_COUNT ? (uint8_t)number : NO_REGISTER;
}
