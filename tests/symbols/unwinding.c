/* Stacks from `--call-graph dwarf`. */
#include "workshop.h"

#define DWARF_FAULTS FAULTS " -m 8M --call-graph dwarf,16384"
#define IN_LEAF "(SELECT stack_id FROM mem_samples WHERE symbol = 'leaf' AND data_symbol = 'pages')"

static const struct {
    const char *compiler, *way, *frames;
} descents[] = {
    {"gcc -O2", "alloca", "leaf with_alloca main _start"},
    {"clang -O2 -fuse-ld=lld", "alloca", "leaf with_alloca main _start"},
    {"gcc -O2 -g -fno-asynchronous-unwind-tables", "alloca", "leaf with_alloca main _start"},
    {"gcc -O0 -fno-asynchronous-unwind-tables", "alloca", "leaf with_alloca main _start"},
    {"gcc -O2 -fuse-ld=mold", "thread", "leaf in_thread"},
    {"gcc -O2", "signal", "leaf handler trap main _start"},
};

static const char *frames_of(const char *stack)
{
    return sql("SELECT group_concat(symbol, ' ') FROM (SELECT symbol FROM stack_frames WHERE stack_id = %s "
               "AND dso LIKE '%%/app' ORDER BY depth)",
               stack);
}

TEST_EACH(a_stack_is_unwound_to_its_root, LENGTH(descents))
{
    build(formatted("%s -pthread", descents[_i].compiler), "stacks.c");
    record(DWARF_FAULTS, formatted("./app %s", descents[_i].way));
    import("--strict");
    assert_text(frames_of(IN_LEAF), descents[_i].frames);
    assert_sql("SELECT truncated FROM stacks WHERE stack_id = " IN_LEAF, "0");
    assert_sql("SELECT DISTINCT origin FROM stack_frames WHERE depth > 0 AND stack_id = " IN_LEAF, "dwarf");
}

TEST(a_stack_deeper_than_its_copy_is_marked_and_counted)
{
    build("gcc -O2 -pthread", "stacks.c");
    record(DWARF_FAULTS, "./app deep");
    assert_contains(perfdb("import").err, "cut short");
    assert_contains(frames_of(IN_LEAF), "leaf recurse recurse recurse");
    assert_lacks(frames_of(IN_LEAF), "main");
    assert_sql("SELECT truncated FROM stacks WHERE stack_id = " IN_LEAF, "1");
    assert_sql("SELECT count FROM diagnostics WHERE code = 'stack_truncated'",
               sql("SELECT sum(truncated) FROM samples JOIN stacks USING (stack_id)"));
}

TEST(unwinding_through_a_missing_binary_takes_a_new_import)
{
    build("gcc -O2 -pthread", "stacks.c");
    record(DWARF_FAULTS, "./app alloca");
    must(shell("mkdir later; mv app later"));
    assert_contains(perfdb("import").err, "perfdb import --force");
    assert_contains(perfdb("symbolize", "--binaries", "later").err, "needs a new import");
    assert_text(frames_of(IN_LEAF), "leaf");
    import("--force", "--binaries", "later");
    assert_text(frames_of(IN_LEAF), "leaf with_alloca main _start");
}

static const char *const arm_flags[] = {"-fomit-frame-pointer", "-fno-omit-frame-pointer",
                                        "-fomit-frame-pointer -mbranch-protection=pac-ret"};

/* The registers and the stack are real, from an emulator. The recording around them is generated. */
TEST_EACH(an_aarch64_stack_is_unwound, LENGTH(arm_flags))
{
    enum { REGISTERS = 33 };
    need_program("qemu-aarch64");
    build(formatted("clang --target=aarch64-linux-gnu -O2 -funwind-tables -nostdlib -static -fuse-ld=lld "
                    "-Wl,--build-id %s",
                    arm_flags[_i]),
          "arm_snapshot.c");
    must(shell("qemu-aarch64 ./app > snapshot"));
    size_t size;
    uint64_t registers[REGISTERS];
    const char *snapshot = read_file("snapshot", &size);
    ck_assert_uint_gt(size, sizeof registers);
    memcpy(registers, snapshot, sizeof registers);
    struct gen *g = gen_open("perf.data", .arch = "aarch64");
    gen_event(g, EVENT_CYCLES,
              .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_REGS_USER | SAMPLE_STACK_USER,
              .user_registers = (UINT64_C(1) << REGISTERS) - 1, .stack_size = 1024);
    map_code(g, "app", 0);
    const size_t copied[] = {size - sizeof registers, 64};
    for (size_t i = 0; i < LENGTH(copied); i++)
        gen_sample(g, .pid = PID, .ip = registers[REGISTERS - 1], .registers = {registers, REGISTERS},
                   .stack = snapshot + sizeof registers, .stack_used = copied[i]);
    gen_close(g);
    import("--strict");
    assert_text(frames_of("(SELECT stack_id FROM stacks WHERE NOT truncated)"),
                "snapshot inner middle outer _start");
    assert_text(frames_of("(SELECT stack_id FROM stacks WHERE truncated)"), "snapshot inner");
}
