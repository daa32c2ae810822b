/* Which instruction a sample of time is blamed on, and the address that its registers give. */
#include "probes.h"

#define DATA UINT64_C(0x7f0000001000)
#define BLAMED "SELECT ip - access_ip, op, access_size, locked, addr - 0x7f0000001000 FROM inferred_accesses"
#define OTHERS                                                                                               \
    "SELECT (SELECT count(*) FROM mem_samples), (SELECT total(count) FROM diagnostics WHERE code = "         \
    "'blame_in_doubt')"

/* AX, BX, CX, DX, SI, DI, IP and R9, by perf's numbers. */
enum { REGISTERS = 0x2013f };

/* The sample lies at `here`. rdi is DATA, and rax to rsi are 1, 2, 3, 4 and 5; r9 is 9. */
static const struct {
    const char *code, *blamed;
    bool is_in_doubt, is_exact;
} cases[] = {
    {"mov 8(%rdi),%rax; here: nop", .blamed = "4|load|8|0|8"},
    {"mov %eax,-4(%rdi,%rbx,8); here: nop", .blamed = "4|store|4|0|12"},
    {"lock incw (%rdi,%rcx); here: nop", .blamed = "5|store|2|1|3"},
    {"xchg %rax,(%rdi,%rdx); here: nop", .blamed = "4|store|8|1|4"},
    {"1: cmpb $0,(%rdi,%r9,2); here: jne 1b", .blamed = "5|load|1|0|18"},
    {"prefetcht0 (%rdi,%rsi); here: nop", .blamed = "4|prefetch|NULL|0|5"},
    {"mov 8(%rdi),%rdi; here: nop", .blamed = "4|load|8|0|NULL"},
    {"mov (%rdi,%rax,4),%eax; here: nop", .blamed = "3|load|4|0|NULL"},
    {"mov %fs:8(%rdi),%rax; here: nop", .blamed = "5|load|8|0|NULL"},
    {"mov (%r8),%rax; here: nop", .blamed = "3|load|8|0|NULL"},
    {"jmp here; 1: mov 8(%rdi),%rax; here: test %eax,%eax; jne 1b", .blamed = "4|load|8|0|8"},
    {"div %rcx; mov (%rdi,%rdx,8),%rax; here: nop", .blamed = "4|load|8|0|32"},
    {"1: cmp %rax,8(%rdi); jne 1b; here: nop", .blamed = "6|load|8|0|8"},
    {"xor %eax,%eax; here: inc %rax; cmp %rax,8(%rdi); jne here", .blamed = "-3|load|8|0|8"},
    {"mov (%rdi),%rax; nop; here: inc %rax; cmp %rax,8(%rdi); jne here", "", .is_in_doubt = true},
    {"cmp %rax,(%rdi); je here; cmp %rax,8(%rdi); jne here; ret; here: nop", "", .is_in_doubt = true},
    {"1: cmpq $1,8(%rdi); jne 1b; here: nop", .blamed = ""},
    {"lea 8(%rdi),%rax; here: nop", .blamed = ""},
    {"nopl 8(%rdi); here: nop", .blamed = ""},
    {"pop %rax; here: nop", .blamed = ""},
    {"divq 8(%rdi); here: nop", .blamed = ""},
    {"div %rcx; here: mov (%rdi),%rax", .blamed = ""},
    {"div %rcx; add (%rdi),%rax; here: nop", "", .is_in_doubt = true},
    {"mov (%rdi),%rax; here: dec %ecx; jne here", "", .is_in_doubt = true},
    {"je here; 1: mov 8(%rdi),%rax; here: test %eax,%eax; jne 1b", "", .is_in_doubt = true},
    {"jmp here; mov (%rdi),%rax; here: nop", "", .is_in_doubt = true},
    {"call *8(%rdi); here: nop", "", .is_in_doubt = true},
    {"mov (%rdi),%rcx; here: rep movsb", "", .is_in_doubt = true},
    {"lea 2f(%rip),%rdx; jmp *%rax; 1: mov (%rdi),%rax; here: nop; .section .rodata; 2: .long 1b-2b, "
     "here-2b; .text",
     "", .is_in_doubt = true},
    {"mov (%rdi),%rax; here: mov 16(%rdi),%rbx", "0|load|8|0|NULL", .is_exact = true},
    {"mov (%rdi),%rax; here: nop", "", .is_exact = true},
};

static struct gen *start(const char *cpuid, struct gen_event event)
{
    struct gen *g = gen_open("perf.data", .cpuid = cpuid, .cache_line_size = 64);
    event.fields = BASIC_FIELDS | SAMPLE_REGS_USER;
    event.user_registers = REGISTERS;
    gen_event_with(g, &event);
    map_code(g, "app", APP_BIAS);
    return g;
}

static void sample_at(struct gen *g, uint64_t address, bool is_exact)
{
    uint64_t ip = APP_BIAS + address;
    gen_sample(g, .pid = PID, .ip = ip, .exact = is_exact, .registers = LIST(1, 2, 3, 4, 5, DATA, ip, 9));
}

