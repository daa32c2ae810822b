/* What the files of the perf.data writer share. Tests include recording.h only. */
#pragma once

#include <stdio.h>
#include <zstd.h>

#include "support/recording.h"

enum { GEN_FEATURES = 64 };

/* Bytes in the recording's order. */
struct packet {
    struct text bytes;
    bool big_endian;
};

struct gen_file {
    FILE *stream;
    uint64_t size;
    ZSTD_CCtx *zstd;
    struct text uncompressed;
};

struct gen_section {
    struct packet content;
    bool present;
    bool given; /* by the test, so the usual content is not wanted */
};

struct gen {
    struct gen_options options;
    VEC(struct gen_event) events;
    struct gen_section sections[GEN_FEATURES];
    struct gen_file *files, *file; /* the first holds the header */
    struct packet record;          /* the one being written */
    uint64_t data_offset, latest_time;
    bool started;
};

void put_number(struct packet *packet, uint64_t value, size_t size);
void put_u32(struct packet *packet, uint64_t value);
void put_u64(struct packet *packet, uint64_t value);
void put_list(struct packet *packet, struct gen_list list);
void put_zeros(struct packet *packet, size_t count);
/* Terminated, and padded to a multiple of 8 bytes. */
void put_padded_text(struct packet *packet, const char *text);
/* 20 bytes; returns how many of them the id fills. */
size_t put_build_id(struct packet *packet, const char *hex);
void put_record_header(struct packet *packet, uint32_t type, unsigned misc, size_t body_size);
/* A value at its place among the C bit-fields of a 64-bit word. */
uint64_t bit_field_of(const struct packet *packet, uint64_t value, unsigned first, unsigned width);

void put_attr(struct packet *packet, const struct gen *g, uint32_t event);
void put_event_ids(struct packet *packet, uint32_t event);
void gen_fill_sections(struct gen *g);

/* Returns the packet for a record's body; gen_end_record() writes it out. */
struct packet *gen_begin_record(struct gen *g);
void gen_end_record(struct gen *g, uint32_t type, unsigned misc);
/* Applies the default, and notes the latest time. */
uint64_t gen_time(struct gen *g, uint64_t time);
void gen_require(bool condition, const char *what);
