/* An optimised C++ program, as llvm-addr2line and perf see it. compare.py prints the share that agrees. */
#include <stdio.h>

#include "workshop.h"

static const char *const compilers[] = {"g++ -g -O2", "clang++ -g -O2 -fuse-ld=lld"};

static void assert_agreement(const char *what, const char *compiler)
{
    const char *verdict =
        must(run("python3", source_file("tests/symbols/compare.py"), what, absolute("app")));
    printf("# %s, %s: %s", what, compiler, verdict);
    fflush(stdout);
    char *rest;
    long agreeing = strtol(verdict, &rest, 10);
    long samples = strtol(rest + strlen(" of "), NULL, 10);
    ck_assert_msg(samples >= 200 && agreeing * 100 >= samples * 99, "%s", verdict);
}

TEST_EACH(lines_and_stacks_equal_those_of_other_tools, LENGTH(compilers))
{
    need_program("python3");
    need_program("llvm-addr2line");
    build(formatted("%s -pthread", compilers[_i]), "busy.cpp");
    record("-e cpu-clock:u -F 4000 -m 16M --call-graph dwarf,4096", "./app 100");
    import("--strict");
    assert_agreement("lines", compilers[_i]);
    assert_agreement("stacks", compilers[_i]);
}
