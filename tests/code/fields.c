/* Which field an instruction is said to touch, and why some have none. */
#include "probes.h"

#define PROBLEMS "SELECT DISTINCT field_problem, data_member FROM mem_samples"

static void import_probes(const char *compiler)
{
    compile(compiler, probe_source("probes.c"));
    sample_probes(true, NULL);
    import("--strict");
}

static const char *const compilers[] = {"gcc -O0", "gcc -O2 -gdwarf-4", "gcc -O3 -gdwarf-5",
                                        "clang -O0 -gdwarf-4", "clang -O2 -gdwarf-5"};

TEST_EACH(pointers_indexes_and_the_stack_lead_to_fields, LENGTH(compilers))
{
    import_probes(compilers[_i]);
    assert_text(fields_of("probe_chain"), "path.next path.start point.y");
    assert_text(fields_of("probe_index"), "path.corners[*].y");
    assert_text(fields_of("probe_stack"), "point.x point.y");
    assert_text(fields_of("probe_number"), "probe_number::numbers[*]");
    assert_text(fields_of("probe_cast"), "NULL");
    assert_sql("SELECT data_type, type_offset, type_source FROM mem_samples WHERE data_member = 'path.next'",
               "path|80|instruction");
}

TEST_EACH(the_access_picks_the_member_of_a_union, LENGTH(compilers))
{
    import_probes(compilers[_i]);
    assert_text(fields_of("probe_real"), "value.as.real");
    assert_text(fields_of("probe_letter"), "value.as.letter");
    assert_text(fields_of("probe_either"), "value.to");
}

TEST(a_bit_field_has_the_bytes_that_its_bits_lie_in)
{
    import_probes("gcc -O2");
    assert_text(fields_of("probe_bits"), "value.depth");
    assert_sql(
        "SELECT member, type_offset, size FROM type_fields WHERE data_type = 'value' AND type_offset < 8 "
        "ORDER BY 2",
        "kind|0|1\nis_marked|1|1\ndepth|2|1");
}

static const char *const thread_models[] = {
    "-O2 -ftls-model=local-exec",
    "-O0 -ftls-model=local-exec",
    "-O2 -shared -fPIC -ftls-model=initial-exec",
    "-O2 -shared -fPIC -ftls-model=global-dynamic",
    "-O0 -shared -fPIC -ftls-model=global-dynamic",
    "-O2 -shared -fPIC -fvisibility=hidden -ftls-model=local-dynamic",
};

TEST_EACH(thread_local_structs_have_fields, 2 * LENGTH(thread_models))
{
    import_probes(formatted("%s %s", _i % 2 ? "clang" : "gcc", thread_models[_i / 2]));
    assert_text(fields_of("probe_thread"), "point.y tally.hits");
}

TEST(two_structs_of_one_name_stay_apart)
{
    write_text("list.c", "struct node { long key; struct node *next; };\n"
                         "void *probe_list(struct node *n) { return n->next; }\n");
    write_text("tree.c",
               "struct node { struct node *left, *right; int height; };\n"
               "int probe_tree(struct node *n) { return n->height; }\nint main(void) { return 0; }\n");
    compile("gcc -O2 list.c", "tree.c");
    sample_probes(true, NULL);
    import("--strict");
    assert_sql("SELECT data_type, data_member FROM mem_samples ORDER BY time",
               "node|node.next\nnode#2|node#2.height");
    assert_text(report("member", "layout node"), "key\nnext");
    assert_text(report("member", "layout 'node#2'"), "left\nright\nheight\nNULL");

    write_text("list.c", "");
    compile("gcc -O2 list.c", "tree.c");
    sample_probes(true, NULL);
    import("--strict");
    assert_text(notes("diff -q --by data_field"), "");
    assert_text(report("data_type, old_samples, new_samples", "diff --by data_type"), "node|1|0\nnode#2|1|1");
    assert_text(report("member", "layout node"), "left\nright\nheight\nNULL");
}

