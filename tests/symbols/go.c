/* Stripped Go programs, held to Go's own tools and to the same program with its DWARF. */
#include "workshop.h"

static void build_go(const char *flags)
{
    need_program("go");
    must(shell("GOCACHE='%s' go build %s -o app '%s'", built_file("tests/go-cache"), flags,
               program("spin.go")));
}

static const char *const builds[] = {"-ldflags='-s -w'", "-ldflags=-w", "-buildmode=pie -ldflags='-s -w'",
                                     "-buildmode=pie -ldflags='-s -w -linkmode=external'"};

TEST_EACH(a_stripped_go_program_has_functions_and_lines, LENGTH(builds))
{
    build_go(builds[_i]);
    record(FAULTS " -g", "./app");
    import("-q");
    assert_sql("SELECT DISTINCT f.symbol, f.line, f.file LIKE '/%/spin.go' FROM samples s JOIN sample_frames "
               "f USING "
               "(sample_id) "
               "WHERE s.symbol LIKE '%touch' AND depth = 0",
               formatted("main.(*table).touch|%d|1", line_of("spin.go", "the store")));
    assert_contains(must(perfdb("annotate", "main.(*table).touch")), "t.cells[at] = 1");
}

/* Samples all over the text of `app`. Their addresses are in the file `addresses`. */
static void sample_everywhere(void)
{
    struct random random = {1};
    char *rest = keep(xstrdup(must(shell("readelf -SW app | sed -n 's/.* .text  *PROGBITS//p'"))));
    uint64_t start = strtoull(rest, &rest, 16);
    strtoull(rest, &rest, 16);
    uint32_t size = (uint32_t)strtoull(rest, &rest, 16);
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    map_code(g, "app", 0);
    for (int i = 0; i < 3000; i++)
        gen_sample(g, .pid = PID, .ip = start + random_below(&random, size));
    gen_close(g);
}

TEST(names_and_lines_are_those_of_go_tool_addr2line)
{
    build_go("-ldflags='-s -w -B 0x0102030405060708'");
    sample_everywhere();
    import("-q");
    write_text("addresses", sql("SELECT printf('%%x', ip) FROM samples WHERE line ORDER BY sample_id"));
    assert_text(formatted("%s\n", sql("SELECT symbol || char(10) || file || ':' || line FROM samples WHERE "
                                      "line ORDER BY sample_id")),
                must(shell("go tool addr2line app < addresses")));
    assert_sql("SELECT count(symbol) > 2990, count(line) > 2700 FROM samples",
               "1|1"); /* the rest is padding */
}

TEST(a_damaged_go_table_costs_only_its_own_names)
{
    build_go("-ldflags='-w -B 0x0102030405060708'");
    sample_everywhere();
    must(shell(
        "printf x | dd of=app bs=1 conv=notrunc status=none "
        "seek=$((0x$(readelf -SW app | sed -n 's/.* .gopclntab  *PROGBITS *[^ ]* \\([^ ]*\\).*/\\1/p')))"));
    assert_contains(perfdb("import").err, "its Go table of functions and lines is damaged");
    assert_sql("SELECT count(symbol) > 2700, count(line) FROM samples", "1|0");
}
