#include <locale.h>
#include <malloc.h>
#include <signal.h>

#include "base/json.h"
#include "cli/commands.h"

enum { EXIT_USAGE = 2 };

static int conclude(struct invocation *invocation, const struct error *error)
{
    if (!error || error->kind == ERROR_CLOSED)
        return EXIT_SUCCESS;
    console_show_error(&invocation->console, error);
    if (error->kind == ERROR_CANCELLED)
        obey_stop_signals();
    if (error->kind == ERROR_THRESHOLD)
        return error->exit_status;
    if (error->kind != ERROR_USAGE)
        return EXIT_FAILURE;
    const char *word = invocation->arguments.words.count ? invocation->arguments.words.items[0] : "";
    bool is_command = same_text(word, "export") || find_command(word, false).manual;
    if (!invocation->console.writes_json)
        fprintf(stderr, "See `perfdb %s%s--help`.\n", is_command ? word : "", is_command ? " " : "");
    return EXIT_USAGE;
}

/* Running out of memory unwinds the thread, and this is the last clean-up on the way. */
static void exit_if_out_of_memory(struct invocation *const *unconcluded)
{
    if (!*unconcluded)
        return;
    bool is_done = (*unconcluded)->has_done_its_work;
    const char *text =
        is_done
            ? "the change is stored, but there was no memory left to describe it. See `perfdb info`."
            : "out of memory. Nothing stored was lost; free some memory or raise the limit, and try again.";
    if ((*unconcluded)->console.writes_json) /* Jansson would need memory */
        fprintf(stderr, "{\"code\":\"out_of_memory\",\"level\":\"%s\",\"text\":\"%s\",\"values\":{}}\n",
                is_done ? "warning" : "error", text);
    else
        fprintf(stderr, "perfdb: %s\n", text);
    exit(is_done ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Left to itself, glibc serves ever larger blocks from its heap, whose holes add up over an export's many
 * reports. */
static void give_large_blocks_back(void)
{
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

int main(int count, char **words)
{
    setlocale(LC_CTYPE, ""); /* for the width of characters; numbers are written the same everywhere */
    /* These become errors of write(), which are handled. */
    struct invocation invocation = {.on_broken_pipe = signal(SIGPIPE, SIG_IGN),
                                    .on_large_file = signal(SIGXFSZ, SIG_IGN)};
    give_large_blocks_back();
    store_configure();
    json_set_alloc_funcs(xmalloc, free); /* or a value that found no memory would be left out in silence */
    prepare_for_out_of_memory();
    CLEANUP(exit_if_out_of_memory) struct invocation *unconcluded = &invocation;
    struct error *error = parse_arguments(count, words, &invocation.arguments);
    console_init(&invocation.console, invocation.arguments.general.quiet,
                 invocation.arguments.general.has_json_notes);
    if (!error)
        error = dispatch(&invocation);
    if (error && invocation.has_done_its_work && error->kind == ERROR_NO_MEMORY)
        out_of_memory();
    int status = conclude(&invocation, error);
    error_free(error);
    arguments_free(&invocation.arguments);
    unconcluded = NULL; // NOLINT(clang-analyzer-deadcode.DeadStores): its clean-up reads it
    return status;
}
