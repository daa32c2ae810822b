/* bolt and llvm-profgen. scripts/check-exports feeds both to the real tools. */
#include "export/scenes.h"

#define BUILD_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define BUILD_B "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"

/* The code starts at offset 0x3000 of a binary that is not at hand. A library calls it, and it loops twice.
 */
static void import_loop(uint64_t text, const char *build_id, uint64_t branch_type)
{
    const uint64_t library = 0x7000000;
    const char *file = formatted("%llx.data", (unsigned long long)text);
    struct gen *g = gen_open(file);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = branch_type);
    gen_mmap(g, .pid = 1, .start = text - 0x3000, .length = 0x3000, .path = "/gone/app", .build_id = build_id,
             .data = true);
    gen_mmap(g, .pid = 1, .start = text, .length = 0x4000, .offset = 0x3000, .path = "/gone/app",
             .build_id = build_id);
    gen_mmap(g, .pid = 1, .start = library, .length = 0x1000, .path = "/gone/library.so");
    gen_sample(g, .pid = 1, .ip = library + 0x20,
               .branches = BRANCHES({.from = text + 0x1150, .to = library + 0x15},
                                    {.from = text + 0x1140, .to = text + 0x1120},
                                    {.from = text + 0x1140, .to = text + 0x1120, .mispredicted = true},
                                    {.from = library + 0x10, .to = text + 0x1100},
                                    {.from = library + 0x2, .to = library + 0x8}));
    gen_close(g);
    import(file);
}

TEST(llvm_profgen_counts_from_the_executable_segment)
{
    import_loop(0x500000, BUILD_A, BRANCH_ANY);
    assert_text(exported("llvm-profgen", "--dso", "app"), "3\n1100-1140:1\n1120-1140:1\n1120-1150:1\n"
                                                          "2\n1140->1120:2\nffffffffffffffff->1100:1\n");
}

TEST(recordings_of_one_build_add_up_whatever_their_addresses)
{
    import_loop(0x500000, BUILD_A, BRANCH_ANY);
    import_loop(0x900000, BUILD_A, BRANCH_ANY);
    assert_contains(exported("llvm-profgen", "--dso", "app", "-r", "all"), "\n2\n1140->1120:4\n");
    import_loop(0xa00000, BUILD_B, BRANCH_ANY);
    assert_exit(perfdb("export", "llvm-profgen", "--dso", "app", "-r", "all"), 2, BUILD_B);
}

TEST(what_would_make_a_wrong_profile_is_refused)
{
    import_loop(0x500000, BUILD_A, BRANCH_ANY);
    assert_exit(perfdb("export", "bolt"), 2, "--dso");
    assert_exit(perfdb("export", "bolt", "--dso", "app"), 1, "perfdb symbolize");
    assert_exit(perfdb("export", "bolt", "--dso", "other"), 1, "no selected branch");
    assert_exit(perfdb("export", "llvm-profgen", "--dso", "app,library.so"), 2, "matches both");
    assert_exit(perfdb("export", "llvm-profgen", "--dso", "app", "--weight", "period"), 2,
                "counts of branches");
    import_loop(0x900000, BUILD_A, BRANCH_FILTERS);
    assert_exit(perfdb("export", "llvm-profgen", "--dso", "app"), 1, "only some kinds of branch");
    import(data_file("pebs.data"));
    assert_exit(perfdb("export", "bolt", "--dso", "kvstore"), 1, "perf record -b");
}

/* The sum of the counts of BOLT's branches to a function, whose address nm tells. */
static const char *calls_of(const char *function)
{
    return must(shell("awk -v to=\"$(nm branchy | awk '$3 == \"%s\" { sub(/^0+/, \"\", $1); print $1 }')\" "
                      "'$1 == \"B\" && $3 \"\" == to { n += $4 } END { printf \"%%d\", n }' out",
                      function));
}

static const char *const links[] = {"-fuse-ld=bfd -fPIE -pie", "-fuse-ld=bfd -fno-PIE -no-pie",
                                    "-fuse-ld=lld -fPIE -pie", "-fuse-ld=lld -fno-PIE -no-pie"};

TEST_EACH(bolt_has_the_addresses_of_the_symbol_table, LENGTH(links))
{
    need_program("ld.lld");
    must(shell("cc -O1 %s '%s' -o branchy", links[_i], source_file("tests/export/programs/branchy.c")));
    struct outcome traced = run(built_file("tests/export/trace-branches"), "./branchy", "perf.data");
    if (traced.status == 77)
        skip("%s", chomped(traced.err));
    must(traced);
    import("perf.data");
    const char *profile = exported("bolt", "--dso", "branchy");
    assert_text(calls_of("every_round"), "300");
    assert_text(calls_of("every_third_round"), "100");
    assert_text(calls_of("called_back"), "10");
    assert_contains(profile, "\nB X:0 ");
    assert_contains(profile, "\nF ");
    assert_contains(profile, "\nf ");
}
