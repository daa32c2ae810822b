/*
 * Opens binaries on a thread of its own while a recording is still being read. Reading symbols and unpacking
 * DWARF is most of the time that naming takes, and does not depend on which addresses were sampled.
 */
#pragma once

#include "symbols/image.h"

struct preloader;

/* The options and the origin's text outlive it. */
struct preloader *preloader_create(const struct symbol_options *options, struct recording_origin origin);
/* Only the first few are opened, to bound memory. The identity's text outlives the call only. */
void preloader_offer(struct preloader *preloader, uint32_t id, const struct binary_identity *identity);
/* Finishes the binary at hand, and drops the others that wait. NULL is allowed, here and below. */
void preloader_stop(struct preloader *preloader);
/* After preloader_stop(): hands a binary over, if it was opened. Threads may take different ones at once. */
bool preloader_take(struct preloader *preloader, uint32_t id, struct image *opened);
void preloader_destroy(struct preloader *preloader);
