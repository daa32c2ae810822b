#include "track/log_file.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "track/namespaces.h"

/* A writer's chunks double in size, so that a short thread or process takes little room. */
enum { FIRST_CHUNK = LOG_HEADER_SIZE, LARGEST_CHUNK = 4 << 20, NAME_ROOM = 64, LONGEST_MEMFD_NAME = 249 };
enum { SANDBOX_ROOM = 64 << 20 };

/* The kernel wipes it in a child, however that was forked, and so the child starts a log of its own. */
struct process_log {
    pthread_mutex_t lock;
    uint64_t generation;
    struct log_header *header; /* NULL if the file could not be made */
    struct writer *idle;
    char *reserve; /* in a sandbox: the mapped room for further chunks */
    size_t reserve_size;
    bool has_own_ids; /* it is in a pid namespace */
    char path[PATH_MAX];
};

static struct {
    pthread_once_t once;
    char folder[PATH_MAX - NAME_ROOM];
    uint64_t min_size;
    struct process_log *log;
    /* A child inherits these. */
    uint64_t clock_offset; /* of its time namespace, which perf's clock knows nothing of */
    bool is_sandboxed, is_bypassed;
} process = {.once = PTHREAD_ONCE_INIT};

static void *map(size_t size, int protection, int flags, long file, uint64_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *memory = (void *)syscall(SYS_mmap, NULL, size, protection, flags, file, offset);
    return memory == MAP_FAILED ? NULL : memory;
}

static void *map_private(size_t size)
{
    return map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void wipe(void)
{
    memset(process.log, 0, sizeof *process.log);
}

static void read_settings(void)
{
    const char *folder = getenv(LOG_FOLDER_VARIABLE);
    const char *min_size = getenv(LOG_MIN_SIZE_VARIABLE);
    if (!folder || strlen(folder) >= sizeof process.folder)
        return;
    memcpy(process.folder, folder, strlen(folder) + 1);
    process.min_size = min_size ? strtoull(min_size, NULL, 10) : 0;
    process.log = map_private(sizeof *process.log);
    if (process.log && madvise(process.log, sizeof *process.log, MADV_WIPEONFORK) != 0)
        pthread_atfork(NULL, NULL, wipe);
}

bool log_is_wanted(void)
{
    if (!process.log && environ) /* the dynamic linker allocates before there is an environment */
        pthread_once(&process.once, read_settings);
    return process.log;
}

uint64_t log_min_size(void)
{
    return process.min_size;
}

uint64_t log_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec - process.clock_offset;
}

uint64_t log_generation(void)
{
    return __atomic_load_n(&process.log->generation, __ATOMIC_RELAXED);
}

static bool write_zeros(long file, uint64_t offset, size_t size)
{
    void *zeros = map_private(size);
    bool is_written = zeros && syscall(SYS_pwrite64, file, zeros, size, offset) == (long)size;
    if (zeros)
        syscall(SYS_munmap, zeros, size);
    return is_written;
}

/* The room is taken first. Otherwise a full disk would end the program by SIGBUS, and a limit on files by
 * SIGXFSZ. */
static void *map_new_part(const char *path, int flags, uint64_t offset, size_t size)
{
    struct rlimit limit;
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (file < 0)
        return NULL;
    bool has_room = getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size <= limit.rlim_cur &&
                    ((size > LARGEST_CHUNK && syscall(SYS_fallocate, file, 0, offset, size) == 0) ||
                     write_zeros(file, offset, size));
    void *part = has_room ? map(size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset) : NULL;
    syscall(SYS_close, file);
    return part;
}

/* Where the file is missing, or lies on a disk that forbids executing, a file in memory carries its name. */
static void *announce(const char *path, uint64_t offset)
{
    void *page = NULL;
    for (int attempt = 0; attempt < 2 && !page; attempt++) {
        long file = attempt
                        ? syscall(SYS_memfd_create,
                                  strlen(path) > LONGEST_MEMFD_NAME ? strrchr(path, '/') : path, MFD_CLOEXEC)
                        : syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
        page = file < 0 ? NULL : map(1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, offset);
        if (file >= 0)
            syscall(SYS_close, file);
    }
    return page;
}

void log_announce_thread(uint64_t id)
{
    void *page = process.log->has_own_ids && !process.is_sandboxed
                     ? announce(process.log->path, id * LOG_HEADER_SIZE)
                     : NULL;
    if (page)
        syscall(SYS_munmap, page, 1);
}

