#include "workshop.h"

#include <unistd.h>

const char *program(const char *name)
{
    return source_file(formatted("tests/symbols/programs/%s", name));
}

void build(const char *command, const char *name)
{
    need_program(formatted("%.*s", (int)strcspn(command, " "), command));
    if (strstr(command, "-fuse-ld=lld"))
        need_program("ld.lld");
    if (strstr(command, "-fuse-ld=mold"))
        need_program("mold");
    must(shell("%s -o app '%s'", command, program(name)));
}

const char *record(const char *options, const char *command)
{
    need_program("perf");
    const char *cache = strstr(options, "--buildid-all") ? "" : "--no-buildid-cache";
    /* On a busy machine, copies of stacks overflow the usual buffer. Only root may lock a larger one. */
    const char *buffer = strstr(options, "dwarf") && getuid() == 0 ? "-m 16M" : "";
    const char *perf =
        formatted("perf record -q --no-bpf-event %s %s %s -o perf.data --", cache, buffer, options);
    struct outcome outcome = shell("%s %s", perf, command);
    if (outcome.status != 0 && shell("%s true", perf).status != 0)
        skip("perf cannot record here with %s", options);
    return must(outcome);
}

int line_of(const char *name, const char *text)
{
    const char *source = read_file(program(name), NULL);
    const char *found = strstr(source, text);
    ck_assert_ptr_nonnull(found);
    return (int)count_of(formatted("%.*s", (int)(found - source), source), "\n") + 1;
}

uint64_t address_of(const char *path, const char *symbol)
{
    const char *address = must(shell("nm '%s' | awk '$3 == \"%s\" { print $1 }'", path, symbol));
    ck_assert_msg(*address, "%s has no %s", path, symbol);
    return strtoull(address, NULL, 16);
}

const char *build_id_of(const char *path)
{
    return must(shell("readelf -n '%s' | awk '/Build ID/ { printf \"%%s\", $3 }'", path));
}

const char *build_id_path(const char *path)
{
    const char *id = build_id_of(path);
    return formatted("%.2s/%s", id, id + 2);
}

const char *absolute(const char *path)
{
    return formatted("%s/%s", (char *)keep(realpath(".", NULL)), path);
}

void map_code(struct gen *g, const char *path, uint64_t bias)
{
    const uint64_t page = 4096;
    char *rest =
        keep(xstrdup(must(shell("readelf -lW '%s' | awk '/LOAD.*E 0x/ { print $2, $3, $6 }'", path))));
    uint64_t offset = strtoull(rest, &rest, 16);
    uint64_t address = strtoull(rest, &rest, 16);
    uint64_t end = address + strtoull(rest, &rest, 16);
    gen_mmap(g, .pid = PID, .start = bias + address / page * page, .offset = offset / page * page,
             .length = ((end + page - 1) / page - address / page) * page, .path = absolute(path),
             .build_id = build_id_of(path));
}

const char *symbols(void)
{
    return sql(
        "SELECT group_concat(ifnull(symbol, '?'), ' ') FROM (SELECT * FROM samples ORDER BY sample_id)");
}
