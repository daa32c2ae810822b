/* Each limit of docs/limits.md: what is within it is read, and what is past it is refused soon and cheaply.
 */
#include <zstd.h>

#include "base/limits.h"
#include "faults/bad_luck.h"
#include "ingest/import.h"

static struct outcome import_in_tight_quarters(const char *path)
{
    return shell("%s timeout -s KILL 120 perfdb import %s",
                 has_plain_memory() ? "ulimit -v 500000 -t 20;" : "", path);
}

static void assert_refused(const char *path, const char *message)
{
    struct outcome outcome = import_in_tight_quarters(path);
    assert_exit(outcome, 1, message);
    assert_contains(outcome.err, path);
    assert_text(must(run("find", ".", "-name", "perf.db*")), "");
}

static void write_events(const char *path, uint32_t count, bool pipe)
{
    struct gen *g = gen_open(path, .pipe = pipe);
    for (uint32_t i = 0; i < count; i++)
        gen_event(g, .type = TYPE_RAW, .config = i);
    gen_sample(g, .event = count - 1, .pid = 7, .ip = 0x1000);
    gen_close(g);
}

TEST_EACH(events, 2)
{
    write_events("past.data", LIMIT_EVENTS + 1, _i);
    assert_refused("past.data", "past perfdb's limit");
    write_events("perf.data", LIMIT_EVENTS, _i);
    must(import_in_tight_quarters("perf.data"));
    assert_sql("SELECT count(*), sum(samples) FROM events", formatted("%d|1", LIMIT_EVENTS));
}

/* Returns the error's message, or "". */
static const char *import_within(struct size_limits limits)
{
    struct import_options options = {.database_path = "perf.db",
                                     .symbols = &(struct symbol_options){0},
                                     .monitor = &(struct monitor){0},
                                     .limits = limits};
    struct error *error = import_recording("perf.data", &options, &(struct import_result){0});
    const char *message = formatted("%s", error ? error->message : "");
    error_free(error);
    return message;
}

TEST(samples_and_mappings_with_lowered_limits)
{
    enum { MAPPINGS = 5000, SAMPLES = 2 * MAPPINGS };
    start_with_earlier_recording();
    struct gen *g = gen_open("perf.data", .pipe = false);
    gen_event(g, EVENT_CYCLES);
    for (uint64_t i = 1; i <= MAPPINGS; i++) {
        gen_mmap(g, .pid = 7, .start = i << 12, .length = 1 << 12, .path = "/generated/app");
        gen_sample(g, .pid = 7, .ip = i << 12);
        gen_sample(g, .pid = 7, .ip = i << 12);
    }
    gen_close(g);
    assert_contains(import_within((struct size_limits){100, MAPPINGS}),
                    "perf.data: it has more than 100 samples");
    assert_contains(import_within((struct size_limits){SAMPLES - 1, MAPPINGS}), "more than 9,999 samples");
    assert_contains(import_within((struct size_limits){SAMPLES, MAPPINGS - 1}), "more than 4,999 mappings");
    must(run("cmp", "perf.db", "earlier.db"));
    assert_text(import_within((struct size_limits){SAMPLES, MAPPINGS}), "");
    assert_text(whole_recordings(), "earlier\nperf.data");
}

TEST(a_list_of_symbols_past_the_limit_is_not_read)
{
    struct gen *g = gen_open("perf.data", .pipe = false);
    gen_event(g, EVENT_CYCLES);
    gen_mmap(g, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "//anon");
    gen_sample(g, .pid = 7, .ip = 0x1000);
    gen_close(g);
    write_text("perf-7.map", "1000 10 compiled\n");
    must(shell("truncate -s %d perf-7.map", LIMIT_SYMBOL_LIST_BYTES + 1));
    assert_refused("--kallsyms perf-7.map", "past perfdb's limit of 1 GiB");
    assert_exit(import_in_tight_quarters("--binaries ."), 0, "past perfdb's limit of 1 GiB");
    assert_sql("SELECT symbol FROM samples", "NULL");
    must(shell("truncate -s 1M perf-7.map; perfdb symbolize --binaries ."));
    assert_sql("SELECT symbol FROM samples", "compiled");
}

enum { ENTRY_SIZE_AT = 16, EVENTS_AT = 24, EVENTS_SIZE_AT = 32, DATA_AT = 40, DATA_SIZE_AT = 48 };

/* Points each event at one list of ids, in a hole at the end of the file. */
static void share_ids(const char *path, uint64_t count)
{
    size_t size;
    const char *file = read_file(path, &size);
    uint64_t *words = keep(xmemdup(file, size));
    uint64_t step = words[ENTRY_SIZE_AT / 8];
    for (uint64_t end = step; end <= words[EVENTS_SIZE_AT / 8]; end += step)
        memcpy((char *)words + words[EVENTS_AT / 8] + end - 16, (uint64_t[]){size, count * 8}, 16);
    write_file(path, words, size);
    must(run("truncate", "-s", formatted("+%llu", (unsigned long long)count * 8), path));
}

TEST(event_ids)
{
    write_events("past.data", 1, false);
    share_ids("past.data", LIMIT_EVENT_IDS + 1);
    assert_refused("past.data", "past perfdb's limit");
}

