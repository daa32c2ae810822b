/* Inlined calls up to the limit, and past it. */
#include "base/limits.h"
#include "base/text.h"
#include "workshop.h"

/* main() calls f1(), which calls f2() and so on. The last has the label `innermost`. */
static void build_nest(int depth)
{
    AUTO_TEXT source = {0};
    static const char inline_void[] = "static inline __attribute__((always_inline)) void";
    text_format(&source, "%s f%d(void) { __asm__ volatile(\".globl innermost; innermost: nop\"); }\n",
                inline_void, depth);
    for (int i = depth - 1; i > 0; i--)
        text_format(&source, "%s f%d(void) { f%d(); }\n", inline_void, i, i + 1);
    text_add(&source, "int main(void) { f1(); return 0; }\n");
    write_text("nest.c", text_string(&source));
    need_program("gcc");
    must(shell("gcc -g -O1 -pie -fPIE -o app nest.c"));
}

TEST_EACH(inlined_calls_past_the_limit_are_told, 2)
{
    build_nest(LIMIT_INLINE_DEPTH + _i);
    uint64_t address = address_of("app", "innermost");
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + address);
    gen_close(g);
    assert_exit(perfdb("import"), 0, _i ? "1 binary nests inlined calls past" : "");
    must(perfdb("symbolize"));
    assert_sql("SELECT count(*) FROM diagnostics WHERE code = 'inlines_too_deep'", _i ? "1" : "0");
    const char *expected = must(shell("addr2line -fi -e app %llx | grep '^f' | tail -n %d",
                                      (unsigned long long)address, LIMIT_INLINE_DEPTH));
    ck_assert_uint_eq(count_of(expected, "\n"), LIMIT_INLINE_DEPTH);
    assert_text(formatted("%s\n", sql("SELECT symbol FROM stack_frames WHERE inlined ORDER BY depth")),
                expected);
}
