/* The kernel's own ways to reach data, in small stand-ins that are built as the kernel and its modules are.
 */
#include "probes.h"

#define BUILD_ID "00112233445566778899aabbccddeeff00112233"
#define AS_THE_KERNEL "gcc -O2 -nostdlib -fno-pie -mcmodel=kernel -Wl,--build-id=0x" BUILD_ID
#define MODULE_AT UINT64_C(0xffffffffc0100000)

static const char source[] =
    "#define PER_CPU __attribute__((section(\".data..percpu\")))\n"
    "struct task { long state; int priority; };\nstruct queue { long clock, waiting; };\n"
    "PER_CPU long first_of_cpu = 1; PER_CPU struct task *current_task; PER_CPU struct queue queues;\n"
    "unsigned long __per_cpu_offset[64];\nstatic struct queue spare[8];\n"
    "void _text(void) {}\n"
    "int probe_current(void) { struct task *t; asm(\"mov %%gs:%1, %0\" : \"=r\"(t) : \"m\"(current_task)); "
    "return t->priority; }\n"
    "long probe_queue(long cpu) { unsigned long at; asm(\"\" : \"=r\"(at) : \"0\"(&queues));\n"
    "  return ((struct queue *)(at + __per_cpu_offset[cpu]))->waiting; }\n"
    "long probe_spare(long i) { return spare[i].clock++; }\n";

static void sample_accesses(struct gen *g, uint64_t start)
{
    char *rest = keep(xstrdup(
        must(shell("objdump -d --no-show-raw-insn app | awk -F: '/\\(|%%gs/ && !/lea|nop/ { print $1 }'"))));
    for (uint64_t address; (address = strtoull(rest, &rest, 16));)
        gen_sample(g, .ip = start + address, .exact = true, .data_src = pebs_source(.from = FROM_L2));
    gen_close(g);
}

static void assert_named(void)
{
    assert_text(fields_of("probe_current"), "current_task task.priority");
    assert_text(fields_of("probe_queue"), "__per_cpu_offset[*] queue.waiting");
    assert_text(fields_of("probe_spare"), "queue.clock");
    assert_sql("SELECT DISTINCT line FROM mem_samples WHERE symbol = 'probe_spare'", "11");
}

TEST(each_cpus_variables_and_the_current_task_have_fields)
{
    write_text("app.c", source);
    write_text("layout.ld", "SECTIONS { .data..percpu 0 : { *(.data..percpu) } .text 0xffffffff81000000 : { "
                            "*(.text) } .note.gnu.build-id : { *(.note.gnu.build-id) } }");
    compile(AS_THE_KERNEL " -static -Wl,-e,_text,-T,layout.ld", "app.c");
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_build_id(g, "[kernel.kallsyms]", BUILD_ID);
    gen_kernel(g, KERNEL_BASE);
    sample_accesses(g, 0);
    import("--vmlinux", "app");
    assert_named();
}

static const char *const installations[] = {
    "cp app $m.ko", "xz -c app > $m.ko.xz", "objcopy --compress-debug-sections app $m.ko",
    ("strip -g app -o $m.ko; gzip $m.ko; objcopy --only-keep-debug --compress-debug-sections=zstd app "
     "root/usr/lib/debug/lib/modules/queue.ko")};

TEST_EACH(a_module_has_lines_and_fields_however_it_is_installed, LENGTH(installations))
{
    write_text("app.c", source);
    compile(AS_THE_KERNEL " -r", "app.c");
    must(shell("mkdir -p root/lib/modules root/usr/lib/debug/lib/modules; m=root/lib/modules/queue; %s",
               installations[_i]));
    const char *path = keep(xstrdup(must(shell("cd root; printf /%%s lib/modules/*"))));
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    gen_build_id(g, path, BUILD_ID);
    gen_kernel(g, KERNEL_BASE);
    gen_mmap(g, .pid = -1, .start = MODULE_AT, .length = 0x2000, .path = path, .version_1 = true);
    sample_accesses(g, MODULE_AT);
    must(shell("rm app; perfdb import --symfs root"));
    assert_named();
}
