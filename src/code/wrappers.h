/*
 * Tells a program's own allocation functions, such as xmalloc(), from the code that uses their blocks.
 *
 * A wrapper is declared to return `void *`, returns what its call returned or a pointer into that, and stores
 * it nowhere. A pool keeps the blocks that it gets, and a constructor returns a type, so neither is one.
 * Nor is a function that first disposes of a block that it was given: it does more than pass one on.
 */
#pragma once

#include "code/program.h"

/* How many of the frames at a return address are wrappers of that call, from the innermost inlined one out.
 */
uint32_t count_wrappers(struct program *program, uint64_t return_address);
