/* A server in the test's folder, on a free port of loopback, and curl as its client. */
#pragma once

#include "support/harness.h"

#define TOKEN "sesame"

struct served {
    const char *url, *base; /* as printed; and only its scheme, host and port */
    int pid;
};

struct answered {
    int status;
    const char *headers, *body;
    size_t size;
};

/* `setting` goes before the command in a shell, and `options` after it. */
struct served serve_with(const char *setting, const char *options);
#define serve(options) serve_with("PERFDB_TOKEN=" TOKEN, options)
/* Asserts that it ends with status 0. */
void stop_serving(struct served server);
/* How many processes work for it. */
size_t workers_of(struct served server);
void await_workers(struct served server, size_t count);

/* `options` are curl's, as in a shell. */
struct answered fetch(struct served server, const char *options, const char *path);
#define WITH_TOKEN "-H 'Authorization: Bearer " TOKEN "' "
#define get(server, path) fetch(server, WITH_TOKEN, path)
struct answered post(struct served server, const char *path, const char *body);

/* Asserts the status, and a JSON object whose `error` holds the part. */
void assert_refused(struct answered answer, int status, const char *part);

#define ENDLESS_SQL                                                                                          \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n, samples"
