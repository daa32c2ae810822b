#include "track/tracking.h"

void build(const char *compiler, const char *source, const char *options)
{
    need_program(compiler);
    must(shell("%s -O2 -g -fomit-frame-pointer -fno-builtin -pthread %s -I '%s' -o program %s '%s/%s'",
               compiler, starts_with(compiler, "g") ? "-fno-ipa-icf" : "", source_file("src/track"), options,
               source_file("tests/track/programs"), source));
}

const char *preloading(const char *library)
{
    return formatted("sh -c 'LD_PRELOAD=$LD_PRELOAD:%s exec \"$@\"' -", library);
}

const char *allocator(int number)
{
    static const char *const libraries[ALLOCATORS] = {NULL, "libjemalloc.so.2", "libtcmalloc_minimal.so.4"};
    if (number && *shell("LD_PRELOAD=%s /bin/true", libraries[number]).err)
        skip("%s is not installed", libraries[number]);
    return number ? preloading(libraries[number]) : "";
}

struct outcome record_with(const char *perf_options, const char *words)
{
    need_program("perf");
    struct outcome outcome =
        shell("perf record -q -B -N --no-bpf-event -e page-faults:u -c 1 -d %s -o perf.data -- "
              "sh -c ': >started; exec \"$@\"' - perfdb track %s",
              perf_options, words);
    if (run("test", "-e", "started").status != 0)
        skip("perf cannot record here");
    return outcome;
}

const char *probed(void)
{
    return sql("SELECT group_concat(block, ' ') FROM (SELECT ifnull(" FUNCTION
               " || ':' || alloc_size, '-') AS block "
               "FROM " PROBES " ORDER BY time)");
}

const char *log_problems(void)
{
    return sql("SELECT DISTINCT code FROM diagnostics WHERE code GLOB 'allocations_*' ORDER BY 1");
}
