/* A binary that is damaged, or no longer a file, costs its own symbols and nothing else. */
#include <unistd.h>

#include "faults/bad_luck.h"

enum { PID = 7, BASE = 0x400000, SPAN = 0x100000, X86_BP_SP_IP = 7 << 6, STACK_WORDS = 8 };

static const char program[] =
    "struct totals { long hits; struct { int a, b[3]; } parts[2]; } totals = {1};\n"
    "static inline __attribute__((always_inline)) void count(void) { totals.hits++; }\n"
    "void work(void) { count(); }\n"
    "void _start(void) { for (;;) work(); }\n";

static const struct form {
    const char *finish, *victim;
} forms[] = {
    {"true", "app"},
    {"objcopy --compress-debug-sections=zlib app", "app"},
    {"objcopy --only-keep-debug app app.debug; objcopy --strip-all --add-gnu-debuglink=app.debug app",
     "app.debug"},
};

static uint64_t address_of(const char *file, const char *name)
{
    return strtoull(must(shell("nm %s | grep ' %s$'", file, name)), NULL, 16);
}

static const char *here(const char *name)
{
    return formatted("%s/%s", (const char *)keep(getcwd(NULL, 0)), name);
}

static void add_program(struct gen *g, int32_t pid, const char *name, const char *build_id)
{
    must(shell("cc -g -O0 -static -nostdlib -Wl,-Ttext-segment=%#x,--build-id=0x%s -o %s program.c", BASE,
               build_id, name));
    uint64_t work = address_of(name, "work");
    uint64_t stack[STACK_WORDS] = {address_of(name, "_start") + 5};
    gen_mmap(g, .pid = pid, .start = BASE, .length = SPAN, .path = here(name), .build_id = build_id);
    gen_sample(g, .pid = pid, .ip = work + 8, .addr = address_of(name, "totals") + 12, .latency = 9,
               .data_src = pebs_source(.from = FROM_L1), .registers = LIST(0x7000, 0x7000, work + 8),
               .stack = stack, .stack_used = sizeof stack);
}

static void write_two_programs(const struct form *form)
{
    need_program("cc");
    write_text("program.c", program);
    struct gen *g = gen_open("perf.data", .arch = "x86_64");
    gen_event(g, EVENT_MEM_LOADS,
              .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_REGS_USER | SAMPLE_STACK_USER,
              .user_registers = X86_BP_SP_IP, .stack_size = STACK_WORDS * 8);
    add_program(g, PID, "app", "0123456789abcdef");
    add_program(g, PID + 1, "other", "fedcba9876543210");
    gen_close(g);
    must(shell("%s", form->finish));
    import("perf.data");
    assert_sql("SELECT symbol, line, data_member FROM mem_samples",
               "work|2|totals.parts[0].b[0]\nwork|2|totals.parts[0].b[0]");
}

static void assert_the_rest_is_whole(const char *damage)
{
    struct outcome outcome = shell("rm perf.db; timeout -s KILL 60 perfdb import");
    ck_assert_msg(!outcome.status, "%s: status %d: %.3000s", damage, outcome.status, outcome.err);
    assert_sql("SELECT samples, complete FROM recordings", "2|1");
    assert_sql("SELECT symbol, line, data_member FROM mem_samples WHERE pid = 8",
               "work|2|totals.parts[0].b[0]");
}

TEST_EACH(a_truncated_file_gives_the_right_name_or_none, LENGTH(forms))
{
    struct random random = {(uint64_t)_i};
    size_t size;
    write_two_programs(&forms[_i]);
    const char *sound = read_file(forms[_i].victim, &size);
    for (size_t attempt = 0; attempt < tries(10); attempt++) {
        size_t cut = attempt < 4 ? (size_t[]){0, 20, 64, size - 1}[attempt] : random_below(&random, size);
        write_file(forms[_i].victim, sound, cut);
        assert_the_rest_is_whole(formatted("cut at %zu", cut));
        assert_sql("SELECT ifnull(symbol, 'work'), ifnull(line, 2) FROM samples WHERE pid = 7", "work|2");
    }
}

TEST_EACH(changed_bytes_in_a_file_harm_no_other, LENGTH(forms))
{
    size_t size;
    write_two_programs(&forms[_i]);
    const char *sound = read_file(forms[_i].victim, &size);
    for (uint64_t seed = 0; seed < tries(20); seed++) {
        struct random random = {seed};
        char *bytes = keep(xmemdup(sound, size));
        for (uint64_t changed = 0; changed <= seed % 8;) {
            size_t at = 1 + random_below(&random, size - 1);
            if (!bytes[at - 1]) /* padding */
                continue;
            bytes[at] = (char)(random_percent(&random, 25) ? UINT8_MAX : random_next(&random));
            changed++;
        }
        write_file(forms[_i].victim, bytes, size);
        assert_the_rest_is_whole(formatted("seed %d", (int)seed));
    }
}

/* Each makes $1. */
static const char *const impostors[] = {"mkfifo $1", "ln -s /dev/zero $1", "mkdir $1",
                                        "ln -s $(basename $1) $1"};

TEST_EACH(a_path_that_is_no_longer_a_file_does_not_block, LENGTH(impostors) * 2)
{
    const struct form *form = &forms[_i % 2 ? LENGTH(forms) - 1 : 0];
    write_two_programs(form);
    must(shell("make() { %s; }; rm %s; make %s; mkdir -p .debug/.build-id/01/23456789abcdef;"
               "for name in elf debug; do make .debug/.build-id/01/23456789abcdef/$name; done",
               impostors[_i / 2], form->victim, form->victim));
    assert_the_rest_is_whole(impostors[_i / 2]);
    assert_sql("SELECT symbol FROM samples WHERE pid = 7", "NULL");
    must(shell("timeout -s KILL 60 perfdb symbolize --binaries ."));
}

TEST(lists_of_symbols_that_are_fifos_do_not_block)
{
    struct gen *g = gen_open("perf.data", .arch = "x86_64");
    gen_event(g, EVENT_CYCLES);
    gen_mmap(g, .pid = INT32_MAX, .start = BASE, .length = SPAN, .path = "//anon");
    gen_sample(g, .pid = INT32_MAX, .ip = BASE);
    gen_close(g);
    must(shell("mkdir -p root/tmp; mkfifo kallsyms root/tmp/perf-%d.map", INT32_MAX));
    must(shell("timeout -s KILL 60 perfdb import --symfs root"));
    assert_exit(shell("timeout -s KILL 60 perfdb symbolize --kallsyms kallsyms"), 1, "not a regular file");
}
