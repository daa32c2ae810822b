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
    BINARY_MOVED = 7,   /* anonymous memory where this library's code lay; offsets are the library's */
    BINARY_JITDUMP = 8, /* generated code; offsets tell where the jitdump file has its copy */
};

struct binary_identity {
    enum binary_kind kind;
    const char *path;
    struct build_id build_id;
    bool has_inode;
    uint64_t inode, inode_generation; /* a jitdump's generation is the time in its header */
    /* For the kernel and its modules. The kernel's address is that of `reference_symbol`, or 0 if hidden. */
    /* For the vDSO it only tells a 64-bit process's, where it is not 0. */
    /* For moved code it is an address less its offset. */
    uint64_t load_address, load_size;
    const char *reference_symbol;
    uint64_t code_offset; /* for a file: of its first executable mapping, whose length is `load_size` */
    /* Whose perf-PID.map may name it, and the process that it was inherited from; or 0. */
    int32_t pid, parent_pid;
};

/* The machine that recorded. Text is NULL where unknown. */
struct recording_origin {
    const char *path; /* of the recording, on this machine */
    const char *hostname, *os_release, *cpuid;
    int64_t recorded_at;           /* Unix seconds */
    struct binary_identity kernel; /* all zeros if it is not known yet */
};
