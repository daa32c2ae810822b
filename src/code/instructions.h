/* x86-64 instructions, boiled down to what they do to addresses. Zydis decodes them. */
#pragma once

#include "base/cursor.h"
#include "code/architecture.h"

enum operation {
    OP_OTHER, /* its results are unknown */
    OP_NOTHING,
    OP_MOVE,
    OP_ADDRESS, /* lea */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY, /* the source by `constant` */
    OP_INVERT,
    OP_MASK,
    OP_CHOOSE, /* cmov */
    OP_SWAP,
    OP_PUSH,
    OP_POP,
    OP_LEAVE,
    OP_CALL,
    /* These end a block. A direct one goes to `constant`. */
    OP_BRANCH,
    OP_JUMP,
    OP_RETURN,
    OP_STOP,
};

enum operand_kind { OPERAND_NONE, OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_CONSTANT };

/* A vector register is OPERAND_NONE. */
struct operand {
    uint8_t kind, reg;
    uint8_t size; /* bytes */
};

enum data_class { DATA_ANY, DATA_INTEGER, DATA_FLOAT, DATA_ADDRESS };

struct memory_operand {
    int64_t displacement; /* with FROM_IP, the address itself */
    uint8_t base, index, scale;
    bool is_thread_local; /* in the kernel, each CPU's own */
    bool has_vector_index;
    bool is_written;
    bool is_only_access; /* so a sample of the instruction is about this operand */
    uint8_t size, class;
};

struct instruction {
    uint64_t address;
    int64_t constant;
    struct memory_operand memory; /* if `has_memory` */
    struct operand target, source;
    uint16_t changes, reads; /* a bit for each register; those of an address are not read */
    uint16_t most;           /* its result is no larger; 0: unknown */
    uint8_t operation, length;
    bool has_memory;
    bool is_locked, is_prefetch, is_pause, is_compare;
    bool fuses_with_jump; /* a compare of memory and a register, which a core may join with the jump after it
                           */
    bool is_product;      /* of the target and the source */
    bool reads_more;      /* than registers and memory: flags, vectors or a clock */
    bool computes_long;   /* a division or the like, which is slow wherever its operands lie */
    bool is_resumable;    /* an interrupt may come while it is half done */
};

/* Fails if the bytes do not start with an instruction. */
bool decode_instruction(struct span bytes, uint64_t address, struct instruction *instruction);