static void assemble(const char *code)
{
    compile_text(formatted("__asm__(\".text; f: .cfi_startproc; %s; ret; .cfi_endproc\");", code));
}

TEST_EACH(the_instruction_before_a_sample_is_blamed_where_that_is_certain, 2)
{
    for (size_t i = (size_t)_i; i < LENGTH(cases); i += 2) {
        assemble(cases[i].code);
        struct gen *g =
            start(CPUID_SKYLAKE, cases[i].is_exact ? (struct gen_event){"cycles:P", .precise_ip = 2}
                                                   : (struct gen_event){"cpu-clock", .type = TYPE_SOFTWARE});
        sample_at(g, address_of("app", "here"), cases[i].is_exact);
        gen_close(g);
        must(shell("rm -f perf.db; perfdb import -q"));
        assert_text(formatted("%s: %s; %s", cases[i].code, sql(BLAMED), sql(OTHERS)),
                    formatted("%s: %s; 0|%d.0", cases[i].code, cases[i].blamed, cases[i].is_in_doubt));
    }
}

TEST(only_samples_of_time_are_blamed)
{
    static const struct {
        const char *cpuid, *rows;
        struct gen_event event;
    } events[] = {{CPUID_ZEN3, "1", {.name = "cycles"}},
                  {CPUID_ZEN3, "1", {"task-clock", TYPE_SOFTWARE, .config = 1}},
                  {CPUID_ZEN3, "0", {"cycles:P", .precise_ip = 2}},
                  {CPUID_SKYLAKE, "0", {"instructions", .config = 1}},
                  {CPUID_SKYLAKE, "0", {"page-faults", TYPE_SOFTWARE, .config = 2}}};
    assemble(cases->code);
    for (size_t i = 0; i < LENGTH(events); i++) {
        struct gen *g = start(events[i].cpuid, events[i].event);
        sample_at(g, address_of("app", "here"), false);
        gen_close(g);
        must(shell("rm -f perf.db; perfdb import -q"));
        assert_sql("SELECT count(*) FROM inferred_accesses", events[i].rows);
    }
}

static void sample_all_instructions(const char *compiler)
{
    need_program("objdump");
    compile(compiler, probe_source("interpreter.c"));
    must(shell(
        "objdump -d -j .text --no-show-raw-insn app | sed -n 's/^ *\\([0-9a-f]*\\):\\t/\\1 /p' >listing"));
    struct gen *g = start(CPUID_ZEN3, (struct gen_event){"cpu-clock", .type = TYPE_SOFTWARE});
    for (const char *line = read_file("listing", NULL); *line; line = strchr(line, '\n') + 1)
        sample_at(g, strtoull(line, NULL, 16), false);
    gen_close(g);
}

TEST_EACH(objdump_agrees_with_every_blame, 2)
{
    sample_all_instructions(_i ? "clang -O2" : "gcc -O2");
    import("-q");
    write_text("blamed",
               sql("SELECT printf('%%x %%x', dso_addr, dso_addr - (ip - access_ip)) FROM inferred_accesses"));
    const char *counts = must(run("awk",
                                  "NR == FNR { before[$1] = last; last = $1; text[$1] = $0; if ($2 ~ /^j/ && "
                                  "$2 != \"jmp\") target[$3] = 1; next }"
                                  "{ rows++; wrong += before[$1] != $2 || text[$2] !~ /\\(|%fs:/ || text[$2] "
                                  "~ / (lea|nop|call)/ || $1 in target }"
                                  "END { print (rows > 50), wrong }",
                                  "listing", "blamed"));
    assert_text(counts, "1 0\n");
}

TEST(symbolize_blames_the_samples_of_a_binary_that_was_missing)
{
    sample_all_instructions("gcc -O2");
    import("-q", "-d", "whole.db");
    must(shell("gzip app; perfdb import -q; gunzip app"));
    assert_exit(perfdb("mem"), 1, "no access is inferred");
    for (int round = 0; round < 2; round++) {
        must(perfdb("symbolize", "-q"));
        const char *all = "SELECT ip, access_ip, access_line, op FROM inferred_accesses";
        assert_same_rows(sql("%s", all), sql_in("whole.db", "%s", all));
        assert_sql("SELECT count(addr), count(data_member) > 20 FROM inferred_accesses", "0|1");
        assert_same_rows(report("line, op, samples", "mem --by symbol,line --limit 0"),
                         sql("SELECT access_line, op, count(*) FROM inferred_accesses GROUP BY symbol, "
                             "access_file, 1, 2"));
    }
}

TEST(only_intels_cores_show_a_compares_wait_past_its_jump)
{
    assemble("1: cmp %rax,8(%rdi); jne 1b; here: nop");
    struct gen *g = start(CPUID_ZEN3, (struct gen_event){"cpu-clock", .type = TYPE_SOFTWARE});
    sample_at(g, address_of("app", "here"), false);
    gen_close(g);
    import("-q");
    assert_sql(BLAMED, "");
}
