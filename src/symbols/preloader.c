#include "symbols/preloader.h"

#include "base/parallel.h"

enum { MOST_BINARIES = 32, DWARF_BUDGET = 16 << 20 /* bytes on disk */ };

struct offered {
    uint32_t id;
    struct binary_identity identity;
    struct image opened;
};

struct preloader {
    struct finder finder;
    struct arena texts;
    size_t dwarf_bytes;
    pthread_t thread;
    bool thread_runs;
    pthread_mutex_t lock; /* guards the counts and `stopping` */
    pthread_cond_t changed;
    struct offered binaries[MOST_BINARIES];
    size_t offered_count, opened_count;
    bool stopping;
};

static void open_binary(struct preloader *preloader, struct offered *offered)
{
    struct image *image = &offered->opened;
    image_open(image, &preloader->finder, &offered->identity);
    struct elf_file *described = image->rank == RANK_SOURCE ? image_dwarf_file(image) : NULL;
    size_t size;
    if (described && elf_rawfile(described->elf, &size) && preloader->dwarf_bytes + size <= DWARF_BUDGET) {
        preloader->dwarf_bytes += size;
        elf_file_dwarf(described);
    }
}

static void *open_binaries(void *argument)
{
    struct preloader *preloader = argument;
    pthread_mutex_lock(&preloader->lock);
    while (!preloader->stopping) {
        if (preloader->opened_count == preloader->offered_count) {
            pthread_cond_wait(&preloader->changed, &preloader->lock);
            continue;
        }
        pthread_mutex_unlock(&preloader->lock);
        open_binary(preloader, &preloader->binaries[preloader->opened_count]);
        pthread_mutex_lock(&preloader->lock);
        preloader->opened_count++;
    }
    pthread_mutex_unlock(&preloader->lock);
    return NULL;
}

struct preloader *preloader_create(const struct symbol_options *options, struct recording_origin origin)
{
    struct preloader *preloader = xcalloc(1, sizeof *preloader);
    finder_init(&preloader->finder, options, origin);
    pthread_mutex_init(&preloader->lock, NULL);
    pthread_cond_init(&preloader->changed, NULL);
    preloader->thread_runs = pthread_create(&preloader->thread, NULL, open_binaries, preloader) == 0;
    return preloader;
}

/* Which file has a build id does not depend on anything that the rest of the recording could still tell. */
void preloader_offer(struct preloader *preloader, uint32_t id, const struct binary_identity *identity)
{
    bool is_settled =
        identity->build_id.size &&
        (identity->kind == BINARY_FILE || (identity->kind == BINARY_KERNEL && identity->load_address));
    if (!preloader || !is_settled || preloader->offered_count == MOST_BINARIES)
        return;
    struct offered *offered = &preloader->binaries[preloader->offered_count];
    *offered = (struct offered){.id = id, .identity = *identity};
    offered->identity.path = arena_text(&preloader->texts, span_of(identity->path));
    if (identity->reference_symbol)
        offered->identity.reference_symbol =
            arena_text(&preloader->texts, span_of(identity->reference_symbol));
    pthread_mutex_lock(&preloader->lock);
    preloader->offered_count++;
    pthread_cond_signal(&preloader->changed);
    pthread_mutex_unlock(&preloader->lock);
}

void preloader_stop(struct preloader *preloader)
{
    if (!preloader || !preloader->thread_runs)
        return;
    pthread_mutex_lock(&preloader->lock);
    preloader->stopping = true;
    pthread_cond_signal(&preloader->changed);
    pthread_mutex_unlock(&preloader->lock);
    join_thread(preloader->thread); /* what it left unopened for want of memory is opened later */
    preloader->thread_runs = false;
}

bool preloader_take(struct preloader *preloader, uint32_t id, struct image *opened)
{
    for (size_t i = 0; preloader && i < preloader->opened_count; i++) {
        if (preloader->binaries[i].id == id) {
            *opened = preloader->binaries[i].opened;
            preloader->binaries[i].opened = (struct image){0};
            return true;
        }
    }
    return false;
}

void preloader_destroy(struct preloader *preloader)
{
    if (!preloader)
        return;
    preloader_stop(preloader);
    for (size_t i = 0; i < preloader->opened_count; i++)
        image_close(&preloader->binaries[i].opened);
    pthread_cond_destroy(&preloader->changed);
    pthread_mutex_destroy(&preloader->lock);
    finder_deinit(&preloader->finder);
    arena_free(&preloader->texts);
    free(preloader);
}
