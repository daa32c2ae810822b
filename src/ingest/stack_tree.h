/* Stores each distinct stack once, as its innermost frames on a tree of callers. See schemas/tables.sql. */
#pragma once

#include "base/intern.h"
#include "store/writer.h"

/* Frames, innermost first. Each is a location or a stray address: see is_stray_frame(). */
struct callers {
    uint64_t *items;
    size_t count, capacity;
};

/* A row of _stacks or of _callers. */
struct frame_group {
    uint64_t frames[FRAMES_PER_ROW]; /* innermost first; a stack's may end with zeros */
    uint32_t caller, truncated;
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
    /* A thread's next stack mostly starts like its last, which saves those look-ups. */
    VEC(struct path_step) paths[REMEMBERED_PATHS];
};

/*
 * Stores the outer callers, and returns the rest for stack_tree_add(). Other work between the two calls
 * hides a cache miss. `thread` only picks the remembered path.
 */
struct frame_group stack_tree_prepare(struct stack_tree *tree, uint32_t leaf, const struct callers *callers,
                                      bool truncated, uint32_t thread);
/* Returns the stack's id. */
uint32_t stack_tree_add(struct stack_tree *tree, const struct frame_group *top);
void stack_tree_free(struct stack_tree *tree);
