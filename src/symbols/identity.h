/* What a recording knows about a binary, by which it is found and told from a look-alike. */
#pragma once

#include "decode/records.h"

/* Stored in the database, so the numbers stay. */
enum binary_kind {
    BINARY_FILE = 0,
    BINARY_KERNEL = 1, /* offsets count from the reference symbol */
    BINARY_MODULE = 2, /* offsets count from where it was loaded */
    BINARY_VDSO = 3,
    BINARY_JIT = 4,     /* anonymous memory; offsets are addresses */
    BINARY_KSYMBOL = 5, /* a BPF program or a trampoline, whose path is its name */
    BINARY_NO_FILE = 6, /* such as [heap] or [vsyscall] */
};

struct binary_identity {
    enum binary_kind kind;
    const char *path;
    struct build_id build_id;
    bool has_inode;
    uint64_t inode, inode_generation;
    /* For the kernel and its modules. The kernel's address is that of `reference_symbol`, or 0 if hidden. */
    /* For the vDSO it only tells a 64-bit process's, where it is not 0. */
    uint64_t load_address, load_size;
    const char *reference_symbol;
    uint64_t code_offset; /* for a file: of its first executable mapping, whose length is `load_size` */
};

/* The machine that recorded. Text is NULL where unknown. */
struct recording_origin {
    const char *hostname, *os_release;
    int64_t recorded_at; /* Unix seconds */
    struct build_id kernel_build_id;
};
