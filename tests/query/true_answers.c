/* Waits, names and warnings that the recording can tell to be wrong. */
#include "code/probes.h"

static bool can_record(const char *words)
{
    need_program("perf");
    return shell("perf %s", words).status == 0;
}

TEST(the_tracepoints_of_perf_sched_tell_the_waits)
{
    if (!can_record("sched record -q -N -o perf.data sleep 0.2"))
        skip("perf cannot record the scheduler here");
    import("-q");
    assert_text(report("self BETWEEN 200e6 AND 2e9", "top --weight off_cpu --by comm --comm sleep"), "1");
}

TEST(a_recording_of_some_cpus_times_no_wait)
{
    if (strtol(must(run("nproc")), NULL, 10) < 2 ||
        !can_record("record -q -N -o perf.data -C 0 -e context-switches -c 1 --switch-events -- taskset -c 0 "
                    "sleep 0.05"))
        skip("perf cannot record one of several CPUs here");
    import("-q");
    assert_exit(perfdb("top", "--weight", "off_cpu"), 1, "only some CPUs were recorded");
}

TEST(switches_that_may_not_be_sampled_are_told_with_their_cause)
{
    if (!can_record("record -q -N -o perf.data -e context-switches:u -c 1 -g --switch-events sleep 0.01"))
        skip("perf cannot record here");
    assert_exit(perfdb("import"), 0, "perf_event_paranoid=1");
    assert_exit(perfdb("top", "--weight", "off_cpu"), 1, "perf_event_paranoid=1");
    assert_lacks(perfdb("top", "--weight", "off_cpu").err, "Record with");
}

TEST(both_forms_of_off_cpu_samples_have_their_own_thread)
{
    enum { SOFTWARE = 1, BPF_OUTPUT = 10 };
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, .name = "offcpu-time", .type = SOFTWARE, .config = BPF_OUTPUT,
              .fields = BASIC_FIELDS | SAMPLE_RAW);
    /* The payload starts with 32 bits, so its words lie across those of the generator. */
    gen_sample(g, .time = 1000, .raw = {77, 6, {70 | UINT64_C(600) << 32}});
    gen_sample(g, .time = UINT64_MAX << 32, .raw = {70, 6, {77 | UINT64_C(50) << 32}});
    gen_close(g);
    import("-q");
    assert_sql("SELECT pid, tid, sum(off_cpu) FROM samples GROUP BY 1, 2", "70|77|650");
}

TEST(a_thread_has_its_last_name_in_every_row)
{
    struct gen *g = gen_open("perf.data", .cpus = 2);
    gen_event(g, EVENT_CYCLES);
    for (uint32_t cpu = 0; cpu < 2; cpu++) {
        gen_comm(g, .pid = 7, .name = cpu ? "python" : "sh", .exec = true);
        gen_sample(g, .pid = 7, .ip = 1, .cpu = cpu);
    }
    gen_close(g);
    import("-q");
    assert_same_rows(report("cpu, comm", "top --by cpu,tid"), "0|python\n1|python");
    assert_same_rows(report("tid, comm", "top --by tid,comm"), "7|python\n7|sh");
}

static void import_build(const char *name, const char *source, const char *function, const char *variable,
                         int count)
{
    compile_text(source);
    struct gen *g = start_recording(name, NULL);
    add_touches(g, .function = function, .variable = variable, .count = count);
    gen_close(g);
    import(name);
}

static const char *const clones[] = {"work.llvm.9876", "work.constprop.0.isra.0", "work.part.3",
                                     "work.__uniq.123", "work.cold"};

TEST_EACH(a_compilers_suffix_makes_no_new_function, LENGTH(clones))
{
    static const char source[] = "long work(long *p) __asm__(\"%s\"); long work(long *p) { return *p; }";
    import_build("old", formatted(source, "work"), "work", NULL, 500);
    import_build("new", formatted(source, clones[_i]), clones[_i], NULL, 500);
    assert_text(report("symbol, old_samples, new_samples", "diff --fail-above 2"), "work|500|500");
    assert_text(report("symbol", "top"), clones[_i]);
}

TEST(diff_does_not_warn_of_the_change_that_it_measures)
{
    static const char source[] =
        "long counter;\n#line 1 \"/rustc/library/%s/alloc.rs\"\nlong %s(long *p) { return *p; }";
    import_build("old", formatted(source, "core", "first"), "first", "counter", 50);
    import_build("new", formatted(source, "std", "second"), "second", NULL, 50);
    assert_text(notes("diff -q --by data_field"), "");
    assert_text(notes("diff -q --by line"), "");
}

static const char *const quoted[] = {"cache_line = '0x40'", "'0x40' = m.addr", "ip NOT IN (1, '0X40')",
                                     "addr BETWEEN 1 AND '0x40'"};

TEST_EACH(an_address_in_quotes_is_refused, LENGTH(quoted))
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("query", formatted("SELECT count(*) FROM mem_samples m WHERE %s", quoted[_i])), 1,
                "Leave the quotes out");
    assert_exit(perfdb("mem", "--where", quoted[_i]), 2, "Leave the quotes out");
    must(perfdb("query", "SELECT 'addr = ''0x40''', symbol = '0x40', printf('0x%x', addr) = '0x40' FROM "
                         "mem_samples -- ip = '0x1'"));
}

static void import_annotated(void)
{
    must(shell("mkdir lib other empty; echo 'long spin(long *p) { return *p; } /* OF_LIB */ int main(void) "
               "{}' >lib/util.c;"
               "echo '/* OF_OTHER */' >other/util.c"));
    compile("gcc -O2", absolute("lib/util.c"));
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .function = "spin", .count = 9);
    gen_close(g);
}

TEST(source_is_that_of_the_build_or_comes_with_a_note)
{
    import_annotated();
    import("-q");
    assert_contains(must(perfdb("annotate", "--source", "other")), "OF_LIB");
    assert_lacks(notes("annotate"), "util.c");
    must(shell("touch -d \"$(stat -c %%y app) + 1 second\" lib/util.c; touch -d '+1 hour' perf.data; perfdb "
               "import --force"));
    assert_contains(notes("annotate"), "Changed or copied since the build");
    must(run("rm", "lib/util.c"));
    assert_contains(notes("annotate --source other"), "name alone");
}

TEST(a_page_holds_no_source_from_outside_its_folder)
{
    import_annotated();
    import("-q");
    assert_contains(must(perfdb("export", "html", "--source", "lib")), "OF_LIB");
    assert_lacks(must(perfdb("export", "html", "--source", "empty")), "OF_LIB");
    must(shell("ln -s ../lib/util.c empty"));
    assert_lacks(must(perfdb("export", "html", "--source", "empty")), "OF_LIB");
}

static const char *const foreign[] = {
    "/usr/local/cargo/registry/src/index-1/itoa-1.0/src/lib.rs", "/usr/local/go/src/sort/sort.go",
    "/home/u/.cargo/git/checkouts/parser-1a2b/0123abc/src/lib.rs", "/usr/src/debug/zlib/inflate.c",
    "/home/u/build/_deps/fmt-src/src/format.cc"};

TEST_EACH(own_takes_no_folder_of_a_package_for_the_users, LENGTH(foreign))
{
    import_build("perf.data", formatted("#line 1 \"%s\"\nlong work(long *p) { return *p; }", foreign[_i]),
                 "work", NULL, 9);
    assert_contains(perfdb("top", "--own", "src/*").err, "--own");
    assert_lacks(notes("top --own '%s'", foreign[_i]), "matches");
}
