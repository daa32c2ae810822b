#include "ingest/heap/heaps.h"

#include "ingest/heap/live_blocks.h"
#include "perfdata/log_reader.h"

#define MEMFD_PREFIX "/memfd:"
#define DELETED_SUFFIX " (deleted)"

struct heap {
    struct heaps *heaps;
    struct process *process;
    struct log_reader log; /* without a path until one is announced */
    struct live_blocks blocks;
    VEC(struct log_event) changes; /* to the mappings, that wait to be applied */
    bool has_other_ids;            /* it lives in another pid namespace than perf */
    struct interner threads;       /* of struct thread_ids */
};

struct thread_ids {
    uint32_t own, recorded;
};

struct origin_sum {
    uint32_t stack, is_pool;
    uint64_t blocks, bytes;
};

struct block_kind {
    uint64_t origin, size;
};

static struct heap *heap_of(const struct heaps *heaps, const struct process *process)
{
    return process->space.process_id < heaps->of_process.count
               ? heaps->of_process.items[process->space.process_id]
               : NULL;
}

static uint32_t name_stack(void *context, const uint64_t *addresses, size_t count)
{
    const struct heap *heap = context;
    struct stacks *stacks = heap->heaps->stacks;
    uint64_t items[LOG_MOST_FRAMES];
    struct frames frames = {items, MAX(count, 1), LENGTH(items)};
    for (size_t i = 0; i < count; i++)
        items[i] =
            locate(stacks->locations, &heap->process->space, addresses[i], ORIGIN_DWARF | RETURN_ADDRESS).id;
    if (!count)
        items[0] = locate_unknown(stacks->locations).id;
    bool truncated = count == LOG_MOST_FRAMES;
    return stack_tree_add(&stacks->tree, stack_tree_prepare(&stacks->tree, &frames, truncated), &frames,
                          truncated, 0);
}

static uint32_t kind_of(struct heaps *heaps, const struct block *block)
{
    struct block_kind kind = {block->origin, block->size};
    bool is_new;
    uint32_t id = intern(&heaps->kinds, struct block_kind, &kind, &is_new);
    if (is_new)
        store_row(heaps->writer, TABLE_BLOCK_KINDS, id,
                  &(struct block_kind_row){.origin = block->origin, .size = block->size});
    return id;
}

static void store_block(void *context, const struct block *block, uint64_t end_time)
{
    const struct heap *heap = context;
    store_row(heap->heaps->writer, TABLE_ALLOCATIONS, block->id,
              &(struct allocation_row){heap->process->space.process_id, kind_of(heap->heaps, block),
                                       known_if(block->thread, block->thread), block->start, block->time,
                                       end_time});
}

static struct heap *add_heap(struct heaps *heaps, struct process *process)
{
    vec_extend(&heaps->of_process, (size_t)process->space.process_id + 1);
    struct heap **heap = &heaps->of_process.items[process->space.process_id];
    if (!*heap) {
        *heap = xcalloc(1, sizeof **heap);
        **heap = (struct heap){heaps, process, .blocks = {store_block, *heap, {0}, {0}}};
    }
    return *heap;
}

/* 0 if it is unknown. */
static uint32_t recorded_thread(const struct heap *heap, uint32_t own)
{
    uint32_t id = intern_find(&heap->threads, struct thread_ids, &own);
    return !heap->has_other_ids ? own : id ? interned(&heap->threads, struct thread_ids, id)->recorded : 0;
}

static void note_change(struct heap *heap, const struct log_event *event)
{
    const struct spaces *spaces = heap->heaps->stacks->locations->spaces;
    bool is_move = event->kind == LOG_MAP_MOVE;
    if (heap->changes.count ||
        spaces_have_file(spaces, &heap->process->space, event->address, is_move ? 1 : event->size) ||
        (is_move && spaces_have_file(spaces, &heap->process->space, event->destination, event->size)))
        vec_push(&heap->changes, *event);
}

static void begin_block(struct heap *heap, enum block_layer layer, const struct log_event *event)
{
    struct origin_sum key = {event->stack, layer == LAYER_POOL, 0, 0};
    uint32_t id =
        interner_put(&heap->heaps->origins, &key, offsetof(struct origin_sum, blocks), sizeof key, NULL);
    struct origin_sum *origin = interned(&heap->heaps->origins, struct origin_sum, id);
    origin->blocks++;
    uint64_t size = MIN(event->size, INT64_MAX - heap->heaps->bytes); /* so that SQL can sum them all */
    origin->bytes += size;
    heap->heaps->bytes += size;
    blocks_begin(&heap->blocks, layer,
                 &(struct block){event->address, event->size, event->time, id,
                                 recorded_thread(heap, event->thread), 0});
}

