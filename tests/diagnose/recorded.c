/* Programs of the benchmark, recorded with this machine's timer. Gains are the benchmark's to judge. */
#include "patients.h"

static const struct {
    const char *compiler, *source, *finding;
} programs[] = {
    {"gcc -O2", "fitted/list.c", "pointer_chase"},
    {"g++ -O2", "fitted/tokens.cpp", "allocation_churn"},
    {"gcc -O2", "healthy/checksum.c", NULL},
    {"gcc -O2", "healthy/own_locks.c", NULL},
};

TEST_EACH(a_real_recording_leads_to_the_ailing_line_or_to_none, LENGTH(programs))
{
    compile(formatted("%s -pthread -w", programs[_i].compiler),
            source_file(formatted("bench/ailments/%s", programs[_i].source)));
    record("-e cpu-clock:u -F 1000 --call-graph dwarf,2048", "./app");
    assert_contains(perfdb("import").err, "perfdb diagnose");
    assert_text(first_row("finding", "diagnose"), programs[_i].finding ?: "");
    assert_contains(must(perfdb("diagnose")), programs[_i].finding ? "// AILING" : "No finding");
    assert_text(
        report_select("total(share) > 1.0001", "HAVING total(share) > 1.0001", "diagnose --min-gain 0"), "");
    assert_contains(notes("diagnose --format json"), "cannot show page_faults");
}
