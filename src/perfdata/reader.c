#include "perfdata/reader.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/parse.h"
#include "perfdata/identify.h"

/* How many records are read from one file of a directory before the one that lags most gets its turn. */
enum { BURST_RECORDS = 64 };

static struct error *add_source(struct reader *reader, const char *path, const struct monitor *monitor)
{
    vec_push(&reader->sources, (struct source){.path = xstrdup(path)});
    return input_open(path, monitor, &vec_last(&reader->sources)->input);
}

static int is_thread_file(const struct dirent *entry)
{
    uint64_t number;
    return starts_with(entry->d_name, "data.") &&
           parse_unsigned(span_of(entry->d_name + strlen("data.")), &number);
}

static struct error *add_thread_file(struct reader *reader, const char *folder, const char *name,
                                     const struct monitor *monitor)
{
    AUTO_FREE char *path = xformat("%s/%s", folder, name);
    TRY(error_prefix(add_source(reader, path, monitor), name));
    struct source *source = vec_last(&reader->sources);
    source->stream = record_stream_over(source->input, reader->header.big_endian, UINT64_MAX);
    return NULL;
}

static struct error *add_thread_files(struct reader *reader, const char *header_path,
                                      const struct monitor *monitor)
{
    AUTO_FREE char *folder = folder_of(header_path);
    AUTO_FREE struct dirent **entries = NULL;
    struct error *error = NULL;
    int count = strcmp(base_name(header_path), "data") == 0
                    ? scandir(folder, &entries, is_thread_file, versionsort)
                    : 0;
    if (count <= 0)
        return failure(
            "it is only the header of a `perf record --threads` recording. Name the whole directory");
    AUTO_FREE char *last = xformat("data.%d", count - 1);
    if (strcmp(entries[count - 1]->d_name, last) != 0)
        diagnose_with(reader->diagnostics, DIAGNOSTIC_DAMAGED_DATA,
                      "a file data.N of the directory is missing");
    for (int i = 0; i < count; i++) {
        if (!error)
            error = add_thread_file(reader, folder, entries[i]->d_name, monitor);
        free(entries[i]);
    }
    return error;
}

struct error *reader_open(struct reader *reader, const char *path, struct diagnostics *diagnostics,
                          const struct monitor *monitor)
{
    *reader = (struct reader){.real_path = strcmp(path, "-") == 0 ? NULL : realpath(path, NULL),
                              .diagnostics = diagnostics};
    struct stat status;
    bool is_folder = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    AUTO_FREE char *header_path = xformat(is_folder ? "%s/data" : "%s", path);
    if (is_folder && access(header_path, F_OK) != 0)
        return failure(
            "it is a folder, and not one that `perf record --threads` wrote. Name a perf.data file");
    TRY(add_source(reader, header_path, monitor));
    struct source *source = &reader->sources.items[0];
    TRY(header_read(&reader->header, source->input, diagnostics));
    source->stream = record_stream_over(source->input, reader->header.big_endian, reader->header.data_end);
    return reader->header.features.directory ? add_thread_files(reader, header_path, monitor) : NULL;
}

static void choose_source(struct reader *reader)
{
    reader->current = NULL;
    vec_each (source, &reader->sources)
        if (!source->ended && (!reader->current || source->latest_time < reader->current->latest_time))
            reader->current = source;
    reader->burst = BURST_RECORDS;
    reader->ended = !reader->current;
}

/* A record that has no time stays behind those before it. */
static inline uint64_t time_of(const struct reader *reader, const struct timed_record *timed)
{
    const struct event *event = timed->event;
    uint8_t position =
        timed->record.type == RECORD_SAMPLE ? event->sample_layout.time : event->trailer_layout.time;
    struct cursor word = record_word(&timed->record, position);
    uint64_t time = cursor_u64(&word);
    return word.overrun || time >= FIRST_MADE_UP_TIME ? reader->order.latest : time;
}

