/* Recordings that end early, or that are damaged in the middle. */
#include <unistd.h>
#include <zstd.h>

#include "faults/bad_luck.h"
#include "perfdata/reader.h"

enum { PIPE_HEADER_SIZE = 16, DATA_SECTION_AT = 40, SAMPLES = 6 };

/* A second, plain reading of the format, to know what a cut file still holds. */
struct survey {
    size_t first_record; /* no sample can be decoded from a file that is cut before this */
    size_t samples;
    VEC(size_t) record_starts;
};

static size_t count_samples(struct cursor records)
{
    size_t count = 0;
    for (struct record record; decode_record(&records, &record);)
        count += record.type == RECORD_SAMPLE;
    return count;
}

static void unpack(ZSTD_DCtx *zstd, struct cursor packed, struct text *plain)
{
    ZSTD_inBuffer in = {packed.at, cursor_left(&packed), 0};
    for (bool more = true; more;) {
        char block[1 << 16];
        ZSTD_outBuffer out = {block, sizeof block, 0};
        ck_assert(!ZSTD_isError(ZSTD_decompressStream(zstd, &out, &in)));
        text_add_bytes(plain, block, out.pos);
        more = in.pos < in.size || out.pos == out.size;
    }
}

static struct cursor take_up_to(struct cursor *bytes, uint64_t size)
{
    return cursor_part(bytes, MIN(size, cursor_left(bytes)));
}

static struct cursor records_of(const char *file, size_t cut)
{
    struct cursor header = cursor_over(file + 8, DATA_SECTION_AT + 8, file[0] == '2');
    struct cursor bytes = cursor_over(file, cut, header.big_endian);
    bool is_pipe = cursor_u64(&header) == PIPE_HEADER_SIZE;
    cursor_take(&header, DATA_SECTION_AT - PIPE_HEADER_SIZE);
    cursor_take(&bytes, is_pipe ? PIPE_HEADER_SIZE : cursor_u64(&header));
    return take_up_to(&bytes, (is_pipe ? 0 : cursor_u64(&header)) ?: cut);
}

static struct survey survey(const char *file, size_t cut)
{
    struct survey found = {0};
    struct cursor bytes = records_of(file, cut);
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    AUTO_TEXT plain = {0};
    while (cursor_left(&bytes) >= RECORD_HEADER_SIZE) {
        size_t start = (size_t)(bytes.at - (const uint8_t *)file);
        uint32_t type = cursor_u32(&bytes);
        cursor_u16(&bytes);
        size_t size = cursor_u16(&bytes) - (size_t)RECORD_HEADER_SIZE;
        struct cursor body = take_up_to(&bytes, size);
        vec_push(&found.record_starts, start);
        found.first_record = found.first_record ?: type == RECORD_ATTR ? 0 : start;
        found.samples += type == RECORD_SAMPLE && cursor_left(&body) == size;
        if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2)
            unpack(zstd, type == RECORD_COMPRESSED ? body : take_up_to(&body, cursor_u64(&body)), &plain);
        if (type == RECORD_TRACING_DATA || type == RECORD_AUXTRACE)
            cursor_take(&bytes, type == RECORD_AUXTRACE ? cursor_u64(&body) : cursor_u32(&body));
    }
    found.samples += count_samples(cursor_over(plain.items, plain.count, bytes.big_endian));
    ZSTD_freeDCtx(zstd);
    return found;
}

static size_t whole_samples(const char *file, size_t cut)
{
    struct survey found = survey(file, cut);
    vec_free(&found.record_starts);
    return found.samples;
}

struct reading {
    bool refused, told_of_damage;
    size_t samples;
};

static struct reading read_recording(const char *path)
{
    struct reading reading = {0};
    struct monitor monitor = {0};
    struct diagnostics diagnostics = {0};
    struct reader reader;
    struct timed_record timed;
    struct error *error = reader_open(&reader, path, &diagnostics, &monitor);
    while (!error && !(error = reader_next(&reader, &timed)) && timed.record.type)
        reading.samples += timed.record.type == RECORD_SAMPLE;
    reading.refused = error;
    reading.told_of_damage =
        diagnostics_show_loss(&diagnostics) || diagnostics.counts[DIAGNOSTIC_DAMAGED_HEADER];
    error_free(error);
    reader_close(&reader);
    diagnostics_free(&diagnostics);
    return reading;
}

