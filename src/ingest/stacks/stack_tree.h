/*
 * Stores each distinct stack once, as its innermost frames on a tree of callers; see struct frames_row.
 *
 * A row holds three frames and points to the row of their callers. So stacks that start alike, as all under
 * main > serve > handle do, share the rows of that start, and each adds only what is its own.
 *
 * A stack is known by a hash of all its frames, so the table of callers is needed only to let a new stack
 * share rows with earlier ones. That table is emptied when it is full, which costs some repeated rows and no
 * more.
 */
#pragma once

#include "base/intern.h"
#include "store/writer.h"

/* Innermost first. Each is a location or a stray address: see is_stray_frame(). */
struct frames {
    uint64_t *items;
    size_t count, capacity;
};

/* At 128 bits a hash stands for what was hashed. */
struct fingerprint {
    uint64_t low, high;
};

struct path_step {
    uint64_t frames[FRAMES_PER_ROW];
    uint32_t id;
};

enum { REMEMBERED_PATHS = 16 };

/* All zeros but `writer` is empty. */
struct stack_tree {
    struct writer *writer;
    struct interner callers, stacks;
    uint32_t forgotten_callers;
    /* A thread's next stack mostly starts like its last, which saves those look-ups. */
    VEC(struct path_step) paths[REMEMBERED_PATHS];
};

/* Starts to look a stack up. Other work before stack_tree_add() hides the cache miss. */
struct fingerprint stack_tree_prepare(const struct stack_tree *tree, const struct frames *frames,
                                      bool truncated);
/* Returns the stack's id. It has at least one frame. `thread` only picks the remembered path. */
uint32_t stack_tree_add(struct stack_tree *tree, struct fingerprint fingerprint, const struct frames *frames,
                        bool truncated, uint32_t thread);
void stack_tree_free(struct stack_tree *tree);
