/*
 * Tells, for each instruction of a function, which one ran just before it, where the code leaves no doubt.
 *
 *         mov  8(%rdi), %rax      none: the function is entered here
 *         add  %rax, %rdx         the mov
 *     1:  call work               none: the jne leads here too
 *         test %eax, %eax         none: the return from `work` ran before it
 *         jne  1b                 the test
 *
 * One kind of target keeps its predecessor: that in the middle of a loop, if only a plain jump from outside
 * leads there. Compilers enter a loop so, once, and a plain jump waits for nothing.
 *
 * Intel's cores retire `cmp %rax, 8(%rdi); jne 1b` as one, so the compare's wait shows where the jump leads,
 * either way. There the compare counts as the predecessor, unless another way in may have waited for memory
 * too.
 */
#pragma once

#include "code/function.h"
#include "symbols/elf_file.h"

enum { NO_PREDECESSOR = 0 };

/*
 * The result has an item for each byte of the code: how many bytes before the instruction that starts
 * there its predecessor does, or NO_PREDECESSOR. The caller frees it. The file is searched for the tables of
 * switches.
 */
int32_t *find_predecessors(const struct elf_file *file, const struct function *function, size_t bytes,
                           bool fuses_jumps);
