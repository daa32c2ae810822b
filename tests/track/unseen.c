/* A block is named only while it is known to be that block: in namespaces, in sandboxes, and past other ways
 * to free. */
#include "support/harness.h"
#include "tracking.h"

#define SITES "SELECT ifnull(" FUNCTION ", '-') FROM " PROBES " ORDER BY time"

static void build_unseen(void)
{
    build("gcc", "unseen.c", "-Wl,--enable-new-dtags,-rpath,$PWD");
}

TEST_EACH(a_plugin_that_binds_deeply_leaves_no_stale_site, 2)
{
    build_unseen();
    write_text("plugin.c", "#include <stdlib.h>\nchar *replace(void *old, size_t size) { free(old); void "
                           "*volatile b = malloc(size); return b; }");
    must(shell("gcc -O1 -g -fno-builtin -shared -fPIC -Wl,-z,now,-z,relro plugin.c -o plugin.so"));
    must(record("./program plugin %s",
                _i ? "plugin.so" : "./plugin.so")); /* the first is found by the program's RUNPATH */
    import_own();
    assert_sql(SITES, _i ? "-\n-" : "first\nreplace");
    assert_text(log_problems(), _i ? "allocations_bypassed" : "");
}

TEST_EACH(an_allocators_other_ways_to_free_end_the_block, 2)
{
    const char *library = _i ? "libjemalloc.so.2" : "libmimalloc.so.2";
    if (*shell("LD_PRELOAD=%s /bin/true", library).err)
        skip("%s is not installed", library);
    build("gcc", "unseen.c", formatted("-Wl,--no-as-needed -l:%s", library));
    must(record("./program %s", _i ? "sdallocx" : "reallocarray"));
    import_own();
    assert_text(sql(SITES), _i ? "first\n-" : "first\nregrown");
}

TEST(a_mapping_that_moves_takes_its_name_along)
{
    build_unseen();
    must(record("./program mremap"));
    import_own();
    assert_sql("SELECT substr(data_mapping, -7) FROM " PROBES " ORDER BY time", "old.bin\nnew.bin");
}

TEST_EACH(a_program_that_may_no_longer_open_files_runs_and_keeps_its_sites, 2)
{
    build_unseen();
    must(record("./program sandbox %s", _i ? "by-syscall" : ""));
    import_own();
    assert_sql(SITES, "first\nsecond\n-");
    assert_text(log_problems(), "allocations_cut_short"); /* the child's */
}

static const char *const namespaces[] = {"--time --monotonic=-3", "--time --monotonic=4000",
                                         "--pid --mount-proc"};

TEST_EACH(a_namespace_changes_no_site_and_no_thread, LENGTH(namespaces))
{
    if (shell("unshare --fork %s true", namespaces[_i]).status)
        skip("this user may not make that namespace");
    build_unseen();
    must(record("unshare --fork %s ./program thread", namespaces[_i]));
    import_own();
    assert_sql(SITES, "first\nsecond");
    assert_sql("SELECT a.tid = s.tid, s.tid <> s.pid FROM (SELECT * FROM " PROBES
               ") s JOIN allocations a USING (allocation_id)",
               "1|1\n1|1");
}

TEST(a_piped_import_follows_the_log_as_it_grows)
{
    build_unseen();
    must(record("true"));
    must(shell("perf record -q -B -N --no-bpf-event -k mono -m 8 -e page-faults:u -c 1 -d -o - -- "
               "perfdb track sh -c './program thread pause; ./program thread pause' | perfdb import --symfs "
               ". --binaries . -"));
    assert_sql(SITES, "first\nsecond\nfirst\nsecond");
    assert_sql("SELECT count(*) FROM binaries WHERE dso GLOB '*.allocations'", "0");
}

TEST(the_words_after_the_program_are_the_programs)
{
    assert_text(must(perfdb("track", "echo", "-o", "result", "--help", "--", "x")),
                "-o result --help -- x\n");
    assert_text(must(run("ls")), "perf.allocations\n");
}

TEST(rusts_library_is_no_site_without_dwarf_either)
{
    need_rust();
    write_text("program.rs", "#[inline(never)] fn mine(n: usize) -> Vec<u8> { let mut v = Vec::new(); for _ "
                             "in 0..n { v.push(1) }\n"
                             "  v.clone().to_vec() }\nfn main() { std::hint::black_box(mine(300000)); }\n");
    must(shell("rustc -C symbol-mangling-version=v0 -C debuginfo=0 -C strip=debuginfo program.rs"));
    must(record("./program"));
    import_own();
    assert_sql("SELECT DISTINCT alloc_site FROM mem_samples WHERE alloc_size >= 100000", "program::mine");
}

TEST(an_allocator_that_is_linked_in_is_no_site)
{
    write_text("program.c", "#include <sys/mman.h>\n#define APART __attribute__((noipa))\n"
                            "APART static char *pages_map(void) { char *volatile p = mmap(0, 1 << 20, 3, "
                            "MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); return p; }\n"
                            "APART char *_rjem_malloc(void) { char *volatile p = pages_map(); return p; }\n"
                            "APART static char *mine(void) { char *volatile p = _rjem_malloc(); return p; }\n"
                            "int main(void) { mine()[9] = 1; return 0; }\n");
    must(shell("gcc -O1 -o program program.c"));
    must(record("./program"));
    import_own();
    assert_sql("SELECT alloc_site FROM mem_samples WHERE alloc_size = 1 << 20", "mine");
}
