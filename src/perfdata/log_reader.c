#include "perfdata/log_reader.h"

#include <unistd.h>

#include "base/file.h"
#include "base/monitor.h"

enum { BUFFER_WORDS = 1 << 12, LONGEST_RECORD = 2 + LOG_MOST_FRAMES, WORD = sizeof(uint64_t) };

struct chunk_reader {
    struct chunk_place place;
    uint64_t offset, end; /* of what is not in the buffer yet */
    uint64_t base_time;
    uint64_t time; /* of the record at `at` */
    uint32_t thread;
    size_t at, count, length; /* in words; `length` is that record's */
    uint32_t stacks[LOG_SLOTS];
    uint64_t words[BUFFER_WORDS];
};

static void end_at(struct log_reader *reader, enum log_state state, uint64_t time)
{
    if (time < reader->valid_until) {
        reader->valid_until = time;
        reader->state = state;
    }
}

static int latest_first(const void *a, const void *b)
{
    return COMPARE(((const struct chunk_place *)b)->time, ((const struct chunk_place *)a)->time);
}

static bool is_sound(const struct log_chunk *chunk, uint64_t room)
{
    uint32_t used = (uint32_t)chunk->used;
    struct log_chunk sound = log_chunk_header(chunk->size, chunk->time, used);
    return chunk->check == sound.check && chunk->used == sound.used && chunk->size >= LOG_HEADER_SIZE &&
           chunk->size <= room && used <= chunk->size && used >= sizeof *chunk && used % WORD == 0;
}

/* A chunk that cannot be found began about when the one before it did, or later. */
static void list_chunks(struct log_reader *reader, int file)
{
    enum { HANDING_OUT_NANOSECONDS = 100000000 };
    struct log_chunk chunk = {0};
    uint64_t length = log_unseal(reader->header.length);
    for (; reader->listed_length < length;
         reader->listed_length += chunk.size, reader->listed_time = chunk.time) {
        uint64_t offset = reader->listed_length;
        uint64_t time = reader->listed_time;
        if (pread(file, &chunk, sizeof chunk, (off_t)offset) != sizeof chunk ||
            !is_sound(&chunk, length - offset)) {
            end_at(reader, LOG_IS_DAMAGED, time - MIN(time, HANDING_OUT_NANOSECONDS));
            break;
        }
        vec_push(&reader->waiting,
                 (struct chunk_place){offset, chunk.size, (uint32_t)chunk.used, chunk.time});
    }
    vec_sort(&reader->waiting, latest_first);
}

/* A record is timed a little before it is written. */
static uint64_t surely_written_until(void)
{
    enum { WRITING_MS = 20 };
    return (uint64_t)(now_ms() - WRITING_MS) * 1000000;
}

static bool read_header(struct log_reader *reader, int file)
{
    struct log_header header = {0};
    if (file < 0 || pread(file, &header, sizeof header, 0) != sizeof header || header.magic != LOG_MAGIC ||
        header.length != log_seal(log_unseal(header.length), NULL, 0)) {
        bool is_blank = !header.magic; /* there was no room even for the header */
        end_at(reader,
               file < 0   ? LOG_IS_MISSING
               : is_blank ? LOG_RAN_OUT_OF_ROOM
                          : LOG_IS_DAMAGED,
               reader->seen_until);
        return false;
    }
    reader->header = header;
    if (header.lost_since)
        end_at(reader, LOG_RAN_OUT_OF_ROOM, header.lost_since);
    if (header.bypassed_since)
        end_at(reader, LOG_WAS_BYPASSED, header.bypassed_since);
    list_chunks(reader, file);
    return true;
}

void log_open(struct log_reader *reader, const char *path)
{
    reader->path = xstrdup(path);
    reader->valid_until = UINT64_MAX;
    reader->listed_length = LOG_HEADER_SIZE;
    uint64_t now = surely_written_until();
    AUTO_CLOSE int file = path ? open_regular_file(path) : -1;
    reader->seen_until = read_header(reader, file) ? now : UINT64_MAX;
}

