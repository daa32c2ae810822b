/* Runs the tests that are linked in, each in a folder of its own, and reports in TAP. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/monitor.h"
#include "support/harness.h"

enum { TIMEOUT_SECONDS = 180 };
/* QUICK=1 runs only every so many of a table's cases. */
enum { QUICK_STEP = 3 };

/* The linker names the two ends of the section that TEST() fills. */
extern const struct test_entry *const first_entry[] __asm__("__start_test_entries");
extern const struct test_entry *const end_of_entries[] __asm__("__stop_test_entries");

/* Check has no notion of skipping, so the reason travels in a file. */
void skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_text(getenv("SKIP_FILE") ?: "skipped", keep(xvformat(format, arguments)));
    va_end(arguments);
    exit(EXIT_SUCCESS);
}

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

static void remove_tree(const char *path)
{
    if (getenv("KEEP")) {
        printf("# kept %s\n", path);
        return;
    }
    AUTO_FREE char *command = xformat("chmod -R u+rwX '%s'; rm -rf '%s'", path, path);
    require(system(command) == 0, path); /* NOLINT(cert-env33-c): the path is our own */
}

static void print_failure(TestResult *result)
{
    printf("# %s:%d: ", tr_lfile(result), tr_lno(result));
    AUTO_FREE char *message = xstrdup(tr_msg(result));
    for (char *rest = message; rest;) {
        AUTO_TEXT line = {0};
        text_add_printable(&line, span_of(strsep(&rest, "\n")));
        printf("%s\n%s", text_string(&line), rest ? "# " : "");
    }
}

static bool run_round(const struct test_entry *entry, int round, int number, const char *root)
{
    const char *folder = formatted("%s/%d", root, number);
    const char *skip_file = formatted("%s.skipped", folder);
    require(mkdir(folder, 0755) == 0 && chdir(folder) == 0, folder);
    setenv("HOME", folder, 1);
    setenv("SKIP_FILE", skip_file, 1);

    Suite *suite = suite_create(entry->test.file);
    TCase *group = tcase_create(entry->test.name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    tcase_add_loop_test(group, &entry->test, round, round + 1);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    int64_t started = now_ms();
    srunner_run_all(runner, CK_SILENT);

    bool passed = srunner_ntests_run(runner) == 1 && !srunner_ntests_failed(runner);
    printf("%s %d - %s: %s%s", passed ? "ok" : "not ok", number, base_name(entry->test.file),
           entry->test.name, entry->rounds > 1 ? formatted("[%d]", round) : "");
    char reason[256] = "";
    FILE *skipped = fopen(skip_file, "re");
    if (skipped && fgets(reason, sizeof reason, skipped))
        printf(" # SKIP %s", reason);
    if (skipped)
        fclose(skipped);
    printf("\n");
    if (getenv("TIMES"))
        printf("# %lld ms\n", (long long)(now_ms() - started));
    AUTO_FREE TestResult **failures = srunner_failures(runner);
    if (srunner_ntests_failed(runner))
        print_failure(failures[0]);
    fflush(stdout);
    srunner_free(runner);
    return passed;
}

/* Makes the tests independent of who runs them. */
static void set_environment(const char *root)
{
    const char *perf = getenv("PERF");
    if (perf)
        require(symlink(perf, formatted("%s/perf", root)) == 0, perf);
    setenv("PATH", formatted("%s:%s:%s", BUILD_ROOT, root, getenv("PATH") ?: "/usr/bin:/bin"), 1);
    setenv("TERM", "xterm", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("NO_COLOR");
    unsetenv("COLUMNS");
    unsetenv("DEBUGINFOD_URLS");
}

/* SHARD=2/3 runs the second of every three tests, so that a long suite can run side by side with itself. */
static bool is_in_shard(size_t index)
{
    char *rest = getenv("SHARD");
    size_t shard = rest ? strtoul(rest, &rest, 10) : 1;
    return index % (rest && *rest ? MAX(strtoul(rest + 1, NULL, 10), 1) : 1) == shard - 1;
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    char *root = keep(xformat("%s/perfdb-test-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
    require(mkdtemp(root) && chmod(root, 0755) == 0, root);
    set_environment(root);
    check_set_max_msg_size(1 << 15);
    int count = 0;
    int failed = 0;
    size_t index = 0;
    int left = 0;
    for (const struct test_entry *const *entry = first_entry; entry < end_of_entries; entry++) {
        bool is_wanted = strstr((*entry)->test.name, word) || strstr((*entry)->test.file, word);
        for (int round = 0; is_wanted && round < (*entry)->rounds; round++) {
            if (getenv("QUICK") && round % QUICK_STEP)
                left += is_in_shard(0);
            else if (is_in_shard(index++))
                failed += !run_round(*entry, round, ++count, root);
        }
    }
    printf("1..%d\n# left: %d\n", count, left);
    require(chdir("/") == 0, "/");
    remove_tree(root);
    return failed || !count ? EXIT_FAILURE : EXIT_SUCCESS;
}
