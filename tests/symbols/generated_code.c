/* Code that a JIT compiler made. Bar those of `perf inject`, the recordings are generated. */
#include <unistd.h>

#include "workshop.h"

#define CODE UINT64_C(0x7f0000000000)

static void record_jit(int32_t pid, struct gen_list offsets)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    gen_mmap(g, .pid = pid, .start = CODE, .length = 0x10000, .path = "//anon");
    for (size_t i = 0; i < offsets.count; i++)
        gen_sample(g, .pid = pid, .ip = CODE + offsets.items[i]);
    gen_close(g);
}

TEST(an_address_that_a_jit_map_gives_to_two_functions_has_no_name)
{
    const char *map = formatted("/tmp/perf-%d.map", getpid());
    record_jit(getpid(), LIST(0x10, 0x100, 0x140, 0x150, 0x200));
    write_text(map, "7f0000000000 100 old\n7f0000000100 100 LazyCompile:*outer a.js:1\r\nnonsense\n"
                    "0x7f0000000000 0x100 new\n7f0000000140 10 inner");
    struct outcome outcome = perfdb("import");
    unlink(map);
    must(outcome);
    assert_text(symbols(), "? LazyCompile:*outer a.js:1 ? LazyCompile:*outer a.js:1 ?");
    assert_contains(outcome.err, "several functions");
    assert_sql("SELECT DISTINCT dso FROM samples", map);
}

TEST_EACH(a_jit_map_names_just_the_addresses_that_one_line_covers, 5)
{
    enum { SIZE = 300 };
    struct random random = {(uint64_t)_i};
    const char *painted[SIZE];
    uint64_t offsets[SIZE];
    int coats[SIZE] = {0};
    for (size_t i = 0; i < SIZE; i++) {
        painted[i] = "?";
        offsets[i] = i;
    }
    const char *map = "";
    for (int line = 0; line < 40; line++) {
        uint32_t start = random_below(&random, SIZE - 30);
        uint32_t size = random_below(&random, 30);
        map = formatted("%s%llx %x f%d\n", map, (unsigned long long)(CODE + start), size, line);
        for (uint32_t i = start; i < start + size; i++)
            painted[i] = coats[i]++ ? "?" : formatted("f%d", line);
    }
    write_text("perf-70.map", map);
    record_jit(PID, (struct gen_list){offsets, SIZE});
    import("--binaries", ".");
    const char *expected = painted[0];
    for (size_t i = 1; i < SIZE; i++)
        expected = formatted("%s %s", expected, painted[i]);
    assert_text(symbols(), expected);
}

TEST(the_map_of_a_later_process_with_the_same_pid_erases_nothing)
{
    record_jit(PID, LIST(0x10));
    write_text("perf-70.map", "7f0000000000 100 ours\n");
    import("--binaries", ".");
    write_text("perf-70.map", "7e0000000000 100 theirs\n");
    must(perfdb("symbolize", "--binaries", "."));
    assert_text(symbols(), "ours");
    assert_exit(perfdb("import", "--force", "--binaries", "."), 1, "would lose its names");
    assert_text(symbols(), "ours");
    assert_contains(perfdb("import", "-d", "new.db", "--binaries", ".").err,
                    "names none of the sampled addresses");
}

static const char *const runtime_files[] = {"/app/System.Linq.dll", "/memfd:doublemapper (deleted)"};

TEST_EACH(a_jit_map_names_code_in_a_file_that_is_no_elf, LENGTH(runtime_files))
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    gen_mmap(g, .pid = PID, .start = APP_BIAS, .length = 0x1000, .path = "/app/runtime");
    gen_mmap(g, .pid = PID, .start = CODE, .length = 0x1000, .offset = 0x3000, .path = runtime_files[_i]);
    gen_mmap(g, .pid = PID, .start = CODE + 0x2000, .length = 0x1000, .path = "/app/libgone.so");
    gen_sample(g, .pid = PID, .ip = CODE + 0x10);
    gen_sample(g, .pid = PID, .ip = CODE + 0x2010);
    gen_close(g);
    write_text("perf-70.map", "7f0000000000 100 Where\n7f0000002000 100 stale\n");
    import("-q");
    assert_sql("SELECT symbol, dso FROM samples ORDER BY sample_id",
               formatted("Where|%s\nNULL|/app/libgone.so", runtime_files[_i]));
}

enum { ONLY_INHERITS, WRITES_A_LIST, PROTECTS_AGAIN, FORKED_EARLIER, CHILD_CASES };

TEST_EACH(a_forked_child_runs_its_parents_generated_code, CHILD_CASES)
{
    enum { CHILD = PID + 1 };
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    uint64_t time = _i == FORKED_EARLIER ? TIME_ZERO : 0;
    gen_mmap(g, .time = time, .pid = PID, .start = CODE, .length = 0x1000, .path = "//anon");
    gen_fork(g, .time = time, .pid = CHILD, .parent = PID, .synthesized = _i == FORKED_EARLIER);
    if (_i >= PROTECTS_AGAIN)
        gen_mmap(g, .time = time, .pid = CHILD, .start = CODE, .length = 0x1000, .path = "//anon");
    gen_sample(g, .pid = PID, .ip = CODE + 0x110);
    gen_sample(g, .pid = CHILD, .ip = CODE + 0x10);
    gen_sample(g, .pid = CHILD, .ip = CODE + 0x110);
    gen_close(g);
    write_text("perf-70.map", "7f0000000000 100 inherited\n7f0000000100 100 parents\n");
    if (_i == WRITES_A_LIST)
        write_text("perf-71.map", "7f0000000100 100 childs\n");
    import("-q");
    assert_text(symbols(), _i == WRITES_A_LIST ? "parents inherited childs" : "parents inherited parents");
}

/* A jitdump file as its specification lays it out: a header, and one function that was loaded. */
static const char jit_runtime[] =
    "#include <fcntl.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n#include "
    "<sys/mman.h>\n"
    "#include <time.h>\n#include <unistd.h>\n"
    "char page[3][4096];\n"
    "int main(void) {\n"
    "  char name[40], *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "  memcpy(code, \"\\xc6\\x07\\x01\\xc3\", 4); /* movb $1, (%rdi); ret */\n"
    "  struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t);\n"
    "  uint64_t now = t.tv_sec * 1000000000 + t.tv_nsec, pid = getpid(), at = (uint64_t)code;\n"
    "  uint64_t words[] = {0x4a695444 | 1ul << 32, 40 | 62ul << 32, pid << 32, now, 0,\n"
    "                      68ul << 32, now, pid | pid << 32, at, at, 4, 1};\n"
    "  sprintf(name, \"jit-%d.dump\", getpid());\n"
    "  int file = open(name, O_CREAT | O_RDWR, 0644);\n"
    "  write(file, words, sizeof words); write(file, \"compute\", 8); write(file, code, 4);\n"
    "  mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);\n"
    "  ((void (*)(char *))code)(page[1]);\n"
    "}\n";

TEST(objects_from_perf_inject_are_named)
{
    need_program("gcc");
    if (!same_text(must(run("uname", "-m")), "x86_64\n"))
        skip("the generated code is for x86-64");
    write_text("jit.c", jit_runtime);
    must(shell("gcc -w -o app jit.c"));
    record(FAULTS " -k mono", "./app");
    if (shell("perf inject --jit -i perf.data -o injected.data").status != 0)
        skip("perf inject --jit does not work here");
    import("injected.data");
    assert_sql("SELECT symbol, dso LIKE '%/jitted-%.so' FROM mem_samples WHERE data_symbol = 'page'",
               "compute|1");
}