static void start_log(struct process_log *log)
{
    if (process.is_sandboxed) {
        __atomic_store_n(&log->generation, log_now(), __ATOMIC_RELAXED);
        return;
    }
    read_clock_offset(&process.clock_offset);
    log->has_own_ids = may_have_own_pids();
    uint64_t now = log_now();
    snprintf(log->path, sizeof log->path, "%s/%d-%llx" LOG_SUFFIX, process.folder, getpid(),
             (unsigned long long)now);
    log->header = map_new_part(log->path, O_CREAT | O_EXCL, 0, LOG_HEADER_SIZE);
    if (log->header)
        *log->header = (struct log_header){LOG_MAGIC,
                                           log_seal(LOG_HEADER_SIZE, NULL, 0),
                                           .min_size = process.min_size,
                                           .pid = (uint64_t)getpid(),
                                           .started = log_now(),
                                           .bypassed_since = process.is_bypassed ? now : 0};
    void *page = announce(log->path, 0);
    if (page) /* perf may attach to a child later, which must not seem to have this log */
        madvise(page, 1, MADV_DONTFORK);
    __atomic_store_n(&log->generation, now, __ATOMIC_RELAXED);
}

static void end_log(struct log_header *header, uint64_t time)
{
    if (!header->lost_since || time < header->lost_since)
        __atomic_store_n(&header->lost_since, time, __ATOMIC_RELAXED);
}

struct writer *log_take_writer(void)
{
    struct process_log *log = process.log;
    pthread_mutex_lock(&log->lock);
    if (!log->generation)
        start_log(log);
    struct writer *writer = log->idle;
    if (writer)
        log->idle = writer->next_idle;
    else if (log->header && !(writer = map_private(sizeof *writer)))
        end_log(log->header, log_now());
    pthread_mutex_unlock(&log->lock);
    return writer;
}

void log_return_writer(struct writer *writer)
{
    pthread_mutex_lock(&process.log->lock);
    writer->next_idle = process.log->idle;
    process.log->idle = writer;
    pthread_mutex_unlock(&process.log->lock);
}

void log_enter_sandbox(void)
{
    struct process_log *log = process.log;
    pthread_mutex_lock(&log->lock);
    for (size_t size = SANDBOX_ROOM;
         !process.is_sandboxed && log->header && !log->reserve && size >= FIRST_CHUNK; size /= 4) {
        log->reserve = map_new_part(log->path, 0, log_unseal(log->header->length), size);
        log->reserve_size = log->reserve ? size : 0;
    }
    if (log->header && !process.is_sandboxed)
        log->header->sandboxed_since = log_now();
    process.is_sandboxed = true;
    pthread_mutex_unlock(&log->lock);
}

void log_note_bypass(void)
{
    if (process.log->header && !process.is_bypassed)
        process.log->header->bypassed_since = log_now();
    process.is_bypassed = true;
}

static void *take_from_reserve(struct process_log *log, size_t *size)
{
    char *chunk = log->reserve_size ? log->reserve : NULL;
    *size = *size < log->reserve_size ? *size : log->reserve_size;
    log->reserve += *size;
    log->reserve_size -= *size;
    return chunk;
}

static void add_chunk(struct process_log *log, struct writer *writer, uint64_t time)
{
    size_t size = !writer->chunk                        ? FIRST_CHUNK
                  : writer->chunk->size < LARGEST_CHUNK ? 2 * writer->chunk->size
                                                        : LARGEST_CHUNK;
    uint64_t length = log_unseal(log->header->length);
    struct log_chunk *chunk =
        process.is_sandboxed ? take_from_reserve(log, &size) : map_new_part(log->path, 0, length, size);
    if (!chunk) {
        end_log(log->header, time);
        return;
    }
    if (writer->chunk && !process.is_sandboxed)
        syscall(SYS_munmap, writer->chunk, writer->chunk->size);
    *chunk = log_chunk_header(size, time, sizeof *chunk);
    __atomic_store_n(&log->header->length, log_seal(length + size, NULL, 0), __ATOMIC_RELEASE);
    memset(writer, 0, sizeof *writer);
    writer->chunk = chunk;
    writer->time = time;
}

/* After a gap no block could be trusted, so the first record that is lost ends the log for all threads. */
bool log_make_room(struct writer *writer, size_t bytes, uint64_t time)
{
    struct process_log *log = process.log;
    if (!__atomic_load_n(&log->header->lost_since, __ATOMIC_RELAXED)) {
        if (writer->chunk && (uint32_t)writer->chunk->used + bytes <= writer->chunk->size)
            return true;
        pthread_mutex_lock(&log->lock);
        add_chunk(log, writer, time);
        pthread_mutex_unlock(&log->lock);
        if (writer->chunk && (uint32_t)writer->chunk->used + bytes <= writer->chunk->size)
            return true;
    }
    __atomic_fetch_add(&log->header->lost, 1, __ATOMIC_RELAXED);
    return false;
}
