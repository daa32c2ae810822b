/* Records other than samples. Decoded text points into the record. Each decoder fails on a short record. */
#pragma once

#include "base/cursor.h"
#include "decode/abi.h"

struct record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
};

enum { BUILD_ID_MAX = 20 };

struct build_id {
    uint8_t size;      /* 0: none */
    bool maybe_padded; /* an old perf wrote no size, so trailing zeros may not belong to it */
    uint8_t bytes[BUILD_ID_MAX];
    uint8_t unused[2];
};

struct mmap_record {
    int32_t pid, tid;
    uint64_t start, length, file_offset;
    uint64_t device, inode, inode_generation;
    struct build_id build_id;
    bool has_inode, executable, writable, shared;
    struct span path;
};

struct comm_record {
    int32_t pid, tid;
    bool exec;
    struct span name;
};

/* FORK and EXIT. */
struct task_record {
    int32_t pid, parent_pid, tid, parent_tid;
    uint64_t time;
};

struct ksymbol_record {
    uint64_t start;
    uint32_t length;
    bool removed;
    struct span name;
};

struct build_id_record {
    struct build_id build_id;
    bool guest, kernel;
    struct span path;
};

struct deferred_record {
    uint64_t cookie;
    struct words chain;
};

bool decode_mmap(struct record record, struct mmap_record *mmap);
bool decode_comm(struct record record, struct comm_record *comm);
bool decode_task(struct record record, struct task_record *task);
bool decode_ksymbol(struct record record, struct ksymbol_record *ksymbol);
bool decode_build_id(struct record record, struct build_id_record *entry);
bool decode_deferred(struct record record, struct deferred_record *deferred);

/* Reads a record's header and steps over the record. */
bool decode_record(struct cursor *bytes, struct record *record);
/* Whether a file's build id is the recorded one, compared at its true length. */
bool build_id_matches(const struct build_id *recorded, const uint8_t *bytes, size_t size);

enum { RECORDING_MAGIC_SIZE = 8 };

/* Whether a file that starts with these bytes is a perf.data, of either byte order. */
bool is_recording_magic(const void *bytes);
