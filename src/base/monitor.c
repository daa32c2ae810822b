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

void monitor_tell(const struct monitor *monitor, struct note note, const char *format, ...)
{
    if (!monitor->take_note)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    note.text = text;
    monitor->take_note(monitor->context, &note);
}

char *note_sentence(const struct note *note)
{
    return xformat("%s%s", note->level == LEVEL_WARNING ? WARNING_PREFIX : "", note->text);
}

struct note note_of_error(const struct error *error)
{
    static const char *const codes[] = {
        [ERROR_FAILED] = "failed",          [ERROR_USAGE] = "wrong_usage",
        [ERROR_SQL] = "wrong_sql",          [ERROR_DAMAGED] = "damaged",
        [ERROR_CANCELLED] = "interrupted",  [ERROR_CLOSED] = "failed",
        [ERROR_THRESHOLD] = "gate_failed",  [ERROR_INAPPLICABLE] = "does_not_apply",
        [ERROR_UNJUDGED] = "gate_unjudged", [ERROR_NO_MEMORY] = "out_of_memory"};
    return (struct note){codes[error->kind], LEVEL_ERROR, .text = error->message};
}

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
