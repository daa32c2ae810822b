#include "decode/ibs.h"
#include "support/harness.h"

static enum ibs_status decode(struct gen_raw raw, size_t size, const char *cpuid, struct ibs_op *op)
{
    uint8_t bytes[4 + sizeof raw.words];
    memcpy(bytes, &raw.head, 4);
    memcpy(bytes + 4, raw.words, sizeof raw.words);
    return decode_ibs_op(cursor_over(bytes, size, HOST_IS_BIG_ENDIAN), decode_cpuid(cpuid), op);
}

/* For each source code of a load that missed L2: the level, "+" if remote, and "M" if modified. */
static const char *sources(const char *cpuid, uint32_t caps, bool remote, bool owned)
{
    struct text all = {0};
    uint8_t codes = caps == IBS_CAPS_ZEN4 ? 13 : 8;
    for (uint8_t code = 0; code < codes; code++) {
        struct ibs_op op;
        struct gen_raw raw = ibs_op_raw(.caps = caps, .load = true, .dc_miss = true, .l2_miss = true,
                                        .source = code, .remote = remote, .owned = owned);
        ck_assert_int_eq(decode(raw, 68, cpuid, &op), IBS_OK);
        struct memory_access access = decode_data_src(op.data_src, VENDOR_AMD);
        text_format(&all, "%s%s%s%s", code ? " " : "", access.level ?: "-",
                    access.remote == MAYBE_YES ? "+" : "", same_text(access.snoop, "hitm") ? "M" : "");
    }
    return keep(text_release(&all));
}

TEST(source_codes_mean_what_they_mean_to_the_kernel)
{
    assert_text(sources(CPUID_ZEN2, IBS_CAPS_ZEN2, false, false), "- - CACHEM RAM CACHE+ - - IO");
    assert_text(sources(CPUID_ZEN2, IBS_CAPS_ZEN2, true, true), "- - CACHE RAM+ CACHE+ - - IO");
    assert_text(sources(CPUID_ZEN3, IBS_CAPS_ZEN3, false, false), "- - CACHE RAM CACHE+ - - IO");
    assert_text(sources(CPUID_ZEN4, IBS_CAPS_ZEN4, false, false),
                "- L3M CACHEM RAM - CACHE+M PMEM IO CXL - - - -");
    assert_text(sources(CPUID_ZEN4, IBS_CAPS_ZEN4, true, true),
                "- L3 CACHE RAM+ - CACHE+ PMEM+ IO CXL+ - - - -");
}

TEST(the_capabilities_tell_how_long_a_payload_must_be)
{
    struct ibs_op op;
    for (size_t size = 0; size <= 76; size++) {
        ck_assert_int_eq(decode(ibs_op_raw(.caps = 0x1f), size, CPUID_ZEN2, &op),
                         size < 60 ? IBS_TOO_SHORT : IBS_OK);
        ck_assert_int_eq(decode(ibs_op_raw(.caps = 0x3f), size, CPUID_ZEN2, &op),
                         size < 68 ? IBS_TOO_SHORT : IBS_OK);
    }
}

static uint64_t page_size_of(struct gen_raw raw)
{
    struct ibs_op op;
    ck_assert_int_eq(decode(raw, 68, CPUID_ZEN4, &op), IBS_OK);
    return op.page_size;
}

TEST(a_page_size_needs_a_translation_that_tells_it)
{
    ck_assert_uint_eq(page_size_of(ibs_op_raw(.load = true, .phys_addr = 1)), 4096);
    ck_assert_uint_eq(page_size_of(ibs_op_raw(.load = true, .phys_addr = 1, .page_2m = true)), 2 << 20);
    ck_assert_uint_eq(page_size_of(ibs_op_raw(.load = true, .page_2m = true)), 0);
    ck_assert_uint_eq(page_size_of(ibs_op_raw(.load = true, .phys_addr = 1, .l1_tlb_miss = true)), 0);
    ck_assert_uint_eq(page_size_of(ibs_op_raw(.caps = IBS_CAPS_ZEN5, .load = true, .phys_addr = 1,
                                              .l1_tlb_miss = true, .page_1g = true)),
                      1 << 30);
}
