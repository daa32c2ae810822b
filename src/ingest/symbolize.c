#include "ingest/symbolize.h"

#include "base/parallel.h"
#include "base/parse.h"
#include "ingest/symbol_rows.h"

struct placed_area {
    struct resolution *resolution; /* NULL: it has no variables */
    uint64_t bias;
};

struct symbolizing {
    struct database *database;
    long long base;
    struct arena texts;
    struct finder finder;
    struct preloader *preloader;
    struct stored_binaries binaries;
    VEC(struct resolution *) by_work;
};

static const char *keep_text(struct symbolizing *s, const struct select *rows, int column)
{
    const char *text = select_text(rows, column);
    return text ? arena_text(&s->texts, span_of(text)) : NULL;
}

static struct build_id build_id_of(const char *hex, bool maybe_padded)
{
    struct build_id id = {.maybe_padded = maybe_padded};
    for (uint64_t byte;
         hex && id.size < BUILD_ID_MAX && hex[0] && hex[1] && parse_hex((struct span){hex, 2}, &byte);
         hex += 2)
        id.bytes[id.size++] = (uint8_t)byte;
    return id;
}

static struct error *load_binaries(struct symbolizing *s)
{
    struct select rows = select_rows(
        s->database,
        "SELECT kind, ifnull(path, ''), build_id, build_id_padded, inode, inode_generation, load_addr, "
        "load_size, "
        "reference_symbol, code_offset, symbols_rank FROM _binaries WHERE id " IN_RECORDING " ORDER BY id",
        ID_RANGE(s->base));
    while (select_next(&rows)) {
        struct binary_identity identity = {
            .kind = (enum binary_kind)select_integer(&rows, 0),
            .path = keep_text(s, &rows, 1),
            .build_id = build_id_of(select_text(&rows, 2), select_integer(&rows, 3)),
            .has_inode = !select_is_null(&rows, 4),
            .inode = (uint64_t)select_integer(&rows, 4),
            .inode_generation = (uint64_t)select_integer(&rows, 5),
            .load_address = (uint64_t)select_integer(&rows, 6),
            .load_size = (uint64_t)select_integer(&rows, 7),
            .reference_symbol = keep_text(s, &rows, 8),
            .code_offset = (uint64_t)select_integer(&rows, 9),
        };
        vec_push(&s->binaries,
                 (struct stored_binary){
                     .resolution = {.id = (uint32_t)s->binaries.count + 1, .identity = identity},
                     .stored_rank = (enum symbols_rank)select_integer(&rows, 10)});
    }
    return select_end(&rows);
}

static struct error *load_origin(struct symbolizing *s, int64_t recording_id,
                                 const struct symbol_options *options)
{
    struct recording_origin origin = {0};
    struct select row =
        select_rows(s->database, "SELECT hostname, os_release, recorded_at FROM _recordings WHERE id = %lld",
                    (long long)recording_id);
    if (select_next(&row))
        origin = (struct recording_origin){.hostname = keep_text(s, &row, 0),
                                           .os_release = keep_text(s, &row, 1),
                                           .recorded_at = select_integer(&row, 2)};
    vec_each (binary, &s->binaries)
        if (binary->resolution.identity.kind == BINARY_KERNEL)
            origin.kernel_build_id = binary->resolution.identity.build_id;
    finder_init(&s->finder, options, origin);
    return select_end(&row);
}

static struct resolution *resolution_of(struct symbolizing *s, int64_t binary_id)
{
    return binary_id > 0 && (size_t)binary_id <= s->binaries.count
               ? &s->binaries.items[binary_id - 1].resolution
               : NULL;
}

