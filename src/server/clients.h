/*
 * Keeps slow clients from shutting others out. A connection has a deadline for sending its whole request,
 * which no trickle of bytes extends; and when all places are taken, the one that has waited longest without
 * the token goes.
 */
#pragma once

#include <microhttpd.h>

#include "base/memory.h"

enum { MOST_CONNECTIONS = 512, IDLE_SECONDS = 30 };

struct client {
    int socket;
    int64_t waiting_since_ms;
    bool is_served; /* its request has the token, and is whole */
    bool is_dropped;
};

/* All zeros is empty. */
struct clients {
    struct client **items;
    size_t count, capacity;
};

/* For MHD_OPTION_NOTIFY_CONNECTION, with the clients as its context. */
void clients_notify(void *context, struct MHD_Connection *connection, void **state,
                    enum MHD_ConnectionNotificationCode code);
void client_set_served(struct MHD_Connection *connection, bool is_served);
void clients_drop_slow(struct clients *clients);
