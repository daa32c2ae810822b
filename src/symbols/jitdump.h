/*
 * Reads a jitdump file, in which a runtime logs each function that it compiles or moves: when, where, its
 * name, its lines and a copy of its code. Addresses get reused, so a function is known by where that copy
 * lies in the file.
 */
#pragma once

#include "symbols/source_lines.h"
#include "symbols/symbol_table.h"

struct jitdump {
    const uint8_t *start;
    struct cursor rest;
    uint64_t created;       /* tells this file from a later one of the same name */
    bool has_cycle_times;   /* and not those of CLOCK_MONOTONIC */
    bool is_damaged;        /* from some record on */
    size_t garbled_tables;  /* of lines, so far; their functions have none */
    size_t unwind_tables;   /* so far; they are not used */
    uint64_t line_skew;     /* of the addresses in its line tables */
    struct cursor lines;    /* the latest line table, which comes before its function */
    uint64_t lines_address; /* that function's */
};

struct jit_function {
    uint64_t time, address, size;
    uint64_t index; /* the runtime's number for it */
    bool is_move;   /* of the function that has this index; if so, the rest is unset */
    uint64_t position;
    struct span name;
    struct cursor lines;
};

/* Fails unless the bytes start as a jitdump does. They outlive `dump`. */
bool jitdump_open(struct jitdump *dump, struct span bytes);
/* Fails at the end, and at damage. */
bool jitdump_next(struct jitdump *dump, struct jit_function *function);

/* These two go by positions in the file. */
void add_jitdump_functions(struct jitdump dump, struct symbol_table *functions);
void find_jitdump_lines(struct jitdump dump, struct source_answers *answers, struct string_pool *names);
