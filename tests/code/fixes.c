/* `sharing` ends in a fix, and `diff` shows that it worked. */
#include "probes.h"

#define SOURCE                                                                                               \
    "struct pair { long head, tail; };\n"                                                                    \
    "_Alignas(64) struct pair ring, pairs[4];\n"                                                             \
    "_Alignas(64) long counts[8];\n"                                                                         \
    "long head_of(struct pair *p) { return p->head; }\n"                                                     \
    "long tail_of(struct pair *p) { return p->tail; }\n"

static const struct {
    struct touches first, second;
    const char *name, *verdict, *fix;
} cases[] = {
    {{.variable = "ring"},
     {.variable = "ring", .offset = 8},
     "ring",
     "false_sharing",
     "Move ring.tail away from ring.head: align it to 64 bytes"},
    {{.variable = "pairs"},
     {.variable = "pairs", .offset = 16},
     "pairs",
     "false_sharing",
     "Align pair, of 16 bytes, to 64, so that neighbours get lines of their own"},
    {{.variable = "counts"},
     {.variable = "counts", .offset = 8},
     "counts",
     "false_sharing",
     "Give each element of counts a line of its own: wrap it in a struct that is aligned to 64 bytes"},
    {{.variable = "ring"},
     {.variable = "ring"},
     "pair",
     "true_sharing",
     "Padding cannot help: write ring.head less often. If it only counts, let each thread count by itself, "
     "and add the counts up when they are read"},
    {{.function = "head_of"},
     {.function = "tail_of", .offset = 8},
     "struct pair",
     "false_sharing",
     "Move pair.tail away from pair.head: align it to 64 bytes"},
    {{.function = "tail_of", .offset = 8},
     {.function = "head_of", .offset = 16},
     "pair",
     "false_sharing",
     "Align pair, of 16 bytes, to 64, so that neighbours get lines of their own"},
};

static void import_case(const char *path, int number, bool hitm)
{
    struct gen *g = start_recording(path, NULL);
    for (int i = 0; i < 4; i++) {
        struct touches touches = i / 2 ? cases[number].second : cases[number].first;
        touches.thread = i / 2;
        touches.count = 50;
        touches.store = i % 2;
        touches.hitm = hitm && !touches.store;
        add_touches_with(g, touches);
    }
    gen_close(g);
    import(path);
}

TEST_EACH(a_contended_line_has_a_fix_and_is_found_by_name, LENGTH(cases))
{
    compile_text(SOURCE);
    import_case("perf.data", _i, true);
    assert_text(report("verdict, fix", "sharing"), formatted("%s|%s", cases[_i].verdict, cases[_i].fix));
    assert_contains(must(perfdb("sharing")), "What to change");
    const char *columns = "line_offset, data_member, tid, loads, stores, hitm, size";
    assert_same_rows(report(columns, "sharing --line '%s'", cases[_i].name),
                     report(columns, "sharing --line %s", report("cache_line", "sharing")));
    assert_contains(notes("sharing --format csv --line '%s'", cases[_i].name), cases[_i].fix);
}

TEST(the_instruction_tells_the_size_of_an_access)
{
    compile_text(SOURCE);
    import_case("perf.data", 4, true);
    assert_same_rows(report("line_offset, size, data_member", "sharing --line pair"),
                     "0|8|pair.head\n8|8|pair.tail");
    assert_exit(perfdb("sharing", "--line", "nothing"), 2, "a variable or a type that samples touched");
}

TEST(diff_compares_contention)
{
    compile_text(SOURCE);
    import_case("before.data", 4, true);
    import_case("after.data", 4, false);
    assert_same_rows(
        report("data_field, old_samples, new_samples, significant", "diff --weight hitm --by data_field"),
        "pair.head|50|0|1\npair.tail|50|0|1");
    must(perfdb("diff", "--weight", "hitm", "--fail-above", "10"));
    assert_contains(must(perfdb("export", "json", "--weight", "hitm")), "\"weight\":\"hitm\"");
    ck_assert_int_eq(
        perfdb("diff", "after.data", "before.data", "--weight", "hitm", "--fail-above", "10").status, 1);
}

TEST(the_lines_of_a_name_tell_their_recording)
{
    compile_text(SOURCE);
    import_case("first.data", 4, true);
    import_case("second.data", 3, true);
    assert_text(report("count(DISTINCT recording_id)", "sharing -r all --line pair"), "2");
}

static const struct {
    const char *source, *options;
    uint64_t apart;
    const char *fix;
} careful[] = {
    {"#include <pthread.h>\n_Alignas(64) struct { pthread_mutex_t guard; } jobs;", "-g", 0,
     "Padding cannot help: threads take turns at jobs.guard, which belongs to a lock. Take that less often, "
     "or divide what it "
     "guards among several locks"},
    {"_Alignas(64) struct { long sent, received; } jobs;", "-g0", 8,
     "Move the data at byte 8 of jobs away from the data at byte 0 of jobs: align both to 64 bytes"},
    {"", "-g", 0,
     "This is the kernel's data, which a program cannot rearrange: make fewer of the calls that use it, or "
     "make them on "
     "different files, sockets or mappings"},
};

TEST_EACH(a_fix_never_copies_a_lock_or_the_kernels_data, LENGTH(careful))
{
    write_text("app.c", formatted("%s\nint main(void) { return 0; }", careful[_i].source));
    must(shell("gcc %s -o app app.c", careful[_i].options));
    struct gen *g = start_recording("perf.data", NULL);
    for (int i = 0; i < 4; i++)
        add_touches(g, .variable = *careful[_i].source ? "jobs" : NULL, .count = 9, .thread = i / 2,
                    .store = i % 2, .hitm = i % 2 == 0,
                    .offset = *careful[_i].source ? careful[_i].apart * (uint64_t)(i / 2)
                                                  : UINT64_C(0xffff888100001000) - HEAP);
    gen_close(g);
    import("--strict");
    assert_text(report("fix", "sharing"), careful[_i].fix);
}
