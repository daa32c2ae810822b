/* A tracked program does what it does untracked. None of this needs perf. */
#include "track/tracking.h"

static void assert_unchanged(const char *before, const char *command, int status)
{
    struct outcome plain = shell("%s %s", before, command);
    struct outcome tracked = shell("%s perfdb track -- %s", before, command);
    ck_assert_int_eq(plain.status, status);
    assert_text(tracked.out, plain.out);
    assert_text(tracked.err, plain.err);
    ck_assert_int_eq(tracked.status, status);
    must(shell("ls perf.allocations/*.allocations"));
}

TEST_EACH(errno_descriptors_signals_and_the_linker_are_as_they_were, ALLOCATORS * 2)
{
    build("gcc", "observer.c", "-w");
    assert_unchanged(_i % 2 ? "trap '' PIPE XFSZ INT; ulimit -f 200;" : "",
                     formatted("%s ./program", allocator(_i / 2)), 7);
}

static const char *const real_programs[][2] = {
    {"python3", "-c 'import ctypes, json, os, threading; t = threading.Thread(target=lambda: "
                "print(len(json.dumps(list(range(9999)))), flush=True)); t.start(); t.join(); "
                "os.system(\"echo child\")'"},
    {"bash",
     "-c 'for i in {1..5}; do echo $(echo $i | tr 1-5 a-e); done; yes | head -n 1; ls /proc/self/fd'"},
    {"g++", "-O2 -S -o - -x c++ - <<<'template <int n> int f(int x) { return n * x; } int g(int x) { return "
            "f<9>(x); }'"},
    {"sqlite3",
     ":memory: 'SELECT length(group_concat(DISTINCT value * 7 % 999)) FROM generate_series(1, 9999)'"},
};

TEST_EACH(real_programs_give_the_same_output, LENGTH(real_programs))
{
    need_program(real_programs[_i][0]);
    assert_unchanged("", formatted("%s %s", real_programs[_i][0], real_programs[_i][1]), 0);
}

TEST(the_library_goes_in_front_of_other_preloads)
{
    assert_contains(must(shell("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=libm.so.6 perfdb track -- "
                               "printenv LD_PRELOAD")),
                    "/libperfdb-track.so:libm.so.6\n");
}

TEST(mistakes_are_explained)
{
    write_text("file", "");
    assert_exit(perfdb("track"), 2, "COMMAND");
    assert_exit(perfdb("track", "--min-size", "big", "--", "true"), 2, "--min-size takes a number");
    assert_exit(perfdb("track", "-o", "file", "--", "true"), 1, "Name another folder with -o");
    assert_exit(perfdb("track", "--", "./absent"), 1, "./absent: cannot run it");
    assert_text(must(perfdb("track", "--", "echo", "--help", "-o", "--")), "--help -o --\n");
}
