/* The findings about loops, from measured loads. */
#include "patients.h"

static const struct {
    struct patient patient;
    const char *finding, *advice;
} cases[] = {
    {{"chase", 256 * MIB, 16, .access.from = FROM_RAM}, "pointer_chase", "node objects"},
    {{"column", 256 * MIB, 8008, .access.from = FROM_RAM}, "large_stride", "Swap the loops"},
    {{"even_column", 4 * MIB, 8192, .access.from = FROM_L3}, "set_conflict", "Pad each row"},
    {{"hashed", 512 * MIB, 8, .access.from = FROM_RAM}, "scattered_access", "smaller"},
    {{"hashed", 512 * MIB, 32768, .access = {FROM_L2, .tlb_miss = true}}, "small_pages", "MADV_HUGEPAGE"},
    {{"interest", 256 * MIB, 256, .access.from = FROM_RAM}, "sparse_struct", "account"},
    {{"interest", 48 * MIB, 256, .access.from = FROM_L3}, "sparse_struct", "account"},
    /* These take as much time, and are healthy. */
    {{"chase", MIB / 64, 16, .access.from = FROM_L1}, NULL, NULL},
    {{"hashed", MIB / 64, 8, .access.from = FROM_L1}, NULL, NULL},
    {{"hashed", 512 * MIB, 8, .access.from = FROM_L1}, NULL, NULL},
    {{"stream", 512 * MIB, 8, .access.from = FROM_RAM}, NULL, NULL},
};

TEST_EACH(a_walk_gets_one_finding_with_its_line_and_share_or_none, LENGTH(cases))
{
    struct patient patient = cases[_i].patient;
    patient.loads = 2000;
    patient.own_time = 600;
    patient.other_time = 400;
    compile_walks("gcc");
    import_patient("perf.data", patient);
    if (!cases[_i].finding) {
        assert_text(report("finding", "diagnose"), "");
        assert_contains(must(perfdb("diagnose")),
                        formatted("The time goes to %s (60%%), compute (40%%).", patient.function));
        return;
    }
    assert_text(
        report("rank, finding, symbol, basis, round(share, 3), gain_low < gain_high, gain_high < 0.75",
               "diagnose"),
        formatted("1|%s|%s|measured|0.6|1|1", cases[_i].finding, patient.function));
    assert_contains(report("source", "diagnose --source /"), formatted("/* %s's load */", patient.function));
    assert_contains(report("change", "diagnose"), cases[_i].advice);
    ck_assert_uint_gt(count_of(must(shell("%s", report("command", "diagnose"))), "\n"), 1);
}

TEST(without_samples_of_time_there_is_no_gain)
{
    compile_walks("gcc");
    import_patient("perf.data", (struct patient){"chase", 256 * MIB, 16, 2000, .access.from = FROM_RAM});
    assert_text(report("finding, round(share, 3), gain_low, gain_high", "diagnose"),
                "pointer_chase|1.0|NULL|NULL");
    assert_contains(notes("diagnose --format json"), "cannot show gains");
}

TEST(few_samples_and_small_gains_make_no_finding)
{
    compile_walks("gcc");
    import_patient("few", (struct patient){"chase", 256 * MIB, 16, 2000, 30, 10, .access.from = FROM_RAM});
    import_patient("small",
                   (struct patient){"chase", 256 * MIB, 16, 2000, 100, 4900, .access.from = FROM_RAM});
    assert_text(report("finding", "diagnose -r few --min-gain 0"), "");
    assert_contains(notes("diagnose -r few --format json"), "too few samples");
    assert_text(report("finding", "diagnose -r small"), "");
    assert_text(report("finding", "diagnose -r small --min-gain 1"), "pointer_chase");
    assert_exit(perfdb("diagnose", "--min-gain", "much"), 2, "--min-gain");
}

TEST(a_large_recording_is_thinned_and_keeps_its_shares)
{
    compile_walks("gcc");
    import_patient("perf.data",
                   (struct patient){"chase", 256 * MIB, 16, 120000, 60000, 60000, .access.from = FROM_RAM});
    assert_text(
        report("finding, abs(share - 0.5) < 0.01, samples < 50000, abs(working_set / 268e6 - 1) < 0.5",
               "diagnose"),
        "pointer_chase|1|1|1");
}

TEST(findings_need_no_binary_once_imported)
{
    compile_walks("gcc");
    import_patient("perf.data",
                   (struct patient){"interest", 256 * MIB, 256, 2000, 500, 500, .access.from = FROM_RAM});
    const char *before = must(perfdb("diagnose", "--format", "json"));
    must(shell("rm app perf.data"));
    assert_contains(before, "uses 16 of the 256 bytes of each: balance, rate.");
    assert_text(must(perfdb("diagnose", "--format", "json")), before);
}
