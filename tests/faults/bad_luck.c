#include "faults/bad_luck.h"

#include <unistd.h>

#include "export/exports.h"

enum { THOROUGH_FACTOR = 5, PID = 7, CODE = 0x400000, DATA = 0x10000000, SPAN = 1 << 20 };

size_t tries(size_t quick)
{
    return getenv("THOROUGH") ? quick * THOROUGH_FACTOR : quick;
}

void write_workload(const char *path, uint32_t samples, uint64_t seed)
{
    struct random random = {seed};
    struct gen *g = gen_open(path, .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK,
              .branch_type = BRANCH_ANY);
    gen_comm(g, .pid = PID, .name = "app", .exec = true);
    gen_mmap(g, .pid = PID, .start = CODE, .length = SPAN, .path = "/generated/app");
    gen_mmap(g, .pid = PID, .start = DATA, .length = SPAN, .path = "[heap]", .data = true);
    for (uint32_t i = 0; i < samples; i++) {
        uint64_t ip = CODE + random_below(&random, 4096);
        gen_sample(g, .pid = PID, .tid = PID + (int32_t)(i % 3), .cpu = i % 4, .ip = ip, .exact = true,
                   .addr = DATA + 8 * random_below(&random, 64), .latency = random_between(&random, 4, 900),
                   .data_src = pebs_source(.from = random_below(&random, SERVED_BY_COUNT)),
                   .chain = LIST(CONTEXT_USER, ip, CODE + random_below(&random, 64), CODE + 5000),
                   .branches =
                       BRANCHES({.from = ip - 8, .to = ip, .cycles = 3}, {.from = CODE, .to = ip - 16}));
    }
    gen_close(g);
}

void start_with_earlier_recording(void)
{
    write_workload("earlier.data", 300, 1);
    import("--name", "earlier", "earlier.data");
    must(run("cp", "perf.db", "earlier.db"));
}

const char *whole_recordings(void)
{
    assert_sql("PRAGMA integrity_check", "ok");
    assert_text(sql("SELECT recording_id, count(*) FROM samples GROUP BY 1"),
                sql("SELECT recording_id, samples FROM recordings WHERE complete ORDER BY 1"));
    assert_text(sql("SELECT count(*) FROM _samples"), sql("SELECT ifnull(sum(samples), 0) FROM events"));
    static const char rows[] =
        "SELECT * FROM mem_samples JOIN stacks USING (stack_id) WHERE "
        "stacks.recording_id IN (SELECT recording_id FROM recordings WHERE name = 'earlier')";
    if (*sql("SELECT 1 FROM recordings WHERE name = 'earlier'"))
        assert_text(sql("%s ORDER BY time", rows), sql_in("earlier.db", "%s ORDER BY time", rows));
    return sql("SELECT name FROM recordings ORDER BY name");
}

void assert_nothing_left_behind(void)
{
    assert_text(must(run("find", ".", "-name", "perf.db?*")), "");
}

struct outcome run_with_fault(const char *fault, long moment, const char *command)
{
    return shell("exec env --default-signal ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" "
                 "LD_PRELOAD='%s' FAULT=%s FAULT_AT=%ld perfdb %s",
                 built_file("tests/faults/inject.so"), fault, moment, command);
}

long count_moments(const char *fault, const char *command)
{
    static const char label[] = "moments: ";
    struct outcome outcome = run_with_fault(fault, 0, command);
    assert_exit(outcome, 0, label);
    long count = strtol(strstr(outcome.err, label) + strlen(label), NULL, 10);
    ck_assert_int_gt(count, 0);
    return count;
}

const char *reading_command(size_t index)
{
    for (size_t i = 0; report_at(i); i++)
        if (!index--)
            return formatted("%s%s", report_at(i)->manual.name,
                             report_at(i)->manual.max_operands ? " 1 1" : "");
    const char *format = export_at(index) ? export_at(index)->report.manual.name : NULL;
    return format ? formatted("export %s -o %s.out", format, format) : NULL;
}

const char *without_privileges(void)
{
    static const char prefix[] = "setpriv --bounding-set=-all --inh-caps=-all";
    if (geteuid())
        return "";
    if (shell("touch probe; chmod 0 probe; %s true; ! %s cat probe", prefix, prefix).status)
        skip("root cannot give up its privileges here");
    return prefix;
}