static void play(struct heap *heap, uint64_t time)
{
    static const enum block_layer layers[] = {
        [LOG_HEAP_BEGIN] = LAYER_HEAP, [LOG_HEAP_END] = LAYER_HEAP,   [LOG_MAP_BEGIN] = LAYER_MAP,
        [LOG_MAP_CLEAR] = LAYER_MAP,   [LOG_POOL_BEGIN] = LAYER_POOL, [LOG_POOL_END] = LAYER_POOL,
        [LOG_POOL_CLEAR] = LAYER_POOL};
    for (struct log_event event; heap->log.name_stack && (event = log_next(&heap->log, time)).kind;) {
        if (event.kind == LOG_MAP_MOVE || event.kind == LOG_UNMAP)
            note_change(heap, &event);
        else if (event.kind == LOG_HEAP_END || event.kind == LOG_POOL_END)
            blocks_end(&heap->blocks, layers[event.kind], event.address, event.time);
        else if (event.kind == LOG_MAP_CLEAR || event.kind == LOG_POOL_CLEAR || !event.stack)
            blocks_clear(&heap->blocks, layers[event.kind], event.address, event.size, event.time);
        else
            begin_block(heap, layers[event.kind], &event);
    }
    if (heap->log.name_stack && time >= heap->log.valid_until)
        blocks_forget(&heap->blocks);
}

bool heaps_advance(struct heaps *heaps, const struct process *process, uint64_t time)
{
    struct heap *heap = heap_of(heaps, process);
    if (heap)
        play(heap, time);
    return heap && heap->changes.count;
}

void heaps_change_mappings(struct heaps *heaps, const struct process *process)
{
    struct heap *heap = heap_of(heaps, process);
    struct spaces *spaces = heaps->stacks->locations->spaces;
    vec_each (change, &heap->changes) {
        if (change->kind == LOG_UNMAP)
            spaces_unmap_files(spaces, &heap->process->space, change->address, change->size, change->time);
        else
            spaces_move(
                spaces, &heap->process->space,
                (struct mapping_move){change->address, change->destination, change->size, change->time});
    }
    heap->changes.count = 0;
}

static struct span recorded_path(const struct mmap_record *mmap)
{
    struct span path = mmap->path;
    path.length -= span_ends_with(path, DELETED_SUFFIX) ? strlen(DELETED_SUFFIX) : 0;
    size_t skipped = span_starts_with(path, MEMFD_PREFIX) ? strlen(MEMFD_PREFIX) : 0;
    return (struct span){path.text + skipped, path.length - skipped};
}

bool announces_log(const struct mmap_record *mmap)
{
    return mmap->executable && span_ends_with(recorded_path(mmap), LOG_SUFFIX);
}

/* The library times the log's start just before it announces it. A time namespace that it could not see
 * shifts that. */
static bool keeps_time(const struct log_header *header, uint64_t announced)
{
    enum { MOST_DELAY = 1000000000, MOST_SKEW = 1000000 };
    return !announced || !header->started || announced - header->started + MOST_SKEW < MOST_DELAY;
}

void heaps_notice_log(struct heaps *heaps, struct process *process, const struct mmap_record *mmap,
                      uint64_t time)
{
    struct heap *known = heap_of(heaps, process);
    if (mmap->file_offset) { /* a thread tells the id that it knows itself by */
        if (known)
            intern_item(&known->threads, struct thread_ids,
                        &(uint32_t){(uint32_t)(mmap->file_offset / LOG_HEADER_SIZE)}, NULL)
                ->recorded = (uint32_t)mmap->tid;
        return;
    }
    bool is_on_its_clock = time != UNKNOWN;
    AUTO_FREE char *recorded = xstrndup(recorded_path(mmap).text, recorded_path(mmap).length);
    AUTO_FREE char *path =
        heaps->folder ? xformat("%s/%s", heaps->folder, base_name(recorded)) : xstrdup(recorded);
    struct heap *heap = is_on_its_clock ? add_heap(heaps, process) : NULL;
    diagnose(heaps->stacks->diagnostics, DIAGNOSTIC_LOG_ON_OTHER_CLOCK, !is_on_its_clock);
    if (!heap || same_text(heap->log.path, path))
        return;
    if (heap->log.name_stack) { /* the recording lost the exec between the two */
        heaps_end(heaps, process);
        heap = add_heap(heaps, process);
    }
    heap->log = (struct log_reader){name_stack, heap, .path = NULL};
    log_open(&heap->log, may_open(heaps->options, path) ? path : NULL);
    heap->has_other_ids = heap->log.header.pid && heap->log.header.pid != (uint64_t)mmap->pid;
    if (!keeps_time(&heap->log.header, time)) {
        diagnose(heaps->stacks->diagnostics, DIAGNOSTIC_LOG_ON_OTHER_CLOCK, 1);
        heap->log.valid_until = 0;
    }
}

