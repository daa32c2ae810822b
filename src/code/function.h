/* One function's code, cut into blocks that are entered at their start and left at their end. */
#pragma once

#include "base/memory.h"
#include "code/instructions.h"

/* A longer function is not analysed. */
enum { MOST_INSTRUCTIONS = 100000 };

#define NO_INDEX UINT32_MAX

struct block {
    uint32_t first, end; /* instructions */
    uint32_t next[2];    /* blocks, or NO_INDEX */
    bool is_orphan;      /* nothing leads here directly: a case of a switch, or where an exception lands */
};

/* All zeros is empty. */
struct function {
    VEC(struct instruction) code; /* by rising address */
    VEC(struct block) blocks;
    uint32_t entry; /* a block */
    bool has_frame_pointer;
};

/* Decodes one of its ranges, up to the first bytes that are no instruction. */
void function_add_code(struct function *function, struct span bytes, uint64_t address);
/* After the last range. Fails if no instruction starts at the entry, or there are too many. */
bool function_find_blocks(struct function *function, uint64_t entry);
/* The index of the first instruction at or after an address. */
uint32_t instruction_from(const struct function *function, uint64_t address);
/* The one that starts there, or NO_INDEX. */
uint32_t instruction_at(const struct function *function, uint64_t address);
/* The last block that starts at or before an instruction. */
uint32_t block_of(const struct function *function, uint32_t instruction);

static inline uint64_t entry_of(const struct function *function)
{
    return function->code.items[function->blocks.items[function->entry].first].address;
}

void function_free(struct function *function);
