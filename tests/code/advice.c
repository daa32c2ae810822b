/* `layout`: each kind of advice, and when it is withheld. */
#include <stdio.h>

#include "probes.h"

#define MANY .count = 60, .step = 4096
#define WRITER .count = 9, .store = true
#define OTHER_THREAD .count = 9, .thread = 1

/* Samples fall on the reads of `a` and of `b`. `visit` is the rest of the function that reads `a`. */
static const struct {
    const char *members, *visit;
    struct touches a, b;
    const char *advice;
} cases[] = {
    {"long a; char cold[120]; long b;", "", {MANY}, {MANY}, "group_hot|a, b\nsplit_cold|cold"},
    {"long a, b; char cold[120];", "", {MANY}, {MANY}, "split_cold|cold"},
    /* Too few samples to call anything cold; and one object, which a split would bring next to no other. */
    {"long a; char cold[120]; long b;", "", {.count = 40, .step = 4096}, {.count = 40, .step = 4096}, ""},
    {"long a, b; char cold[120];", "", {.count = 60}, {.count = 60}, ""},
    /* The code uses what has no sample: itself, by a callee, by a pointer to it, or by code that cannot be
       read. */
    {"long a, b; long c[6], d[6];", "sum += p->c[5];", {MANY}, {MANY}, ""},
    {"long a, b; long c[15];", "sum += last_of(p);", {MANY}, {MANY}, ""},
    {"long a, b; char c[120];", "sum += strlen((char *)p->c);", {MANY}, {MANY}, ""},
    {"long a, b; char c[120];", "sum += unknown(p);", {MANY}, {MANY}, ""},
    {"char a; long b; char c;", "", {.count = 1}, {.count = 1}, "pack|b, a, c"},
    {"char a; long b; unsigned c : 3, d : 4;", "", {.count = 1}, {.count = 1}, "pack|b, c, d, a"},
    {"char a; long b; struct { char x, y; };", "", {.count = 1}, {.count = 1}, "pack|b, a, x, y"},
    {"long a; int b, c;", "", {MANY}, {MANY}, ""},
    /* What the program may rely on stays where it is. */
    {"char a; long b; char c; struct { int x, y; } rest[];",
     "",
     {.count = 1},
     {.count = 1},
     "pack|b, a, c, rest"},
    {"char a; long b; char c; long rest[1];", "", {.count = 1}, {.count = 1}, "pack|b, a, c, rest"},
    {"struct { char kind; } head; long b; char a; long c; char d;",
     "",
     {.count = 1},
     {.count = 1},
     "pack|head, b, c, a, d"},
    {"char a; long b; char from[0]; char c;", "", {.count = 1}, {.count = 1}, ""},
    {"long a; char pad[120]; long b;", "", {MANY}, {MANY}, ""},
    {"char a; long b; long : 64; char c;", "", {.count = 1}, {.count = 1}, ""},
    {"long a, b;", "", {WRITER}, {.offset = 8, OTHER_THREAD, .hitm = true}, "separate|a, b"},
    /* One thread; two that take no line from each other; and two that each have an object of their own. */
    {"long a, b;", "", {WRITER}, {.offset = 8, .count = 9, .hitm = true}, ""},
    {"long a, b;", "", {WRITER}, {.offset = 8, OTHER_THREAD}, ""},
    {"long a, b;", "", {WRITER}, {.offset = 4096 + 8, OTHER_THREAD, .hitm = true}, ""},
    {"long a, b;", "", {WRITER}, {.offset = 16 + 8, OTHER_THREAD, .hitm = true}, ""},
    /* Advice that was followed is not taken back. */
    {"long a; _Alignas(64) long b;", "", {MANY, .store = true}, {.offset = 64, MANY, .thread = 1}, ""},
    {"_Alignas(64) long a; long b;", "", {MANY}, {MANY}, ""},
};

static void import_case(int number)
{
    bool has_callee = strstr(cases[number].visit, "last_of");
    compile_text(
        formatted("#include <string.h>\nstruct thing { %s };\nlong (*unknown)(volatile struct thing *);\n"
                  "__attribute__((noipa)) long last_of(volatile struct thing *p) { return %s; }\n"
                  "long read_a(volatile struct thing *p) { long sum = p->a; %s return sum; }\n"
                  "long read_b(volatile struct thing *p) { return p->b; }\n",
                  cases[number].members, has_callee ? "p->c[14]" : "0", cases[number].visit));
    struct gen *g = start_recording("perf.data", NULL);
    struct touches both[] = {cases[number].a, cases[number].b};
    for (size_t i = 0; i < LENGTH(both); i++) {
        both[i].function = i ? "read_b" : "read_a";
        add_touches_with(g, both[i]);
    }
    gen_close(g);
    import("--strict");
}

