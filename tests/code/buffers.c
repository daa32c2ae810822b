/* Data that is no field of the struct at hand: buffers, the structs around members, and what callers know. */
#include "probes.h"

static const char *const compilers[] = {"gcc -O2", "clang -O2", "gcc -O0", "clang -O0 -gdwarf-4"};

static void import_probes(const char *compiler, const char *source)
{
    compile(compiler, source);
    sample_probes(true, NULL);
    import("--strict");
}

TEST_EACH(a_buffer_goes_by_what_points_to_it, LENGTH(compilers))
{
    import_probes(compilers[_i], probe_source("buffers.c"));
    assert_text(fields_of("probe_rows"), "matrix.rows matrix.rows[*] matrix.rows[*][*]");
    assert_text(fields_of("probe_global"), "buckets buckets[*]");
    assert_text(fields_of("probe_walk"), "matrix.marks matrix.marks[*]");
    assert_contains(fields_of("probe_payload"), "packet.(payload)[*]");
    assert_sql("SELECT data_type, type_offset FROM mem_samples WHERE data_member = 'matrix.rows[*][*]'",
               "double|0");
    assert_lacks(report("data_type", "layout"), "double");
}

TEST_EACH(a_cast_leads_to_the_only_struct_that_fits, LENGTH(compilers))
{
    import_probes(compilers[_i], probe_source("buffers.c"));
    assert_contains(fields_of("probe_list"), "job.due");
    assert_text(fields_of("probe_neighbour"), "job.link.next job.priority");
    assert_text(fields_of("probe_downcast"), "circle.radius");
    assert_text(fields_of("probe_ambiguous"), "NULL");
    assert_text(fields_of("probe_header"), "slot.as string.hash");
}

TEST_EACH(a_container_of_numbers_is_a_buffer, 2)
{
    write_text("app.cpp",
               "#include <vector>\nstruct Graph { long size; std::vector<std::vector<int>> edges; };\n"
               "extern \"C\" int probe_edge(Graph &g, long i, long j) { return g.edges[i][j]; }\n"
               "extern \"C\" float probe_cell(std::vector<float> &cells, long i) { return cells[i]; }\n"
               "int main() {}\n");
    import_probes(_i ? "clang++ -O2 -fstandalone-debug" : "g++ -O2", "app.cpp");
    assert_contains(fields_of("probe_edge"), "Graph.edges[*][*]");
    assert_contains(fields_of("probe_cell"), "probe_cell::cells[*]");
}

TEST(rusts_containers_are_seen_through)
{
    need_rust();
    write_text("app.rs",
               "use std::{collections::HashMap, sync::Arc};\n"
               "pub struct Town { size: u64, tax: u32 }\n"
               "pub enum Road { Dirt(u8), Paved { lanes: u32, toll: u64 } }\n"
               "pub struct Map { weights: Vec<u32>, towns: Box<[Town]>, capital: Arc<Town>, by_id: "
               "HashMap<u64, Town> }\n"
               "#[no_mangle] pub fn probe_vec(m: &Map, i: usize) -> u32 { m.weights[i] }\n"
               "#[no_mangle] pub fn probe_box(m: &Map, i: usize) -> u32 { m.towns[i].tax }\n"
               "#[no_mangle] pub fn probe_arc(m: &Map) -> u64 { m.capital.size }\n"
               "#[no_mangle] pub fn probe_slice(bytes: &[u16], i: usize) -> u16 { bytes[i] }\n"
               "#[no_mangle] pub fn probe_map(m: &Map) -> u64 { m.by_id.values().map(|t| t.size).sum() }\n"
               "#[no_mangle] pub fn probe_enum(r: &Road) -> u64 { if let Road::Paved { toll, .. } = r { "
               "*toll } else { 0 } }\n");
    import_probes("rustc -O -A warnings --crate-type cdylib", "app.rs");
    assert_contains(fields_of("probe_vec"), "app::Map.weights[*]");
    assert_contains(fields_of("probe_box"), "app::Town.tax");
    assert_contains(fields_of("probe_arc"), "app::Town.size");
    assert_text(fields_of("probe_slice"), "probe_slice::bytes[*]");
    assert_contains(fields_of("probe_map"), "app::Town.size");
    assert_contains(fields_of("probe_map"), "app::Map.by_id[*]");
    assert_contains(fields_of("probe_enum"), "app::Road.Paved.toll");
}

TEST(a_common_block_has_the_variables_of_its_source)
{
    write_text("app.f", "      program app\n      integer steps\n      real*8 grid(4, 3)\n"
                        "      common /state/ grid, steps\n      steps = 1\n      end\n");
    compile("gfortran", "app.f");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .variable = "state_", .offset = UINT64_C(8) * (1 + 4 * 2), .step = 24, .count = 2);
    gen_close(g);
    import("--strict");
    assert_sql("SELECT data_member, data_type FROM mem_samples ORDER BY time",
               "state_.grid[2][3]|state\nstate_.steps|state");
}

static uint64_t return_address_in(const char *function)
{
    return APP_BIAS +
           strtoull(
               must(shell(
                   "objdump --disassemble=%s --no-show-raw-insn app | awk '/call/ { getline; print $1 }'",
                   function)),
               NULL, 16);
}

