/* Notes and help, broken into lines. */
#include "support/harness.h"

TEST(a_command_in_a_note_stays_on_one_line)
{
    import(data_file("pebs.data"));
    for (int width = 20; width <= 80; width += 10) {
        assert_contains(must(shell("COLUMNS=%d perfdb sharing 2>&1", width)), "--line 0x55d0c0002000");
        assert_text(must(shell("COLUMNS=%d perfdb sharing 2>&1 | awk -F '`' 'NF && NF %% 2 == 0'", width)),
                    "");
        assert_text(must(shell("COLUMNS=%d perfdb info 2>&1 | awk -F '`' 'NF && NF %% 2 == 0'", width)), "");
    }
}

TEST(a_backquote_without_a_partner_does_not_stop_the_wrapping)
{
    import("--name", "odd` one with a name of many words", data_file("pebs.data"));
    assert_contains(must(shell("COLUMNS=20 perfdb top 2>&1")), "Recording odd` one\n  with a name of\n");
}
