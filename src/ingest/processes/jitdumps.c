#include "ingest/processes/jitdumps.h"

#include "symbols/jitdump.h"
#include "symbols/side_files.h"

/* A function that comes to lie at an address. */
struct arrival {
    uint64_t time, order;
    uint64_t address, size, position;
};

struct playing_dump {
    struct process *process;
    uint32_t object;
    VEC(struct arrival) arrivals;
    size_t next;
};

struct noticed_dump {
    uint32_t process_id, path;
};

struct loaded_function {
    uint64_t index;
    uint64_t position, size;
};

static int by_time(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* Threads take the time before they write, so the file is not quite in its order. */
static void read_arrivals(struct jitdump *dump, struct playing_dump *playing)
{
    CLEANUP(interner_free) struct interner loaded = {0};
    for (struct jit_function f; jitdump_next(dump, &f);) {
        struct loaded_function *known = intern_item(&loaded, struct loaded_function, &f.index, NULL);
        if (!f.is_move)
            *known = (struct loaded_function){f.index, f.position, f.size};
        if (known->size)
            vec_push(&playing->arrivals, (struct arrival){f.time, playing->arrivals.count, f.address,
                                                          MIN(f.size, known->size), known->position});
    }
    vec_sort(&playing->arrivals, by_time);
}

/* A function that another overlaps is gone. If their order is unknown, the place of both belongs to neither.
 */
static void arrive(const struct playing_dump *playing, const struct arrival *arrival, bool is_in_order)
{
    struct map_tree **compiled = &playing->process->space.compiled;
    struct mapping function = {.start = arrival->address,
                               .end = arrival->address + arrival->size,
                               .file_offset = arrival->position,
                               .object = playing->object};
    for (struct mapping old; map_tree_take_overlap(compiled, function.start, function.end, &old);)
        if (!is_in_order)
            function =
                (struct mapping){.start = MIN(function.start, old.start), .end = MAX(function.end, old.end)};
    map_tree_insert(compiled, &function);
}

static void play(const struct jitdumps *dumps, struct playing_dump *playing, uint64_t time, bool is_in_order)
{
    size_t first = playing->next;
    for (; playing->next < playing->arrivals.count && playing->arrivals.items[playing->next].time <= time;
         playing->next++)
        arrive(playing, &playing->arrivals.items[playing->next], is_in_order);
    if (playing->next > first)
        spaces_restamp(dumps->placement->spaces, &playing->process->space);
}

static void start_playing(struct jitdumps *dumps, struct process *process, const char *recorded,
                          struct jitdump *dump, bool is_on_its_clock)
{
    struct playing_dump playing = {
        .process = process,
        .object = object_of_jitdump(dumps->placement->spaces->binaries, span_of(recorded), dump->created)};
    read_arrivals(dump, &playing);
    if (dump->is_damaged)
        diagnose_with(dumps->diagnostics, DIAGNOSTIC_JITDUMP_DAMAGED, "first: %s", recorded);
    diagnose(dumps->diagnostics, DIAGNOSTIC_JITDUMP_UNWINDING_SKIPPED, dump->unwind_tables);
    if (dump->garbled_tables)
        diagnose(dumps->diagnostics, DIAGNOSTIC_JITDUMP_LINES_GARBLED, dump->garbled_tables);
    if (!is_on_its_clock || dump->has_cycle_times) {
        diagnose(dumps->diagnostics, DIAGNOSTIC_JITDUMP_ON_OTHER_CLOCK, 1);
        play(dumps, &playing, UINT64_MAX, false);
    }
    vec_push(&dumps->playing, playing);
    dumps->next_time = 0;
}

void jitdumps_notice(struct jitdumps *dumps, struct process *process, const struct mmap_record *mmap,
                     bool is_on_its_clock)
{
    const struct placement *placement = dumps->placement;
    struct string_pool *paths = &placement->spaces->binaries->paths;
    struct noticed_dump key = {process->space.process_id, string_pool_add(paths, mmap->path)};
    bool is_new;
    intern(&dumps->noticed, struct noticed_dump, &key, &is_new);
    if (!is_new)
        return;
    const char *recorded = string_pool_text(paths, key.path);
    AUTO_FREE char *path = find_side_file(placement->options, placement->recording_path, recorded);
    CLEANUP(unmap_file) struct span file = path ? map_whole_file(path) : (struct span){0};
    struct jitdump dump;
    if (jitdump_open(&dump, file))
        start_playing(dumps, process, recorded, &dump, is_on_its_clock);
    else
        diagnose_with(dumps->diagnostics, path ? DIAGNOSTIC_JITDUMP_DAMAGED : DIAGNOSTIC_JITDUMP_MISSING,
                      "first: %s", recorded);
}

void jitdumps_play(struct jitdumps *dumps, uint64_t time)
{
    size_t kept = 0;
    dumps->next_time = UINT64_MAX;
    vec_each (playing, &dumps->playing) {
        if (!playing->process->replaced)
            play(dumps, playing, time, true);
        if (playing->process->replaced || playing->next == playing->arrivals.count) {
            vec_free(&playing->arrivals);
            continue;
        }
        dumps->next_time = MIN(dumps->next_time, playing->arrivals.items[playing->next].time);
        dumps->playing.items[kept++] = *playing;
    }
    dumps->playing.count = kept;
}

void jitdumps_free(struct jitdumps *dumps)
{
    vec_each (playing, &dumps->playing)
        vec_free(&playing->arrivals);
    vec_free(&dumps->playing);
    interner_free(&dumps->noticed);
}
