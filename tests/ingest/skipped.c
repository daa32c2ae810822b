/* Whatever an import does not store, it counts by kind. */
#include "app.h"

#define SKIPPED "SELECT code, count FROM diagnostics WHERE code GLOB 'skipped_*' ORDER BY code"

static const struct {
    uint32_t type;
    const char *code;
} records[] = {
    {8, "counts"}, {11, "aux"},        {12, "aux"}, {16, "namespaces"},
    {18, "bpf"},   {20, "text_pokes"}, {21, "aux"}, {84, "bpf"},
};

TEST_EACH(a_record_that_no_view_shows_is_counted, LENGTH(records))
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    for (int i = 0; i < 3; i++)
        gen_record(g, .type = records[_i].type, .pid = PID, .words = LIST(0, 0));
    app_sample(g, .ip = APP);
    close_and_import(g);
    assert_sql(SKIPPED, formatted("skipped_%s|3", records[_i].code));
    assert_sql("SELECT complete FROM recordings", "1");
}

static const struct {
    uint64_t field;
    const char *code;
} fields[] = {
    {SAMPLE_RAW, "payloads"},
    {SAMPLE_REGS_USER, "registers"},
    {SAMPLE_REGS_INTR, "registers"},
    {SAMPLE_STACK_USER, "stack_copies"},
    {SAMPLE_AUX, "aux"},
    {SAMPLE_TRANSACTION, "transactions"},
    {SAMPLE_CODE_PAGE_SIZE, "code_page_sizes"},
};

TEST_EACH(a_field_that_no_view_shows_is_counted, LENGTH(fields))
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = BASIC_FIELDS | fields[_i].field,
                               .user_registers = 3, .interrupt_registers = 3, .stack_size = 8);
    for (int i = 0; i < 2; i++)
        app_sample(g, .ip = APP, .raw = {1, 2, {3, 4}}, .registers = LIST(1, 2), .stack = "a stack",
                   .stack_used = 8);
    close_and_import(g);
    assert_sql(SKIPPED, formatted("skipped_%s|2", fields[_i].code));
}

TEST(a_guest_mapping_and_a_sample_in_which_no_counter_rose_are_counted)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_READ);
    gen_record(g, .type = RECORD_MMAP, .misc = MODE_GUEST_KERNEL, .words = LIST(0, KERNEL_BASE, 4096, 0),
               .bytes = "[guest]", .size = 8);
    for (int i = 0; i < 3; i++)
        app_sample(g, .ip = APP, .counters = LIST(500));
    close_and_import(g);
    assert_sql(SKIPPED, "skipped_guest_mappings|1\nskipped_idle_samples|2");
}

TEST(ibs_registers_and_the_padding_of_an_empty_payload_are_not_counted)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ZEN4);
    gen_event(g, EVENT_IBS_OP, .fields = BASIC_FIELDS | SAMPLE_RAW);
    gen_event(g, EVENT_CPU_CLOCK, .fields = BASIC_FIELDS | SAMPLE_RAW);
    start_app(g);
    app_sample(g, .ip = APP, .raw = ibs_op_raw(.ip = APP));
    app_sample(g, .event = 1, .ip = APP);
    close_and_import(g);
    assert_sql("SELECT count(*) FROM samples", "2");
    assert_sql(SKIPPED, "");
}
