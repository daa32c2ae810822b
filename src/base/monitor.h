/*
 * How work talks to whoever started it: its progress, its notes, and whether it should stop.
 *
 * A note has a sentence for people, and a code and values for programs. Codes and the names of values are
 * public, and docs/notes.md lists them; the sentences may change, so no code matches their words.
 *
 *     monitor_tell(monitor, NOTE("no_cpus", NAMED("recording", name)), "%s does not tell its CPUs.", name);
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum note_level { LEVEL_NOTE, LEVEL_WARNING /* shown even when quiet */, LEVEL_ERROR };

struct note_value {
    const char *name; /* NULL: unused */
    const char *text; /* NULL for a number */
    double number;
};

struct note {
    const char *code;
    enum note_level level;
    const char *text;
    struct note_value values[4];
};

#define NOTE(code, ...) ((struct note){code, LEVEL_NOTE, NULL, {__VA_ARGS__}})
#define WARNING(code, ...) ((struct note){code, LEVEL_WARNING, NULL, {__VA_ARGS__}})
#define NAMED(name, text)                                                                                    \
    {                                                                                                        \
        name, (text) ?: "", 0                                                                                \
    }
#define COUNTED(name, number)                                                                                \
    {                                                                                                        \
        name, NULL, (double)(number)                                                                         \
    }

#define WARNING_PREFIX "warning: "

/* Any function may be NULL. `cancelled` is called from any thread, the others from the caller's. */
struct monitor {
    void (*progress)(void *context, const char *stage, uint64_t done, uint64_t total); /* total 0: unknown */
    void (*take_note)(void *context, const struct note *note); /* its text lasts only for the call */
    int (*cancelled)(void *context);
    void *context;
};

static inline struct monitor monitor_without_notes(const struct monitor *monitor)
{
    return (struct monitor){.cancelled = monitor->cancelled, .context = monitor->context};
}

/* An ERROR_CANCELLED once the work should stop. */
MUST_USE struct error *monitor_check(const struct monitor *monitor);
/* Reports progress, then does the same. */
MUST_USE struct error *monitor_progress(const struct monitor *monitor, const char *stage, uint64_t done,
                                        uint64_t total);
/* The format gives the note its text. */
PRINTF_LIKE(3) void monitor_tell(const struct monitor *monitor, struct note note, const char *format, ...);

/* Its text as a person sees it, where a warning says that it is one. The caller frees it. */
char *note_sentence(const struct note *note);
/* Its code tells the kind of error. It borrows the message. */
struct note note_of_error(const struct error *error);

/* On a clock that never jumps. */
int64_t now_ms(void);
