#include "decode/data_src.h"
#include "support/harness.h"

#define FIELD(value, position) ((uint64_t)(value) << (position))
#define MASK(bits) FIELD(bits, 5)
#define NUMBER(number) FIELD(number, 33)
#define REMOTE FIELD(1, 37)
#define HOPS(count) FIELD((count) + 1, 43)

enum { LOAD = 2, HIT = 2, MISS = 4 };

static struct memory_access decode(uint64_t data_src)
{
    return decode_data_src(data_src, VENDOR_INTEL);
}

static const char *level_of(uint64_t data_src)
{
    struct memory_access access = decode(LOAD | data_src);
    return formatted("%s%s%s", access.missed_level ? "missed " : "", access.remote == MAYBE_YES ? "remote " : "",
                     access.level ?: access.missed_level ?: "unknown");
}

TEST(every_level_number_has_its_name)
{
    AUTO_TEXT names = {0};
    for (unsigned number = 0; number < 16; number++)
        text_add_item(&names, " ", level_of(NUMBER(number)));
    assert_text(text_string(&names),
                "unknown L1 L2 L3 L4 L2_MHB MSC L0 UNCACHED CXL IO CACHE LFB RAM PMEM unknown");
}

TEST_EACH(the_old_mask_serves_where_there_is_no_number, 2)
{
    AUTO_TEXT names = {0};
    for (unsigned bit = 3; bit < 14; bit++)
        text_add_item(&names, ",", level_of(MASK(1U << bit | HIT) | NUMBER(_i ? 15 : 0)));
    assert_text(text_string(&names),
                "L1,LFB,L2,L3,RAM,remote RAM,remote RAM,remote CACHE,remote CACHE,IO,UNCACHED");
}

TEST(the_number_wins_unless_the_mask_says_ram)
{
    assert_text(level_of(MASK(0x40 | HIT) | NUMBER(4)), "L4");
    assert_text(level_of(MASK(0x100 | HIT) | NUMBER(3) | REMOTE), "remote RAM"); /* before Skylake */
}

TEST(only_a_miss_bit_makes_a_missed_level)
{
    assert_text(level_of(MASK(0x40 | MISS)), "missed L3");
    assert_text(level_of(NUMBER(9) | REMOTE | HOPS(1)), "remote CXL");
    ck_assert_int_eq(decode(LOAD | MASK(0x40 | MISS)).remote, MAYBE_UNKNOWN);
}

TEST(another_core_complex_of_the_same_node_is_not_remote)
{
    assert_text(level_of(MASK(0x400 | HIT) | NUMBER(11) | REMOTE | HOPS(0)), "CACHE");
    assert_text(level_of(MASK(0x800 | HIT) | NUMBER(11) | REMOTE | HOPS(1)), "remote CACHE");
}

TEST(hitm_outranks_the_other_snoop_bits)
{
    static const char *const names[] = {NULL, "none", "hit", "miss", "hitm"};
    for (unsigned bit = 0; bit < LENGTH(names); bit++) {
        assert_text(decode(FIELD(1U << bit, 19)).snoop, names[bit]);
        assert_text(decode(FIELD(1U << bit | 16, 19) | FIELD(3, 38)).snoop, "hitm");
    }
    assert_text(decode(FIELD(1, 38)).snoop, "fwd");
    assert_text(decode(FIELD(2, 38)).snoop, "peer");
}

TEST(flags_are_unknown_where_the_kernel_says_so)
{
    ck_assert_int_eq(decode(LOAD | FIELD(1, 24)).locked, MAYBE_UNKNOWN);
    ck_assert_int_eq(decode(LOAD).locked, MAYBE_NO);
    ck_assert_int_eq(decode(LOAD).blocked_by_data, MAYBE_UNKNOWN);
    ck_assert_int_eq(decode(LOAD | FIELD(2, 40)).blocked_by_data, MAYBE_YES);
    ck_assert_int_eq(decode(LOAD | FIELD(2, 40)).blocked_by_address, MAYBE_NO);
    ck_assert_int_eq(decode(LOAD | FIELD(4, 40)).blocked_by_address, MAYBE_YES);
    ck_assert_int_eq(decode(LOAD | FIELD(9, 46)).region, 9);
    assert_text(decode(8).op, "prefetch");
    assert_text(decode(16).op, "exec");
    assert_text(decode(1).op, NULL);
}
