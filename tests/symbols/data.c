/* Variables and their fields. */
#include "workshop.h"

#define TOUCHED "FROM mem_samples WHERE symbol = 'touch' AND data_symbol IS NOT NULL"

static const char *const compilers[] = {
    "g++ -gdwarf-5",
    "g++ -gdwarf-4 -no-pie -fuse-ld=mold",
    "g++ -gdwarf-4 -fdebug-types-section",
    "clang++ -gdwarf-5 -fuse-ld=lld",
    "clang++ -gdwarf-4",
};

static const char *record_fields(const char *compiler, const char *options)
{
    build(formatted("%s -std=c++17 '%s'", compiler, program("engine.cpp")), "fields.cpp");
    const char *expected = record(options, "./app");
    import("--strict");
    return expected;
}

TEST_EACH(a_page_fault_names_the_field, LENGTH(compilers))
{
    const char *expected = record_fields(compilers[_i], FAULTS);
    assert_text(formatted("%s\n", sql("SELECT data_member " TOUCHED " ORDER BY time")), expected);
    assert_sql("SELECT data_symbol, data_offset, data_mapping " TOUCHED " AND data_member LIKE 'huge%'",
               "huge|319999992|[anon]");
    assert_sql("SELECT data_mapping " TOUCHED " AND data_symbol = 'initialised'", absolute("app"));
    assert_sql("SELECT count(*) < 5000 FROM _fields", "1");
}

TEST(the_reports_name_data_as_the_view_does)
{
    record_fields("g++ -g", FAULTS);
    const char *report = must(shell(
        "perfdb mem --by data_mapping,data_symbol,data_member --format jsonl | "
        "python3 -c 'import json, sys\nfor row in map(json.loads, sys.stdin): print(row[\"data_mapping\"], "
        "row[\"data_symbol\"], row[\"data_member\"], row[\"samples\"], sep=\"|\")' | sed s/None/NULL/g | "
        "sort"));
    write_text("view", formatted("%s\n", sql("SELECT data_mapping, data_symbol, data_member, count(*) "
                                             "FROM mem_samples GROUP BY 1, 2, 3")));
    assert_contains(report, "|grid|grid[2][3][4].misses|1\n");
    assert_text(report, must(run("sort", "view")));
}

TEST(the_stack_and_the_heap_have_no_variables)
{
    record_fields("g++ -g", FAULTS);
    assert_sql("SELECT data_mapping, count(data_symbol) FROM mem_samples "
               "WHERE data_mapping IN ('[heap]', '[stack]') GROUP BY 1",
               "[heap]|0\n[stack]|0");
}

static const char *const linkers[] = {"", "-Wl,-z,noseparate-code", "-fuse-ld=lld", "-fuse-ld=mold"};

TEST_EACH(without_data_maps_variables_are_named_from_the_load_base, LENGTH(linkers))
{
    write_text("more.c", "const struct { int a, b; } constant = {1, 2};\n"
                         "int *count(void) { static struct { int in, out; } calls; return &calls.in; }\n");
    build(formatted("gcc -g more.c %s", linkers[_i]), "touch.c");
    uint64_t pages = APP_BIAS + address_of("app", "pages");
    const uint64_t addresses[] = {pages + 3 * 8192 + 4096, pages + 8192 + 17,
                                  APP_BIAS + address_of("app", "constant") + 4,
                                  APP_BIAS + address_of("app", "calls.0") + 4, pages + (1 << 20)};
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    map_code(g, "app", APP_BIAS);
    for (size_t i = 0; i < LENGTH(addresses); i++)
        gen_sample(g, .pid = PID, .ip = 1, .addr = addresses[i]);
    gen_close(g);
    import("--strict");
    assert_sql("SELECT data_symbol, data_offset, data_member FROM mem_samples",
               "pages|28672|pages[3].flag\npages|8209|pages[1].before[17]\nconstant|4|constant.b\n"
               "calls.0|4|calls.0.out\nNULL|NULL|NULL");
}

TEST(a_shared_librarys_variables_are_its_own)
{
    build("gcc -g -O2 -shared -fPIC -Dmain=enter", "touch.c");
    write_text("main.c", "int enter(void); char other[1 << 20]; int main(void) { return enter(); }\n");
    must(shell("gcc -g -o host main.c $PWD/app"));
    record(FAULTS, "./host");
    import("--strict");
    assert_sql(TOUCHES, FULLY_NAMED);
}
