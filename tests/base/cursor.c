#include "support/harness.h"

static uint64_t assemble(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static uint64_t read_number(struct cursor *cursor, size_t size)
{
    switch (size) {
    case 1:
        return cursor_u8(cursor);
    case 2:
        return cursor_u16(cursor);
    case 4:
        return cursor_u32(cursor);
    default:
        return cursor_u64(cursor);
    }
}

TEST_EACH(reads_give_the_bytes_until_the_end_and_zeros_after_it, 2)
{
    struct random random = {(uint64_t)_i};
    for (size_t size = 0; size < 100; size++) {
        AUTO_FREE uint8_t *bytes = xmalloc(size); /* exactly, so that ASan sees any step past it */
        for (size_t i = 0; i < size; i++)
            bytes[i] = (uint8_t)random_next(&random);
        struct cursor cursor = cursor_over(bytes, size, _i);
        for (size_t at = 0; at < size + 20;) {
            size_t width = (size_t)1 << random_below(&random, 4);
            bool inside = at + width <= size;
            ck_assert_uint_eq(read_number(&cursor, width), inside ? assemble(bytes + at, width, _i) : 0);
            ck_assert_int_eq(cursor.overrun, !inside);
            at += width;
        }
    }
}

TEST(a_huge_size_or_count_does_not_wrap_around)
{
    static const uint8_t bytes[32];
    static const uint64_t sizes[] = {33, UINT64_C(1) << 32, UINT64_C(1) << 61, (UINT64_C(1) << 61) + 1,
                                     UINT64_MAX};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        struct cursor whole = cursor_over(bytes, sizeof bytes, false);
        struct cursor copies[] = {whole, whole, whole};
        struct cursor part = cursor_part(&copies[0], sizes[i]);
        ck_assert(part.overrun && !cursor_left(&part));
        ck_assert_uint_eq(cursor_words(&copies[1], sizes[i]).count, 0);
        ck_assert_uint_eq(cursor_text(&copies[2], sizes[i]).length, 0);
        ck_assert(copies[0].overrun && copies[1].overrun && copies[2].overrun);
    }
}

TEST(a_part_ends_where_it_was_cut)
{
    struct cursor whole = cursor_over("abc\0efgh", 8, true);
    struct cursor part = cursor_part(&whole, 6);
    ck_assert(span_is(cursor_text(&part, 4), "abc"));
    ck_assert_uint_eq(cursor_u32(&part), 0);
    ck_assert(span_is(cursor_text(&whole, 2), "gh"));
    ck_assert(part.overrun && !whole.overrun);
}

TEST(bit_fields_start_from_the_top_on_a_big_endian_machine)
{
    ck_assert_uint_eq(bit_field(0xa00000000000003c, 0, 4, false), 0xc);
    ck_assert_uint_eq(bit_field(0xa00000000000003c, 0, 4, true), 0xa);
}
