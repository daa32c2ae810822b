/*
 * Sees the calls that preloading does not catch, by changing where the callers' tables of imports point.
 *
 * A block that ends unseen would give its site to whatever comes to lie there. That happens in two ways. A
 * plug-in that is loaded with RTLD_DEEPBIND finds libc's free() before ours. And an allocator has names of
 * its own, such as sdallocx(), which we cannot export: programs look for them to tell which allocator they
 * have.
 */
#pragma once

/* Call it once, when the program's libraries are loaded. */
void redirect_private_calls(void);
