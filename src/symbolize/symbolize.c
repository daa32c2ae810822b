#include "symbolize/symbolize.h"

#include "base/parallel.h"
#include "base/parse.h"
#include "code/moved_text.h"
#include "symbolize/block_names.h"
#include "symbolize/late_blame.h"
#include "symbolize/touched_data.h"

/* A worker holds a binary's DWARF in memory, and an open binary its symbols. */
enum { MOST_WORKERS = 4, MOST_KEPT_OPEN = 32 };

struct symbolizing {
    struct table_source source;
    struct string_pool texts;
    struct recording_row recording;
    struct finder finder;
    struct preloader *preloader;
    struct stored_binaries binaries;
    VEC(struct resolution *) by_work;
    pthread_mutex_t large_dwarf; /* one at a time */
};

static struct build_id build_id_of(const char *hex, bool maybe_padded)
{
    struct build_id id = {.maybe_padded = maybe_padded};
    for (uint64_t byte;
         hex && id.size < BUILD_ID_MAX && hex[0] && hex[1] && parse_hex((struct span){hex, 2}, &byte);
         hex += 2)
        id.bytes[id.size++] = (uint8_t)byte;
    return id;
}

static void add_binary(void *context, uint32_t id, const void *stored)
{
    struct symbolizing *s = context;
    const struct binary_row *row = stored;
    struct binary_identity identity = {
        .kind = (enum binary_kind)row->kind,
        .path = row->path ? row->path : "",
        .build_id = build_id_of(row->build_id, row->build_id_padded),
        .has_inode = row->inode != UNKNOWN,
        .inode = known_or(row->inode, 0),
        .inode_generation = row->inode_generation,
        .load_address = row->load_addr,
        .load_size = row->load_size,
        .reference_symbol = row->reference_symbol,
        .code_offset = row->code_offset,
        .pid = (int32_t)row->pid,
        .parent_pid = (int32_t)row->parent_pid,
    };
    vec_push(&s->binaries,
             (struct stored_binary){.resolution = {.id = id, .identity = identity}, .stored = *row});
}

static void find_recording(void *context, uint32_t id, const void *row)
{
    struct symbolizing *s = context;
    if (id == s->source.recording_id)
        s->recording = *(const struct recording_row *)row;
}

static void start_finder(struct symbolizing *s, const struct symbol_options *options)
{
    struct recording_origin origin = {.path = same_text(s->recording.path, "-") ? NULL : s->recording.path,
                                      .hostname = s->recording.hostname,
                                      .os_release = s->recording.os_release,
                                      .cpuid = s->recording.cpuid,
                                      .recorded_at = (int64_t)s->recording.recorded_at};
    vec_each (binary, &s->binaries)
        if (binary->resolution.identity.kind == BINARY_KERNEL)
            origin.kernel = binary->resolution.identity;
    finder_init(&s->finder, options, origin);
}

static struct resolution *resolution_of(struct symbolizing *s, uint32_t binary)
{
    return binary && binary <= s->binaries.count ? &s->binaries.items[binary - 1].resolution : NULL;
}

static void add_code(void *context, uint32_t id, const void *stored)
{
    const struct code_row *row = stored;
    struct resolution *r = resolution_of(context, row->binary);
    if (r)
        vec_push(&r->code,
                 (struct code_request){.id = id, .is_return = row->is_return, .offset = row->offset});
}

static void add_area(void *context, uint32_t id, const void *stored)
{
    const struct area_row *row = stored;
    struct resolution *r = resolution_of(context, row->binary);
    if (r)
        vec_push(&r->areas, (struct area_request){
                                .id = id, .code_address = row->code_addr, .code_offset = row->code_offset});
}

static int most_work_first(const void *a, const void *b)
{
    return COMPARE((*(struct resolution *const *)b)->code.count,
                   (*(struct resolution *const *)a)->code.count);
}

struct finishing {
    struct stored_binary *binary;
    Dwarf *of_data;
};

static struct error *name_lines_or_data(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct finishing *f = context;
    struct resolution *r = &f->binary->resolution;
    if (index) {
        find_data_names(&r->image, f->of_data, &r->variables, &f->binary->data);
    } else {
        resolve_lines(r);
        take_function_lines(r, &f->binary->functions);
    }
    return NULL;
}

/* Large DWARF is read by two threads, since no other binary keeps the cores busy for so long. */
static struct error *finish_binary(struct stored_binary *binary)
{
    struct resolution *r = &binary->resolution;
    struct elf_file *described = r->rank >= RANK_TYPES ? image_dwarf_file(&r->image) : NULL;
    bool has_data = described && (binary->data.variables.count || binary->data.queries.count ||
                                  binary->data.allocating.count);
    bool is_shared = has_large_dwarf(&r->image);
    copy_sampled_functions(r, &binary->functions);
    struct finishing f = {binary,
                          has_data ? (is_shared ? elf_file_second_dwarf : elf_file_dwarf)(described) : NULL};
    TRY(run_in_parallel(&(struct parallel_work){1 + has_data, 1 + is_shared, name_lines_or_data, &f,
                                                &(struct monitor){0}, NULL}));
    image_close(&r->image);
    return NULL;
}