static struct error *load_requests(struct symbolizing *s)
{
    struct select rows = select_rows(
        s->database,
        "SELECT binary_id, id, is_return, offset FROM _code WHERE id " IN_RECORDING " AND binary_id",
        ID_RANGE(s->base));
    for (struct resolution *r; select_next(&rows);)
        if ((r = resolution_of(s, select_integer(&rows, 0))))
            vec_push(&r->code, (struct code_request){.id = select_id(&rows, 1),
                                                     .is_return = select_integer(&rows, 2),
                                                     .offset = (uint64_t)select_integer(&rows, 3)});
    TRY(select_end(&rows));
    rows = select_rows(s->database,
                       "SELECT binary_id, id, code_addr, code_offset FROM _areas WHERE id " IN_RECORDING
                       " AND binary_id",
                       ID_RANGE(s->base));
    for (struct resolution *r; select_next(&rows);)
        if ((r = resolution_of(s, select_integer(&rows, 0))))
            vec_push(&r->areas, (struct area_request){.id = select_id(&rows, 1),
                                                      .code_address = (uint64_t)select_integer(&rows, 2),
                                                      .code_offset = (uint64_t)select_integer(&rows, 3)});
    return select_end(&rows);
}

static int most_work_first(const void *a, const void *b)
{
    return COMPARE((*(struct resolution *const *)b)->code.count,
                   (*(struct resolution *const *)a)->code.count);
}

static void code_job(void *context, size_t index)
{
    struct symbolizing *s = context;
    resolve_code(s->by_work.items[index], &s->finder, s->preloader);
}

static void data_job(void *context, size_t index)
{
    resolve_data(((struct symbolizing *)context)->by_work.items[index]);
}

/* Only the variables that samples touched are stored, and it takes a pass over the samples to know which. */
static struct error *touch_variables(struct symbolizing *s)
{
    AUTO_VEC VEC(struct placed_area) areas = {0};
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    vec_each (binary, &s->binaries) {
        struct resolution *resolution = &binary->resolution;
        vec_each (area, &resolution->areas) {
            if (!area->is_placed || !resolution->variables.symbols.count)
                continue;
            vec_extend(&areas, (size_t)area->id + 1);
            areas.items[area->id] = (struct placed_area){resolution, area->bias};
            lowest = MIN(lowest, (int64_t)(resolution->variables.symbols.items[0].start + area->bias));
            highest = MAX(highest, (int64_t)(vec_last(&resolution->variables.symbols)->end + area->bias));
        }
    }
    if (!areas.count)
        return NULL;
    struct select rows = select_rows(s->database,
                                     "SELECT area_id, addr FROM _samples WHERE id " IN_RECORDING
                                     " AND addr BETWEEN %lld AND %lld",
                                     ID_RANGE(s->base), (long long)lowest, (long long)highest);
    while (select_next(&rows)) {
        struct placed_area area =
            select_id(&rows, 0) < areas.count ? areas.items[select_id(&rows, 0)] : (struct placed_area){0};
        if (area.resolution)
            touch_data(area.resolution, (uint64_t)select_integer(&rows, 1) - area.bias);
    }
    return select_end(&rows);
}

static void symbolizing_free(struct symbolizing *s)
{
    vec_each (binary, &s->binaries)
        resolution_free(&binary->resolution);
    vec_free(&s->binaries);
    vec_free(&s->by_work);
    finder_deinit(&s->finder);
    arena_free(&s->texts);
}

struct error *symbolize_recording(struct database *database, int64_t recording_id,
                                  const struct symbol_options *options, struct preloader *preloader)
{
    CLEANUP(symbolizing_free)
    struct symbolizing s = {
        .database = database, .base = recording_base(recording_id), .preloader = preloader};
    TRY(load_binaries(&s));
    TRY(load_origin(&s, recording_id, options));
    TRY(load_requests(&s));
    vec_each (binary, &s.binaries)
        vec_push(&s.by_work, &binary->resolution);
    vec_sort(&s.by_work, most_work_first);
    preloader_stop(preloader);
    TRY(run_in_parallel(s.by_work.count, code_job, &s, database->monitor, "naming code"));
    TRY(touch_variables(&s));
    TRY(run_in_parallel(s.by_work.count, data_job, &s, database->monitor, "naming data"));
    return store_symbols(database, s.base, &s.binaries);
}
