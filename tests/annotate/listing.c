/* What `annotate` and the page show beside the instructions, and where the source comes from. */
#include "code/probes.h"

#define DECLARATIONS "struct item { long key, price; };\nlong probe_price(struct item *item) {\n"

static void import_price(const char *source, bool exact)
{
    must(run("mkdir", "src"));
    write_text("src/app.c", formatted("%s\nint main(void) { return 0; }\n", source));
    compile("gcc -O2", "src/app.c");
    sample_probes(exact, NULL);
    import("-q");
}

static void import_plain(void)
{
    import_price(DECLARATIONS "return item->price; /* a secret */ }", true);
}

TEST(the_code_outlives_the_binary)
{
    import_plain();
    const char *before = must(perfdb("annotate"));
    assert_contains(before, "app.c:3  return item->price;");
    must(run("rm", "app"));
    assert_text(must(perfdb("annotate")), before);
    must(perfdb("symbolize"));
    assert_text(must(perfdb("annotate", "probe_price")), before);
}

TEST(symbolize_stores_the_code_of_a_binary_that_was_missing)
{
    import_plain();
    const char *before = must(perfdb("annotate"));
    must(shell("mkdir kept && mv app kept && rm perf.db"));
    import("-q");
    assert_exit(perfdb("annotate"), 1, "--binaries DIR");
    must(perfdb("symbolize", "--binaries", "kept"));
    assert_text(must(perfdb("annotate")), before);
}

TEST(missing_source_is_told_and_found_under_a_folder)
{
    import_plain();
    must(shell("mkdir elsewhere && mv src elsewhere"));
    assert_contains(notes("annotate"), "No source was found for");
    assert_text(first_row("instruction, line, source", "annotate"), "mov 0x8(%rdi), %rax|3|NULL");
    assert_contains(first_row("source", "annotate --source elsewhere"), "a secret");
    assert_contains(first_row("source", "annotate --source elsewhere/src/"), "a secret");
    assert_lacks(notes("annotate --source elsewhere"), "No source");
    assert_exit(perfdb("annotate", "--source", "nowhere"), 1, "no such folder");
    must(shell("mkdir src && mkfifo src/app.c"));
    assert_contains(notes("annotate"), "No source was found for");
}

TEST(source_that_changed_is_told)
{
    import_plain();
    write_text("src/app.c", "one line\n");
    assert_contains(notes("annotate"), "Changed or copied since");
    write_text("src/app.c", "");
    assert_contains(notes("annotate"), "Changed or copied since");
}

TEST(a_binary_without_lines_says_why_there_is_no_source)
{
    compile_text(DECLARATIONS "return item->price; }");
    must(run("strip", "-g", "app"));
    sample_probes(true, NULL);
    import("-q");
    assert_text(first_row("samples, file, line", "annotate"), "1|NULL|NULL");
    assert_contains(notes("annotate"), "Build with -g");
    assert_exit(perfdb("annotate", "nothing"), 1, "no function 'nothing'");
}

TEST(awkward_source_stays_text)
{
    import_price("\xef\xbb\xbf/* one */\r\n/* two */\rlong probe_price(long *p) {\r\n"
                 "\treturn\tp[1]; } /* \xff \x1b[2J \xc2\x9b </script><!-- %s \xc3\xa9 */\r\n",
                 true);
    assert_text(first_row("line, source", "annotate"),
                "4|    return    p[1]; } /* \xef\xbf\xbd \x1b[2J \xc2\x9b </script><!-- %s \xc3\xa9 */");
    const char *table = must(perfdb("annotate"));
    const char *page = must(perfdb("export", "html", "--source", "."));
    assert_contains(table, "app.c:4  return    p[1];");
    assert_contains(page, "p[1];");
    assert_lacks(page, "</script><!--");
    const char *const unwanted[] = {"\x1b", "\xff", "\r"};
    for (size_t i = 0; i < LENGTH(unwanted); i++)
        assert_lacks(formatted("%s%s", table, page), unwanted[i]);
    assert_lacks(table, "\xc2\x9b");
}

TEST(a_byte_order_mark_is_no_part_of_the_first_line)
{
    import_price("\xef\xbb\xbflong probe_price(long *p) { return p[1]; }", true);
    assert_text(first_row("source", "annotate"), "long probe_price(long *p) { return p[1]; }");
}

TEST(the_page_holds_source_only_when_asked)
{
    import_plain();
    const char *page = must(perfdb("export", "html"));
    assert_contains(page, "0x8(%rdi), %rax");
    assert_lacks(page, "a secret");
    assert_contains(must(perfdb("export", "html", "--source", ".")), "a secret");
    assert_lacks(read_file("perf.db", NULL), "a secret");
}

