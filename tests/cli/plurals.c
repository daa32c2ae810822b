/* The page's words agree with its numbers. */
#include "support/harness.h"

/* With `count` of everything. The text of neighbouring elements is joined by "|". */
static const char *page_words(uint32_t count)
{
    need_program("node");
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS, .period = 1);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = UINT64_C(0x1000) * (i + 1);
        gen_mmap(g, .pid = 7, .start = start, .length = 0x1000, .path = formatted("/missing/%u", i));
        gen_sample(g, .pid = 7, .tid = 7 + (int)i, .ip = start, .addr = 0x9000, .latency = count,
                   .data_src = pebs_source(.from = FROM_L1));
    }
    gen_close(g);
    import("perf.data");
    must(perfdb("export", "html", "--weight", "period", "-o", "page.html"));
    return must(run("node", source_file("tests/cli/page_words.js"), "page.html"));
}

static const char *const phrases[][2] = {
    {"|sample|1|", "|samples|2|"},
    {"|thread|1|", "|threads|2|"},
    {"latency|1 cycle|", "latency|2 cycles|"},
    {"(median 1 cycle)", "(median 2 cycles)"},
    {"|1 load in all", "|2 loads in all"},
    {"|1 sample|1 cycle|from", "|2 cycles|from"},
    {"in a binary that was not found; its code", "in binaries that were not found; their code"},
};

TEST_EACH(one_is_singular_and_two_are_plural, 2)
{
    const char *words = page_words((uint32_t)_i + 1);
    for (size_t i = 0; i < LENGTH(phrases); i++)
        assert_contains(words, phrases[i][_i != 0]);
}