TEST(an_inexact_ip_names_no_field)
{
    compile("gcc -O2", probe_source("probes.c"));
    sample_probes(false, NULL);
    import("--strict");
    assert_sql(PROBLEMS, "inexact_ip|NULL");
    assert_contains(must(perfdb("info")), "the IP is not exact");
}

TEST(symbolize_supplies_what_a_stripped_binary_lacked)
{
    compile("gcc -O2", probe_source("probes.c"));
    must(shell("mkdir debug && objcopy --only-keep-debug app debug/app.debug && strip -g app"));
    sample_probes(true, NULL);
    import("--strict");
    assert_sql(PROBLEMS, "no_debug_info|NULL");
    must(perfdb("symbolize", "--binaries", "debug"));
    must(shell("rm -r app debug"));
    assert_text(fields_of("probe_chain"), "path.next path.start point.y");
    assert_text(report("member", "layout point"), "x\ny");
}

TEST(code_of_another_architecture_is_not_decoded)
{
    compile("gcc -O2", probe_source("probes.c"));
    sample_probes(true, "aarch64");
    must(shell("printf '\\267' | dd of=app bs=1 seek=18 conv=notrunc")); /* e_machine */
    import("--strict");
    assert_sql(PROBLEMS, "other_architecture|NULL");
}

TEST(a_migrated_database_gets_types_from_symbolize)
{
    static const char *const query =
        "SELECT data_type, type_offset, data_field, field_problem, count(*) FROM mem_samples "
        "JOIN recordings USING (recording_id) WHERE name = 'pebs' GROUP BY 1, 2, 3, 4";
    need_program("xz");
    must(shell("xz -dc '%s' >perf.db", data_file("format-1.db.xz")));
    assert_contains(must(perfdb("info", "-r", "pebs")), "run `perfdb symbolize`");
    must(perfdb("symbolize", "-r", "pebs", "--binaries", data_file("")));
    import("-d", "fresh.db", "--name", "pebs", "--binaries", data_file(""), data_file("pebs.data"));
    assert_text(sql("%s", query), sql_in("fresh.db", "%s", query));
    assert_same_rows(report("data_type, samples", "layout -r pebs"),
                     report("data_type, samples", "layout -d fresh.db"));
}

static const char *const keys[] = {"data_member", "data_field",  "data_type",
                                   "type_offset", "type_source", "field_problem"};

TEST(the_engine_names_fields_as_the_view_does)
{
    import_probes("gcc -O0");
    for (size_t i = 0; i < LENGTH(keys); i++) {
        const char *key = keys[i];
        const char *apart = same_text(key, "type_offset") ? "data_type, " : "";
        assert_same_rows(report(formatted("%s, samples", key), "mem --by %s", key),
                         sql("SELECT %s, count(*) FROM mem_samples GROUP BY %s%s", key, apart, key));
        const char *value = sql("SELECT max(%s) FROM mem_samples", key);
        assert_text(report("sum(samples)", "mem --filter '%s=%s'", key, value),
                    sql("SELECT count(*) FROM mem_samples WHERE CAST(%s AS TEXT) = '%s'", key, value));
    }
}

TEST(info_counts_the_accesses_without_a_field)
{
    import_probes("gcc -O2");
    assert_text(report("accesses_with_field", "info"), sql("SELECT count(data_member) FROM mem_samples"));
    assert_contains(must(perfdb("info")), sql("SELECT count(data_member) || ' of ' || count(*) || "
                                              "' accesses have a field. Without one:' FROM mem_samples"));
    assert_same_rows(
        must(shell("perfdb info --format json | python3 -c 'import json, sys\n"
                   "for gap in json.load(sys.stdin)[0][\"field_problem_list\"]: "
                   "print(*gap.values(), sep=\"|\")' | head -c -1")),
        sql("SELECT field_problem, count(*) FROM mem_samples WHERE data_member IS NULL GROUP BY 1"));
    assert_sql("SELECT field_problem FROM mem_samples WHERE symbol = 'probe_cast'", "unknown_type");
}