TEST_EACH(inexact_ips_are_told, 2)
{
    import_price(DECLARATIONS "return item->price; }", _i);
    ck_assert_uint_eq(count_of(notes("annotate"), "inexact IP"), !_i);
}

TEST(pebs_gives_latency_levels_and_the_field)
{
    compile_text(DECLARATIONS "return item->price; }");
    struct gen *g = start_recording("perf.data", NULL);
    uint64_t ip = APP_BIAS + address_of("app", "probe_price");
    const enum served_by sources[] = {FROM_L1, FROM_L1, FROM_LFB, FROM_L2, FROM_L3, FROM_L3_HITM, FROM_RAM};
    for (size_t i = 0; i < LENGTH(sources); i++)
        gen_sample(g, .pid = PID, .ip = ip, .exact = true, .addr = HEAP + 8, .latency = 10 * (i + 1),
                   .data_src = pebs_source(.from = sources[i]));
    gen_close(g);
    import("-q");
    assert_text(
        report("samples, cost, mean_latency + 0.0, l1, lfb, l2, l3, ram, hitm, data_member, tag_to_ret, runs",
               "annotate"),
        "7|280000|40.0|2|1|1|2|1|1|item.price|NULL|NULL\n0|NULL|NULL|0|0|0|0|0|0|NULL|NULL|NULL");
    assert_text(first_row("samples", "annotate --level L3"), "2");
}

TEST(a_sample_within_an_instruction_is_warned_of)
{
    compile_text(DECLARATIONS "return item->price; }");
    struct gen *g = start_recording("perf.data", NULL);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", "probe_price") + 1);
    gen_close(g);
    import("-q");
    assert_contains(notes("annotate -q"), "within an instruction");
}

TEST(ibs_gives_stalls_and_misses)
{
    compile_text(DECLARATIONS "return item->price; }");
    uint64_t ip = APP_BIAS + address_of("app", "probe_price");
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ZEN4);
    gen_event(g, EVENT_IBS_OP, .fields = BASIC_FIELDS | SAMPLE_RAW);
    gen_event(g, EVENT_IBS_FETCH, .fields = BASIC_FIELDS | SAMPLE_RAW);
    map_code(g, "app", APP_BIAS);
    for (uint16_t i = 0; i < 4; i++) {
        gen_sample(g, .pid = PID, .ip = ip, .exact = true,
                   .raw = ibs_op_raw(.ip = ip, .addr = HEAP, .load = true,
                                     .tag_to_ret = (uint16_t)(10 + 20 * i), .comp_to_ret = 3, .dc_miss = !i,
                                     .miss_latency = i ? 0 : 200, .l1_tlb_miss = i < 2));
        gen_sample(g, .pid = PID, .ip = ip + 4, .exact = true,
                   .raw = ibs_op_raw(.ip = ip + 4, .branch = true, .tag_to_ret = 5, .mispredicted = i));
        gen_sample(g, .event = 1, .pid = PID, .ip = ip, .exact = true,
                   .raw = ibs_fetch_raw(.addr = ip, .completed = true, .latency = (uint16_t)(8 + 2 * i),
                                        .ic_miss = !i));
    }
    gen_close(g);
    import("-q");
    assert_text(report("samples, tag_to_ret, comp_to_ret, dc_miss_rate, dc_miss_latency, l1_tlb_miss_rate, "
                       "op_mispredict_rate, fetch_latency",
                       "annotate --event ibs_op//"),
                "4|40.0|3.0|0.25|200.0|0.5|NULL|NULL\n4|5.0|0.0|NULL|NULL|NULL|0.75|NULL");
    assert_text(first_row("samples, fetch_latency, ic_miss_rate, tag_to_ret", "annotate --event ibs_fetch//"),
                "4|11.0|0.25|NULL");
}

TEST(functions_of_one_name_are_told_and_picked_by_rank)
{
    write_text("app.c",
               "__attribute__((used)) static long probe_get(long *p) { return *p; }\nint main(void) {}\n");
    write_text("other.c", "\n__attribute__((used)) static int probe_get(int *p) { return *p; }\n");
    compile("gcc -O2 other.c", "app.c");
    sample_probes(true, NULL);
    import("-q");
    assert_contains(perfdb("annotate", "--is", "symbol=probe_get").err,
                    "2 functions match; this is number 1");
    assert_text(must(shell("for n in 1 2; do perfdb annotate probe_get --rank $n --format jsonl | grep -o "
                           "'\"line\":[0-9]*' | "
                           "head -n 1; done | sort")),
                "\"line\":1\n\"line\":2\n");
    assert_exit(perfdb("annotate", "probe_get", "--rank", "3"), 1, "fewer functions match");
    assert_exit(perfdb("annotate", "--rank", "0"), 2, "--rank takes");
}
