/* Builds a sample's stack from its IP and its call chain, LBR call stack or copied user stack. */
#pragma once

#include "ingest/stacks/dwarf_stacks.h"

struct stacks {
    struct locations *locations;
    struct diagnostics *diagnostics;
    struct stack_tree tree;
    struct dwarf_stacks dwarf;
    bool stitch_lbr;
    struct interner stitch_histories;

    struct memo known;
};

struct stack_source {
    const struct event *event;
    const struct sample *sample;
    const struct space *space;
    struct words deferred; /* the user part of the chain, where that came later */
    bool deferred_is_missing;
};

struct sample_stack {
    struct location leaf;
    uint32_t stack_id;
    uint32_t interrupt; /* a location; 0 unless the event is precise and has a chain */
    bool truncated;
};

struct stack_request {
    struct stack_source source;
    struct sample_stack stack; /* the answer */
    /* For stacks_add() alone. */
    struct fingerprint fingerprint;
    struct sample_stack *known;
    struct frames frames; /* whoever owns the request frees these */
};

/* The requests are in time order, and no mapping changes between them. */
void stacks_add(struct stacks *stacks, struct stack_request *requests, size_t count);
void stacks_free(struct stacks *stacks);
