#include "base/monitor.h"

#include <time.h>

#include "base/memory.h"

struct error *monitor_check(const struct monitor *monitor)
{
    if (monitor->cancelled && monitor->cancelled(monitor->context))
        return error_new(ERROR_CANCELLED, "interrupted; nothing was changed");
    return NULL;
}

struct error *monitor_progress(const struct monitor *monitor, const char *stage, uint64_t done,
                               uint64_t total)
{
    if (monitor->progress)
        monitor->progress(monitor->context, stage, done, total);
    return monitor_check(monitor);
}

void monitor_notice(const struct monitor *monitor, const char *format, ...)
{
    if (!monitor->notice)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = xvformat(format, arguments);
    va_end(arguments);
    monitor->notice(monitor->context, message);
}

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
