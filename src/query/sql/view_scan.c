#include "query/sql/view_scan.h"

#include "query/sql/runs.h"

/* Each takes some megabytes. */
enum { MOST_READERS = 8, MOST_SORTERS = 4 };
enum { PIECES_PER_RUN = 16 };
/* With more, a recording's tables are dropped once it has been read, unless the scan is started again. */
enum { MOST_KEPT_RECORDINGS = 2 };

struct view_scan {
    struct view_window window; /* first, so that it leads to the rest */
    const struct view_plan *plan;
    const struct column_tests *tests;
    struct session session; /* its own, so that no lens shapes it; the database is borrowed */
    VEC(struct view_source) sources;
    size_t starts, next_source;
    struct view_source *source;
    struct id_range left; /* of that source */
    pthread_mutex_t connection;
    struct view_reader *readers[MOST_READERS];

    /* For streaming. */
    size_t wave_size, in_wave;
    size_t strides[MOST_VIEW_COLUMNS]; /* how many rows of a column were last worked out together */

    /* For sorting. */
    VEC(struct id_range) stretches;
    uint32_t earlier_stretches;
    struct collector *collectors[MOST_SORTERS];
    struct runs runs;
    struct merging merging;
    size_t given;
    uint32_t all_rows[BLOCK_ROWS];
};

static bool is_sorted(const struct view_scan *scan)
{
    return scan->plan->order.count || scan->plan->drops_repeats;
}

static struct view_window *open_scan(struct database *database, const struct view_plan *plan)
{
    struct view_scan *scan = xcalloc(1, sizeof *scan);
    scan->plan = plan;
    scan->session.database = database;
    scan->window.texts = &scan->session.texts;
    for (uint32_t row = 0; row < BLOCK_ROWS; row++)
        scan->all_rows[row] = row;
    return &scan->window;
}

static int by_recording_id(const void *a, const void *b)
{
    return COMPARE(((const struct view_source *)a)->dataset->tables.recording->id,
                   ((const struct view_source *)b)->dataset->tables.recording->id);
}

static struct error *list_sources(struct view_scan *scan)
{
    TRY(session_load(&scan->session));
    for (size_t i = 0; i < scan->session.recordings.count; i++)
        vec_push(&scan->sources, (struct view_source){.dataset = &scan->session.datasets[i]});
    vec_sort(&scan->sources, by_recording_id);
    for (size_t i = 0; i < scan->plan->columns.count; i++)
        scan->window.columns[i].words = xmalloc(BATCH_ROWS * sizeof(uint64_t));
    return NULL;
}

static struct view_reader *reader_at(struct view_scan *scan, size_t number)
{
    if (!scan->readers[number]) {
        struct view_reader *reader = scan->readers[number] = xcalloc(1, sizeof *reader);
        reader->plan = scan->plan;
        reader->tests = scan->tests;
        reader->connection = &scan->connection;
        view_reader_note_tests(reader);
    }
    return scan->readers[number];
}

/* Goes on to the next recording that may have rows. At the end, no ids are left. */
static struct error *next_source(struct view_scan *scan)
{
    for (scan->left = (struct id_range){1, 0};
         scan->left.first > scan->left.last && scan->next_source < scan->sources.count;) {
        struct view_source *source = &scan->sources.items[scan->next_source++];
        scan->left = ids_to_read(source, scan->plan, scan->tests);
        if (scan->left.first > scan->left.last)
            continue;
        if (scan->source && scan->starts == 1 && scan->sources.count > MOST_KEPT_RECORDINGS)
            source_release(scan->source, scan->plan);
        scan->source = source;
        TRY(source_prepare(source, scan->plan));
        scan->left.last = MIN(scan->left.last, source->last_id);
    }
    return NULL;
}

static struct error *read_first_batch(void *context, size_t number, size_t worker)
{
    (void)worker;
    return view_reader_next(((struct view_scan *)context)->readers[number]);
}

/* Waves start small, since SQLite may want only the first rows. */
static struct error *read_wave(struct view_scan *scan)
{
    TRY(scan->left.first > scan->left.last ? next_source(scan) : NULL);
    size_t most = MIN(2 * scan->wave_size ?: 1, MOST_READERS);
    for (scan->in_wave = scan->wave_size = 0; scan->wave_size < most && scan->left.first <= scan->left.last;)
        view_reader_aim(reader_at(scan, scan->wave_size++), scan->source,
                        take_pieces(&scan->left, scan->plan->view, 1));
    if (scan->wave_size <= 1)
        return scan->wave_size ? view_reader_next(scan->readers[0]) : NULL;
    return run_in_parallel(&(struct parallel_work){scan->wave_size, MOST_READERS, read_first_batch, scan,
                                                   database_monitor(scan->session.database), NULL});
}

/* Shows the batch of the reader at hand, or else the next that has rows. */
static struct error *show_batch(struct view_scan *scan)
{
    scan->window.at = scan->window.count = 0;
    while (scan->in_wave == scan->wave_size || !scan->readers[scan->in_wave]->batch.count) {
        if (++scan->in_wave < scan->wave_size)
            continue;
        TRY(read_wave(scan));
        if (!scan->wave_size)
            return NULL;
    }
    scan->window.rows = scan->readers[scan->in_wave]->batch.rows;
    scan->window.count = scan->readers[scan->in_wave]->batch.count;
    for (size_t i = 0; i < scan->plan->columns.count; i++)
        scan->window.columns[i].end = 0;
    return NULL;
}

/* A column that is asked for in most rows is worked out far ahead, and one that is seldom asked for is not.
 */
