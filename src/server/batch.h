/* The body of POST /api/batch: several reports by name, which are to share one scan. */
#pragma once

#include "server/routes.h"

enum { MOST_BATCHED = 32 };

/* Turns the task's input into its command lines. */
MUST_USE struct error *read_batch(const struct routes *routes, struct task *task);
