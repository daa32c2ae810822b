/* scripts/quickstart, and what the check of the installation asks for. Fake tools stand in for the real ones.
 */
#include "support/harness.h"

static void fake(const char *path, const char *body)
{
    must(shell("mkdir -p \"$(dirname '%s')\"", path));
    write_text(path, formatted("#!/bin/bash\n%s\n", body));
    must(run("chmod", "+x", path));
}

static struct outcome quickstart(const char *meson_ending, const char *ninja_ending)
{
    fake("scripts/install-packages", "");
    fake("build/perfdb", "");
    fake("fake/meson", formatted("echo The Meson build system; %s", meson_ending));
    fake("fake/ninja", formatted("seq -f '[%%g/171] Compiling C object' 171; %s", ninja_ending));
    must(run("cp", source_file("scripts/quickstart"), "scripts"));
    return shell("PATH=$PWD/fake:$PATH scripts/quickstart perf.data");
}

TEST(quickstart_builds_in_one_line)
{
    struct outcome outcome = quickstart("", "");
    assert_text(must(outcome), "Building build/perfdb ...\n\n$ build/perfdb import --force perf.data\n\n"
                               "$ build/perfdb top --limit 15\n\n$ build/perfdb diagnose\n");
    assert_text(outcome.err, "");
}

TEST(quickstart_shows_why_a_build_failed)
{
    assert_exit(quickstart("echo ERROR: no libdw; exit 1", ""), 1, "ERROR: no libdw");
    struct outcome outcome = quickstart("", "echo 'a.c:1: error: oops'; exit 1");
    assert_exit(outcome, 1, "a.c:1: error: oops");
    assert_lacks(outcome.err, "Compiling");
    assert_lacks(outcome.out, "import");
}

TEST(the_install_check_asks_for_every_build_dependency_of_the_package)
{
    if (run("test", "-f", source_file(".ci/checks/90-install")).status != 0)
        skip("this copy of the source has no .ci");
    fake("fake/id", "echo 0");
    fake("fake/dpkg-query", "exit 1");
    fake("fake/apt-get", "printf '%s\\n' \"$@\" >>~/asked; exit 1"); /* which ends the check there */
    assert_exit(shell("PATH=$PWD/fake:$PATH; cd '%s'; THOROUGH=1 .ci/checks/90-install", source_file("")), 1,
                "Installing");
    must(shell("sed -n '/^Build-Depends:/,/^[A-Z]/ s/^ \\([a-z0-9.+-]*\\).*/\\1/p' '%s' | sed 's/-compat$//' "
               ">needed",
               source_file("debian/control")));
    assert_contains(read_file("needed", NULL), "libdw-dev\n");
    assert_text(shell("grep -vxFf asked needed").out, "");
}