static void derive(struct view_window *window, size_t column)
{
    enum { NEAR_ROWS = 16, MOST_ROWS = 2048 };
    struct view_scan *scan = (struct view_scan *)window;
    struct view_reader *reader = scan->readers[scan->in_wave];
    size_t *stride = &scan->strides[column];
    *stride = window->at - window->columns[column].end < NEAR_ROWS ? MIN(2 * *stride + 1, MOST_ROWS) : 1;
    reader->batch.rows = window->rows + window->at;
    reader->batch.count = MIN(*stride, window->count - window->at);
    view_reader_column(reader, column, &reader->batch, window->columns[column].words);
    window->columns[column].end = window->at + reader->batch.count;
}

static int64_t row_id(const struct view_window *window)
{
    enum { DEPTH_BITS = 16 };
    const struct view_scan *scan = (const struct view_scan *)window;
    const struct view_reader *reader = scan->readers[scan->in_wave];
    const struct batch *batch = &reader->batch;
    uint32_t row = window->rows[window->at];
    uint64_t id = reader->frames
                      ? batch->fields[FIELD(stack)][row] << DEPTH_BITS ^ batch->fields[FIELD_POSITION][row]
                      : (uint32_t)batch->position + row;
    return (int64_t)(id * scan->sources.count + (size_t)(scan->source - scan->sources.items));
}

static struct error *collect_stretch(void *context, size_t number, size_t worker)
{
    struct view_scan *scan = context;
    struct view_reader *reader = reader_at(scan, worker);
    scan->collectors[worker] = scan->collectors[worker] ?: collector_create(&scan->runs);
    view_reader_aim(reader, scan->source, scan->stretches.items[number]);
    return collect_runs(scan->collectors[worker], reader, scan->earlier_stretches + (uint32_t)number);
}

static void destroy_collectors(struct view_scan *scan)
{
    for (size_t i = 0; i < MOST_SORTERS; i++)
        collector_destroy(&scan->collectors[i]);
}

static struct error *sort_rows(struct view_scan *scan, size_t first_rows)
{
    merging_free(&scan->merging);
    runs_free(&scan->runs);
    runs_init(&scan->runs, scan->plan, &scan->session.texts, first_rows);
    scan->next_source = scan->earlier_stretches = 0;
    for (;;) {
        TRY(next_source(scan));
        /* The longer a stretch, the more of its rows repeat. */
        size_t pieces = scan->plan->drops_repeats
                            ? (scan->left.last - scan->left.first) / BATCH_ROWS / MOST_SORTERS + 1
                            : 0;
        for (scan->stretches.count = 0; scan->left.first <= scan->left.last;)
            vec_push(&scan->stretches,
                     take_pieces(&scan->left, scan->plan->view, MAX(pieces, PIECES_PER_RUN)));
        if (!scan->stretches.count)
            break;
        TRY(run_in_parallel(&(struct parallel_work){scan->stretches.count, MOST_SORTERS, collect_stretch,
                                                    scan, database_monitor(scan->session.database), NULL}));
        scan->earlier_stretches += (uint32_t)scan->stretches.count;
    }
    destroy_collectors(scan);
    return merging_start(&scan->merging, &scan->runs);
}

static struct error *show_sorted(struct view_scan *scan)
{
    struct view_window *window = &scan->window;
    if (scan->given &&
        scan->given == scan->runs.first_rows) { /* SQLite dropped some, and wants more after all */
        TRY(sort_rows(scan, 0));
        for (size_t left = scan->given; left; left -= window->count ?: left)
            TRY(merge_rows(&scan->merging, MIN(left, BLOCK_ROWS), window));
    }
    TRY(merge_rows(&scan->merging, MIN((scan->runs.first_rows ?: SIZE_MAX) - scan->given, BLOCK_ROWS),
                   window));
    scan->given += window->count;
    window->at = 0;
    window->rows = scan->all_rows;
    for (size_t i = 0; i < scan->plan->columns.count; i++)
        window->columns[i].end = window->count;
    return NULL;
}

static struct error *start(struct view_window *window, const struct column_tests *tests)
{
    struct view_scan *scan = (struct view_scan *)window;
    scan->tests = tests;
    TRY(scan->starts++ ? NULL : list_sources(scan));
    for (size_t i = 0; i < MOST_READERS; i++)
        if (scan->readers[i])
            view_reader_note_tests(scan->readers[i]);
    scan->next_source = scan->wave_size = scan->in_wave = scan->given = 0;
    scan->left = (struct id_range){1, 0};
    if (!is_sorted(scan))
        return show_batch(scan);
    TRY(sort_rows(scan, scan->plan->first_rows));
    return show_sorted(scan);
}

static struct error *advance(struct view_window *window)
{
    struct view_scan *scan = (struct view_scan *)window;
    if (is_sorted(scan))
        return show_sorted(scan);
    TRY(view_reader_next(scan->readers[scan->in_wave]));
    return show_batch(scan);
}

static void close_scan(struct view_window *window)
{
    struct view_scan *scan = (struct view_scan *)window;
    destroy_collectors(scan);
    merging_free(&scan->merging);
    runs_free(&scan->runs);
    for (size_t i = 0; i < MOST_READERS; i++) {
        if (scan->readers[i])
            view_reader_free(scan->readers[i]);
        free(scan->readers[i]);
    }
    vec_each (source, &scan->sources)
        source_release(source, scan->plan);
    for (size_t i = 0; i < scan->plan->columns.count; i++)
        free(window->columns[i].words);
    vec_free(&scan->sources);
    vec_free(&scan->stretches);
    session_return(&scan->session);
    free(scan);
}

const struct view_server view_scans = {open_scan, start, advance, derive, row_id, close_scan};
