/* Programs of the benchmark, recorded with this machine's timer. Gains are the benchmark's to judge. */
#include "patients.h"

static const struct {
    const char *compiler, *source, *finding, *says;
} programs[] = {
    {"gcc -O2", "fitted/list.c", "pointer_chase", "in an array"},
    {"g++ -O2", "fitted/tokens.cpp", "allocation_churn", "Allocate less"},
    {"gcc -O2", "healthy/checksum.c", NULL, "The time goes to"},
    {"gcc -O2", "healthy/own_locks.c", NULL, "The time goes to"},
    {"gcc -O2", "healthy/tiled.c", NULL, "turn"},
    {"clang -O2", "healthy/stencil.c", NULL, "main"},
    {"clang -O2", "varied/volume.c", "large_stride", "Swap the loops"},
    {"g++ -O2", "varied/nested.cpp", "large_stride", "another row"},
    {"g++ -O3", "varied/timers.cpp", "sparse_struct", "uses 5 of the 184 bytes"},
    {"g++ -O2", "varied/hash_map.cpp", "pointer_chase", "Replace the std::unordered_map"},
    {"gcc -O0", "varied/debug_build.c", "sparse_struct", "uses 8 of the 512 bytes"},
    {"clang -O0", "varied/plain_list.c", "pointer_chase", "item objects"},
};

TEST_EACH(a_real_recording_leads_to_the_ailing_line_or_to_none, LENGTH(programs))
{
    compile(formatted("%s -pthread -w", programs[_i].compiler),
            source_file(formatted("bench/ailments/%s", programs[_i].source)));
    record("-e cpu-clock:u -F 1000 --call-graph dwarf,2048", "./app");
    assert_contains(perfdb("import").err, "perfdb diagnose");
    assert_text(first_row("finding", "diagnose"), programs[_i].finding ?: "");
    assert_contains(must(perfdb("diagnose")), programs[_i].finding ? "// AILING" : "No finding");
    assert_contains(
        formatted("%s %s", notes("diagnose --format json"), report("evidence, change", "diagnose")),
        programs[_i].says);
    assert_text(
        report_select("total(share) > 1.0001", "HAVING total(share) > 1.0001", "diagnose --min-gain 0"), "");
    assert_contains(notes("diagnose --format json"), "cannot show page_faults");
}