TEST_EACH(advice_follows_from_the_samples_and_the_code, LENGTH(cases))
{
    import_case(_i);
    assert_sql("SELECT DISTINCT data_member FROM mem_samples ORDER BY 1", "thing.a\nthing.b");
    if (*cases[_i].advice)
        assert_text(report("advice, members", "layout thing --advice"), cases[_i].advice);
    else if (cases[_i].b.hitm)
        assert_exit(perfdb("layout", "thing"), 0, "See `perfdb sharing --line thing`.");
    else
        assert_exit(perfdb("layout", "thing"), 0, "The samples suggest no better layout.");
}

TEST(advice_comes_with_its_evidence)
{
    import_case(0);
    assert_text(report("evidence", "layout thing --advice"),
                "the members in use have 100.0% of the cost, and would lie on 1 cache line, not 2; the type "
                "takes 136 bytes then\n"
                "the code that has 100.0% of the cost uses only the other members; the type takes 16 bytes "
                "then, not 136");
    assert_contains(notes("layout thing --format csv"), "--advice gives it as rows");
    assert_text(report("advice", "layout thing --advice --limit 1"), "group_hot");
}

TEST(the_loop_that_fills_a_struct_does_not_make_its_fields_hot)
{
    compile_text("struct thing { long a, cold[15]; };\n"
                 "long visit(volatile struct thing *p, long n) { long sum = 0;\n"
                 "  for (long i = 0; i < n; i++) sum += p[i].a;\n"
                 "  for (long i = 0; i < n; i++) p[i].cold[3] = sum;\n  return sum; }");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .function = "visit", .count = 200, .step = 128);
    gen_close(g);
    import("--strict");
    assert_text(report("advice, members", "layout thing --advice"), "split_cold|cold");
}

TEST(code_is_read_also_where_only_the_address_names_the_struct)
{
    compile_text("struct thing { long a, cold[15]; } all[200];\n"
                 "long visit(int n) { return ((volatile struct thing *)all)[n].a; }");
    struct gen *g = start_recording("perf.data", NULL);
    uint64_t entry = APP_BIAS + address_of("app", "visit");
    uint64_t all = APP_BIAS + address_of("app", "all");
    for (uint64_t i = 0; i < 200; i++)
        gen_sample(g, .pid = PID, .ip = entry, .exact = true, .latency = 100, .addr = all + 128 * i,
                   .data_src = pebs_source(.from = FROM_L1));
    gen_close(g);
    import("--strict");
    assert_text(report("advice, members", "layout thing --advice"), "split_cold|cold");
}

TEST(nothing_is_cold_where_the_code_cannot_be_read)
{
    compile_text("struct thing { long a, cold[15]; } all[200];");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .variable = "all", .count = 200, .step = 128);
    gen_close(g);
    import("--strict");
    assert_contains(notes("layout thing"), "it is unknown which members the code uses");
    assert_text(report("advice", "layout thing --advice"), "");
}

static const char *const builds[] = {
    "gcc", "clang", "g++", "clang++", "gcc -gdwarf-4 -gstrict-dwarf", "clang++ -gdwarf-4"};

TEST_EACH(all_advice_on_random_types_compiles_and_keeps_its_promise, LENGTH(builds))
{
    need_program("clang++");
    const char *script =
        formatted("python3 '%s' %d '%s'", source_file("tests/code/against_compilers.py"), _i, builds[_i]);
    char *rest = keep(xstrdup(must(shell("%s build", script))));
    struct gen *g = start_recording("perf.data", NULL);
    for (uint64_t ip; (ip = strtoull(rest, &rest, 0));) {
        uint64_t offset = strtoull(rest, &rest, 0);
        int thread = (int)strtol(rest, &rest, 0);
        for (uint64_t i = 0; i < 100; i++) /* thread 0 reads many objects, and the others write one */
            gen_sample(g, .event = thread && i % 2, .pid = PID, .tid = PID + thread, .ip = APP_BIAS + ip,
                       .exact = true, .addr = HEAP + offset + (thread ? 0 : i << 24),
                       .latency = thread && i % 2 ? 0 : 100,
                       .data_src = pebs_source(.from = thread && i % 2 == 0 ? FROM_L3_HITM : FROM_L1,
                                               .store = thread && i % 2));
    }
    gen_close(g);
    import("--strict");
    printf("# %s: %s", builds[_i], must(shell("%s check", script)));
}
