/* The kernel, its modules and the vDSO. Bar the first and the last, the recordings are generated. */
#include "workshop.h"

#define MOVED_TO UINT64_C(0xffffffff9a000000)
#define MODULE_AT UINT64_C(0xffffffffc0100000)
#define KERNEL_ID "00112233445566778899aabbccddeeff00112233"

static const char kallsyms[] = "0000000000001000 D per_cpu_counter\n"
                               "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 T _text\n"
                               "ffffffff81000100 T schedule\n"
                               "ffffffff81000200 t do_idle\n"
                               "ffffffff81000300 T _etext\n"
                               "ffffffff82000000 D _edata\n"
                               "ffffffff82400000 D jiffies\n"
                               "ffffffff82400008 B _end\n"
                               "ffffffffc0100000 t pcm_open\t[snd_pcm]\n"
                               "ffffffffc0100080 t pcm_close\t[snd_pcm]\n"
                               "ffffffffc0101000 t other_open\t[other]\n";

static const char *kernel_problem(void)
{
    return sql("SELECT problem FROM binaries WHERE dso = '[kernel.kallsyms]'");
}

static struct gen *start_recording(uint64_t text)
{
    struct gen *g = gen_open("perf.data", .os_release = "5.4.0-generated");
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_build_id(g, "[kernel.kallsyms]", KERNEL_ID);
    gen_kernel(g, text);
    return g;
}

static void record_kernel(uint64_t text)
{
    struct gen *g = start_recording(text);
    gen_sample(g, .ip = text + 0x1ff, .addr = text + 0x1400004);
    gen_sample(g, .ip = text + 0x200);
    gen_sample(g, .ip = text + 0x400);
    gen_close(g);
}

TEST(the_running_kernel_is_named)
{
    if (shell("grep -q '^0*[1-9a-f].* _text$' /proc/kallsyms").status != 0)
        skip("the kernel's addresses are hidden");
    record("-e cpu-clock:k -F 5000", "dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none");
    import("--strict");
    assert_sql("SELECT count(*) > 10 FROM samples", "1");
    write_text("ours", formatted("%s\n", sql("SELECT printf('%%x %%s', ip, symbol) FROM samples")));
    assert_text(must(run("sort", "-u", "ours")),
                must(shell("perf script -F ip,sym | awk '{ $1 = $1; print }' | sort -u")));
}

TEST(another_machines_kernel_is_not_named_from_this_one)
{
    record_kernel(KERNEL_BASE);
    assert_contains(perfdb("import").err, "from another kernel");
    assert_text(symbols(), "? ? ?");
}

TEST_EACH(a_kernel_is_relocated_by_its_reference_symbol, 2)
{
    record_kernel(_i ? MOVED_TO : KERNEL_BASE);
    write_text("kallsyms", kallsyms);
    import("--kallsyms", "kallsyms");
    assert_text(symbols(), "schedule do_idle ?");
    assert_sql("SELECT data_symbol, data_offset FROM mem_samples WHERE addr", "jiffies|4");
}

TEST(the_kallsyms_in_perfs_cache_serves)
{
    record_kernel(MOVED_TO);
    const char *folder = formatted(".debug/.build-id/00/%s", &KERNEL_ID[2]);
    must(run("mkdir", "-p", folder));
    write_text(formatted("%s/kallsyms", folder), kallsyms);
    import("--strict");
    assert_text(symbols(), "schedule do_idle ?");
}

static const char *const rewritings[] = {"sed 's/$/\\r/'",   "sed '1s/^/\\xef\\xbb\\xbf/'",
                                         "sed 's/^/  /; G'", "tr '\\t' ' '",
                                         "sort -k 3",        "head -c -1"};

TEST_EACH(kallsyms_may_have_passed_through_an_editor, LENGTH(rewritings))
{
    record_kernel(MOVED_TO);
    write_text("original", kallsyms);
    must(shell("%s < original > kallsyms; perfdb import --kallsyms kallsyms", rewritings[_i]));
    assert_text(symbols(), "schedule do_idle ?");
}

TEST(a_kallsyms_of_zeros_is_refused)
{
    record_kernel(KERNEL_BASE);
    write_text("kallsyms", kallsyms);
    assert_exit(shell("sed -i 's/^[0-9a-f]*/0000000000000000/' kallsyms; perfdb import --kallsyms kallsyms"),
                1, "all its addresses are zero");
}

TEST(a_kallsyms_that_is_cut_says_so_and_gives_no_cut_name)
{
    record_kernel(KERNEL_BASE);
    write_file("kallsyms", kallsyms, (size_t)(strstr(kallsyms, "idle") - kallsyms));
    assert_exit(perfdb("import", "--kallsyms", "kallsyms"), 0, "cut short");
    assert_lacks(symbols(), "do_");
}