static void refill(const struct log_reader *reader, struct chunk_reader *chunk)
{
    chunk->count -= chunk->at;
    memmove(chunk->words, chunk->words + chunk->at, chunk->count * WORD);
    chunk->at = 0;
    AUTO_CLOSE int file = open_regular_file(reader->path);
    ssize_t got =
        pread(file, chunk->words + chunk->count,
              MIN((BUFFER_WORDS - chunk->count) * WORD, chunk->end - chunk->offset), (off_t)chunk->offset);
    size_t words = got > 0 ? (size_t)got / WORD : 0;
    chunk->count += words;
    chunk->offset += words * WORD;
}

static enum log_kind kind_of(uint64_t head)
{
    return (enum log_kind)bits_at(head, LOG_KIND_SHIFT, LOG_CHECK_SHIFT - LOG_KIND_SHIFT);
}

/* In words, with its head; 0 if it is cut short or damaged. */
static size_t record_length(const uint64_t *record, size_t available)
{
    enum log_kind kind = available > 1 ? kind_of(*record) : 0;
    bool is_short = kind == LOG_TIME || kind == LOG_THREAD || kind == LOG_HEAP_END || kind == LOG_POOL_END;
    if (!kind || kind > LOG_MAP_MOVE || (kind == LOG_STACK && record[1] > LOG_MOST_FRAMES))
        return 0;
    size_t length = kind == LOG_STACK ? 2 + record[1] : is_short ? 2 : kind == LOG_MAP_MOVE ? 4 : 3;
    return length <= available && log_seal(log_unseal(*record), record + 1, length - 1) == *record ? length
                                                                                                   : 0;
}

/* Steps to the chunk's next record. Fails at its end. */
static bool step(struct log_reader *reader, struct chunk_reader *chunk)
{
    chunk->at += chunk->length;
    chunk->length = 0;
    if (chunk->count - chunk->at < LONGEST_RECORD && chunk->offset < chunk->end)
        refill(reader, chunk);
    if (chunk->at == chunk->count && chunk->offset == chunk->end)
        return false;
    const uint64_t *record = chunk->words + chunk->at;
    chunk->length = record_length(record, chunk->count - chunk->at);
    if (chunk->length && kind_of(*record) == LOG_TIME)
        chunk->base_time = record[1];
    if (!chunk->length || chunk->base_time + (uint32_t)*record < chunk->time) {
        end_at(reader, LOG_IS_DAMAGED, chunk->time);
        return false;
    }
    chunk->time = chunk->base_time + (uint32_t)*record;
    return true;
}

/* At one time an end goes first, since another thread's block may begin right then at its address. */
static bool is_before(const struct chunk_reader *a, const struct chunk_reader *b)
{
    enum log_kind kind = kind_of(a->words[a->at]);
    return a->time < b->time ||
           (a->time == b->time && kind != LOG_HEAP_BEGIN && kind != LOG_MAP_BEGIN && kind != LOG_POOL_BEGIN);
}

static void place_from_top(struct log_reader *reader, struct chunk_reader *chunk)
{
    struct chunk_reader **heap = reader->active.items;
    size_t at = 0;
    for (size_t child = 1; child < reader->active.count; at = child, child = 2 * at + 1) {
        child += child + 1 < reader->active.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], chunk))
            break;
        heap[at] = heap[child];
    }
    heap[at] = chunk;
}

static bool has_room(struct chunk_place place)
{
    return place.used + LOG_MOST_WORDS * sizeof(uint64_t) <= place.size;
}

/* There is room for it in `idle`. */
static void set_aside(struct log_reader *reader, struct chunk_reader *chunk)
{
    if (has_room(chunk->place) && reader->seen_until != UINT64_MAX && chunk->at == chunk->count)
        vec_push(&reader->idle, chunk);
    else
        free(chunk);
}

