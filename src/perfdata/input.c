#include "perfdata/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>
/* The same hash, with the widest vector instructions that the CPU has. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include "base/file.h"
#include "perfdata/unpack.h"

enum { BUFFER_SIZE = 192 << 10, MAGIC_SIZE = 4, POLL_MS = 100 };

struct buffer {
    uint8_t *bytes;
    size_t start, end;
};

struct input {
    const struct monitor *monitor;
    int file;
    bool is_regular, at_end;
    struct input_facts facts;
    uint64_t size, offset;
    struct buffer content;
    struct buffer packed;
    struct unpacker *unpacker;
    char *damage;
    XXH3_state_t *hash;
};

/* A pipe may stay silent for long, and a signal must still get through. */
static struct error *wait_for_bytes(const struct input *input)
{
    struct pollfd pipe = {.fd = input->file, .events = POLLIN};
    while (!input->is_regular && poll(&pipe, 1, POLL_MS) == 0)
        TRY(monitor_check(input->monitor));
    return monitor_check(input->monitor);
}

static void compact(struct buffer *buffer)
{
    memmove(buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
    buffer->end -= buffer->start;
    buffer->start = 0;
}

static struct error *read_into(struct input *input, struct buffer *buffer, bool *at_end)
{
    TRY(wait_for_bytes(input));
    ssize_t got = read(input->file, buffer->bytes + buffer->end, BUFFER_SIZE - buffer->end);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ? NULL : failure("cannot read: %s", strerror(errno));
    buffer->end += (size_t)got;
    input->facts.position += (uint64_t)got;
    *at_end = got == 0;
    return NULL;
}

static struct error *unpack_some(struct input *input)
{
    struct buffer *packed = &input->packed;
    struct cursor from = cursor_over(packed->bytes + packed->start, packed->end - packed->start, false);
    size_t made = 0;
    struct error *error = unpacker_run(input->unpacker, &from, input->content.bytes + input->content.end,
                                       BUFFER_SIZE - input->content.end, &made);
    packed->start = packed->end - cursor_left(&from);
    input->content.end += made;
    if (!error && !made && !cursor_left(&from)) {
        compact(packed);
        TRY(read_into(input, packed, &input->at_end));
        if (input->at_end && !unpacker_at_frame_end(input->unpacker))
            error = damage("the packed file ends early");
    }
    if (!error || error->kind != ERROR_DAMAGED)
        return error;
    input->damage = xstrdup(error->message);
    input->at_end = true;
    error_free(error);
    return NULL;
}

static struct error *fill(struct input *input, size_t wanted)
{
    struct buffer *content = &input->content;
    compact(content);
    while (content->end < wanted && !input->at_end) {
        size_t before = content->end;
        TRY(input->unpacker ? unpack_some(input) : read_into(input, content, &input->at_end));
        XXH3_128bits_update(input->hash, content->bytes + before, content->end - before);
    }
    return NULL;
}

struct error *input_peek(struct input *input, size_t wanted, struct cursor *bytes)
{
    struct buffer *content = &input->content;
    if (__builtin_expect(content->end - content->start < wanted, 0))
        TRY(fill(input, wanted));
    *bytes = cursor_over(content->bytes + content->start, content->end - content->start, false);
    return NULL;
}

void input_advance(struct input *input, size_t size)
{
    input->content.start += size;
    input->offset += size;
}

static struct error *detect_packing(struct input *input)
{
    struct cursor start;
    TRY(input_peek(input, MAGIC_SIZE, &start));
    input->unpacker = unpacker_for(start);
    if (input->unpacker) {
        input->packed = input->content;
        input->content = (struct buffer){.bytes = xmalloc(BUFFER_SIZE)};
        input->at_end = false;
        XXH3_128bits_reset(input->hash);
    }
    return NULL;
}

static const char *remedy_for(int cause)
{
    switch (cause) {
    case EACCES:
        return "A file that `sudo perf record` wrote needs `sudo chown` first";
    case EMFILE:
        return "Raise `ulimit -n` above the number of files in the recording";
    default:
        return "Name a recording, or make one with `perf record`";
    }
}

struct error *input_open(const char *path, const struct monitor *monitor, struct input **input)
{
    struct input *opened = *input = xcalloc(1, sizeof **input);
    *opened = (struct input){.monitor = monitor,
                             .file = -1,
                             .content.bytes = xmalloc(BUFFER_SIZE),
                             .hash = allocated(XXH3_createState()),
                             .facts.modified_at = time(NULL)};
    XXH3_128bits_reset(opened->hash);
    opened->file =
        strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    struct stat status;
    if (opened->file < 0 || fstat(opened->file, &status) != 0)
        return failure("cannot open: %s. %s", strerror(errno), remedy_for(errno));
    if (isatty(opened->file))
        return failure("it is a terminal. Pipe a recording in: `perf record -o - COMMAND | perfdb import -`");
    opened->is_regular = S_ISREG(status.st_mode) && lseek(opened->file, 0, SEEK_CUR) == 0;
    if (opened->is_regular)
        opened->facts = (struct input_facts){(uint64_t)status.st_size, 0, status.st_mtime};
    opened->size = opened->facts.size;
    return detect_packing(opened);
}

void input_close(struct input *input)
{
    if (!input)
        return;
    close_descriptor(&input->file);
    unpacker_destroy(input->unpacker);
    XXH3_freeState(input->hash);
    free(input->content.bytes);
    free(input->packed.bytes);
    free(input->damage);
    free(input);
}

/* Steps over bytes, and copies them to `copy` unless that is -1. */
static struct error *pass_over(struct input *input, uint64_t size, int copy)
{
    while (size) {
        struct cursor bytes;
        TRY(input_peek(input, 1, &bytes));
        size_t step = MIN(size, cursor_left(&bytes));
        if (!step)
            break;
        if (copy >= 0 && !write_fully(copy, bytes.at, step))
            return failure("cannot write a temporary copy in %s: %s. Set TMPDIR to a folder with room",
                           temporary_folder(), strerror(errno));
        input_advance(input, step);
        size -= step;
    }
    return NULL;
}

struct error *input_skip(struct input *input, uint64_t size)
{
    return pass_over(input, size, -1);
}

struct error *input_digest(struct input *input, struct digest *digest)
{
    TRY(input_skip(input, UINT64_MAX));
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(input->hash));
    memcpy(digest->bytes, canonical.digest, sizeof digest->bytes);
    return NULL;
}

struct error *input_make_seekable(struct input *input)
{
    if (input->is_regular && !input->unpacker)
        return NULL;
    AUTO_CLOSE int copy = -1;
    TRY(create_temporary_file(&copy));
    TRY(pass_over(input, UINT64_MAX, copy));
    if (lseek(copy, 0, SEEK_SET) != 0 || dup2(copy, input->file) < 0)
        return failure("cannot read a temporary copy: %s", strerror(errno));
    unpacker_destroy(input->unpacker);
    XXH3_128bits_reset(input->hash);
    input->unpacker = NULL;
    input->is_regular = true;
    input->at_end = false;
    input->size = input->offset;
    input->offset = input->facts.position = 0;
    return NULL;
}

bool input_read_at(const struct input *input, uint64_t offset, void *buffer, size_t size)
{
    return offset <= input->size && size <= input->size - offset &&
           pread(input->file, buffer, size, (off_t)offset) == (ssize_t)size;
}

uint64_t input_offset(const struct input *input)
{
    return input->offset;
}

uint64_t input_size(const struct input *input)
{
    return input->size;
}

const char *input_damage(const struct input *input)
{
    return input->damage;
}

struct input_facts input_facts(const struct input *input)
{
    return input->facts;
}