TEST(the_kallsyms_of_another_kernel_names_nothing_and_replaces_nothing)
{
    record_kernel(KERNEL_BASE);
    write_text("kallsyms", kallsyms);
    must(shell(
        "sed 's/schedule/other/; s/82000000/82000040/' kallsyms >other; perfdb import --kallsyms other"));
    assert_text(symbols(), "? ? ?");
    assert_contains(kernel_problem(), "another kernel");
    must(perfdb("symbolize", "--kallsyms", "kallsyms"));
    assert_exit(perfdb("symbolize", "-q", "--kallsyms", "other"), 0, "another kernel");
    assert_text(symbols(), "schedule do_idle ?");
}

static void record_modules(uint64_t start, const uint64_t offsets[2])
{
    struct gen *g = start_recording(KERNEL_BASE);
    gen_mmap(g, .pid = -1, .start = start, .length = 0x2000, .path = "/lib/modules/5.4/snd-pcm.ko",
             .version_1 = true);
    gen_mmap(g, .pid = -1, .start = start + 0x2000, .length = 0x1000, .path = "[unlisted]",
             .version_1 = true);
    gen_sample(g, .ip = start + offsets[0]);
    gen_sample(g, .ip = start + offsets[1]);
    gen_sample(g, .ip = start + 0x2010);
    gen_close(g);
}

TEST_EACH(a_name_never_comes_from_outside_its_module, 2)
{
    record_modules(MODULE_AT + (_i ? 0x50000 : 0), (uint64_t[]){0x7f, 0x1010});
    write_text("kallsyms", kallsyms);
    import("--kallsyms", "kallsyms");
    assert_text(symbols(), "pcm_open pcm_close ?");
}

TEST(a_module_is_named_from_its_file)
{
    build("gcc -g -O1 -r -nostdlib -Wl,--build-id", "touch.c");
    record_modules(MODULE_AT, (uint64_t[]){address_of("app", "public_function"), address_of("app", "main")});
    must(shell("mkdir modules; mv app modules/snd-pcm.ko; perfdb import --binaries modules"));
    assert_text(symbols(), "public_function main ?");
}

TEST_EACH(a_vmlinux_gives_lines_and_fields_if_it_is_the_right_one, 2)
{
    write_text("head.c", "void _text(void) {}\nvoid _exit(int status) { for (;;); }\n");
    build(formatted("gcc -g -O1 head.c -nostdlib -static -fno-pie -mcmodel=kernel -Wl,-e,_text "
                    "-Wl,-Ttext=0xffffffff81000000 -Wl,--build-id=0x%s",
                    _i ? "0bad" : KERNEL_ID),
          "touch.c");
    uint64_t slide = MOVED_TO - KERNEL_BASE;
    struct gen *g = start_recording(MOVED_TO);
    gen_sample(g, .ip = address_of("app", "private_function") + slide,
               .addr = address_of("app", "pages") + slide + 4096);
    gen_close(g);
    import("--vmlinux", "app");
    assert_sql("SELECT symbol, line, data_member FROM mem_samples",
               _i ? "NULL|NULL|NULL"
                  : formatted("private_function|%d|pages[0].flag", line_of("touch.c", "the store")));
    assert_contains(kernel_problem(), _i ? "another build" : "NULL");
}

TEST(a_bpf_program_is_named_while_it_is_loaded)
{
    struct gen *g = start_recording(KERNEL_BASE);
    gen_ksymbol(g, .start = MODULE_AT, .length = 0x100, .name = "bpf_prog_1_first");
    gen_sample(g, .ip = MODULE_AT + 0xff);
    gen_sample(g, .ip = MODULE_AT + 0x100);
    gen_ksymbol(g, .start = MODULE_AT, .length = 0x100, .name = "bpf_prog_1_first", .removed = true);
    gen_sample(g, .ip = MODULE_AT);
    gen_ksymbol(g, .start = MODULE_AT, .length = 0x100, .name = "bpf_prog_2_second");
    gen_sample(g, .ip = MODULE_AT);
    gen_close(g);
    import("--strict");
    assert_text(symbols(), "bpf_prog_1_first ? ? bpf_prog_2_second");
}

TEST_EACH(the_vdso_is_named_and_unwound, 2)
{
    need_program("gcc");
    write_text("time.c",
               "#include <time.h>\nint main(void) { for (int i = 0; i < 20000000; i++) time(0); }\n");
    must(shell("gcc -o app time.c"));
    record(formatted("-e cpu-clock:u -F 5000 --call-graph dwarf,1024 %s", _i ? "--no-buildid" : ""), "./app");
    import("--strict");
    if (same_text(sql("SELECT count(*) FROM samples WHERE dso = '[vdso]'"), "0"))
        skip("time() is not in the vDSO here");
    assert_sql("SELECT DISTINCT s.symbol LIKE '%time', f.symbol FROM samples s JOIN sample_frames f USING "
               "(sample_id) "
               "WHERE s.dso = '[vdso]' AND depth = 1",
               "1|main");
}