void heaps_fork(struct heaps *heaps, const struct process *parent, struct process *child, uint64_t time)
{
    struct heap *heap = heap_of(heaps, parent);
    if (!heap)
        return;
    play(heap, time);
    if (heap->log.header.sandboxed_since &&
        time >= heap->log.header.sandboxed_since) { /* it cannot start a log */
        diagnose_with(heaps->stacks->diagnostics, DIAGNOSTIC_LOG_CUT_SHORT,
                      "first: a child in the sandbox of %s", heap->log.path);
        return;
    }
    blocks_inherit(&add_heap(heaps, child)->blocks, &heap->blocks);
}

static void count_problems(struct diagnostics *diagnostics, const struct log_reader *log)
{
    static const enum diagnostic codes[] = {[LOG_IS_MISSING] = DIAGNOSTIC_LOG_MISSING,
                                            [LOG_IS_DAMAGED] = DIAGNOSTIC_LOG_DAMAGED,
                                            [LOG_RAN_OUT_OF_ROOM] = DIAGNOSTIC_LOG_CUT_SHORT,
                                            [LOG_WAS_BYPASSED] = DIAGNOSTIC_LOG_BYPASSED};
    if (log->state == LOG_RAN_OUT_OF_ROOM)
        diagnose(diagnostics, DIAGNOSTIC_LOG_RECORDS_LOST, log->header.lost);
    if (log->state != LOG_IS_WHOLE)
        diagnose_with(diagnostics, codes[log->state], "first: %s",
                      log->path ? log->path : "the database's own path");
    if (log->header.min_size)
        diagnose_with(diagnostics, DIAGNOSTIC_LOG_WITHOUT_SMALL_BLOCKS, "--min-size %llu",
                      (unsigned long long)log->header.min_size);
}

static void free_heap(struct heap **heap)
{
    if (!*heap)
        return;
    log_close(&(*heap)->log);
    blocks_free(&(*heap)->blocks);
    vec_free(&(*heap)->changes);
    interner_free(&(*heap)->threads);
    free(*heap);
    *heap = NULL;
}

void heaps_end(struct heaps *heaps, const struct process *process)
{
    struct heap *heap = heap_of(heaps, process);
    if (!heap)
        return;
    play(heap, UINT64_MAX - 1);
    blocks_forget(&heap->blocks);
    count_problems(heaps->stacks->diagnostics, &heap->log);
    free_heap(&heaps->of_process.items[process->space.process_id]);
}

struct block_use_row heaps_find(struct heaps *heaps, const struct process *process, uint64_t address,
                                uint64_t time)
{
    struct heap *heap = heap_of(heaps, process);
    struct block block;
    if (!heap)
        return (struct block_use_row){0};
    play(heap, time);
    if (!blocks_touch(&heap->blocks, address, time, &heaps->allocation_count, &block))
        return (struct block_use_row){0};
    return (struct block_use_row){block.id, kind_of(heaps, &block), address - block.start};
}

void heaps_finish(struct heaps *heaps)
{
    vec_each (heap, &heaps->of_process)
        if (*heap)
            heaps_end(heaps, (*heap)->process);
    for (uint32_t id = 1; id <= heaps->origins.count; id++) {
        const struct origin_sum *origin = interned(&heaps->origins, struct origin_sum, id);
        store_row(heaps->writer, TABLE_ORIGINS, id,
                  &(struct origin_row){origin->stack, origin->is_pool, origin->blocks, origin->bytes});
    }
}

void heaps_free(struct heaps *heaps)
{
    vec_each (heap, &heaps->of_process)
        free_heap(heap);
    vec_free(&heaps->of_process);
    interner_free(&heaps->origins);
    interner_free(&heaps->kinds);
}
