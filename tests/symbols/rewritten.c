/* Unwinding through what is not the usual output of GNU ld for x86-64: BOLT's, other linkers' stubs, and
 * 32-bit code. */
#include "workshop.h"

#define STACKS "-e cpu-clock:u -F 4000 --buildid-mmap --call-graph dwarf,2048"

/* Every sample in the loop, of which there are many, goes through these callers. */
static void assert_unwound(void)
{
    import("-q");
    const char *in_loop = "FROM samples s JOIN stacks t USING (stack_id) WHERE (s.symbol IN ('work', "
                          "'plain') OR s.symbol LIKE '%plt' "
                          "OR s.symbol IS NULL) AND s.dso LIKE '%/app' AND s.time BETWEEN "
                          "(SELECT min(time) FROM samples WHERE symbol = 'work') AND (SELECT max(time) FROM "
                          "samples WHERE symbol = 'work')";
    assert_text(sql("SELECT count(*) > 20, sum(truncated) %s", in_loop), "1|0");
    assert_text(sql("SELECT DISTINCT (SELECT count(*) FROM stack_frames f WHERE f.stack_id = s.stack_id AND "
                    "f.symbol IN ('work', 'main', '_start')) %s",
                    in_loop),
                "3");
}

static const char *const linkers[] = {"gcc -fuse-ld=lld", "gcc -fuse-ld=mold", "gcc -fuse-ld=lld -static",
                                      "gcc -fuse-ld=mold -static", "gcc -static"};

TEST_EACH(unwinding_goes_on_through_the_stub_of_an_indirect_function, LENGTH(linkers))
{
    build(formatted("%s -O2", linkers[_i]), "indirect.c");
    record(STACKS, "./app");
    assert_unwound();
}

static const char *const narrow_builds[] = {"gcc -O2", "gcc -O0 -no-pie",
                                            "clang -O2 -fomit-frame-pointer -fno-pie -no-pie"};

TEST_EACH(a_32_bit_process_is_unwound, LENGTH(narrow_builds))
{
    if (shell("echo 'int main(void) { return 0; }' | gcc -m32 -xc - -o probe && ./probe").status != 0)
        skip("32-bit programs cannot be built or run here");
    build(formatted("%s -m32 -g", narrow_builds[_i]), "indirect.c");
    record(STACKS, "./app");
    assert_unwound();
    assert_sql("SELECT count(*) FROM diagnostics WHERE code = 'unwind_unsupported'", "0");
}

/* What BOLT does not move keeps its rules, which lie past the terminator of the new ones. */
static const char *const bolt_options[] = {"", "-hugify", "-skip-funcs=main,_start"};

TEST_EACH(a_program_that_bolt_rewrote_is_named_and_unwound, LENGTH(bolt_options))
{
    need_program("llvm-bolt-16");
    build("gcc -O2 -g -no-pie -Wl,--emit-relocs", "indirect.c");
    must(shell("mv app plain; $(realpath $(which llvm-bolt-16)) plain -o app -update-debug-sections %s",
               bolt_options[_i]));
    record(STACKS, "./app");
    assert_unwound();
    assert_sql("SELECT count(*) = count(line) FROM samples WHERE symbol = 'work'", "1");
    assert_sql("SELECT count(*) FROM diagnostics WHERE code = 'text_deduced'", _i == 1 ? "1" : "0");
}
