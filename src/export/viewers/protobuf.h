/* The wire format of Protocol Buffers, as far as pprof needs it. A message is built in a `struct text`. */
#pragma once

#include "base/text.h"

/* Leaves a zero out, since that is every number's default. */
void protobuf_number(struct text *message, unsigned field, uint64_t number);
void protobuf_string(struct text *message, unsigned field, struct span bytes);
/* Adds a message or a packed list of varints as a field, and empties it for its next use. */
void protobuf_nest(struct text *message, unsigned field, struct text *inner);