static const struct {
    const char *callers[2], *name;
} calls[] = {{{"of_hits", "of_hits_too"}, "stats.hits"},
             {{"of_bins", "of_bins"}, "stats.bins[*]"},
             {{"of_hits", "of_bins"}, "probe_count::counter[*]"},
             {{"of_hits", "by_pointer"}, "probe_count::counter[*]"},
             {{"of_hits", NULL}, "probe_count::counter[*]"}};

TEST_EACH(an_argument_is_what_all_recorded_callers_hand_over, LENGTH(calls))
{
    compile_text("struct stats { long misses, hits, *bins; };\n"
                 "__attribute__((noipa)) void probe_count(long *counter) { ++*counter; }\n"
                 "int of_hits(struct stats *s) { probe_count(&s->hits); return 1; }\n"
                 "int of_hits_too(long n, struct stats *s) { probe_count(&s[n].hits); return 2; }\n"
                 "int of_bins(struct stats *s, int i) { probe_count(&s->bins[i]); return 3; }\n"
                 "int by_pointer(struct stats *s, void (*f)(long *)) { f(&s->hits); return 4; }\n");
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    map_code(g, "app", APP_BIAS);
    uint64_t ip = APP_BIAS + address_of("app", "probe_count");
    for (size_t i = 0; i < 2; i++) {
        const char *caller = calls[_i].callers[i];
        gen_sample(
            g, .pid = PID, .ip = ip, .exact = true, .addr = HEAP, .data_src = pebs_source(.from = FROM_L2),
            .chain = caller ? LIST(CONTEXT_USER, ip, return_address_in(caller)) : (struct gen_list){0});
    }
    gen_close(g);
    import("--strict");
    assert_text(fields_of("probe_count"), calls[_i].name);
}

/* gcc does the same by itself in a function that is too large for it, such as CPython's interpreter. */
TEST(a_register_holds_an_untracked_variable_only_where_it_is_set)
{
    write_text("app.c",
               "struct state { long depth; struct state *next; };\nstruct item { long refs, kind; };\n"
               "unsigned long hidden(struct state *);\nlong work(void *, long);\n"
               "long probe_run(struct state *state) {\n"
               "long *unknown = (long *)(hidden(state) ^ 64);\n"
               "return work(unknown, unknown[1]) + 1; }\n"
               "long probe_first(struct state *state, long n) {\n"
               "long sum = state->next->depth;\n"
               "for (long *at = (long *)(n * 3); sum--; at = (long *)(*at ^ 64)) sum -= work(at, at[1]);\n"
               "return sum; }\n");
    import_probes("gcc -O2 -fno-var-tracking -shared -fPIC", "app.c");
    assert_lacks(fields_of("probe_run"), "state");
    assert_sql("SELECT data_member FROM mem_samples WHERE data_type = 'state' ORDER BY time",
               "state.next\nstate.depth");
}

TEST(a_pointer_keeps_its_type_when_memset_hands_it_back)
{
    write_text("app.c", "#include <string.h>\nstruct cell { long depth, parent; };\n"
                        "long probe_clear(struct cell *cells, long size) {\n"

                        "return ((volatile long *)memset(cells, 0, size))[1]; }\nint main(void) {}\n");
    import_probes("gcc -O2", "app.c");
    assert_contains(fields_of("probe_clear"), "cell.parent");
}

/* Each unit describes the struct anew, which must not make the second variable pass for an array of it. */
TEST(an_offset_in_a_variables_open_array_does_not_wrap_around)
{
    const char *type = "struct table { long size, used, values[]; };\n";
    write_text("other.c", formatted("%sstruct table first = {1, 1, {1, 2, 3, 4, 5, 6}};\n", type));
    write_text("app.c",
               formatted("%sstruct table second = {1, 1, {1, 2, 3, 4, 5, 6}};\nint main(void) {}\n", type));
    compile("gcc -O2 other.c", "app.c");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .variable = "first", .offset = 40, .count = 1);
    add_touches(g, .variable = "second", .offset = 40, .count = 1);
    gen_close(g);
    import("-q");
    assert_same_rows(report("data_field, type_offset", "mem --by data_field,type_offset"),
                     "first.values[*]|40\nsecond.values[*]|40");
}

/* A unit of padding makes the DWARF count as large. Where the file is large too, two threads read it. */
TEST_EACH(large_dwarf_is_searched_only_where_a_definition_is_likely, 2)
{
    write_text("padding.s",
               ".section .debug_abbrev\n.Labbrev: .byte 1, 0x11, 0, 0, 0, 0\n.section .debug_info\n"
               ".long 52000008\n.short 4\n.long .Labbrev\n.byte 8, 1\n.zero 52000000\n"
               ".section .note.GNU-stack\n");
    write_text("shape.h", "struct Shape { virtual int sides(); long area; };\n"
                          "struct Totals { long count, sum; };\nextern Totals totals;\n");
    write_text("shape.cpp", "#include \"shape.h\"\nint Shape::sides() { return 3; }\n");
    write_text("totals.cpp", "#include \"shape.h\"\nTotals totals;\n");
    write_text("app.cpp",
               "#include \"shape.h\"\n"
               "extern \"C\" long probe_area(Shape *s) { return s->area + totals.sum; }\nint main() {}\n");
    import_probes(formatted("g++ -O2 %s padding.s shape.cpp totals.cpp", _i ? "" : "-gz"), "app.cpp");
    assert_sql("SELECT DISTINCT line FROM mem_samples WHERE symbol = 'probe_area'", "2");
    assert_text(fields_of("probe_area"), "Shape.area Totals.sum");
}
