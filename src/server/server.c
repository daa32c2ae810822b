#include "server/server.h"

#include "server/exchange.h"
#include "server/openapi.h"

enum { MOST_CONNECTIONS = 512, IDLE_SECONDS = 30 };
/* For a request's line and headers. It is well above MOST_QUERY_BYTES, so that the refusal is ours. */
enum { CONNECTION_BYTES = 1 << 19 };

static int earlier_timeout(struct MHD_Daemon *daemon, int of_jobs)
{
    MHD_UNSIGNED_LONG_LONG ms;
    if (MHD_get_timeout(daemon, &ms) != MHD_YES)
        return of_jobs;
    return (int)MIN(ms, (MHD_UNSIGNED_LONG_LONG)(of_jobs < 0 ? IDLE_SECONDS * 1000 : of_jobs));
}

static void serve(struct server *server, struct MHD_Daemon *daemon, int stop)
{
    AUTO_VEC struct watched watched = {0};
    do {
        jobs_advance(&server->jobs);
        MHD_run(daemon);
        watched.count = 0;
        vec_push(&watched, (struct pollfd){stop, POLLIN, 0});
        vec_push(&watched,
                 (struct pollfd){MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0});
        int timeout = earlier_timeout(daemon, jobs_watch(&server->jobs, &watched));
        poll(watched.items, watched.count, timeout);
    } while (!watched.items[0].revents);
}

struct error *server_run(struct server *server, int stop)
{
    AUTO_FREE char *description = describe_api(&server->routes);
    server->description = description;
    server->jobs.ended = exchange_resume;
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, exchange_continue, server,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket, MHD_OPTION_NOTIFY_COMPLETED, exchange_end, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES, MHD_OPTION_END);
    if (!daemon)
        return failure("cannot start the server. Check the limits on memory and on open files");
    serve(server, daemon, stop);
    jobs_abandon_all(&server->jobs);
    MHD_run(daemon); /* it cannot stop while a connection is suspended */
    MHD_stop_daemon(daemon);
    return NULL;
}
