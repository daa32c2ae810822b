/*
 * A log of allocations, played into live blocks. A mutation would never get past the log's checks, so the
 * input has none: they are added here, and then the log is damaged.
 *
 *     u16 place, u8 bits to flip there, u8 flags (1: cut the log there; 2: it ran out of room at that time)
 *     for each chunk: u16 time, u16 count, and so many words of records
 *
 * The place counts the bytes that are in use.
 */
#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/file.h"
#include "ingest/heap/live_blocks.h"
#include "perfdata/log_reader.h"

enum { MOST_CHUNKS = 8, MOST_WORDS = 1 << 12, CUTS = 1, RAN_OUT = 2 };

struct damage {
    size_t place;
    uint8_t bits, flags;
    off_t cut_at;
};

static void write_part(int file, off_t offset, void *bytes, size_t size, struct damage *damage)
{
    if (damage->place < size) {
        ((uint8_t *)bytes)[damage->place] ^= damage->bits;
        damage->cut_at = offset + (off_t)damage->place;
    }
    damage->place -= size;
    REQUIRE(pwrite(file, bytes, size, offset) == (ssize_t)size);
}

static void seal_records(uint64_t *words, size_t count)
{
    for (size_t at = 0, length; at + 1 < count; at += length) {
        uint64_t kind = words[at] >> LOG_KIND_SHIFT & 15;
        bool is_short = kind <= LOG_THREAD || kind == LOG_HEAP_END || kind == LOG_POOL_END;
        size_t usual = kind == LOG_MAP_MOVE ? 4 : 3U - is_short;
        length = MIN(count - at, kind == LOG_STACK ? 2 + words[at + 1] % 128 : usual);
        words[at] = log_seal(log_unseal(words[at]), words + at + 1, length - 1);
    }
}

static void write_log(const char *path, struct cursor input)
{
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct damage damage = {.place = cursor_u16(&input)};
    damage.bits = cursor_u8(&input);
    damage.flags = cursor_u8(&input);
    struct log_header header = {LOG_MAGIC, .lost_since = damage.flags & RAN_OUT ? damage.place : 0};
    off_t offset = LOG_HEADER_SIZE;
    for (int i = 0; i < MOST_CHUNKS && cursor_left(&input); i++, offset += LOG_HEADER_SIZE) {
        uint64_t words[MOST_WORDS];
        uint64_t time = cursor_u16(&input);
        size_t count = cursor_u16(&input) % MOST_WORDS;
        count = MIN(count, cursor_left(&input) / sizeof *words);
        for (size_t word = 0; word < count; word++)
            words[word] = cursor_u64(&input);
        seal_records(words, count);
        struct log_chunk chunk =
            log_chunk_header(LOG_HEADER_SIZE, time, (uint32_t)(sizeof chunk + count * sizeof *words));
        write_part(file, offset, &chunk, sizeof chunk, &damage);
        write_part(file, offset + (off_t)sizeof chunk, words, count * sizeof *words, &damage);
    }
    header.length = log_seal((uint64_t)offset, NULL, 0);
    write_part(file, 0, &header, sizeof header, &damage);
    REQUIRE(!(damage.flags & CUTS) || ftruncate(file, damage.cut_at) == 0);
}

static uint32_t name_stack(void *context, const uint64_t *frames, size_t count)
{
    (void)context;
    REQUIRE(count <= LOG_MOST_FRAMES);
    touch(frames, count * sizeof *frames);
    return 1;
}

static void count_retired(void *count, const struct block *block, uint64_t end_time)
{
    REQUIRE(block->id && (!end_time || end_time >= block->time));
    ++*(uint32_t *)count;
}

static void apply(struct live_blocks *blocks, const struct log_event *event)
{
    enum log_kind kind = event->kind;
    enum block_layer layer = kind <= LOG_HEAP_END    ? LAYER_HEAP
                             : kind <= LOG_MAP_CLEAR ? LAYER_MAP
                                                     : LAYER_POOL;
    if (kind == LOG_HEAP_END || kind == LOG_POOL_END)
        blocks_end(blocks, layer, event->address, event->time);
    else if (kind == LOG_MAP_CLEAR || kind == LOG_POOL_CLEAR)
        blocks_clear(blocks, layer, event->address, event->size, event->time);
    else
        blocks_begin(blocks, layer, &(struct block){event->address, event->size, event->time, 1, 1, 0});
}

/* Events come in order; a block that is found holds the address; each that was touched retires once. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *path = scratch_path("input" LOG_SUFFIX);
    write_log(path, cursor_over(data, size, false));
    uint32_t touched = 0;
    uint32_t retired = 0;
    struct live_blocks blocks = {.retire = count_retired, .context = &retired};
    struct live_blocks child = blocks;
    struct log_reader reader = {.name_stack = name_stack};
    log_open(&reader, path);
    for (struct log_event event, last = {0}; (event = log_next(&reader, UINT64_MAX - 1)).kind; last = event) {
        REQUIRE(event.kind > LOG_STACK && event.kind <= LOG_MAP_MOVE && event.time >= last.time);
        if (event.kind <= LOG_POOL_CLEAR) /* the others change mappings, and no block */
            apply(&blocks, &event);
        struct block found;
        uint64_t address = last.address + last.size / 2;
        if (blocks_touch(event.time % 3 ? &blocks : &child, address, event.time, &touched, &found))
            REQUIRE(address - found.start < found.size);
        if (event.time % 4 == 0) {
            blocks_forget(&child);
            blocks_inherit(&child, &blocks);
        }
    }
    blocks_forget(&blocks);
    blocks_forget(&child);
    REQUIRE(retired == touched);
    log_close(&reader);
    return 0;
}
