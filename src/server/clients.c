#include "server/clients.h"

#include <sys/socket.h>

#include "base/monitor.h"

void clients_notify(void *context, struct MHD_Connection *connection, void **state,
                    enum MHD_ConnectionNotificationCode code)
{
    struct clients *clients = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *state = xmemdup(&(struct client){socket, now_ms(), .is_served = false}, sizeof(struct client));
        vec_push(clients, *state);
        return;
    }
    vec_each (client, clients)
        if (*client == *state)
            *client = clients->items[--clients->count];
    free(*state);
}

void client_set_served(struct MHD_Connection *connection, bool is_served)
{
    struct client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    client->is_served = is_served;
    client->waiting_since_ms = now_ms();
}

/* libmicrohttpd closes the socket when it finds it shut down. */
static void drop(struct client *client)
{
    client->is_dropped = true;
    shutdown(client->socket, SHUT_RDWR);
}

void clients_drop_slow(struct clients *clients)
{
    enum { GRACE_MS = 500 };
    int64_t now = now_ms();
    struct client *oldest = NULL;
    size_t open = 0;
    vec_each (each, clients) {
        struct client *client = *each;
        if (!client->is_served && !client->is_dropped &&
            now - client->waiting_since_ms > IDLE_SECONDS * INT64_C(1000))
            drop(client);
        open += !client->is_dropped;
        if (!client->is_served && !client->is_dropped &&
            (!oldest || client->waiting_since_ms < oldest->waiting_since_ms))
            oldest = client;
    }
    if (open >= MOST_CONNECTIONS && oldest && now - oldest->waiting_since_ms > GRACE_MS)
        drop(oldest);
}
