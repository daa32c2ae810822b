/* Where a recording's files go in a folder that many hosts write at once, and how they get there. */
#pragma once

#include "base/memory.h"

/*
 * A recorded name as the value of a partition; the caller frees it. Engines disagree on how to undo escapes
 * in a path, so a name that would need any is simplified, and ends in a hash that keeps it apart from others.
 */
NEVER_NULL char *partition_label(const char *name);

/* A file under a name that readers pass over, until it is complete. */
struct draft {
    char *folder, *path, *final_path;
    int descriptor;
};

/* Creates `folder` and those above it. Call draft_end() whatever the result. */
MUST_USE struct error *draft_begin(struct draft *draft, const char *folder,
                                   const char *source /* whose readers it gets */);
/* The failure that errno tells of. */
MUST_USE struct error *draft_failure(const struct draft *draft);
/* Waits until the bytes are on disk, and closes the file. */
MUST_USE struct error *draft_seal(struct draft *draft);
/* Replaces the folder's file in one step, and removes the drafts that killed exports left long ago. */
MUST_USE struct error *draft_publish(struct draft *draft);
/* Removes the draft, unless it was published. */
void draft_end(struct draft *draft);
