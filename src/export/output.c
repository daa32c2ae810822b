#include "export/output.h"

#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *cannot_write(const struct output *output, int cause)
{
    if (cause == EPIPE)
        return error_new(ERROR_CLOSED, "%s was closed", output->name);
    return failure("%s: cannot write: %s. Check %s", output->name, strerror(cause),
                   output->stream == stdout ? "where it goes" : "the folder and its free space");
}

static FILE *open_draft(struct output *output, const char *path, const struct stat *existing,
                        const char *source)
{
    char *real_path = existing ? realpath(path, NULL) : NULL; /* a symbolic link stays one */
    output->final_path = real_path ? real_path : xstrdup(path);
    output->draft_path = xformat("%s.part-%d", output->final_path, (int)getpid());
    unlink(output->draft_path);

    int draft = create_as_private_as(output->draft_path,
                                     existing ? existing->st_mode & ACCESSPERMS : DEFFILEMODE, source);
    return draft < 0 ? NULL : allocated(fdopen(draft, "w"));
}

struct error *output_open(struct output *output, const char *path, const char *source)
{
    bool standard = !path || strcmp(path, "-") == 0;
    *output = (struct output){.name = xstrdup(standard ? "standard output" : path), .stream = stdout};
    if (!standard) {
        struct stat status;
        bool exists = stat(path, &status) == 0;
        output->stream = exists && !S_ISREG(status.st_mode)
                             ? fopen(path, "we")
                             : open_draft(output, path, exists ? &status : NULL, source);
        if (!output->stream)
            return cannot_write(output, errno);
    }
    output->is_terminal = isatty(fileno(output->stream));
    return NULL;
}

void output_write(struct output *output, const void *bytes, size_t size)
{
    if (size && !output->failure && fwrite_unlocked(bytes, 1, size, output->stream) != size)
        output->failure = errno;
}

void output_text(struct output *output, const char *text)
{
    output_write(output, text, strlen(text));
}

void output_format(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!output->failure && vfprintf(output->stream, format, arguments) < 0)
        output->failure = errno;
    va_end(arguments);
}

void output_flush(struct output *output)
{
    if (!output->failure && fflush(output->stream) != 0)
        output->failure = errno;
}

struct error *output_check(const struct output *output)
{
    return output->failure ? cannot_write(output, output->failure) : NULL;
}

struct error *output_finish(struct output *output, struct error *error)
{
    if (output->stream && (output->stream == stdout ? fflush(stdout) : fclose(output->stream)) != 0 &&
        !output->failure)
        output->failure = errno;
    output->stream = output->stream == stdout ? stdout : NULL;
    error = error_first(error, output_check(output));
    if (!error && output->draft_path && rename(output->draft_path, output->final_path) != 0)
        error = cannot_write(output, errno);
    if (!error) {
        free(output->draft_path);
        output->draft_path = NULL;
    }
    output_discard(output);
    return error;
}

void output_discard(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->draft_path)
        unlink(output->draft_path);
    free(output->name);
    free(output->final_path);
    free(output->draft_path);
    *output = (struct output){0};
}
