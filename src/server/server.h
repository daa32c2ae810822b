/*
 * `perfdb serve`: HTTP in, and the same command line as a user's out.
 *
 * The server never opens the database. It checks a request, and hands it to a worker; see jobs.h.
 */
#pragma once

#include "server/jobs.h"
#include "server/listener.h"

enum { MOST_BODY_BYTES = 1 << 20, MOST_QUERY_BYTES = 1 << 16 };

/* The caller sets all but the last. It must not move while it runs. */
struct server {
    struct listener listener;
    struct routes routes;
    struct jobs jobs;
    const char *token;
    struct strings allowed_hosts;
    char *description;
};

/* Serves until `stop` is readable, and closes the listener. */
MUST_USE struct error *server_run(struct server *server, int stop);
