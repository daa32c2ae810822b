/*
 * The bytes of one file or of standard input, read front to back and hashed on the way.
 * A file that was packed with gzip or zstd is unpacked.
 */
#pragma once

#include "base/cursor.h"
#include "base/monitor.h"

struct input;

struct digest {
    uint8_t bytes[16];
};

/* "-" is standard input. Call input_close() whatever the result. Errors do not name the file. */
MUST_USE struct error *input_open(const char *path, const struct monitor *monitor, struct input **input);
void input_close(struct input *input);

/*
 * Points `bytes` at the unread bytes in memory: at least `wanted`, which is at most a record's size,
 * or else all that is left. They stay until the next call. A packed file that is damaged just ends
 * early; input_damage() then tells why.
 */
MUST_USE struct error *input_peek(struct input *input, size_t wanted, struct cursor *bytes);
/* Steps over bytes that were peeked. */
void input_advance(struct input *input, size_t size);
/* Steps over `size` bytes, or to the end. */
MUST_USE struct error *input_skip(struct input *input, uint64_t size);
uint64_t input_offset(const struct input *input);
const char *input_damage(const struct input *input);
/* Reads what is left, and gives the hash of the whole content. */
MUST_USE struct error *input_digest(struct input *input, struct digest *digest);

/* Allows input_read_at(). A pipe or a packed file is first copied to a temporary file. Nothing is read yet.
 */
MUST_USE struct error *input_make_seekable(struct input *input);
bool input_read_at(const struct input *input, uint64_t offset, void *buffer, size_t size);
/* The size of the content, once seekable. */
uint64_t input_size(const struct input *input);

/* The file as it lies on disk. */
struct input_facts {
    uint64_t size; /* 0: a pipe */
    uint64_t position;
    int64_t modified_at;
};

struct input_facts input_facts(const struct input *input);
