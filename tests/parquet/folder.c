/* `perfdb export parquet` as a user meets it: what is in the folder, and when. */
#include "export/parquet/partition.h"
#include "parquet/fleet.h"
#include "support/harness.h"

enum { VIEWS = 21 };

static void import_host(unsigned number, size_t samples)
{
    generate_host("perf.data", number, samples);
    import("--name", formatted("host-%u", number));
}

static size_t count_files(const char *folder)
{
    return count_of(must(run("find", folder, "-type", "f")), "\n");
}

TEST(each_view_gets_a_file_under_host_and_digest)
{
    import_host(1, 10);
    import_host(2, 10);
    assert_text(must(perfdb("export", "parquet", "-o", "new/fleet/")), "");
    ck_assert_uint_eq(count_files("new"), VIEWS);
    size_t size;
    const char *file = read_file(formatted("new/fleet/samples/host=generated-002/recording=%s/data.parquet",
                                           sql("SELECT digest FROM recordings WHERE name = 'host-2'")),
                                 &size);
    ck_assert(starts_with(file, "PAR1") && strcmp(file + size - 4, "PAR1") == 0);
    must(perfdb("export", "parquet", "-r", "host-1", "-o", "one"));
    assert_text(must(run("ls", "one/events")), "host=generated-001\n");
    must(perfdb("export", "parquet", "-r", "all", "-o", "new/fleet"));
    ck_assert_uint_eq(count_files("new") / 2, VIEWS);
}

TEST(a_second_export_replaces_the_first_under_any_name)
{
    import_host(0, 100);
    must(perfdb("export", "parquet", "-o", "fleet"));
    import("-d", "other.db", "--name", "renamed", "--no-source");
    must(perfdb("export", "parquet", "-d", "other.db", "-o", "fleet"));
    must(perfdb("export", "parquet", "-d", "other.db", "-o", "fresh"));
    must(run("diff", "-r", "fleet", "fresh"));
}

TEST(exports_at_the_same_time_do_not_disturb_each_other)
{
    for (unsigned number = 0; number < 3; number++)
        import_host(number, 2000);
    must(perfdb("export", "parquet", "-r", "all", "-o", "alone"));
    must(shell("printf '%%s\\n' 1 2 3 all 3 2 1 all | xargs -P 8 -n 1 perfdb export parquet -o together -r"));
    must(run("diff", "-r", "alone", "together"));
}

TEST(a_full_disk_leaves_the_earlier_export)
{
    import_host(HOST_LBR, 5000);
    must(shell("perfdb export parquet -o fleet && cp -r fleet before"));
    struct outcome outcome = shell("ulimit -f 100; perfdb export parquet -o fleet");
    assert_exit(outcome, 1, "cannot write: File too large");
    assert_contains(outcome.err, "fleet/branches/host=generated-003");
    must(run("diff", "-r", "before", "fleet"));
}

/* Signals an export that has begun to write `branches`, which takes most of its time. */
static struct outcome stop_export(const char *signal)
{
    return shell("perfdb export parquet -o fleet & "
                 "until [ -d fleet/branches ] || ! kill -0 $!; do :; done; kill -%s $!; wait $!",
                 signal);
}

TEST(a_stopped_export_shows_readers_nothing)
{
    import_host(HOST_LBR, 150000);
    ck_assert_int_eq(stop_export("TERM").status, 128 + 15);
    ck_assert_uint_eq(count_files("fleet"), 0);
    must(run("rm", "-r", "fleet"));
    ck_assert_int_eq(stop_export("KILL").status, 128 + 9);
    ck_assert_uint_gt(count_files("fleet"), 0);
    assert_text(must(run("find", "fleet", "-type", "f", "-not", "-name", ".perfdb-draft-*")), "");
}

TEST(only_old_drafts_are_swept_up)
{
    import_host(0, 10);
    must(shell("perfdb export parquet -o fleet; cd fleet/samples/*/*; "
               "touch .perfdb-draft-running; touch -d '2 days ago' .perfdb-draft-killed .notes"));
    must(perfdb("export", "parquet", "-o", "fleet"));
    assert_text(must(shell("LC_ALL=C ls -A fleet/samples/*/*")),
                ".notes\n.perfdb-draft-running\ndata.parquet\n");
}

TEST(a_file_in_place_of_the_folder_is_kept)
{
    import_host(0, 10);
    write_text("fleet", "notes");
    assert_exit(perfdb("export", "parquet", "-o", "fleet"), 1, "Not a directory");
    assert_text(read_file("fleet", NULL), "notes");
    assert_exit(perfdb("export", "parquet"), 2, "-o");
}

TEST(every_filter_is_refused)
{
    static const char *const options[] = {
        "--event=cycles", "--pid=1",   "--tid=1",    "--comm=a",  "--cpu=1", "--dso=a",  "--symbol=a",
        "--time=0,1",     "--where=1", "--level=L1", "--op=load", "--exact", "--remote", "--weight=samples"};
    import_host(0, 10);
    for (size_t i = 0; i < LENGTH(options); i++)
        assert_exit(perfdb("export", "parquet", "-o", "fleet", options[i]), 2, "does not take");
    must(run("test", "!", "-e", "fleet"));
}

TEST(a_host_name_cannot_leave_its_folder)
{
    struct gen *g = gen_open("perf.data", .hostname = "/../../../up\n\033=%2F");
    gen_event(g, EVENT_CYCLES);
    gen_close(g);
    import("--name", "../../name");
    must(perfdb("export", "parquet", "-o", "a/b/fleet"));
    ck_assert_uint_eq(count_files("a"), VIEWS);
    ck_assert_uint_eq(count_files("a/b/fleet"), VIEWS);
    assert_contains(must(run("ls", "a/b/fleet/samples")), "host=_.._.._.._up____2F-");
}

TEST(labels_are_plain_and_differ)
{
    const char *long_name = formatted("%0300d", 1);
    const char *names[] = {NULL,  "unknown", "",    ".",     "..", "NULL",    "a.",
                           "a_b", "a b",     "a/b", "a\xff", "_a", long_name, long_name + 1};
    const char *labels[LENGTH(names)];
    for (size_t i = 0; i < LENGTH(names); i++) {
        labels[i] = keep(partition_label(names[i]));
        ck_assert(*labels[i] && strlen(labels[i]) <= 128 && !strpbrk(labels[i], "/ =%\xff"));
        ck_assert(same_text(labels[i], names[i]) == same_text(names[i], "a_b"));
        for (size_t j = 0; j < i; j++)
            ck_assert_str_ne(labels[i], labels[j]);
    }
    assert_text(keep(partition_label("web-01.example.org")), "web-01.example.org");
}

TEST(memory_does_not_grow_with_the_samples)
{
    import_host(HOST_LBR, 20000);
    import_host(HOST_LBR + HOST_KINDS, 120000);
    struct outcome small = perfdb("export", "parquet", "-r", "1", "-o", "fleet");
    struct outcome large = perfdb("export", "parquet", "-r", "2", "-o", "fleet");
    ck_assert(!small.status && !large.status);
    ck_assert_int_lt(large.peak_kib, 2 * small.peak_kib);
}
