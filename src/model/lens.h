/*
 * Changes which frames reports see, for --own, --hide, --short-names, --fold-recursion and `top --inline`.
 *
 * A piece of code may stand for several frames: the functions inlined there, and the one that holds them. A
 * lens gives each frame that it shows a row of its own in the tables of code, so that keys, filters and call
 * trees take it for code like any other. A sample is charged to the first frame of its stack that is the
 * user's own, or else to the first that is shown.
 */
#pragma once

#include "model/tables.h"

struct lens_options {
    const char *own;    /* patterns of files or binaries, with commas between them; NULL: all code is */
    const char *hidden; /* patterns of functions or binaries; or NULL */
    bool shows_inlines, shortens_names, folds_recursion;
    /* `work.constprop.0` and `work.llvm.1234` are called `work`, since those suffixes differ between builds.
     * That changes only names, so it takes no lens. */
    bool joins_clones;
};

static inline bool lens_is_used(struct lens_options options)
{
    return options.own || options.hidden || options.shows_inlines || options.shortens_names ||
           options.folds_recursion;
}

/* Frames are ids of code, innermost first. */
struct code_frames {
    uint32_t first, count; /* in `frames` */
    uint32_t first_own;    /* among them; `count` if none is */
};

/* For one recording. All zeros shows the frames as they are. */
struct lens {
    VEC(struct code_frames) of_code; /* of the stored code */
    struct id_map frames;
    uint32_t all_hidden; /* the code that stands for a stack with no frame left */
    bool has_own;
};

/* The tables have CODE_TABLES and the inlines loaded, and get more rows. */
void lens_build(struct lens *lens, struct lens_options options, struct tables *tables);
/* Says of single frames whether --own and --hide leave them. The caller frees it with frame_judge_free(). */
struct frame_judge;
NEVER_NULL struct frame_judge *frame_judge_create(struct lens_options options, struct tables *tables);
bool judge_frame(void *judge, uint32_t code, uint32_t symbol, uint32_t file);
void frame_judge_free(struct frame_judge **judge);

/* With --own or --hide, moves each block's site up to a frame that they leave. It needs SITE_TABLES. */
void move_sites(struct lens_options options, struct tables *tables);
void lens_free(struct lens *lens);
