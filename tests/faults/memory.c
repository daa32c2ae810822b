/* Running out of memory while the libraries read a binary. */
#include "bad_luck.h"

/* The import succeeds with all its names, or fails and leaves nothing. */
TEST_EACH(every_nth_allocation_of_an_import_may_fail, 2)
{
    static const char names[] = "SELECT symbol, file, line, data_member, count(*), count(alloc_site) FROM "
                                "mem_samples GROUP BY 1, 2, 3, 4;"
                                "SELECT count(*) FROM stack_frames; SELECT code, count FROM diagnostics; "
                                "SELECT problem FROM binaries";
    need_plain_memory();
    need_program("perf");
    must(shell("g++ -O2 -g -gz=zlib -o app '%s'/{fields,engine}.cpp", source_file("tests/symbols/programs")));
    if (shell("perf record -q -N -o perf.data --buildid-mmap -e page-faults:u -c 1 -d --call-graph dwarf,512 "
              "./app")
            .status)
        skip("perf cannot record here");
    long count = count_moments("memory", "import");
    const char *right = sql(names);
    long step = MAX(count / (long)tries(24), 1);
    size_t failures = 0;
    for (long moment = 1 + _i * step / 2; moment <= count; moment += step) {
        must(run("rm", "-f", "perf.db"));
        struct outcome outcome = run_with_fault("memory", moment, "import");
        ck_assert_msg(!outcome.status || (outcome.status == 1 && strstr(outcome.err, "memory")),
                      "allocation %ld: status %d: %s", moment, outcome.status, outcome.err);
        if (outcome.status)
            assert_text(must(run("find", ".", "-name", "perf.db*")), "");
        else
            assert_text(sql(names), right);
        failures += outcome.status != 0;
    }
    ck_assert_uint_gt(failures, 12);
}
