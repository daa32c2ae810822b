/* `perfdb symbolize`, which has the binaries but not the perf.data. */
#include "workshop.h"

static const char *everything(const char *database, int recording)
{
    return sql_in(
        database,
        "SELECT s.ip, s.dso_addr, s.symbol, s.file, s.line, data_symbol, data_offset, data_member, f.symbol, "
        "f.file, f.line FROM mem_samples s JOIN sample_frames f USING (sample_id) "
        "WHERE s.recording_id = %d ORDER BY sample_id, depth",
        recording);
}

static const char *row_counts(void)
{
    return sql("SELECT (SELECT count(*) FROM _names), (SELECT count(*) FROM _sources), (SELECT count(*) FROM "
               "_inlines), "
               "(SELECT count(*) FROM _variables), (SELECT count(*) FROM _fields), (SELECT count(*) FROM "
               "diagnostics)");
}

TEST(names_arrive_with_the_binaries_and_outlast_them)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS " -g", "./app");
    import("-d", "direct.db");
    must(shell("mkdir later; mv app later; perfdb import; rm perf.data"));
    assert_sql(TOUCHES, UNNAMED);

    must(perfdb("symbolize", "--binaries", "later"));
    assert_sql(TOUCHES, FULLY_NAMED);
    assert_text(everything("perf.db", 1), everything("direct.db", 1));
    assert_text(must(perfdb("top", "--by", "symbol,line", "--format", "csv")),
                must(perfdb("top", "--by", "symbol,line", "--format", "csv", "-d", "direct.db")));
    assert_sql("SELECT symbols_from, problem FROM binaries WHERE dso LIKE '%/app'", "later/app|NULL");
    assert_sql("SELECT count(*) FROM diagnostics WHERE code = 'binary_missing'", "0");

    const char *counts = row_counts();
    const char *const again[] = {"perfdb symbolize --binaries later",
                                 "perfdb symbolize --binaries later --no-source",
                                 "strip -g later/app; perfdb symbolize --binaries later", "perfdb symbolize"};
    for (size_t i = 0; i < LENGTH(again); i++) {
        must(shell("%s", again[i]));
        assert_text(everything("perf.db", 1), everything("direct.db", 1));
        assert_text(row_counts(), counts);
    }
}

TEST(better_names_replace_poorer_ones)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS, "./app");
    must(shell("mkdir full; cp app full; strip -g app; perfdb import"));
    assert_sql(TOUCHES, ONLY_SYMBOLS);
    must(perfdb("symbolize", "--binaries", "full"));
    assert_sql(TOUCHES, FULLY_NAMED);
}

TEST(fields_outlast_the_debug_information_with_no_source_too)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS, "./app");
    must(shell("perfdb import --no-source; strip -g app; perfdb symbolize"));
    assert_sql(TOUCHES, "private_function|0|pages[1].flag\npublic_function|0|pages[2].flag");
}

TEST(each_recording_is_named_on_its_own)
{
    must(shell("mkdir later"));
    for (int i = 1; i <= 3; i++) {
        build(formatted("gcc -g -O2 -Dpages=pages%d -Dpublic_function=function%d", i, i), "touch.c");
        record(FAULTS, "./app");
        must(shell("perfdb import -d direct.db --name r%d; mv app later/%d; perfdb import --name r%d", i, i,
                   i));
    }
    const char *named =
        "SELECT recording_id, symbol, data_member FROM mem_samples WHERE data_member LIKE 'pages_[2]%'";
    must(perfdb("symbolize", "--binaries", "later"));
    assert_sql(named, "3|function3|pages3[2].flag");
    must(perfdb("symbolize", "--binaries", "later", "-r", "r2"));
    assert_sql(named, "2|function2|pages2[2].flag\n3|function3|pages3[2].flag");
    must(perfdb("symbolize", "--binaries", "later", "-r", "all"));
    for (int i = 1; i <= 3; i++)
        assert_text(everything("perf.db", i), everything("direct.db", i));
}
