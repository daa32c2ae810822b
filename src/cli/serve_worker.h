/* What the server runs for a request, in the process that it has for that. */
#pragma once

#include "base/monitor.h"
#include "server/jobs.h"

/* Those that the server was started with, since no request may name one. */
struct served_files {
    const char *database;
    const char *source; /* or NULL */
};

/* A job_worker, whose context is a struct served_files. */
void serve_task(void *context, const struct task *task, struct outcome_of_job *outcome);
/* Opens the database and closes it again. */
MUST_USE struct error *try_database(const char *path, const struct monitor *monitor);
