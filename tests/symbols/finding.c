/* Where binaries and debug files are looked for, and which are refused. */
#include <sys/inotify.h>
#include <unistd.h>

#include "decode/records.h"
#include "workshop.h"

#define SPLIT "objcopy --only-keep-debug app app.debug; strip app;"
#define LINK SPLIT "objcopy --add-gnu-debuglink=app.debug app;"

static const char *problem(void)
{
    return sql("SELECT problem FROM binaries WHERE dso LIKE '%%/app'");
}

/* In `move`, $ID is the path below a .build-id folder. */
static const struct {
    const char *flags, *move, *options, *expected;
} places[] = {
    {"", "mkdir -p x/y; mv app x/y/renamed; ln -s .. x/y/loop; mkfifo x/pipe", "--binaries x", FULLY_NAMED},
    {"", "mkdir -p root$PWD; mv app root$PWD", "--symfs root", FULLY_NAMED},
    {"", "mkdir -p .debug/.build-id/$ID; mv app .debug/.build-id/$ID/elf", "", FULLY_NAMED},
    {"",
     SPLIT
     "mkdir -p root/usr/lib/debug/.build-id/${ID%/*}; mv app.debug root/usr/lib/debug/.build-id/$ID.debug",
     "--symfs root", FULLY_NAMED},
    {"", SPLIT "mkdir x y; mv app x; mv app.debug y", "--binaries y --binaries x", FULLY_NAMED},
    {"", SPLIT "mkdir x; mv app.debug x; rm app", "--binaries x", FULLY_NAMED},
    {"-fuse-ld=lld", SPLIT "mkdir x; mv app.debug x; rm app", "--binaries x", FULLY_NAMED},
    {"", SPLIT "mkdir x; mv app.debug x", "", UNNAMED},
    {"", SPLIT, "", FULLY_NAMED},
    {"", "mkdir x; mv app perf.data x", "x/perf.data", FULLY_NAMED},
    {"", "mkdir x; mv app x/renamed; mv perf.data x; mkfifo x/pipe", "x/perf.data", FULLY_NAMED},
    {"-Wl,--build-id=0x010203", "mkdir x; mv app x", "--binaries x", FULLY_NAMED},
    {"-Wl,--build-id=0x01020304050607080910111213141516171819", "mkdir x; mv app x", "--binaries x",
     FULLY_NAMED},
    {"", LINK, "", FULLY_NAMED},
    {"", LINK "mkdir -p .debug; mv app.debug .debug", "", FULLY_NAMED},
    {"", "mkdir x; cp app x; strip -g app", "--binaries x", FULLY_NAMED},
    {"", "mkdir x; cp app x; strip app; strip -g x/app", "--binaries x", ONLY_SYMBOLS},
    {"-Wl,--build-id=md5", "mkdir x; mv app x", "--binaries x", FULLY_NAMED},
    {"-Wl,--build-id=0x0102030405060708", "mkdir x; mv app x", "--binaries x", FULLY_NAMED},
    {"-Wl,--build-id=none", "mkdir x; mv app x", "--binaries x", FULLY_NAMED},
    {"-Wl,--build-id=none", LINK "mkdir x; mv app app.debug x", "--binaries x", FULLY_NAMED},
    {"-Wl,--build-id=none", LINK "echo >> app.debug; mkdir x; mv app app.debug x", "--binaries x", UNNAMED},
    {"-Wl,--build-id=none", "mkdir -p x/1 x/2; cp app x/1; mv app x/2; echo >> x/2/app", "--binaries x",
     UNNAMED},
};

TEST_EACH(a_binary_is_found_where_it_was_put, LENGTH(places))
{
    build(formatted("gcc -g -O2 %s", places[_i].flags), "touch.c");
    record(FAULTS, "./app");
    must(shell("ID=%s; %s\nperfdb import %s", *build_id_of("app") ? build_id_path("app") : "",
               places[_i].move, places[_i].options));
    assert_sql(TOUCHES, places[_i].expected);
}

TEST(the_bytes_with_which_perf_rounds_a_build_id_up_do_not_count)
{
    struct build_id recorded = {.size = 4, .bytes = {1, 2, 3, 0x7f}};
    ck_assert(build_id_matches(&recorded, (const uint8_t[]){1, 2, 3}, 3));
    ck_assert(!build_id_matches(&recorded, (const uint8_t[]){1, 2, 4}, 3));
    ck_assert(!build_id_matches(&recorded, (const uint8_t[]){1, 2, 3, 0}, 4));
}

TEST(a_rebuilt_binary_is_refused_and_the_cached_one_serves)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS " --buildid-all", "./app");
    must(shell("rm app; mv .debug hidden"));
    build("gcc -g -O1", "touch.c");
    import("--strict");
    assert_sql(TOUCHES, UNNAMED);
    assert_contains(problem(), "another build");
    must(shell("mv hidden .debug; perfdb symbolize"));
    assert_sql(TOUCHES, FULLY_NAMED);
}

TEST(an_unpacked_perf_archive_serves)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS " --buildid-all", "./app");
    /* The C library's debug files would take long to pack. */
    if (shell("find .debug -name debug -delete; perf archive").status != 0)
        skip("perf archive does not work here");
    must(shell("rm -r app .debug; mkdir .debug; tar xf perf.data.tar.bz2 -C .debug"));
    import("--strict");
    assert_sql(TOUCHES, FULLY_NAMED);
}

TEST(a_build_id_is_compared_at_its_true_length)
{
    build("gcc -g -O2 -Wl,--build-id=0x0102030405060708", "touch.c");
    record(FAULTS, "./app");
    build("gcc -g -O2 -Wl,--build-id=0x01020304050607080900", "touch.c");
    import("--strict");
    assert_sql(TOUCHES, UNNAMED);
    assert_contains(problem(), "another build");
}

