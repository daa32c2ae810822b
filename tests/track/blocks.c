/* Real recordings of programs that know their own blocks. */
#include <stdlib.h>

#include "track/tracking.h"

static void import_scene(const char *before, const char *scene)
{
    build("gcc", "lives.c", "");
    must(record("%s ./program %s", before, scene));
    import_own();
}

TEST_EACH(threads_that_reuse_addresses_get_the_right_sites, ALLOCATORS)
{
    need_program("python3");
    build("gcc", "churn.c", "");
    write_text("account", must(record("-- %s ./program 1500", allocator(_i))));
    import("perf.data");
    char *score =
        keep(xstrdup(must(run("python3", source_file("tests/track/score.py"), "account", "perf.db"))));
    long total = strtol(score, &score, 10);
    ck_assert_int_gt(total, 500);
    assert_text(score, formatted(" %ld 0\n", total));
    assert_sql("SELECT " FUNCTION
               " AS site, sum(blocks) > 1000 FROM alloc_sites WHERE site GLOB 'by_*' GROUP BY 1",
               "by_alignment|1\nby_calloc|1\nby_malloc|1\nby_realloc|1");
    assert_text(log_problems(), "");
}

TEST_EACH(the_malloc_family_is_seen, ALLOCATORS)
{
    /* jemalloc has no pvalloc(), and cannot free what libc's gives. */
    import_scene(formatted("-- %s", allocator(_i)), _i == 1 ? "family" : "family by_pages");
    assert_text(probed(),
                formatted("zeroed:16388 first:16384 first:16384 grown:49152 grown_array:65536 by_posix:16384 "
                          "by_memalign:16384 by_valloc:16384%s",
                          _i == 1 ? "" : " by_pvalloc:20480"));
    assert_sql("SELECT DISTINCT alloc_offset FROM " PROBES, "8192");
}

static void assert_forms(const char *output)
{
    assert_contains(output, "thrown\nrefused\n");
    import_own();
    assert_sql("SELECT " FUNCTION
               " AS site, count(DISTINCT size), min(size), max(size), count(end_time) FROM allocations "
               "WHERE allocation_id IN (SELECT allocation_id FROM " PROBES ") GROUP BY 1",
               "core::forms|13|16385|16397|13");
}

TEST_EACH(each_new_and_delete_is_seen_after_one_has_thrown, ALLOCATORS)
{
    build("g++", "forms.cpp", "-std=c++17");
    assert_forms(must(record("-- %s ./program", allocator(_i))));
}

TEST_EACH(a_plugin_may_bring_its_own_cxx_library, 2)
{
    build("g++", "forms.cpp",
          formatted("-std=c++17 -shared -fPIC -o plugin.so %s", _i ? "-static-libstdc++" : ""));
    build("gcc", "host.c", "");
    assert_forms(must(record("-- ./program")));
}

TEST(mappings_are_cut_moved_and_replaced)
{
    import_scene("--", "maps");
    assert_text(probed(), "mapped:49152 mapped:16384 mapped:16384 - remapped:131072 fixed:10239 -");
}

TEST(a_child_inherits_blocks_and_exec_starts_afresh)
{
    import_scene("--", "forks");
    assert_text(probed(), "first:16384 - second:16384 first:16384 large:32768 first:16384");
    assert_sql("SELECT count(DISTINCT process_id), count(DISTINCT allocation_id) FROM " PROBES, "3|5");
}

TEST(threads_that_end_are_logged_to_the_last_and_share_their_room)
{
    import_scene("--", "threads");
    assert_sql("SELECT " FUNCTION ", count(DISTINCT tid), count(end_time) FROM allocations "
               "WHERE allocation_id IN (SELECT allocation_id FROM " PROBES ") GROUP BY 1",
               "first|100|100\nsecond|100|100");
    must(shell("test $(cat perf.allocations/* | wc -c) -lt 500000"));
}

