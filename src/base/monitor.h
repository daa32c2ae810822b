/* How long-running work talks to whoever started it. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Any function may be NULL. `cancelled` is called from any thread, the others from the caller's. */
struct monitor {
    void (*progress)(void *context, const char *stage, uint64_t done, uint64_t total); /* total 0: unknown */
    void (*notice)(void *context, const char *message);
    int (*cancelled)(void *context);
    void *context;
};

static inline struct monitor monitor_without_notices(const struct monitor *monitor)
{
    return (struct monitor){.cancelled = monitor->cancelled, .context = monitor->context};
}

/* An ERROR_CANCELLED once the work should stop. */
MUST_USE struct error *monitor_check(const struct monitor *monitor);
/* Reports progress, then does the same. */
MUST_USE struct error *monitor_progress(const struct monitor *monitor, const char *stage, uint64_t done,
                                        uint64_t total);
PRINTF_LIKE(2) void monitor_notice(const struct monitor *monitor, const char *format, ...);

/* On a clock that never jumps. */
int64_t now_ms(void);

#define WARNING_PREFIX "warning: "
/* A notice that the user should see even when quiet. The format is a literal. */
#define monitor_warning(monitor, ...) monitor_notice(monitor, WARNING_PREFIX __VA_ARGS__)
