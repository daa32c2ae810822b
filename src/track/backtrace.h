/*
 * The calling thread's stack, without frame pointers, in a few nanoseconds a frame.
 *
 * The compiler's own unwinder reads a function's tables anew for each frame. But on x86-64 nearly every frame
 * follows a rule of three numbers, which is worked out once for each return address and then remembered. A
 * stack with any other frame, and any stack on another CPU, goes to the compiler's unwinder.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Stores the return addresses outside this library, innermost first, and how many. Returns a hash of them. */
uint64_t take_backtrace(const void *caller, uint64_t *frames, size_t most, uint64_t *count);
/*
 * The unwinder allocates under its own lock when it sorts the tables of generated code, and would wait for
 * itself if it were asked then. After this call, a `caller` in it is the whole stack.
 */
void locate_unwinder(void);
/* Call it once code was unloaded, since other code may come to lie there. */
void forget_unloaded_code(void);
