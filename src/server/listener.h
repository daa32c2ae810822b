/* The socket that the server listens on, and the names by which it may be reached. */
#pragma once

#include "base/text.h"

struct listener {
    int socket;
    bool is_loopback;
    const char *address; /* as the user gave it */
    char authority[100]; /* HOST:PORT, for a URL */
};

/* `address` is a name or a number. Port 0 takes a free one. */
MUST_USE struct error *listener_open(struct listener *listener, const char *address, uint16_t port);
/*
 * Whether a Host header names this server, or one of `allowed`. A hostile page can point a name of its own at
 * this machine, but the browser then still sends that name. Any port passes, since a tunnel changes it.
 */
bool listener_answers_to(const struct listener *listener, struct strings allowed, const char *header);