static inline void queue_kernel_record(struct reader *reader, struct record record)
{
    if (record.type > RECORD_LAST_OF_KERNEL) {
        diagnose_with(reader->diagnostics, DIAGNOSTIC_UNKNOWN_RECORD, "first: type %" PRIu32, record.type);
        return;
    }
    struct timed_record timed = {record, events_of_record(&reader->header.events, &record), 0};
    if (!timed.event) {
        diagnose(reader->diagnostics, DIAGNOSTIC_UNKNOWN_EVENT, record.type == RECORD_SAMPLE);
        if (record.type == RECORD_SAMPLE)
            return;
    } else {
        timed.time = time_of(reader, &timed);
    }
    /* Time 0 is that of the records which perf makes up for what already ran. */
    diagnose(reader->diagnostics, DIAGNOSTIC_OUT_OF_ORDER, timed.time && timed.time < reader->delivered_time);
    reader->current->latest_time = MAX(reader->current->latest_time, timed.time);
    time_order_push(&reader->order, &timed);
}

static inline struct error *read_record(struct reader *reader)
{
    struct record record;
    TRY(record_stream_next(&reader->current->stream, &record));
    if (!record.type)
        reader->current->ended = true;
    else if (record.type < RECORD_FIRST_OF_PERF)
        queue_kernel_record(reader, record);
    else if (record.type != RECORD_FINISHED_ROUND)
        return header_add_record(&reader->header, record, reader->diagnostics);
    else if (reader->sources.count == 1)
        time_order_end_round(&reader->order);
    return NULL;
}

static struct error *end_at_damage(struct reader *reader, struct error *error)
{
    if (error->kind != ERROR_DAMAGED)
        return error;
    struct source *source = reader->current;
    bool several = reader->sources.count > 1;
    diagnose_with(reader->diagnostics, DIAGNOSTIC_DAMAGED_DATA, "%s%sat offset %" PRIu64 ": %s",
                  several ? base_name(source->path) : "", several ? " " : "", source->stream.offset,
                  error->message);
    source->ended = true;
    error_free(error);
    return NULL;
}

struct error *reader_next(struct reader *reader, struct timed_record *record)
{
    while (!time_order_pop(&reader->order, reader->ended, record)) {
        if (reader->ended) {
            record->record.type = 0;
            return reader->header.events.list.count ? NULL : cut_before_events();
        }
        if (!reader->burst-- || reader->current->ended) {
            choose_source(reader);
            continue;
        }
        struct error *error = read_record(reader);
        if (error)
            TRY(end_at_damage(reader, error));
    }
    reader->delivered_time = MAX(reader->delivered_time, record->time);
    return NULL;
}

struct error *reader_digest(struct reader *reader, struct text *digest)
{
    AUTO_FREE struct digest *parts = xcalloc(reader->sources.count, sizeof *parts);
    for (size_t i = 0; i < reader->sources.count; i++)
        TRY(input_digest(reader->sources.items[i].input, &parts[i]));
    if (reader->sources.count > 1) {
        XXH128_canonical_t whole;
        XXH128_canonicalFromHash(&whole, XXH3_128bits(parts, reader->sources.count * sizeof *parts));
        memcpy(parts->bytes, whole.digest, sizeof parts->bytes);
    }
    text_add_hex(digest, parts->bytes, sizeof parts->bytes);
    return NULL;
}

struct input_facts reader_facts(const struct reader *reader)
{
    struct input_facts sum = {0};
    vec_each (source, &reader->sources) {
        struct input_facts facts = input_facts(source->input);
        sum.size += facts.size;
        sum.position += facts.position;
        sum.modified_at = MAX(sum.modified_at, facts.modified_at);
    }
    return sum;
}

int64_t reader_recorded_at(const struct reader *reader)
{
    const struct features *features = &reader->header.features;
    struct input_facts facts = reader_facts(reader);
    int64_t by_file = facts.size ? facts.modified_at : time(NULL);
    if (!features->has_wall_clock || !reader->ended)
        return by_file;
    /* A copy has a later date than the recording, so the recording's own clock is the better witness. */
    int64_t by_clock =
        (int64_t)(reader->order.latest + (uint64_t)features->wall_clock_offset) / 1000000000 + 1;
    return MIN(by_file, by_clock);
}

void reader_close(struct reader *reader)
{
    vec_each (source, &reader->sources) {
        record_stream_deinit(&source->stream);
        input_close(source->input);
        free(source->path);
    }
    free(reader->real_path);
    vec_free(&reader->sources);
    time_order_free(&reader->order);
    header_free(&reader->header);
}
