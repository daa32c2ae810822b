/* The scripts that set a machine up and that judge a test run. */
#include "support/harness.h"

/* Runs install-packages where only "present" is installed, and apt-get and sudo just take notes. */
static const char *install(int user, const char *packages)
{
    write_text("notes", "");
    must(shell("mkdir -p fake; cd fake; tool() { printf '#!/bin/bash\\n%%s\\n' \"$2\" > $1; chmod +x $1; };"
               "tool id 'echo %d'; tool dpkg-query '[ \"${@: -1}\" = present ] && echo installed';"
               "tool apt-get 'echo \"${@:4}\" >> notes'; tool sudo 'printf \"sudo \" >> notes; \"$@\"'",
               user));
    must(shell("PATH=$PWD/fake:$PATH '%s' %s", source_file("scripts/install-packages"), packages));
    return read_file("notes", NULL);
}

TEST(only_missing_packages_are_installed_and_with_sudo_unless_root)
{
    assert_text(install(0, "present"), "");
    assert_text(install(0, "present absent"), "update\ninstall --yes --no-install-recommends absent\n");
    assert_text(install(1000, "absent"), "sudo update\nsudo install --yes --no-install-recommends absent\n");
}

TEST(a_crashed_suite_counts_as_a_failure)
{
    need_program("python3");
    write_text(
        "log.json",
        "{\"name\": \"a\", \"result\": \"OK\", \"stdout\": \"ok 1 - x\\nok 2 - y # SKIP z\\n\"}\n"
        "{\"name\": \"b\", \"result\": \"ERROR\", \"stdout\": \"not ok 1 - x\\n# why\\nnot ok 2\\n\"}\n"
        "{\"name\": \"c\", \"result\": \"TIMEOUT\", \"stdout\": \"ok 1 - x\\n\"}\n");
    struct outcome outcome = run(source_file("scripts/count-tests"), "log.json");
    assert_exit(outcome, 1, "");
    assert_contains(outcome.out, "# why\n");
    ck_assert(ends_with(outcome.out, "1 skipped\n2 passed, 3 failed\n"));
}
