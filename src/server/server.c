#include "server/server.h"

#include "server/clients.h"
#include "server/exchange.h"
#include "server/openapi.h"

enum { CLIENTS_CHECK_MS = 250 };
/* For a request's line and headers. It is well above MOST_QUERY_BYTES, so that the refusal is ours. */
enum { CONNECTION_BYTES = 1 << 19 };

static int earlier_timeout(struct MHD_Daemon *daemon, int of_jobs)
{
    MHD_UNSIGNED_LONG_LONG ms;
    if (MHD_get_timeout(daemon, &ms) != MHD_YES)
        return of_jobs;
    return (int)MIN(ms, (MHD_UNSIGNED_LONG_LONG)(of_jobs < 0 ? IDLE_SECONDS * 1000 : of_jobs));
}

static void serve(struct server *server, struct MHD_Daemon *daemon, struct clients *clients, int stop)
{
    AUTO_VEC struct watched watched = {0};
    do {
        jobs_advance(&server->jobs);
        clients_drop_slow(clients);
        MHD_run(daemon);
        watched.count = 0;
        vec_push(&watched, (struct pollfd){stop, POLLIN, 0});
        vec_push(&watched,
                 (struct pollfd){MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0});
        int timeout = earlier_timeout(daemon, jobs_watch(&server->jobs, &watched));
        poll(watched.items, watched.count,
             clients->count && (timeout < 0 || timeout > CLIENTS_CHECK_MS) ? CLIENTS_CHECK_MS : timeout);
    } while (!watched.items[0].revents);
}

struct error *server_run(struct server *server, int stop)
{
    AUTO_FREE char *description = describe_api(&server->routes);
    AUTO_VEC struct clients clients = {0};
    server->description = description;
    server->jobs.ended = exchange_resume;
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, exchange_continue, server,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket, MHD_OPTION_NOTIFY_COMPLETED, exchange_end, server,
        MHD_OPTION_NOTIFY_CONNECTION, clients_notify, &clients, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES, MHD_OPTION_END);
    if (!daemon)
        return failure("cannot start the server. Check the limits on memory and on open files");
    serve(server, daemon, &clients, stop);
    jobs_abandon_all(&server->jobs);
    MHD_run(daemon); /* it cannot stop while a connection is suspended */
    MHD_stop_daemon(daemon);
    return NULL;
}
