/* What the server's process for one request does: it runs the command lines as if a user had typed them. */
#pragma once

#include "base/monitor.h"
#include "server/jobs.h"

/* A job_worker. `context` is the struct invocation of `serve`. */
_Noreturn void serve_task(void *context, const struct task *task, struct outcome_of_job *outcome);
/* Opens the database, and closes it again. */
MUST_USE struct error *try_database(const char *path, const struct monitor *monitor);
