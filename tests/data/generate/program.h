/* The imagined program that the example recordings profile: a key-value server with four workers. */
#pragma once

#include "support/recording.h"

#define PROGRAM_PATH "/opt/generated/kvstore"
#define PROGRAM_BUILD_ID "67656e657261746564206b7673746f7265203031" /* "generated kvstore 01" */
#define LOAD_BASE UINT64_C(0x55d0c0000000)

enum function {
    START_THREAD,
    WORKER_LOOP,
    QUEUE_POP,
    SPIN_LOCK,
    HANDLE_REQUEST,
    PARSE_REQUEST,
    TABLE_LOOKUP,
    HASH_KEY,
    COMPARE_KEYS,
    COUNT_HIT,
    SEND_REPLY,
    COPY_VALUE,
    FUNCTION_COUNT,
};

struct function_facts {
    const char *name;
    enum function caller;
    uint32_t loops;        /* at most so many rounds of its loop in a call */
    uint32_t mispredicted; /* percent of the loop's branches */
};

extern const struct function_facts functions[FUNCTION_COUNT];

/* ELF addresses, which for code are file offsets too. */
enum {
    WORKERS = 4,
    TEXT_START = 0x1000,
    FUNCTION_SIZE = 0x100,
    TEXT_SIZE = FUNCTION_COUNT * FUNCTION_SIZE,
    DATA_START = 0x2000,
    DATA_SIZE = 0x1000,
    STATS = DATA_START,        /* struct { struct { long hits, misses; } per_thread[WORKERS]; } */
    QUEUE = DATA_START + 0x80, /* struct { long lock, head; } */
};

/* Writes an ELF file with the program's symbols and the types of its variables, and no instructions. */
void write_program(const char *path);
