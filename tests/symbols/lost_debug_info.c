/* Debug information that lies in further files: used where that can be done, and told of where not. */
#include "base/text.h"
#include "workshop.h"

#define INLINED_NAMES                                                                                        \
    "SELECT count(DISTINCT symbol) FROM stack_frames WHERE inlined AND symbol IN ('mark', 'set_flag')"
#define PROBLEM "SELECT problem FROM binaries WHERE dso LIKE '%%/app'"
#define SHARED "/usr/lib/debug/.dwz/perfdb/common.debug"

static void record_with_dwz(const char *options)
{
    need_program("dwz");
    build("gcc -g -O2", "touch.c");
    must(shell("cp app twin; mkdir away; dwz -m away/common.debug %s app twin; rm twin", options));
    record(FAULTS, "./app");
}

static const struct {
    const char *dwz, *move, *options;
} supplements[] = {
    {"-M " SHARED, "mkdir -p root$(dirname " SHARED "); mv away/common.debug root" SHARED, "--symfs root"},
    {"-M " SHARED, "mv away/common.debug away/renamed", "--binaries away"},
    {"-M " SHARED,
     "id=$(readelf -n away/* | awk '/Build ID/ { print $3 }'); to=root/usr/lib/debug/.build-id/${id:0:2};"
     "mkdir -p $to; mv away/common.debug $to/${id:2}.debug",
     "--symfs root"},
    {"-r", "", ""},
};

TEST_EACH(the_file_that_dwz_shares_is_found, LENGTH(supplements))
{
    record_with_dwz(supplements[_i].dwz);
    must(shell("%s\nperfdb import %s", supplements[_i].move, supplements[_i].options));
    assert_sql(INLINED_NAMES, "2");
    assert_sql(TOUCHES, FULLY_NAMED);
    assert_text(sql(PROBLEM), "NULL");
}

TEST(a_shared_file_of_another_build_is_refused_and_the_right_one_is_kept)
{
    record_with_dwz("-r");
    must(shell(
        "mv away right; mkdir away; sed s/set_flag/bad_name/ '%s' > other.c; gcc -g -O2 other.c -o a; cp a b;"
        "dwz -m away/common.debug a b",
        program("touch.c")));
    assert_contains(perfdb("import").err, "(dwz) was not found");
    assert_sql("SELECT count(*) FROM stack_frames WHERE symbol = 'bad_name'", "0");
    assert_sql("SELECT line > 0 FROM samples WHERE symbol = 'private_function'", "1");
    must(shell("perfdb symbolize --binaries right; perfdb symbolize"));
    assert_sql(INLINED_NAMES, "2");
    assert_sql("SELECT count(*) FROM diagnostics WHERE code = 'debug_info_unusable'", "0");
}

static const struct {
    const char *compiler, *change, *told;
    bool newer_libdw_reads_it;
} losses[] = {
    {"gcc -gdwarf-4 -gsplit-dwarf", "dwp -e app -o app.dwp; rm *.dwo", "is in a .dwp", true},
    {"clang -gdwarf-5 -gsplit-dwarf -c -o app.o", "rm app.dwo", "is in no .dwo file", false},
    {"clang -gdwarf-5 -gsplit-dwarf=single -c -o app.o", "", "no object files", true},
    {"gcc -g", "cp app twin; dwz -5 -m common.debug app twin", "dwz --dwarf-5", false},
    {"gcc -g", "echo nonsense-nonsense > junk; objcopy --update-section .debug_info=junk app",
     "DWARF is damaged", false},
    {"gcc -g", "gcc -g -O1 $SOURCE -o app.debug; objcopy -g --add-gnu-debuglink=app.debug app",
     "is of another build", false},
};

TEST_EACH(what_was_lost_is_told, LENGTH(losses))
{
    const char *compiler = losses[_i].compiler;
    need_program(starts_with(compiler, "gcc") ? "gcc" : "clang");
    must(shell("SOURCE='%s'; %s -O2 $SOURCE %s; %s", program("touch.c"), compiler,
               strstr(compiler, "app.o") ? "; clang app.o -o app" : "-o app", losses[_i].change));
    record(FAULTS, "./app");
    const char *summary = perfdb("import").err;
    assert_sql("SELECT count(*) FROM samples WHERE symbol = 'private_function'", "1");
    if (losses[_i].newer_libdw_reads_it && same_text(sql(INLINED_NAMES), "2"))
        return;
    assert_contains(sql(PROBLEM), losses[_i].told);
    assert_contains(summary, losses[_i].told);
    assert_contains(must(perfdb("info")), "Binaries that lost names");
    assert_sql("SELECT code, count FROM diagnostics WHERE code IN ('debug_info_unusable', 'binary_missing')",
               "debug_info_unusable|1");
}