/* Which data to name is known only once all code has its addresses. DWARF waits until then, to be read once.
 */
static struct error *symbols_job(void *context, size_t index, size_t worker)
{
    (void)worker;
    struct symbolizing *s = context;
    struct stored_binary *binary = (struct stored_binary *)s->by_work.items[index];
    resolve_binary(&binary->resolution, &s->finder, s->preloader);
    if (binary->resolution.identity.kind == BINARY_MOVED)
        verify_moved_text(&binary->resolution, &s->finder);
    resolve_code(&binary->resolution);
    if (binary->resolution.rank < RANK_TYPES)
        return finish_binary(binary);
    if (index >= MOST_KEPT_OPEN)
        image_close(&binary->resolution.image);
    return NULL;
}

static struct error *dwarf_job(void *context, size_t index, size_t worker)
{
    (void)worker;
    struct symbolizing *s = context;
    struct stored_binary *binary = (struct stored_binary *)s->by_work.items[index];
    struct resolution *r = &binary->resolution;
    if (r->rank < RANK_TYPES)
        return NULL;
    if (index >= MOST_KEPT_OPEN)
        image_open(&r->image, &s->finder, &r->identity);
    pthread_mutex_t unshared = PTHREAD_MUTEX_INITIALIZER;
    HOLD_LOCK(has_large_dwarf(&r->image) ? &s->large_dwarf : &unshared);
    return finish_binary(binary);
}

/* The names that are stored stay, so nothing else would tell that the user's file was of no use. */
static void warn_of_refused_kernel(const struct symbolizing *s, const struct monitor *monitor)
{
    const char *given =
        s->finder.options->kallsyms ? s->finder.options->kallsyms : s->finder.options->vmlinux;
    vec_each (binary, &s->binaries) {
        const struct resolution *r = &binary->resolution;
        if (given && r->identity.kind == BINARY_KERNEL && binary->stored.symbols_rank && r->problem)
            monitor_tell(monitor, WARNING("symbols_unused", NAMED("path", given)), "%s: %s.", given,
                         r->problem);
    }
}

static void symbolizing_free(struct symbolizing *s)
{
    vec_each (binary, &s->binaries) {
        resolution_free(&binary->resolution);
        data_names_free(&binary->data);
        sampled_functions_free(&binary->functions);
    }
    vec_free(&s->binaries);
    vec_free(&s->by_work);
    finder_deinit(&s->finder);
    string_pool_free(&s->texts);
}

static struct error *start(struct symbolizing *s, const struct symbol_options *options)
{
    TRY(store_visit(s->source, TABLE_RECORDINGS, find_recording, s));
    TRY(store_visit(s->source, TABLE_BINARIES, add_binary, s));
    start_finder(s, options);
    return NULL;
}

struct error *symbolize_again(struct database *database, uint32_t recording_id,
                              const struct symbol_options *options)
{
    CLEANUP(symbolizing_free) struct symbolizing s = {.source = {database, recording_id, &s.texts}};
    TRY(start(&s, options));
    TRY(blame_stored_samples(s.source, &s.recording, &s.finder, &s.binaries));
    return symbolize_recording(database, recording_id, options, NULL);
}

struct error *symbolize_recording(struct database *database, uint32_t recording_id,
                                  const struct symbol_options *options, struct preloader *preloader)
{
    CLEANUP(symbolizing_free)
    struct symbolizing s = {.source = {database, recording_id, &s.texts},
                            .preloader = preloader,
                            .large_dwarf = PTHREAD_MUTEX_INITIALIZER};
    TRY(start(&s, options));
    TRY(store_visit(s.source, TABLE_CODE, add_code, &s));
    TRY(store_visit(s.source, TABLE_AREAS, add_area, &s));
    vec_each (binary, &s.binaries)
        vec_push(&s.by_work, &binary->resolution);
    vec_sort(&s.by_work, most_work_first);
    preloader_stop(preloader);
    const struct monitor *monitor = database_monitor(database);
    TRY(run_in_parallel(
        &(struct parallel_work){s.by_work.count, MOST_WORKERS, symbols_job, &s, monitor, "naming code"}));
    TRY(find_touched_data(s.source, &s.recording, &s.binaries));
    TRY(run_in_parallel(&(struct parallel_work){s.by_work.count, MOST_WORKERS, dwarf_job, &s, monitor,
                                                "naming lines and data"}));
    warn_of_refused_kernel(&s, monitor);
    TRY(store_symbols(database, recording_id, &s.binaries));
    return name_blocks(database, &s.recording);
}
