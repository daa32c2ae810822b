/* Tables with names as long as those of C++ templates. */
#include "support/harness.h"

static const char *long_name(void)
{
    return formatted("Head_%0300d_Tail", 0);
}

static void import_long_name(void)
{
    write_text("kallsyms", formatted("ffffffff81000000 T _text\nffffffff81000100 T %s\n"
                                     "ffffffff81000200 T caller\nffffffff82000000 T _etext\n",
                                     long_name()));
    struct gen *g = gen_open("perf.data", .os_release = "5.4.0-generated");
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    gen_kernel(g, KERNEL_BASE);
    gen_sample(g, .ip = KERNEL_BASE + 0x110,
               .chain = LIST(CONTEXT_KERNEL, KERNEL_BASE + 0x110, KERNEL_BASE + 0x210));
    gen_close(g);
    import("--kallsyms", "kallsyms");
}

static const char *const reports[] = {"top", "top --by ip", "top --by offset", "top --by line", "stacks"};

static void assert_shortened(const char *command, long width)
{
    const char *table = must(shell("%s | tee table", command));
    assert_contains(table, "Head_000");
    assert_contains(table, "0_Tail ");
    assert_contains(table, "100.0%");
    ck_assert_int_le(strtol(must(shell("wc -L <table")), NULL, 10), width);
}

TEST_EACH(at_80_columns_a_name_loses_its_middle_and_not_its_column, LENGTH(reports))
{
    import_long_name();
    assert_shortened(formatted("COLUMNS=80 perfdb %s", reports[_i]), 80);
}

TEST_EACH(a_piped_report_shortens_long_names, LENGTH(reports))
{
    import_long_name();
    assert_shortened(formatted("perfdb %s", reports[_i]), 160);
}

TEST(a_piped_query_and_other_formats_keep_every_character)
{
    static const char *const commands[] = {"perfdb query 'SELECT ip, symbol FROM samples'",
                                           "COLUMNS=80 perfdb query 'SELECT ip, symbol FROM samples'",
                                           "COLUMNS=80 perfdb top --format csv",
                                           "COLUMNS=80 perfdb top --format json", "COLUMNS=1000 perfdb top"};
    import_long_name();
    for (size_t i = 0; i < LENGTH(commands); i++)
        assert_contains(must(shell("%s", commands[i])), long_name());
}