/* There is room for it in `active`. */
static void activate(struct log_reader *reader, struct chunk_reader *chunk)
{
    if (!step(reader, chunk)) {
        set_aside(reader, chunk);
        return;
    }
    struct chunk_reader **heap = reader->active.items;
    size_t at = reader->active.count++;
    for (; at && is_before(chunk, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = chunk;
}

static void start_chunk(struct log_reader *reader, struct chunk_place place)
{
    size_t most = reader->active.count + reader->idle.count + 1;
    vec_reserve(&reader->active, most);
    vec_reserve(&reader->idle, most);
    struct chunk_reader *chunk = xcalloc(1, sizeof *chunk);
    chunk->place = place;
    chunk->offset = place.offset + sizeof(struct log_chunk);
    chunk->end = place.offset + place.used;
    chunk->base_time = chunk->time = place.time;
    activate(reader, chunk);
}

/* Returns where its records end now. */
static uint64_t measure_again(struct chunk_place *place, int file)
{
    struct log_chunk chunk;
    if (has_room(*place) && pread(file, &chunk, sizeof chunk, (off_t)place->offset) == sizeof chunk &&
        is_sound(&chunk, place->size))
        place->used = MAX(place->used, (uint32_t)chunk.used);
    return place->offset + place->used;
}

/* A time that has not come yet is of another boot, or asks for all the rest. Neither needs a further look. */
static void look_again(struct log_reader *reader, uint64_t time)
{
    enum { MOST_LEAD = 1000000000 };
    uint64_t now = surely_written_until();
    AUTO_CLOSE int file = open_regular_file(reader->path);
    bool is_readable = read_header(reader, file);
    reader->seen_until = is_readable && time < now + MOST_LEAD ? now : UINT64_MAX;
    vec_each (place, &reader->waiting)
        measure_again(place, file);
    vec_each (chunk, &reader->active)
        (*chunk)->end = measure_again(&(*chunk)->place, file);
    size_t count = reader->idle.count;
    reader->idle.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct chunk_reader *chunk = reader->idle.items[i];
        chunk->end = measure_again(&chunk->place, file);
        activate(reader, chunk);
    }
}

static struct log_event take_record(const struct log_reader *reader, struct chunk_reader *chunk)
{
    const uint64_t *record = chunk->words + chunk->at;
    enum log_kind kind = kind_of(*record);
    uint32_t *stack = &chunk->stacks[(*record >> LOG_SLOT_SHIFT) % LOG_SLOTS];
    if (kind == LOG_THREAD)
        chunk->thread = (uint32_t)record[1];
    if (kind == LOG_STACK)
        *stack = reader->name_stack(reader->context, record + 2, record[1]);
    return kind <= LOG_STACK ? (struct log_event){0}
                             : (struct log_event){kind,
                                                  chunk->time,
                                                  record[1],
                                                  chunk->length > 2 ? record[2] : 0,
                                                  chunk->thread,
                                                  *stack,
                                                  chunk->length > 3 ? record[3] : 0};
}

struct log_event log_next(struct log_reader *reader, uint64_t time)
{
    if (time > reader->seen_until && time != reader->looked_for)
        look_again(reader, reader->looked_for = time);
    for (struct log_event event = {0};;) {
        uint64_t next = reader->active.count ? reader->active.items[0]->time : UINT64_MAX;
        if (reader->waiting.count && vec_last(&reader->waiting)->time <= MIN(next, time)) {
            start_chunk(reader, reader->waiting.items[--reader->waiting.count]);
            continue;
        }
        if (next > time || next >= reader->valid_until)
            return event;
        struct chunk_reader *chunk = reader->active.items[0];
        event = take_record(reader, chunk);
        if (!step(reader, chunk)) {
            set_aside(reader, chunk);
            chunk = reader->active.items[--reader->active.count];
        }
        if (reader->active.count)
            place_from_top(reader, chunk);
        if (event.kind)
            return event;
    }
}

void log_close(struct log_reader *reader)
{
    vec_each (chunk, &reader->active)
        free(*chunk);
    vec_each (chunk, &reader->idle)
        free(*chunk);
    vec_free(&reader->idle);
    vec_free(&reader->active);
    vec_free(&reader->waiting);
    free(reader->path);
    *reader = (struct log_reader){0};
}
