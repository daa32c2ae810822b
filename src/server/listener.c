#include "server/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum address_kind { NO_NUMBER, LOOPBACK, ANY, OTHER_NUMBER };

static enum address_kind kind_of(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? LOOPBACK
               : four.s_addr                                            ? OTHER_NUMBER
                                                                        : ANY;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six) ? LOOPBACK : IN6_IS_ADDR_UNSPECIFIED(&six) ? ANY : OTHER_NUMBER;
    return NO_NUMBER;
}

/* Of HOST, HOST:PORT, [HOST] or [HOST]:PORT. What has another form stays whole. */
static char *host_of(const char *authority)
{
    const char *bracket = *authority == '[' ? strchr(authority, ']') : NULL;
    const char *port = bracket ? bracket + 1 : strchrnul(authority, ':');
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return xstrdup(authority);
    return bracket ? xstrndup(authority + 1, (size_t)(bracket - authority - 1))
                   : xstrndup(authority, (size_t)(port - authority));
}

static void describe_socket(struct listener *listener)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char number[INET6_ADDRSTRLEN + 20] = "";
    char port[8] = "";
    getsockname(listener->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, number, sizeof number, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool is_six = strchr(number, ':');
    const char *host = kind_of(number) != ANY ? number : is_six ? "::1" : "127.0.0.1";
    listener->is_loopback = kind_of(number) == LOOPBACK;
    snprintf(listener->authority, sizeof listener->authority, is_six ? "[%s]:%s" : "%s:%s", host, port);
}

/* Returns the socket, or -1 with errno set. */
static int listen_at(const struct addrinfo *address)
{
    int opened = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (opened < 0 ||
        (setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
         bind(opened, address->ai_addr, address->ai_addrlen) == 0 && listen(opened, SOMAXCONN) == 0))
        return opened;
    int cause = errno;
    close(opened);
    errno = cause;
    return -1;
}

struct error *listener_open(struct listener *listener, const char *address, uint16_t port)
{
    AUTO_FREE char *host = host_of(address);
    AUTO_FREE char *service = xformat("%u", port);
    if (strcmp(host, address) != 0 && !ends_with(address, "]"))
        return usage_error("--listen takes an address without a port, and not '%s'. Give that with --port",
                           address);
    struct addrinfo *found;
    int status = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return usage_error("--listen takes an address of this machine, and '%s' is none: %s", address,
                           gai_strerror(status));
    *listener = (struct listener){-1, .address = address};
    for (const struct addrinfo *next = found; next && listener->socket < 0; next = next->ai_next)
        listener->socket = listen_at(next);
    int cause = errno;
    freeaddrinfo(found);
    if (listener->socket < 0)
        return failure("cannot listen on port %u of %s: %s. %s", port, address, strerror(cause),
                       cause == EADDRINUSE || cause == EACCES
                           ? "Choose another with --port; 0 takes a free one"
                           : "Give --listen an address of this machine");
    describe_socket(listener);
    return NULL;
}

bool listener_answers_to(const struct listener *listener, struct strings allowed, const char *header)
{
    AUTO_FREE char *host = host_of(header);
    vec_each (name, &allowed) {
        AUTO_FREE char *without_port = host_of(*name);
        if (strcasecmp(host, without_port) == 0)
            return true;
    }
    if (kind_of(host) == LOOPBACK || strcasecmp(host, "localhost") == 0 ||
        strcasecmp(host, listener->address) == 0)
        return true;
    char machine[HOST_NAME_MAX + 1];
    return !listener->is_loopback &&
           (kind_of(host) != NO_NUMBER ||
            (gethostname(machine, sizeof machine) == 0 && strcasecmp(host, machine) == 0));
}
