/* Code that does not run from its file: copied onto anonymous pages, or run from a memfd. */
#include "workshop.h"

#define LIBRARY_BIAS UINT64_C(0x7f0000000000)
#define HOT "SELECT symbol, line, data_member, dso FROM mem_samples WHERE symbol = 'hot'"
#define DEDUCED "SELECT code, count FROM diagnostics WHERE code LIKE '%deduced'"

enum { PAGE = 4096 };

static const struct {
    const char *compiler;
    bool is_library;
} movers[] = {{"gcc", false},
              {"gcc -no-pie", false},
              {"clang -fuse-ld=lld", false},
              {"gcc", true},
              {"clang -fuse-ld=lld", true}};

TEST_EACH(moved_text_is_named_unwound_and_counted, LENGTH(movers))
{
    bool is_library = movers[_i].is_library;
    build(formatted("%s -g -O2 %s", movers[_i].compiler, is_library ? "-shared -fPIC" : ""), "mover.c");
    if (is_library)
        must(shell("mv app libapp.so; gcc -o app -L. -lapp -Wl,-rpath,$PWD"));
    record(FAULTS " --buildid-mmap --call-graph dwarf", "./app");
    assert_contains(perfdb("import").err, "deduced from");
    assert_sql(HOT, formatted("hot|%d|pages[1].flag|%s", line_of("mover.c", "the store"),
                              absolute(is_library ? "libapp.so" : "app")));
    assert_sql(DEDUCED, is_library ? "library_text_deduced|7" : "text_deduced|7");
    assert_sql("SELECT f.symbol FROM samples s JOIN sample_frames f USING (sample_id) WHERE s.symbol = 'hot' "
               "ORDER BY depth DESC LIMIT 1",
               "_start");
    assert_contains(must(perfdb("annotate", "hot")), "mov");
}

TEST(a_program_in_a_memfd_is_found_by_its_build_id)
{
    build("gcc -g -O2", "mover.c");
    record(FAULTS " --buildid-mmap", "./app again");
    must(shell("mkdir x; mv app x"));
    assert_contains(perfdb("import").err, "it ran from memory, and no file here has its build id");
    must(perfdb("symbolize", "--binaries", "x"));
    assert_sql(HOT,
               formatted("hot|%d|pages[1].flag|/memfd:payload (deleted)", line_of("mover.c", "the store")));
}

TEST(a_memfd_without_a_build_id_says_how_to_record)
{
    build("gcc -g -O2", "mover.c");
    record(FAULTS, "./app again");
    assert_contains(perfdb("import").err,
                    "/memfd:payload (deleted): it ran from memory, and the recording has no build id");
}

/* A program, and a library in which `hot` has a page to itself. Returns that page's address. */
static uint64_t map_library(struct gen *g)
{
    build("gcc -g -O2 -shared -fPIC", "mover.c");
    must(shell("mv app libapp.so"));
    build("gcc -g -O2", "touch.c");
    gen_event(g, EVENT_CYCLES);
    map_code(g, "app", APP_BIAS);
    map_code(g, "libapp.so", LIBRARY_BIAS);
    return LIBRARY_BIAS + address_of("libapp.so", "hot");
}

/* At the first six instructions of `warm`. */
static void add_evidence(struct gen *g, const char *path, uint64_t bias)
{
    char *rest = keep(xstrdup(must(shell(
        "objdump --disassemble=warm --no-show-raw-insn %s | awk -F: '/^ +[0-9a-f]+:/ { print $1 }'", path))));
    for (int i = 0; i < 6; i++)
        gen_sample(g, .pid = PID, .ip = bias + strtoull(rest, &rest, 16));
}

/* Each row but the first has one sign that the library was unloaded. Its function starts with a long
 * instruction. */
static const struct { // NOLINT(clang-analyzer-optin.performance.Padding): the rows read best in this order
    uint64_t length, sampled;
    bool writable, has_list;
    const char *expected;
    bool is_alone; /* one address may start an instruction by chance */
} overlays[] = {
    {PAGE, 0, false, false, "hot|libapp.so", false},
    {PAGE, 1, false, false, "NULL|perf-70.map", false},
    {PAGE, 0x800, false, false, "NULL|perf-70.map", false},
    {PAGE, 0, true, false, "NULL|perf-70.map", false},
    {1 << 20, 0, false, false, "NULL|perf-70.map", false},
    {PAGE, 0, false, true, "generated|perf-70.map", false},
    {PAGE, 0, false, false, "NULL|perf-70.map", true},
};

#define NAME_AND_FILE                                                                                        \
    "SELECT symbol, replace(dso, rtrim(dso, replace(dso, '/', '')), '') FROM samples LIMIT 1"

TEST_EACH(generated_code_never_gets_the_name_of_an_unloaded_library, LENGTH(overlays))
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    uint64_t page = map_library(g);
    gen_mmap(g, .pid = PID, .start = page, .length = overlays[_i].length, .path = "//anon",
             .writable = overlays[_i].writable);
    gen_sample(g, .pid = PID, .ip = page + overlays[_i].sampled);
    if (!overlays[_i].is_alone)
        add_evidence(g, "libapp.so", LIBRARY_BIAS);
    gen_close(g);
    if (overlays[_i].has_list)
        write_text("perf-70.map", formatted("%llx 100 generated\n", (unsigned long long)page));
    import("-q");
    assert_sql(NAME_AND_FILE, overlays[_i].expected);
    must(shell("rm -f perf-70.map; perfdb symbolize"));
    assert_sql(NAME_AND_FILE, overlays[_i].expected);
    assert_sql(DEDUCED, _i ? "" : "library_text_deduced|7");
}

TEST(a_moved_library_that_is_supplied_later_gets_its_names)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    uint64_t page = map_library(g);
    gen_mmap(g, .pid = PID, .start = page, .length = PAGE, .path = "/anon_hugepage (deleted)");
    gen_sample(g, .pid = PID, .ip = page);
    add_evidence(g, "libapp.so", LIBRARY_BIAS);
    gen_close(g);
    must(shell("mkdir x; mv libapp.so x"));
    assert_contains(perfdb("import").err, "it lies where a library lay, which was not found");
    assert_sql(NAME_AND_FILE, "NULL|perf-70.map");
    must(perfdb("symbolize", "--binaries", "x"));
    assert_sql(NAME_AND_FILE, "hot|libapp.so");
}

/* `perf record -p` finds the text with a hole in it, or with only one end left. */
TEST_EACH(text_that_was_moved_before_the_recording_is_named, 3)
{
    build("gcc -g -O2", "mover.c");
    uint64_t hot = address_of("app", "hot");
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    for (uint64_t at = hot - (_i == 1 ? 0 : PAGE); at <= hot + (_i == 2 ? 0 : PAGE); at += PAGE)
        gen_mmap(g, .pid = PID, .start = APP_BIAS + at, .length = PAGE, .offset = at,
                 .path = at == hot ? "//anon" : absolute("app"),
                 .build_id = at == hot ? NULL : build_id_of("app"));
    gen_sample(g, .pid = PID, .ip = APP_BIAS + hot);
    add_evidence(g, "app", APP_BIAS);
    gen_close(g);
    import("-q");
    assert_sql(NAME_AND_FILE, "hot|app");
    assert_sql("SELECT count FROM diagnostics WHERE code LIKE '%deduced'", "7");
}
