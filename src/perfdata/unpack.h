/* Streaming zstd and gzip, with a limit on how far data may expand. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct unpacker;

struct unpacker *unpacker_for_zstd(void);
/* For a file that starts with these bytes; NULL if they are neither zstd's nor gzip's. */
struct unpacker *unpacker_for(struct cursor start);
void unpacker_destroy(struct unpacker *unpacker);
/* Takes some of `from` and fills some of `out`. Call it until neither moves. `made` is set on failure too. */
MUST_USE struct error *unpacker_run(struct unpacker *unpacker, struct cursor *from, void *out, size_t room,
                                    size_t *made);
bool unpacker_at_frame_end(const struct unpacker *unpacker);