TEST_EACH(stacks_are_those_of_backtrace, 4)
{
    static const char *const options[] = {"", "-fno-omit-frame-pointer -no-pie"};
    build(_i < 2 ? "gcc" : "clang", "frames.c", options[_i % 2]);
    const char *expected = must(record("-- ./program"));
    import_own();
    write_text("ours",
               sql("SELECT size, ip FROM allocations JOIN stack_frames ON stack_id = alloc_stack_id "
                   "WHERE depth AND NOT inlined AND allocation_id IN (SELECT allocation_id FROM " PROBES
                   ") ORDER BY size, depth"));
    write_text("theirs", expected);
    /* For an instruction that a signal interrupted, the log has the next byte, as if it were a return
     * address. */
    assert_text(must(shell("paste -d '|' ours theirs | awk -F '|' '$1 != $3 || ($2 != $4 && $2 != $4 + 1)'")),
                "");
    assert_sql("SELECT count(*), sum(truncated) FROM stacks "
               "WHERE stack_id IN (SELECT alloc_stack_id FROM " PROBES ")",
               "21|1");
}

TEST(a_killed_program_leaves_a_whole_log)
{
    build("gcc", "lives.c", "");
    record("-- ./program killed");
    import_own();
    assert_text(probed(), "first:16384");
    assert_text(log_problems(), "");
}

TEST_EACH(without_room_the_program_goes_on_and_the_import_tells, 4)
{
    int kib = _i < 2 ? 128 : 0;
    build("gcc", "full_disk.c", formatted("-shared -fPIC -o full.so -DROOM=%d", kib * 1024));
    const char *limited = formatted("bash -c 'ulimit -f %d; exec \"$@\"' -", kib);
    import_scene(formatted("-- %s", _i % 2 ? limited : preloading("./full.so")), "long_log");
    assert_text(probed(), kib ? "first:16384 -" : "- -");
    assert_contains(log_problems(),
                    kib ? "allocations_cut_short\nallocations_lost" : "allocations_cut_short");
}

TEST_EACH(a_small_block_is_left_out_and_not_taken_for_the_one_before, ALLOCATORS)
{
    import_scene(formatted("--min-size 20000 -- %s", allocator(_i)), "sizes");
    assert_text(probed(), "large:32768 -");
    assert_text(log_problems(), "allocations_filtered");
}

TEST_EACH(a_pools_block_has_the_site_that_called_the_pool, 4)
{
    static const char *const ways[][2] = {
        {"gcc", "-std=c99 -D_DEFAULT_SOURCE -pie -fPIE"},
        {"clang", "-std=c99 -D_DEFAULT_SOURCE -no-pie -fno-PIE -fno-inline"},
        {"g++", "-x c++ -no-pie -fno-PIE -fno-inline"},
        {"clang++", "-x c++ -pie -fPIE"}};
    build(ways[_i][0], "pool.c", formatted("%s -Wall -Wextra -pedantic -Werror", ways[_i][1]));
    assert_text(must(shell("./program 2>&1; PERFDB_TRACK_DIR=. ./program 2>&1; ls")), "program\n");
    must(record("-- ./program"));
    import_own();
    assert_text(probed(), "apples:16384 pears:16384 arena:65536 pears:16384 arena:65536 -");
}

TEST_EACH(another_clock_gets_advice_and_no_site, 2)
{
    build("gcc", "lives.c", "");
    must(record_with(_i ? "-k raw" : "", "-- ./program sizes"));
    assert_exit(perfdb("import"), 0, "-k mono");
    assert_text(probed(), "- -");
    assert_text(log_problems(), "allocations_wrong_clock");
}

TEST(logs_that_were_moved_can_be_named)
{
    build("gcc", "lives.c", "");
    must(record("-o 'the logs' -- ./program sizes"));
    must(run("mv", "the logs", "moved"));
    assert_exit(perfdb("import"), 0, "--allocations DIR");
    assert_text(probed(), "- -");
    import("--force", "--allocations", "moved");
    assert_text(probed(), "large:32768 first:16384");
    assert_text(log_problems(), "");
}
