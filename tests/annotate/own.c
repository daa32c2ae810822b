/* --own, `top --inline` and `stacks --lines`. */
#include <unistd.h>

#include "code/probes.h"

#define OWN "--own 'src/*'"

/*
 * `fetch` is a library's, and is inlined into `probe_get`; `probe_read` is a library's too, and is called.
 * Without `volatile`, gcc merges the load into the return and leaves `fetch` no instruction.
 */
static void build_shop(void)
{
    must(run("mkdir", "src", "lib"));
    write_text("lib/lib.h", "static inline long fetch(volatile long *p) { return p[1]; }\n"
                            "__attribute__((noipa)) long probe_read(long *p) { return p[2]; }\n");
    write_text("src/app.c", "#include \"../lib/lib.h\"\n"
                            "long probe_get(long *p) { return fetch(p); }\n"
                            "long twice(long *p) {\n"
                            "    long a = probe_read(p);\n"
                            "    long b = probe_read(p + 1);\n"
                            "    return a * b; }\n"
                            "int main(void) { return 0; }\n");
    compile("gcc -O2 -fcf-protection=none", "src/app.c");
}

/* In `fetch`; under each call of `twice`; and once with no caller. */
static void import_shop(const char *name, int in_fetch)
{
    char *rest = keep(
        xstrdup(must(shell("objdump -d --disassemble=twice app | awk '/call/ { print $1 }' | tr -d :"))));
    uint64_t first = APP_BIAS + strtoull(rest, &rest, 16) + 5;
    uint64_t second = APP_BIAS + strtoull(rest, &rest, 16) + 5;
    uint64_t get = APP_BIAS + address_of("app", "probe_get");
    uint64_t read = APP_BIAS + address_of("app", "probe_read");
    struct gen *g = gen_open(name, .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    map_code(g, "app", APP_BIAS);
    const struct {
        struct gen_list chain;
        int count;
    } stacks[] = {{LIST(CONTEXT_USER, get), in_fetch},
                  {LIST(CONTEXT_USER, read, first), 4},
                  {LIST(CONTEXT_USER, read, second), 2},
                  {LIST(CONTEXT_USER, read), 1}};
    for (size_t i = 0; i < LENGTH(stacks); i++)
        for (int n = 0; n < stacks[i].count; n++)
            gen_sample(g, .pid = PID, .tid = PID + n % 2, .ip = stacks[i].chain.items[1], .exact = true,
                       .chain = stacks[i].chain, .addr = HEAP, .latency = 100,
                       .data_src = pebs_source(.from = FROM_L3_HITM));
    gen_close(g);
    import("-q", name);
}

static void start(void)
{
    build_shop();
    import_shop("old.data", 8);
}

TEST(samples_move_to_the_nearest_own_frame)
{
    start();
    const char *moved = "probe_get|2|8\ntwice|4|4\ntwice|5|2\nprobe_read|2|1";
    assert_text(report("symbol, line, samples", "top --by line --own app.c"), moved);
    assert_text(report("symbol, line, samples", "top --by line " OWN), moved);
    assert_text(report("symbol, line, samples", "mem --by line " OWN), moved);
    assert_text(report("symbol, line, sum(loads)", "sharing --line 0x7f0000000000 --symbol probe_get " OWN),
                "probe_get|2|8");
    assert_text(report("hitm", "sharing " OWN), "15");
    assert_contains(notes("top " OWN), "1 of 15 samples");
    assert_text(report("sum(samples)", "top --symbol twice " OWN), "6");
    assert_text(report("depth, symbol, samples", "stacks " OWN " --callees twice"), "0|twice|6");
    assert_text(first_row("samples", "stacks " OWN), "15");
}

TEST(a_binary_can_be_own_and_a_pattern_must_match)
{
    start();
    assert_text(first_row("symbol, samples", "top --own app --symbol probe_read"), "probe_read|7");
    assert_exit(perfdb("top", "--own", "nowhere/*"), 1, "no file or binary matches");
}

TEST(diff_compares_own_lines)
{
    start();
    import_shop("new.data", 20);
    assert_same_rows(report("line, old_samples, new_samples", "diff --by line " OWN),
                     "2|8|20\n4|4|4\n5|2|2\n2|1|1");
}

TEST(exports_end_their_stacks_at_the_own_frame)
{
    start();
    const char *folded = must(shell("perfdb export folded --weight samples " OWN));
    assert_contains(folded, "twice 6\n");
    assert_contains(folded, "probe_get 8\n");
    assert_contains(folded, "probe_read 1\n");
    const char *const formats[] = {"json", "html", "speedscope", "flamegraph", "pprof"};
    for (size_t i = 0; i < LENGTH(formats); i++) {
        const char *command =
            formatted("perfdb export %s --symbol twice " OWN " | zcat -f | tr -d '\\0'", formats[i]);
        const char *exported = must(shell("%s", command));
        assert_contains(exported, "twice");
        /* The data is named after its parameter. */
        ck_assert_uint_eq(count_of(exported, "probe_read"), count_of(exported, "probe_read::p"));
    }
    assert_text(must(shell("perfdb export heatmap " OWN)), must(shell("perfdb export heatmap")));
}

TEST(top_ranks_inlined_functions)
{
    start();
    assert_same_rows(report("symbol, self, total", "top --inline --weight samples"),
                     "fetch|8|8\nprobe_read|7|7\nprobe_get|0|8\ntwice|0|6");
}

TEST(an_own_inlined_function_is_in_all_of_its_stacks)
{
    compile_text("static inline long inner(volatile long *p) { return p[1]; }\n"
                 "static inline long outer(long *p) { return inner(p); }\n"
                 "long probe_get(long *p) { return outer(p); }");
    sample_probes(true, NULL);
    import("-q");
    assert_text(report("symbol, self, total", "top --weight samples --own app"),
                "inner|1|1\nouter|0|1\nprobe_get|0|1");
    assert_text(report("symbol, caller", "top --by symbol,caller --own app"), "inner|outer");
}

TEST(a_hidden_function_takes_what_was_inlined_in_it_along)
{
    start();
    assert_same_rows(report("symbol, samples", "top --hide probe_get"), "[hidden]|8\nprobe_read|7\ntwice|0");
    assert_text(first_row("symbol, samples", "top --hide probe_get --inline"), "fetch|8");
}

TEST(diff_warns_where_only_one_side_has_lines)
{
    start();
    import_shop("new.data", 9);
    assert_lacks(notes("diff --by line " OWN), "warning");
    import("-q", "--force", "--no-source", "new.data");
    assert_contains(notes("diff -q " OWN), "nothing in new.data matches --own");
    assert_contains(notes("diff -q --by line"), "line is known for 100% of old.data and 0% of new.data");
}

TEST(diff_warns_of_a_build_in_another_folder)
{
    start();
    must(run("mkdir", "other"));
    ck_assert_int_eq(chdir("other"), 0);
    build_shop();
    import_shop("new.data", 8);
    import("-q", "-d", "../perf.db", "new.data");
    ck_assert_int_eq(chdir(".."), 0);
    assert_lacks(notes("diff"), "warning");
    assert_contains(notes("diff -q --by symbol,dso"), "/other/app in new.data");
    assert_contains(notes("diff -q --by line"), "so their rows do not match");
}

TEST(an_inlined_function_is_annotated_where_it_lies)
{
    start();
    assert_text(report("DISTINCT symbol", "annotate fetch"), "probe_get");
    assert_contains(notes("annotate fetch"), "'fetch' is inlined");
    assert_lacks(notes("annotate probe_get"), "is inlined");
    assert_exit(perfdb("annotate", "fetch", "--dso", "other"), 1, "no function 'fetch'");
}

TEST(a_page_of_own_code_lists_the_sampled_instructions)
{
    start();
    const char *listings = "perfdb export html %s | awk '/^\"/ {on = /^\"listing_/} on'";
    const char *plain = must(shell(listings, ""));
    assert_contains(plain, "probe_read");
    assert_text(must(shell(listings, OWN)), plain);
}

TEST(stacks_tell_calls_apart_by_line)
{
    start();
    assert_text(report("depth, symbol, samples", "stacks --lines --callers probe_read"),
                "0|probe_read|7\n1|twice (app.c:4)|4\n1|twice (app.c:5)|2");
    assert_text(report("depth, symbol, samples", "stacks --lines --callees twice"),
                "0|twice|6\n1|twice (app.c:4)|4\n2|probe_read (lib.h:2)|4\n"
                "1|twice (app.c:5)|2\n2|probe_read (lib.h:2)|2");
}

TEST(the_cost_of_a_map_goes_to_the_line_that_uses_it)
{
    compile("g++ -O2 -fno-omit-frame-pointer", source_file("tests/annotate/programs/index.cc"));
    record("-e cpu-clock:u -c 200000 -g", "./app");
    import("-q");
    assert_contains(first_row("file", "top --by line"), "/c++/");
    assert_text(first_row("line, self_share > 0.7", "top --by line --own 'programs/*'"), "8|1");
    assert_text(report("sum(self)", "top --by line --own 'programs/*'"), report("sum(self)", "top"));
}
