#include "cli/console.h"

#include <langinfo.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/parse.h"
#include "export/text/cells.h"

enum { REDRAW_MS = 80, PROGRESS_WIDTH = 24, NARROWEST_TERMINAL = 20, WIDEST_TERMINAL = 10000 };

/* A signal that our parent ignores, as nohup does, stays ignored. */
static sigset_t stop_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

void hold_stop_signals(void)
{
    sigset_t set = stop_signals();
    sigprocmask(SIG_BLOCK, &set, NULL);
}

int watch_stop_signals(void)
{
    sigset_t set = stop_signals();
    hold_stop_signals();
    return signalfd(-1, &set, SFD_CLOEXEC);
}

void obey_stop_signals(void)
{
    sigset_t set = stop_signals();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static int stop_is_pending(void *unused)
{
    (void)unused;
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) || sigismember(&pending, SIGHUP);
}

struct terminal terminal_of(int descriptor)
{
    const char *columns = getenv("COLUMNS");
    const char *no_colour = getenv("NO_COLOR");
    struct terminal terminal = {.unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0};
    struct winsize size = {0};
    uint64_t width = 0;
    if (isatty(descriptor)) {
        terminal.colour = !(no_colour && *no_colour) && !same_text(getenv("TERM"), "dumb");
        width = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    }
    if (columns && !size.ws_col)
        parse_unsigned(span_of(columns), &width);
    terminal.width = width ? MIN(MAX(width, NARROWEST_TERMINAL), WIDEST_TERMINAL) : 0;
    return terminal;
}

static void draw_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    struct console *console = context;
    if (!console->shows_progress || now_ms() < console->next_draw_ms)
        return;
    AUTO_TEXT line = {0};
    text_format(&line, "%s ", stage);
    if (total) {
        text_add(&line, "[");
        text_add_bar(&line, (double)done / (double)total, MIN(PROGRESS_WIDTH, console->terminal.width / 4),
                     console->terminal.unicode);
        text_format(&line, "] %3.0f%%", 100 * (double)MIN(done, total) / (double)total);
    } else {
        text_format(&line, "%.1f MB", (double)done / 1e6);
    }
    fprintf(stderr, "\r%s\033[K", text_string(&line));
    console->progress_is_drawn = true;
    console->next_draw_ms = now_ms() + REDRAW_MS;
}

static void write_raw(struct console *console, const char *text)
{
    fflush(stdout);
    fprintf(stderr, "%s%s", console->progress_is_drawn ? "\r\033[K" : "", text);
    console->progress_is_drawn = false;
}

static void write_json(struct console *console, const struct note *note)
{
    AUTO_TEXT line = {0};
    text_add_json(&line, json_of_note(note), 0);
    text_add(&line, "\n");
    write_raw(console, text_string(&line));
}

static void write_wrapped(struct console *console, const char *lines)
{
    AUTO_TEXT wrapped = {0};
    text_add_wrapped(&wrapped, lines, console->terminal.width);
    write_raw(console, text_string(&wrapped));
}

void console_write(struct console *console, struct note note, const char *lines)
{
    note.text = lines;
    if (console->writes_json)
        write_json(console, &note);
    else
        write_wrapped(console, lines);
}

static void show_note(void *context, const struct note *note)
{
    struct console *console = context;
    if (console->quiet && note->level == LEVEL_NOTE)
        return;
    AUTO_FREE char *sentence = note_sentence(note);
    AUTO_TEXT printable = {0};
    text_add_printable(&printable, span_of(sentence));
    console_write(console, *note, console->writes_json ? note->text : text_string(&printable));
}

void console_show_error(struct console *console, const struct error *error)
{
    if (console->writes_json) {
        console_write(console, note_of_error(error), error->message);
        return;
    }
    AUTO_TEXT lines = {0};
    text_add(&lines, "perfdb: ");
    struct span rest = span_of(error->message);
    for (struct span line; span_split(&rest, '\n', &line); text_add(&lines, "\n"))
        text_add_printable(&lines, line);
    write_raw(console, text_string(&lines));
}

void console_init(struct console *console, bool quiet, bool writes_json)
{
    *console = (struct console){
        .monitor = {draw_progress, show_note, stop_is_pending, console},
        .writes_json = writes_json,
        .quiet = quiet,
        .shows_progress =
            !quiet && !writes_json && isatty(STDERR_FILENO) && !same_text(getenv("TERM"), "dumb"),
        .terminal = terminal_of(STDERR_FILENO),
    };
}
