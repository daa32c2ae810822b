/* What holds for every export to a file. */
#include "export/scenes.h"

static const char *const formats[] = {"html",   "json",       "flamegraph", "heatmap",
                                      "folded", "speedscope", "pprof",      "llvm-profgen --dso =1+2"};

TEST_EACH(a_failed_export_leaves_the_old_file, LENGTH(formats))
{
    import_scene("names", 3000);
    must(shell("mkdir kept; echo old > kept/out"));
    assert_exit(shell("perfdb export %s -o kept/out --where 'abs(-9223372036854775807 - 1 + 0 * sample_id)'",
                      formats[_i]),
                1, "overflow");
    /* With no room for a file, messages cannot go to one either. */
    assert_contains(
        shell("(trap '' XFSZ; ulimit -f 0; perfdb export %s -o kept/out) 2>&1 | cat", formats[_i]).out,
        "kept/out: cannot write");
    assert_text(must(shell("ls kept; cat kept/out")), "out\nold\n");
}

TEST_EACH(a_file_gets_the_bytes_of_standard_output, LENGTH(formats))
{
    import_scene("names", 300);
    must(shell("perfdb export %s -o out; test -s out; perfdb export %s | cmp - out", formats[_i],
               formats[_i]));
}

TEST_EACH(the_text_is_utf8_with_no_control_character, LENGTH(formats))
{
    import_scene("names", 300);
    must(shell("perfdb export %s -o out", formats[_i]));
    if (strcmp(formats[_i], "pprof") == 0)
        must(shell("gzip -d < out | grep -aoP '\\\\x1b.31mred|bad.{1,6}\\(utf8' > names; mv names out"));
    must(shell("iconv -f UTF-8 -t UTF-8 out > /dev/null"));
    assert_text(must(shell("tr -cd '\\000-\\011\\013-\\037\\177' < out | wc -c")), "0\n");
}
