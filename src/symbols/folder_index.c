#include "symbols/folder_index.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/parallel.h"
#include "symbols/elf_file.h"

/* Nobody asked for the recording's folder to be searched, so a large one must not hold up the import. */
enum { MOST_FILES_BESIDE = 1000 };

struct indexed_file {
    char *path;
    struct build_id build_id;
};

struct folder_index {
    const char *const *folders;
    size_t folder_count;
    const char *database_path;
    char *flat_folder; /* is read without its subfolders */
    pthread_mutex_t lock;
    bool is_read;
    VEC(struct indexed_file) files;
    VEC(char *) pending;
    struct interner seen; /* folders, since symbolic links can make a loop */
};

struct folder_index *folder_index_create(const char *const *folders, size_t count, const char *database_path)
{
    struct folder_index *index = xcalloc(1, sizeof *index);
    index->folders = folders;
    index->folder_count = count;
    index->database_path = database_path;
    pthread_mutex_init(&index->lock, NULL);
    return index;
}

struct folder_index *folder_index_beside(const char *recording, const char *database_path)
{
    struct folder_index *index = folder_index_create(NULL, 0, database_path);
    index->flat_folder = recording ? folder_of(recording) : NULL;
    return index;
}

void folder_index_destroy(struct folder_index *index)
{
    if (!index)
        return;
    vec_each (file, &index->files)
        free(file->path);
    vec_free(&index->files);
    vec_free(&index->pending);
    interner_free(&index->seen);
    pthread_mutex_destroy(&index->lock);
    free(index->flat_folder);
    free(index);
}

static void add_folder(struct folder_index *index, const char *path, const struct stat *status)
{
    struct folder_identity {
        uint64_t device, inode;
    } identity = {status->st_dev, status->st_ino};
    bool is_new;
    intern(&index->seen, struct folder_identity, &identity, &is_new);
    AUTO_FREE struct dirent **entries = NULL;
    for (int left = is_new ? scandir(path, &entries, NULL, alphasort) : 0; left > 0; left--) {
        const char *name = entries[left - 1]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            vec_push(&index->pending, xformat("%s%s%s", path, ends_with(path, "/") ? "" : "/", name));
        free(entries[left - 1]);
    }
}

static void add_path(struct folder_index *index, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || same_file(path, index->database_path))
        return;
    if (S_ISDIR(status.st_mode)) {
        if (!index->flat_folder || !index->seen.count)
            add_folder(index, path, &status);
        return;
    }
    struct elf_file *file = elf_file_open(path);
    if (file)
        vec_push(&index->files, (struct indexed_file){xstrdup(path), file->build_id});
    elf_file_close(file);
}

static void read_once(struct folder_index *index)
{
    HOLD_LOCK(&index->lock);
    for (size_t i = index->folder_count; i > 0 && !index->is_read; i--)
        vec_push(&index->pending, xstrdup(index->folders[i - 1]));
    if (index->flat_folder && !index->is_read)
        add_path(index, index->flat_folder);
    for (size_t count = 0; index->pending.count; count++) {
        AUTO_FREE char *path = index->pending.items[--index->pending.count];
        if (!index->flat_folder || count < MOST_FILES_BESIDE)
            add_path(index, path);
    }
    index->is_read = true;
}

const char *folder_index_next(struct folder_index *index, const struct build_id *id, size_t *position)
{
    read_once(index);
    while (*position < index->files.count) {
        const struct indexed_file *file = &index->files.items[(*position)++];
        if (build_id_matches(id, file->build_id.bytes, file->build_id.size))
            return file->path;
    }
    return NULL;
}

const char *folder_index_by_name(struct folder_index *index, const char *name)
{
    const struct indexed_file *found = NULL;
    read_once(index);
    vec_each (file, &index->files) {
        if (strcmp(base_name(file->path), name) != 0)
            continue;
        if (found && !build_id_matches(&found->build_id, file->build_id.bytes, file->build_id.size))
            return NULL;
        found = found ? found : file;
    }
    return found ? found->path : NULL;
}
