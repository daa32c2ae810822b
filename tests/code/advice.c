/* `layout`: each kind of advice, and when it is withheld. */
#include "probes.h"

static const struct {
    const char *members;
    struct touches first, second;
    const char *advice;
} cases[] = {
    {"long a; char cold[120]; long b;",
     {.count = 60},
     {.offset = 128, .count = 60},
     "group_hot|a, b\nsplit_cold|cold"},
    {"long a, b; char cold[120];", {.count = 60}, {.offset = 8, .count = 60}, "split_cold|cold"},
    /* Too few samples to call anything cold. */
    {"long a; char cold[120]; long b;", {.count = 40}, {.offset = 128, .count = 40}, ""},
    {"char a; long b; char c;", {.count = 1}, {.offset = 8, .count = 1}, "pack|b, a, c"},
    {"char a; long b; unsigned c : 3, d : 4;", {.count = 1}, {.count = 1}, "pack|b, c, d, a"},
    {"char a; long b; struct { char x, y; };", {.count = 1}, {.count = 1}, "pack|b, a, x, y"},
    {"char a; long b; char c; struct { int x, y; } rest[];",
     {.count = 1},
     {.count = 1},
     "pack|b, a, c, rest"},
    {"long a; int b, c;", {.count = 60}, {.offset = 8, .count = 60}, ""},
    {"long a, b;",
     {.count = 9, .store = true},
     {.offset = 8, .count = 9, .thread = 1, .hitm = true},
     "separate|a, b"},
    /* One thread, and then two that take no line from each other. */
    {"long a, b;", {.count = 9, .store = true}, {.offset = 8, .count = 9, .hitm = true}, ""},
    {"long a, b;", {.count = 9, .store = true}, {.offset = 8, .count = 9, .thread = 1}, ""},
    /* Advice that was followed is not taken back. */
    {"long a; _Alignas(64) long b;",
     {.count = 60, .store = true},
     {.offset = 64, .count = 60, .thread = 1},
     ""},
    {"_Alignas(64) long a; long b;", {.count = 60}, {.offset = 8, .count = 60}, ""},
};

static void import_case(int number)
{
    compile_text(formatted("_Alignas(64) struct thing { %s } one;", cases[number].members));
    struct gen *g = start_recording("perf.data", NULL);
    struct touches both[] = {cases[number].first, cases[number].second};
    for (size_t i = 0; i < LENGTH(both); i++) {
        both[i].variable = "one";
        add_touches_with(g, both[i]);
    }
    gen_close(g);
    import("--strict");
}

TEST_EACH(advice_follows_from_the_samples, LENGTH(cases))
{
    import_case(_i);
    if (*cases[_i].advice)
        assert_text(report("advice, members", "layout thing --advice"), cases[_i].advice);
    else if (cases[_i].second.hitm)
        assert_exit(perfdb("layout", "thing"), 0, "See `perfdb sharing --line thing`.");
    else
        assert_exit(perfdb("layout", "thing"), 0, "The samples suggest no better layout.");
}

TEST(advice_comes_with_its_evidence)
{
    import_case(0);
    const char *table = must(perfdb("layout", "thing"));
    assert_contains(table, "lie on 2 cache lines though their 16 bytes fit in 1");
    assert_contains(table, "the type takes 16 bytes, not 136");
    assert_contains(notes("layout thing --format csv"), "--advice gives it as rows");
}

TEST(advice_heeds_the_limit)
{
    import_case(0);
    assert_text(report("advice", "layout thing --advice --limit 1"), "group_hot");
}
