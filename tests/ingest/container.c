#include "support/harness.h"

static const struct gen_options forms[] = {
    {0},
    {.pipe = true},
    {.big_endian = true},
    {.compress = RECORD_COMPRESSED, .compress_block = 101},
    {.compress = RECORD_COMPRESSED, .pipe = true},
    {.thread_files = 2},
};

TEST_EACH(perf_reads_what_the_generator_writes, LENGTH(forms))
{
    need_program("perf");
    struct gen *g = gen_open_with("perf.data", &forms[_i]);
    gen_event(g, EVENT_CYCLES);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_build_id(g, "/bin/app", "00112233445566778899");
    gen_kernel(g, KERNEL_BASE);
    gen_comm(g, .pid = 7, .name = "app", .exec = true);
    gen_mmap(g, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/bin/app");
    if (forms[_i].thread_files)
        gen_use_file(g, 1);
    gen_sample(g, .pid = 7, .ip = 0x1010);
    gen_sample(g, .event = 1, .pid = 7, .ip = 0x1020, .data_src = pebs_source(.from = FROM_RAM));
    gen_close(g);
    assert_text(must(shell("perf script -F comm,event,ip,dso | xargs")),
                "app cycles: 1010 (/bin/app) app cpu/mem-loads/P: 1020 (/bin/app)\n");
    import("perf.data");
    assert_sql("SELECT comm, event, dso, dso_offset FROM samples ORDER BY time",
               "app|cycles|/bin/app|16\napp|cpu/mem-loads/P|/bin/app|32");
}