TEST(without_a_build_id_only_the_file_that_ran_is_trusted)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS " --no-buildid", "./app");
    import("--strict");
    assert_sql(TOUCHES, FULLY_NAMED);
    assert_sql("SELECT count > 0 FROM diagnostics WHERE code = 'binary_unverified'", "1");

    must(shell("touch -d '+1 minute' app; rm perf.db; perfdb import"));
    assert_sql(TOUCHES, UNNAMED);
    assert_contains(problem(), "changed after the recording");

    must(shell("cp app copy; touch -d '-1 hour' copy; mv copy app; rm perf.db; perfdb import"));
    assert_sql(TOUCHES, UNNAMED);
    assert_contains(problem(), "not the one that ran");
}

TEST(importing_again_after_a_rebuild_loses_no_names)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS, "./app");
    import("--strict");
    must(shell("mkdir old; mv app old"));
    build("gcc -g -O1", "touch.c");
    assert_exit(perfdb("import", "--force"), 1, "would lose its names");
    assert_sql(TOUCHES, FULLY_NAMED);
    import("--force", "--binaries", "old");
    assert_sql(TOUCHES, FULLY_NAMED);
}

TEST_EACH(a_file_that_is_cut_short_is_told_of, 2)
{
    build("gcc -g -O2", "touch.c");
    if (_i)
        must(shell(
            "objcopy --only-keep-debug app app.debug; strip app; objcopy --add-gnu-debuglink=app.debug app"));
    record(FAULTS, "./app");
    must(run("truncate", "-s", "-300", _i ? "app.debug" : "app"));
    import("--strict");
    assert_contains(problem(), "cut short");
}

TEST(a_containers_binary_is_not_confused_with_the_hosts)
{
    build("gcc -g -O2", "touch.c");
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", "public_function"));
    gen_close(g);
    must(shell("mkdir -p root$PWD; mv app root$PWD; cp /bin/sh app"));
    import("--strict");
    assert_text(symbols(), "?");
    must(perfdb("symbolize", "--symfs", "root"));
    assert_text(symbols(), "public_function");
}

TEST(debuginfod_is_asked_only_with_the_flag)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS, "./app");
    must(shell(SPLIT "to=server/buildid/%s; mkdir -p $to; mv app $to/executable; mv app.debug $to/debuginfo",
               build_id_of("app")));
    assert_exit(perfdb("import", "--debuginfod"), 1, "DEBUGINFOD_URLS is not set");
    setenv("DEBUGINFOD_URLS", formatted("file://%s", absolute("server")), 1);
    setenv("DEBUGINFOD_CACHE_PATH", absolute("fetched"), 1);
    import("--strict");
    assert_sql(TOUCHES, UNNAMED);
    must(shell("test ! -e fetched"));
    struct outcome outcome = perfdb("symbolize", "--debuginfod");
    if (strstr(outcome.err, "Install libdebuginfod1"))
        skip("libdebuginfod is not installed");
    must(outcome);
    assert_sql(TOUCHES, FULLY_NAMED);
}

TEST(missing_binaries_are_listed_by_their_share)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    gen_mmap(g, .pid = PID, .start = 0x1000, .length = 0x1000, .path = "/absent/cold", .build_id = "aabb");
    gen_mmap(g, .pid = PID, .start = 0x2000, .length = 0x1000, .path = "/absent/hot", .build_id = "ccdd");
    for (int i = 0; i < 4; i++)
        gen_sample(g, .pid = PID, .ip = i ? 0x2000 : 0x1000);
    gen_close(g);
    const char *const messages[] = {perfdb("import").err, must(perfdb("info")), perfdb("symbolize").err};
    for (size_t i = 0; i < LENGTH(messages); i++) {
        const char *hot = strstr(messages[i], "75.0%  /absent/hot: no such file here");
        ck_assert_msg(hot, "%s", messages[i]);
        assert_contains(hot, "25.0%  /absent/cold");
        assert_contains(hot, "perfdb symbolize --binaries DIR");
    }
    assert_sql("SELECT count FROM diagnostics WHERE code = 'binary_missing'", "2");
}

/* Closing it would drop its locks. Only the search would open it by its second name. */
TEST_EACH(the_search_of_a_folder_does_not_open_the_database, 2)
{
    import(data_file("pebs.data"));
    must(shell("mkdir x; ln perf.db x/second_name; touch x/other_file"));
    int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(watcher, "x", IN_OPEN) < 0)
        skip("inotify does not work here");
    must(_i ? perfdb("symbolize", "--binaries", "x")
            : perfdb("import", "--force", "--binaries", "x", data_file("pebs.data")));
    char events[4096];
    ssize_t size = read(watcher, events, sizeof events);
    close(watcher);
    ck_assert(size > 0 && memmem(events, (size_t)size, "other_file", strlen("other_file")));
    ck_assert(!memmem(events, (size_t)size, "second_name", strlen("second_name")));
}

TEST(an_option_that_names_the_wrong_thing_is_an_error)
{
    write_text("text", "hello\n");
    assert_exit(perfdb("import", "--binaries", "absent"), 1, "--binaries absent: No such file");
    assert_exit(perfdb("import", "--symfs", "text"), 1, "not a folder");
    assert_exit(perfdb("import", "--kallsyms", "."), 1, "not a regular file");
    assert_exit(perfdb("import", "--kallsyms", "text"), 1, "--kallsyms text: it is not a list of symbols");
    assert_exit(perfdb("import", "--vmlinux", "text"), 1, "--vmlinux text: it is not an ELF file");
}
