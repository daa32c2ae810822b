/* From a finding to a pull request: `diff`, `annotate --hot` and Markdown. */
#include "patients.h"

static void import_before_and_after(void)
{
    compile_walks("gcc");
    import_patient("before",
                   (struct patient){"chase", 256 * MIB, 16, 2000, 600, 400, .access.from = FROM_RAM});
    import_patient("after", (struct patient){"chase", MIB / 64, 16, 2000, 50, 400, .access.from = FROM_L1});
}

TEST(diff_leads_with_the_total_and_sets_the_gain_beside_the_prediction)
{
    import_before_and_after();
    const char *cured = must(perfdb("diff", "before", "after", "--event", "cycles"));
    const char *predicted =
        report("printf('a gain of %.0f%% to %.0f%% was predicted', 100 * gain_low, 100 * gain_high)",
               "diagnose -r before");
    assert_contains(cured, "the total changed by -55.0%");
    assert_contains(cured, "Gone: pointer_chase in chase");
    assert_contains(cured, predicted);
    assert_contains(cured, "The measured gain is 55%");
    ck_assert(strstr(cured, "the total changed") < strstr(cured, "compute"));
    assert_contains(notes("diff after before --event cycles --format json --notes json"), "\"finding_new\"");
    assert_lacks(must(perfdb("diff", "after", "before", "--event", "cycles")), "predicted");
}

TEST(annotate_hot_keeps_the_costly_instructions_and_their_neighbours)
{
    import_before_and_after();
    import_patient("perf.data", (struct patient){"hashed", MIB, 8, .loads = 100});
    assert_text(report_select("count(*), total(samples)", "", "annotate hashed --hot"), "5|100.0");
    assert_text(report_select("count(*) > 10, total(samples)", "", "annotate hashed"), "1|100.0");
}

static const char *rendered(const char *arguments)
{
    need_program("cmark-gfm");
    return must(shell(
        "perfdb %s --format markdown | cmark-gfm --unsafe -e table -e autolink -e strikethrough", arguments));
}

static const struct {
    const char *text, *html;
} awkward[] = {{"a|b", "a|b"},
               {"<b>x</b>", "&lt;b&gt;x&lt;/b&gt;"},
               {"`a``b`", "`a``b`"},
               {"*a* _b_ ~~c~~", "*a* _b_ ~~c~~"},
               {"[a](b) &amp;", "[a](b) &amp;amp;"},
               {"https://example.org", "https://example.org"},
               {"www.example.org", "www.example.org"}};

TEST_EACH(text_stays_text_in_rendered_markdown, LENGTH(awkward))
{
    import("-q", data_file("pebs.data"));
    write_text("q.sql", formatted("SELECT '%s' AS \"%s\", 1234 AS n", awkward[_i].text, awkward[_i].text));
    const char *html = rendered("query -f q.sql");
    assert_contains(html, formatted("<th>%s</th>\n<th>n</th>", awkward[_i].html));
    assert_contains(html, formatted("<td><code>%s</code></td>\n<td>1234</td>", awkward[_i].html));
}

TEST(findings_render_as_headings_and_lists)
{
    import_before_and_after();
    const char *html = rendered("diagnose -r before");
    assert_contains(html, "<h3>1. pointer_chase: saves ");
    assert_contains(html, "node = node-&gt;next) /* chase's load */</code></li>");
    assert_contains(html, "<code>perfdb mem --by ");
}
