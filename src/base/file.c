#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void close_descriptor(const int *descriptor)
{
    int cause = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    errno = cause;
}

int open_regular_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return -1;
    }
    /* O_NONBLOCK covers a path that became a FIFO after the check. */
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

bool read_whole_file(const char *path, size_t limit, struct text *contents)
{
    enum { STEP = 1 << 16 };
    AUTO_CLOSE int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool is_too_large = fstat(descriptor, &status) == 0 && (uint64_t)status.st_size > limit;
    while (!is_too_large && contents->count <= limit) {
        vec_reserve(contents, contents->count + STEP);
        ssize_t got = read(descriptor, contents->items + contents->count, STEP);
        if (got <= 0)
            return got == 0;
        contents->count += (size_t)got;
    }
    errno = EFBIG;
    return false;
}

struct span map_whole_file(const char *path)
{
    AUTO_CLOSE int descriptor = open_regular_file(path);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return (struct span){0};
    const char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED && errno == ENOMEM)
        out_of_memory();
    return bytes == MAP_FAILED ? (struct span){0} : (struct span){bytes, (size_t)status.st_size};
}

void unmap_file(struct span *file)
{
    if (file->text)
        munmap((void *)file->text, file->length);
    *file = (struct span){0};
}

bool write_fully(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

/* All bits of the owner, and of each other class that may read the file. */
static mode_t classes_that_read(const char *path, gid_t *group)
{
    struct stat status = {0};
    stat(path, &status);
    *group = status.st_gid;
    return S_IRWXU | (status.st_mode & S_IRGRP ? S_IRWXG : 0) | (status.st_mode & S_IROTH ? S_IRWXO : 0);
}

/* The group's rights are meant for the source's group, and not for the one that a new file happens to get. */
static void keep_group(int file, gid_t group, mode_t classes)
{
    struct stat status;
    if (!(classes & S_IRWXO) && fstat(file, &status) == 0 && status.st_mode & S_IRWXG &&
        status.st_gid != group && fchown(file, (uid_t)-1, group) != 0)
        fchmod(file, status.st_mode & S_IRWXU);
}

int create_as_private_as(const char *path, mode_t mode, const char *source)
{
    gid_t group;
    mode_t classes = classes_that_read(source, &group);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & classes);
    if (file >= 0)
        keep_group(file, group, classes);
    return file;
}

int make_folder_as_private_as(const char *path, const char *source)
{
    gid_t group;
    mode_t classes = classes_that_read(source, &group);
    if (mkdir(path, classes) != 0)
        return -1;
    AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    keep_group(folder, group, classes);
    return 0;
}

char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? xstrndup(path, MAX((size_t)(slash - path), 1)) : xstrdup(".");
}

uint64_t modified_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec
               : 0;
}

bool same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

struct error *create_temporary_file(int *descriptor)
{
    AUTO_FREE char *path = xformat("%s/perfdb-XXXXXX", temporary_folder());
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0)
        return failure("cannot create %s: %s. Set TMPDIR to a writable folder", path, strerror(errno));
    unlink(path);
    return NULL;
}
