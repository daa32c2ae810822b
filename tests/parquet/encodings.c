/* The Parquet library, against bytes worked out from the format's specification. DuckDB reads the rest. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "export/parquet/chunk.h"
#include "export/parquet/encodings.h"
#include "export/parquet/thrift.h"
#include "export/parquet/writer.h"
#include "support/harness.h"

/* Empties `bytes`. */
static const char *take_hex(struct text *bytes)
{
    struct text hex = {0};
    text_add_hex(&hex, (const uint8_t *)bytes->items, bytes->count);
    vec_free(bytes);
    return keep(text_release(&hex));
}

TEST(varints_cover_64_bits)
{
    struct text out = {0};
    text_add_varint(&out, 300);
    assert_text(take_hex(&out), "ac02");
    text_add_zigzag(&out, -1);
    assert_text(take_hex(&out), "01");
    text_add_zigzag(&out, INT64_MIN);
    assert_text(take_hex(&out), "ffffffffffffffffff01");
    text_add_zigzag(&out, INT64_MAX);
    assert_text(take_hex(&out), "feffffffffffffffff01");
}

TEST(thrift_counts_field_ids_within_each_struct)
{
    struct text out = {0};
    struct thrift thrift = {.out = &out};
    thrift_begin_struct(&thrift, THRIFT_ITEM);
    thrift_begin_struct(&thrift, 2);
    thrift_string(&thrift, 7, "a");
    thrift_end_struct(&thrift);
    thrift_i64(&thrift, 3, 2);
    thrift_list(&thrift, 4, THRIFT_I32, 14);
    thrift_list(&thrift, 5, THRIFT_I32, 15);
    thrift_end_struct(&thrift);
    assert_text(take_hex(&out), "2c78016100160419e519f50f00");
}

TEST(levels_are_one_run)
{
    static const bool is_present[] = {true, false, false, true, true, true, true, true, true};
    struct text out = {0};
    encode_levels(&out, is_present, LENGTH(is_present), 7);
    assert_text(take_hex(&out), "0300000005f901");
    encode_levels(&out, is_present + 1, 2, 0);
    assert_text(take_hex(&out), "020000000400");
    encode_levels(&out, is_present + 3, 6, 6);
    assert_text(take_hex(&out), "020000000c01");
}

TEST(indexes_keep_to_byte_boundaries)
{
    static const uint32_t indexes[] = {1, 2, 3};
    static const struct {
        size_t entries;
        const char *hex;
    } cases[] = {
        {4, "02033900"},
        {5, "040321030000"},
        {17, "08030102030000000000"},
        {257, "100301000200030000000000000000000000"},
        {65537, "1803010000020000030000000000000000000000000000000000"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct text out = {0};
        encode_indexes(&out, indexes, LENGTH(indexes), cases[i].entries);
        assert_text(take_hex(&out), cases[i].hex);
    }
}

TEST(deltas_match_the_example_in_the_specification)
{
    static const int64_t values[] = {7, 5, 3, 1, 2, 3, 4, 5};
    struct text out = {0};
    encode_deltas(&out, values, LENGTH(values));
    assert_text(take_hex(&out), "800104080e0302000000c03f000000000000");
}

static uint64_t read_varint(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t *byte = cursor_take(in, 1);
        ck_assert_ptr_nonnull(byte);
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80)
            return value;
    }
}

static int64_t read_zigzag(struct cursor *in)
{
    uint64_t value = read_varint(in);
    return (int64_t)(value >> 1 ^ -(value & 1));
}

static int64_t read_bits(const uint8_t *bytes, size_t index, size_t width)
{
    int64_t value = 0;
    for (size_t bit = 0, at = index * width; bit < width; bit++, at++)
        value |= (int64_t)(bytes[at / 8] >> at % 8 & 1) << bit;
    return value;
}

TEST_EACH(deltas_of_every_width_decode_again, 54)
{
    struct random random = {(uint64_t)_i};
    int64_t values[400] = {0};
    size_t count = random_between(&random, 1, LENGTH(values));
    for (size_t i = 0; i < count; i++)
        values[i] = (_i % 2 ? INT64_MIN : INT64_MAX - (int64_t)MAX_DELTA_RANGE) +
                    (int64_t)(random_next(&random) >> (63 - _i));
    AUTO_TEXT out = {0};
    encode_deltas(&out, values, count);

    struct cursor in = cursor_over(out.items, out.count, false);
    uint64_t block = read_varint(&in);
    uint64_t miniblocks = read_varint(&in);
    ck_assert_uint_eq(read_varint(&in), count);
    ck_assert_int_eq(read_zigzag(&in), values[0]);
    for (size_t next = 1; next < count;) {
        int64_t least = read_zigzag(&in);
        const uint8_t *widths = cursor_take(&in, miniblocks);
        for (size_t part = 0; part < miniblocks; part++) {
            const uint8_t *bits = cursor_take(&in, widths[part] * block / miniblocks / 8);
            for (size_t i = 0; i < block / miniblocks && next < count; i++, next++)
                ck_assert_int_eq(least + read_bits(bits, i, widths[part]), values[next] - values[next - 1]);
        }
    }
    ck_assert(!in.overrun && !cursor_left(&in));
}

TEST(the_encoding_suits_the_integers)
{
    static const bool is_present[] = {true, false, true, true};
    static const struct {
        int64_t values[4];
        enum parquet_encoding encoding;
        int64_t min, max;
    } cases[] = {
        {{10, 99, 20, 30}, PARQUET_DELTA_BINARY_PACKED, 10, 30},
        {{-5, 99, -9, -5}, PARQUET_RLE_DICTIONARY, -9, -5},
        {{1 << 20, 0, 7, 8}, PARQUET_PLAIN, 7, 1 << 20},
        {{INT64_MIN, 0, 0, INT64_MAX}, PARQUET_PLAIN, INT64_MIN, INT64_MAX},
    };
    CLEANUP(chunk_free) struct chunk chunk = {0};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        chunk_encode(&chunk,
                     &(struct parquet_values){4, .is_present = is_present, .integers = cases[i].values},
                     &(struct parquet_column){.name = "number"});
        ck_assert_int_eq(chunk.summary.encoding, cases[i].encoding);
        ck_assert_int_eq(chunk.summary.min, cases[i].min);
        ck_assert_int_eq(chunk.summary.max, cases[i].max);
        ck_assert_uint_eq(chunk.summary.nulls, 1);
    }
}

TEST(a_dictionary_holds_only_the_texts_in_use)
{
    static const char *const texts[] = {"a", "unused", ""};
    static const uint32_t codes[] = {3, 0, 1, 3};
    CLEANUP(chunk_free) struct chunk chunk = {0};
    for (int round = 0; round < 2; round++) {
        chunk_encode(&chunk, &(struct parquet_values){4, .codes = codes, .texts = texts, .entries = 3},
                     &(struct parquet_column){.name = "text", .is_text = true});
        assert_text(take_hex(&chunk.dictionary_page), "000000000100000061");
        assert_text(take_hex(&chunk.data_page), "02000000030d010302");
    }
}

TEST(a_failed_write_is_told)
{
    static const struct parquet_column column = {.name = "number"};
    write_text("file", "");
    int descriptor = open("file", O_RDONLY);
    struct parquet_writer *writer = parquet_writer_create(descriptor, &column, 1);
    bool written = parquet_write_footer(writer);
    int cause = errno;
    parquet_writer_destroy(writer);
    close(descriptor);
    ck_assert(!written);
    ck_assert_int_eq(cause, EBADF);
}
