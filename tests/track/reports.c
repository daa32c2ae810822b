/* What reports, exports and the commands that change a database make of blocks. */
#include "query/report_rows.h"
#include "track/tracking.h"

static void import_typed(void)
{
    build("gcc", "typed.c", "");
    must(record("-- ./program"));
    import_own();
}

#define FIELDS                                                                                               \
    "SELECT " FUNCTION ", data_member, type_offset, type_source, count(*) FROM " PROBES " GROUP BY 1, 2"
#define NAMED "open_buffer|poke::byte[*]|0|instruction|1\nopen_ledger|ledger.total|8192|allocation|3"

TEST(a_blocks_type_names_the_fields_that_an_instruction_does_not)
{
    import_typed();
    assert_sql(FIELDS, NAMED);
    assert_text(
        report("data_member, samples", "mem --by data_member --filter type_source=allocation --symbol poke"),
        "ledger.total|3");
}

static void import_wrapped(int compiler)
{
    build(compiler == 1 ? "clang" : "gcc", "wrapped.c", compiler == 2 ? "-O0" : "-fno-builtin");
    must(record("-- ./program"));
    import_own();
}

TEST_EACH(a_site_lies_outside_the_functions_that_only_pass_a_block_on, 3)
{
    import_wrapped(_i);
    assert_sql("SELECT " FUNCTION " FROM " PROBES " ORDER BY time",
               "plain\nnested\nfrom_pool\nnew_store\nreplace");
}

TEST(hide_and_own_move_a_site_up_its_stack)
{
    import_wrapped(0);
    const char *sites = report("alloc_site", "mem --by alloc_site --symbol poke --hide 'from_pool,new_*'");
    assert_contains(sites, "pooled (");
    assert_contains(sites, "constructed (");
    assert_contains(report("alloc_site", "mem --by alloc_site --own 'wrapped.c'"), "from_pool (");
    assert_text(report("samples", "mem --symbol poke --hide from_pool --filter 'alloc_site=pooled*'"), "1");
}

TEST(a_copy_into_a_buffer_gets_the_name_of_its_block)
{
    import_wrapped(0);
    assert_sql("SELECT DISTINCT data_member, data_type, type_source FROM mem_samples WHERE alloc_site GLOB "
               "'buffer*' ORDER BY time",
               "store.bytes[*]|char|instruction\nstore.bytes[*]|NULL|allocation");
    assert_same_rows(report("data_member, data_type, samples", "mem --by data_member,data_type"),
                     sql("SELECT data_member, data_type, count(*) FROM mem_samples GROUP BY 1, 2"));
}

TEST(only_who_did_not_track_is_told_to)
{
    import_typed();
    const char *tracked = notes("mem --by alloc_site --filter 'data_mapping=*/program'");
    assert_contains(tracked, "none of these samples lies in a block");
    assert_lacks(tracked, "perfdb track");
    import(data_file("pebs.data"));
    assert_contains(notes("mem --by alloc_site"), "perfdb track -- COMMAND");
}

TEST(the_engine_agrees_with_the_views)
{
    static const char *const keys[] = {"alloc_site",     "alloc_size",  "alloc_offset", "allocation_id",
                                       "alloc_stack_id", "type_source", "data_field"};
    import_typed();
    must(record("-- ./program"));
    import_own();
    for (size_t i = 0; i < LENGTH(keys); i++)
        assert_same_rows(report_select(formatted("%s, sum(samples)", keys[i]), "GROUP BY 1",
                                       formatted("mem -r all -n 0 --by %s", keys[i])),
                         sql("SELECT %s, count(*) FROM mem_samples GROUP BY 1", keys[i]));
    assert_text(
        report("sum(samples)", "top --filter 'alloc_site=open_ledger*'"),
        sql("SELECT count(*) FROM mem_samples WHERE alloc_site GLOB 'open_ledger*' AND recording_id = 2"));
}

TEST(stacks_and_flame_graphs_can_follow_the_allocation)
{
    import_typed();
    assert_text(report("symbol", "stacks --alloc-stacks --symbol poke --callees main"),
                "main\nopen_ledger\nopen_buffer");
    assert_contains(must(perfdb("export", "folded", "--alloc-stacks", "--symbol", "poke")),
                    ";main;open_ledger 3\n");
    assert_contains(must(perfdb("export", "flamegraph", "--alloc-stacks")), "open_ledger");
    assert_contains(must(perfdb("export", "speedscope", "--alloc-stacks")), "open_ledger");
    import(data_file("pebs.data"));
    assert_exit(perfdb("stacks", "--alloc-stacks"), 1, "perfdb track");
}

TEST(symbolize_names_sites_and_types_without_the_logs)
{
    build("gcc", "typed.c", "");
    must(record("-- ./program"));
    must(shell("mv program hidden && perfdb import && mv hidden program && rm -r perf.allocations"));
    assert_sql("SELECT count(*) FROM alloc_sites WHERE alloc_site GLOB 'open_*'", "0");
    for (int round = 0; round < 2; round++) {
        must(perfdb("symbolize"));
        assert_sql(FIELDS, NAMED);
        assert_sql("SELECT blocks, bytes FROM alloc_sites WHERE alloc_site GLOB 'open_ledger (typed.c:*)'",
                   "3|98328");
    }
}

TEST(importing_again_without_the_logs_loses_no_block)
{
    import_typed();
    must(shell("mv perf.allocations moved"));
    assert_exit(perfdb("import", "--force"), 1, "would lose its blocks");
    assert_sql(FIELDS, NAMED);
    must(perfdb("import", "--force", "--allocations", "moved"));
    assert_sql(FIELDS, NAMED);
}

TEST(sites_in_two_files_of_one_name_stay_apart)
{
    must(run("mkdir", "net", "disk"));
    write_text("net/util.c", "#include <stdlib.h>\nstatic char *make(void) { return malloc(100); }\nchar "
                             "*net(void) { return make(); }");
    write_text("main.c", "char *net(void), *disk(void);\nint main(void) { return net() == disk(); }");
    must(shell("sed s/net/disk/ net/util.c >disk/util.c && gcc -g main.c net/util.c disk/util.c -o program"));
    must(record("-- ./program"));
    import_own();
    assert_sql("SELECT alloc_site GLOB '*/net/util.c:2)', blocks FROM alloc_sites WHERE alloc_site GLOB "
               "'make *' ORDER BY 1",
               "0|1\n1|1");
}

TEST(remove_leaves_no_block_behind)
{
    import_typed();
    must(perfdb("remove", "1"));
    assert_sql("SELECT (SELECT count(*) FROM _allocations) + (SELECT count(*) FROM _origins) + (SELECT "
               "count(*) FROM _sites) + "
               "(SELECT count(*) FROM _block_kinds) + (SELECT count(*) FROM _block_types) + (SELECT count(*) "
               "FROM _block_uses)",
               "0");
}