TEST(lists_of_ids_that_overlap_are_not_read_over_and_over)
{
    write_events("perf.data", LIMIT_EVENTS, false);
    share_ids("perf.data", 1 << 22);
    assert_exit(import_in_tight_quarters("perf.data"), 1, "an event's list of ids");
}

TEST(no_size_in_the_header_is_believed)
{
    static const uint64_t sizes[] = {UINT32_MAX, UINT64_C(1) << 40, INT64_MAX, UINT64_MAX};
    size_t size;
    write_events("sound.data", 1, false);
    const char *sound = read_file("sound.data", &size);
    for (size_t at = 8; at <= DATA_SIZE_AT; at += 8) {
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            char *bytes = keep(xmemdup(sound, size));
            memcpy(bytes + at, &sizes[i], 8);
            write_file("perf.data", bytes, size);
            struct outcome outcome = import_in_tight_quarters("perf.data");
            ck_assert_int_le(outcome.status, 1);
            assert_lacks(outcome.err, "out of memory");
        }
    }
}

TEST_EACH(a_string_past_the_limit_costs_only_itself, 2)
{
    AUTO_TEXT name = {0};
    text_repeat(&name, "h", LIMIT_STRING_BYTES + (size_t)_i);
    struct gen *g = gen_open("perf.data", .hostname = text_string(&name));
    gen_event(g, EVENT_CYCLES);
    gen_sample(g, .pid = 7, .ip = 0x1000);
    gen_close(g);
    assert_exit(import_in_tight_quarters("perf.data"), 0, _i ? "header section is unreadable" : "");
    assert_sql("SELECT length(hostname), samples, complete FROM recordings",
               _i ? "NULL|1|1" : formatted("%d|1|1", LIMIT_STRING_BYTES));
}

static void add_zstd_frame(struct text *out, const void *bytes, size_t size)
{
    size_t room = ZSTD_compressBound(size);
    vec_reserve(out, out->count + room);
    out->count += ZSTD_compress(out->items + out->count, room, bytes, size, 1);
}

/* A run of large records that hold nothing but zeros. */
static struct text frame_of_filler(void)
{
    enum { RECORD_SIZE = 1 << 15, FRAME_SIZE = 16 << 20 };
    AUTO_FREE char *records = xcalloc(FRAME_SIZE, 1);
    struct text frame = {0};
    for (size_t at = 0; at < FRAME_SIZE; at += RECORD_SIZE) {
        memcpy(records + at, &(uint32_t){RECORD_SWITCH}, 4);
        memcpy(records + at + 6, &(uint16_t){RECORD_SIZE}, 2);
    }
    add_zstd_frame(&frame, records, FRAME_SIZE);
    return frame;
}

enum { FRAMES_FOR_16_GIB = 1024 };

TEST(expansion_of_compressed_records)
{
    AUTO_TEXT frame = frame_of_filler();
    struct gen *g = gen_open("bomb.data", .pipe = false);
    gen_event(g, EVENT_CYCLES);
    for (int i = 0; i < FRAMES_FOR_16_GIB; i++)
        gen_record(g, .type = RECORD_COMPRESSED, .bytes = frame.items, .size = frame.count);
    gen_close(g);
    assert_refused("bomb.data", "expands more than");
}

TEST(expansion_of_a_packed_file)
{
    AUTO_TEXT frame = frame_of_filler();
    AUTO_TEXT packed = {0};
    size_t size;
    write_events("start.data", 1, true);
    const char *start = read_file("start.data", &size);
    add_zstd_frame(&packed, start, size);
    for (int i = 0; i < FRAMES_FOR_16_GIB; i++)
        text_add_bytes(&packed, frame.items, frame.count);
    write_file("bomb.zst", packed.items, packed.count);
    assert_refused("bomb.zst", "expands more than");
}

TEST(a_zstd_window_past_the_limit_gets_advice_that_works)
{
    need_program("zstd");
    write_events("perf.data", 1, false);
    must(shell("cat perf.data | zstd --long=28 --single-thread >long.zst"));
    assert_refused("long.zst", "zstd -dc --long=31 FILE | perfdb import -");
    must(shell("zstd -dc --long=31 long.zst | perfdb import -"));
}

TEST(endless_input_that_is_no_recording_is_refused_at_once)
{
    assert_refused("/dev/zero", "not a perf.data recording");
}

TEST(too_little_address_space_is_told_and_loses_nothing)
{
    need_plain_memory();
    size_t failures = 0;
    start_with_earlier_recording();
    write_workload("perf.data", 40000, 2);
    struct outcome outcome;
    int kib = 16000;
    while (shell("ulimit -v %d; perfdb --version", kib).status) /* the libraries must fit */
        kib += 1000;
    for (; (outcome = shell("ulimit -v %d; perfdb import", kib)).status; kib += kib / 4) {
        failures++;
        assert_exit(outcome, 1, "out of memory");
        must(perfdb("info"));
        assert_contains(whole_recordings(), "earlier");
    }
    ck_assert_uint_gt(failures, 0);
    assert_text(whole_recordings(), "earlier\nperf.data");
}
