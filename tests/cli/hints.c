/* A suggested command works as printed, and advice is given only where it can help. */
#include "ingest/app.h"

#define WHERE "-d 'my data.db' -r pebs.data --tid 4101,4102 --where \"comm <> 'no one'\""

/* Neither the default database nor the newest recording will do. */
static void import_out_of_the_way(void)
{
    import("-d", "my data.db", data_file("pebs.data"));
    import("-d", "my data.db", data_file("lbr.data"));
}

static const char *hint_of(const char *command)
{
    const char *notes = shell("perfdb %s", command).err;
    assert_contains(notes, "`perfdb ");
    const char *hint = strstr(notes, "`perfdb ") + 1;
    return formatted("%.*s", (int)strcspn(hint, "`"), hint);
}

static const struct {
    const char *command, *leads_to;
} hints[] = {
    {"sharing " WHERE, "sharing --line 0x55d0c0002000 " WHERE},
    {"mem " WHERE, "sharing " WHERE},
    {"stacks --callers nothing --weight cost " WHERE, "top --weight cost " WHERE},
    {"top --event nothing " WHERE, "info -d 'my data.db' -r pebs.data"},
    {"top --by line " WHERE, "info -d 'my data.db' -r pebs.data"},
};

TEST_EACH(a_hint_carries_the_database_the_recording_the_filters_and_the_weight, LENGTH(hints))
{
    import_out_of_the_way();
    assert_text(must(shell("%s", hint_of(hints[_i].command))), must(shell("perfdb %s", hints[_i].leads_to)));
}

TEST(page_faults_get_no_advice_that_needs_hardware_events)
{
    struct gen *g = record_app(NULL, .name = "page-faults", .type = TYPE_SOFTWARE, .config = 2,
                               .fields = BASIC_FIELDS | SAMPLE_ADDR | SAMPLE_DATA_SRC);
    app_sample(g, .ip = APP, .addr = 0x7000);
    close_and_import(g);
    struct outcome mem = perfdb("mem");
    assert_exit(mem, 0, "--by page");
    assert_lacks(mem.err, "perf mem record");
    assert_lacks(mem.err, "sharing");
    assert_lacks(mem.err, "--histogram");
    struct outcome stacks = perfdb("stacks");
    assert_exit(stacks, 0, "perf record -g");
    assert_lacks(stacks.err, "lbr");
}

TEST(generated_code_gets_no_advice_to_find_binaries)
{
    enum { GENERATED = 0x7000000 };
    struct gen *g = record_app(NULL, EVENT_CPU_CLOCK);
    app_mmap(g, .start = GENERATED, .length = 0x1000, .path = "//anon");
    app_sample(g, .ip = GENERATED);
    close_and_import(g);
    struct outcome outcome = perfdb("top", "--by", "line");
    assert_exit(outcome, 0, "generated at run time");
    assert_lacks(outcome.err, "symbolize");
    assert_lacks(outcome.err, "perfdb info");
}