/* Cuts cut.data, which is a copy of `file` or of a longer part of it. */
static struct reading assert_cut_is_read(const char *file, size_t cut, size_t first_record)
{
    ck_assert_int_eq(truncate("cut.data", (off_t)cut), 0);
    struct reading reading = read_recording("cut.data");
    size_t wanted = whole_samples(file, cut);
    ck_assert_msg(!reading.refused || cut < first_record, "cut at %zu: refused", cut);
    ck_assert_msg(reading.samples == wanted, "cut at %zu: %zu samples of %zu", cut, reading.samples, wanted);
    return reading;
}

static const struct gen_options forms[] = {
    {0},
    {.pipe = true},
    {.big_endian = true},
    {.unfinished = true},
    {.compress = RECORD_COMPRESSED, .compress_block = 150},
    {.compress = RECORD_COMPRESSED2, .compress_block = 150, .pipe = true},
};

static const char *write_small_recording(const struct gen_options *form, size_t *size)
{
    struct gen *g = gen_open_with("whole.data", form);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_comm(g, .pid = 7, .name = "app", .exec = true);
    gen_mmap(g, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/generated/app");
    for (uint32_t i = 0; i < SAMPLES; i++) {
        gen_sample(g, .event = i % 2, .pid = 7, .ip = 0x1000 + i,
                   .chain = LIST(CONTEXT_USER, 0x1000, 0x1800));
        if (i == 2) {
            gen_round(g);
            gen_payload(g, RECORD_AUXTRACE, 24);
        }
    }
    gen_close(g);
    const char *file = read_file("whole.data", size);
    write_file("cut.data", file, *size);
    return file;
}

static bool starts_a_record(const struct survey *whole, size_t offset)
{
    vec_each (start, &whole->record_starts)
        if (*start == offset)
            return true;
    return false;
}

TEST_EACH(a_cut_at_any_byte_keeps_the_samples_before_it, LENGTH(forms))
{
    size_t size;
    const char *file = write_small_recording(&forms[_i], &size);
    struct survey whole = survey(file, size);
    ck_assert_uint_eq(whole.samples, SAMPLES);
    for (size_t cut = size; cut-- > 0;) {
        struct reading reading = assert_cut_is_read(file, cut, whole.first_record);
        /* A pipe does not state its length, so one that ends between records looks whole. */
        ck_assert_msg(reading.refused || reading.told_of_damage ||
                          (forms[_i].pipe && starts_a_record(&whole, cut)),
                      "cut at %zu: no warning", cut);
    }
    vec_free(&whole.record_starts);
}

TEST_EACH(import_keeps_and_tells_what_a_cut_left, LENGTH(forms))
{
    size_t size;
    const char *file = write_small_recording(&forms[_i], &size);
    struct survey whole = survey(file, size);
    vec_each (start, &whole.record_starts) {
        size_t cut = *start + 5;
        if (cut < whole.first_record)
            continue;
        write_file("cut.data", file, cut);
        struct outcome outcome = perfdb("import", "--name", formatted("%zu", cut), "cut.data");
        if (!whole_samples(file, cut)) {
            assert_exit(outcome, 1, "no sample could be read");
            continue;
        }
        assert_exit(outcome, 0, "incomplete");
        assert_text(
            sql("SELECT count(sample_id), complete FROM recordings LEFT JOIN samples USING (recording_id) "
                "WHERE name = '%zu'",
                cut),
            formatted("%zu|0", whole_samples(file, cut)));
    }
    assert_exit(perfdb("import", "--strict", "-d", "strict.db", "cut.data"), 1, "Nothing was imported");
    ck_assert(access("strict.db", F_OK) != 0);
    vec_free(&whole.record_starts);
}

static void cut_around_records(const char *path, struct random *random)
{
    size_t size;
    const char *file = read_file(path, &size);
    struct survey whole = survey(file, size);
    size_t count = whole.record_starts.count;
    size_t step = getenv("THOROUGH") ? 1 : count / 20 + 1;
    write_file("cut.data", file, size);
    for (size_t left = count; left > step; left -= step) {
        size_t end = whole.record_starts.items[left - 1];
        size_t start = whole.record_starts.items[left - 2];
        assert_cut_is_read(file, end, whole.first_record);
        assert_cut_is_read(file, start + 1 + random_below(random, end - start - 1), whole.first_record);
    }
    vec_free(&whole.record_starts);
}

TEST(the_recordings_in_tests_data_can_be_cut_at_and_inside_records)
{
    struct random random = {1};
    char *paths =
        keep(xstrdup(must(run("find", data_file(""), "-maxdepth", "1", "-type", "f", "-name", "*.data"))));
    ck_assert_uint_gt(count_of(paths, "\n"), 2);
    for (const char *path; (path = strsep(&paths, "\n")) && *path;)
        cut_around_records(path, &random);
}

static const char *const packers[] = {"gzip", "zstd"};

TEST_EACH(a_packed_file_that_is_cut_keeps_what_its_packer_recovers, LENGTH(packers))
{
    need_program(packers[_i]);
    write_workload("whole.data", 5000, 1);
    size_t size;
    const char *file = read_file("whole.data", &size);
    must(shell("%s <whole.data >packed; truncate -s $(($(stat -c %%s packed) * 2 / 3)) packed", packers[_i]));
    size_t recovered = shell("%s -dc <packed", packers[_i]).out_size;
    struct reading reading = read_recording("packed");
    ck_assert_uint_gt(recovered, size / 3);
    ck_assert_uint_ge(reading.samples, whole_samples(file, recovered));
    ck_assert(reading.told_of_damage && reading.samples < 5000);
}

TEST(a_bad_zstd_block_costs_none_of_those_before_it)
{
    static const uint8_t block_of_no_type[] = {0xff, 0xff, 0xff, 0xff};
    size_t size;
    const char *file = write_small_recording(&(struct gen_options){.pipe = true}, &size);
    char packed[1 << 14];
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    ZSTD_outBuffer out = {packed, sizeof packed - sizeof block_of_no_type, 0};
    ck_assert_uint_eq(ZSTD_compressStream2(zstd, &out, &(ZSTD_inBuffer){file, size, 0}, ZSTD_e_flush), 0);
    ZSTD_freeCCtx(zstd);
    memcpy(packed + out.pos, block_of_no_type, sizeof block_of_no_type);
    write_file("perf.data", packed, out.pos + sizeof block_of_no_type);
    assert_exit(perfdb("import"), 0, "zstd");
    assert_sql("SELECT samples, complete FROM recordings", formatted("%d|0", SAMPLES));
}

TEST(a_cut_file_of_a_directory_costs_only_its_own_rest)
{
    struct gen *g = gen_open("perf.data", .thread_files = 2);
    gen_event(g, EVENT_CYCLES);
    for (uint32_t i = 0; i < 20; i++) {
        gen_use_file(g, i % 2);
        gen_sample(g, .pid = 7, .ip = 0x1000, .cpu = i % 2);
    }
    gen_close(g);
    must(run("truncate", "-s", "-1", "perf.data/data.0"));
    assert_exit(perfdb("import"), 0, "data.0");
    assert_sql("SELECT cpu, count(*) FROM samples GROUP BY 1", "0|9\n1|10");
}

TEST(zeros_from_a_crashed_file_system_end_the_recording)
{
    write_workload("perf.data", 1000, 1);
    size_t size;
    const char *file = read_file("perf.data", &size);
    must(shell("dd if=/dev/zero of=perf.data bs=4096 seek=10 count=1 conv=notrunc"));
    assert_exit(perfdb("import"), 0, "at offset");
    assert_text(sql("SELECT samples - %zu IN (0, 1), complete FROM recordings", whole_samples(file, 40960)),
                "1|0");
}
