/* Standard error: progress, notes and errors. It also watches for the signals that stop a command. */
#pragma once

#include "base/monitor.h"
#include "export/text/formats.h"

struct console {
    struct monitor monitor;
    bool quiet, writes_json, shows_progress, progress_is_drawn;
    int64_t next_draw_ms;
    struct terminal terminal;
};

void console_init(struct console *console, bool quiet, bool writes_json);
/* What a terminal on this descriptor, if it is one, can show. */
struct terminal terminal_of(int descriptor);
/* Shows a note whose text is whole lines that are printable already, even when quiet. */
void console_write(struct console *console, struct note note, const char *lines);
void console_show_error(struct console *console, const struct error *error);

/* From here on Ctrl-C and its kin only ask to stop, so that the work can be undone. */
void hold_stop_signals(void);
/* The same, with a descriptor that becomes readable on one. */
int watch_stop_signals(void);
/* Ends the program by a signal that was held, if there is one. */
void obey_stop_signals(void);
