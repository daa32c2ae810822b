/* Instructions against objdump and llvm-objdump, and their samples against `perf annotate`. */
#include <elf.h>
#include <stdio.h>

#include "code/disassembly.h"
#include "code/probes.h"

#define VECTORS source_file("tests/annotate/programs/vectors.c")

struct listed {
    uint64_t address, target; /* 0: no target */
    size_t start, length;
};

/* Both read on from each of objdump's borders to its next, so they agree on every function. */
static size_t compare_with_objdump(const char *path, unsigned machine)
{
    AUTO_VEC VEC(struct listed) all = {0};
    AUTO_TEXT bytes = {0};
    char *rest = keep(xstrdup(must(shell("objdump -dz --insn-width=16 '%s' | grep -P '^ *\\w+:\\t'", path))));
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        struct listed one = {.address = strtoull(strsep(&line, "\t"), NULL, 16), .start = bytes.count};
        for (char *hex = strsep(&line, "\t"); *hex && *hex != ' '; hex++, one.length++)
            vec_push(&bytes, (char)strtoul(hex, &hex, 16));
        if ((*line == 'j' || starts_with(line, "call")) && !strchr(line, '*'))
            one.target = strtoull(strchr(line, ' '), NULL, 16);
        vec_push(&all, one);
    }
    struct disassembler disassembler = {machine, 0};
    AUTO_TEXT text = {0};
    vec_each (one, &all) {
        struct span from = {bytes.items + one->start, bytes.count - one->start};
        text.count = 0;
        struct disassembled ours = disassemble(&disassembler, from, one->address, &text);
        if (ours.length != one->length || instruction_length(machine, from) != one->length ||
            (one->target && ours.target != one->target) || !text.count || *text.items == '.')
            ck_abort_msg("%s at %llx: '%s' has %zu bytes, and objdump's %zu", path,
                         (unsigned long long)one->address, text_string(&text), ours.length, one->length);
    }
    printf("# %s: %zu instructions\n", path, all.count);
    return all.count;
}

static void need_x86(void)
{
    need_program("objdump");
    if (strcmp(must(run("uname", "-m")), "x86_64\n") != 0)
        skip("this is no x86-64 machine");
}

static const char *const libraries[] = {"libc.so.6", "libm.so.6", "libmvec.so.1", "libstdc++.so.6"};

TEST_EACH(borders_and_targets_in_a_library_equal_objdumps, LENGTH(libraries))
{
    if (_i && !getenv("THOROUGH"))
        skip("THOROUGH=1 runs it");
    need_x86();
    const char *path = must(shell("gcc -print-file-name=%s | tr -d '\\n'", libraries[_i]));
    ck_assert_uint_gt(compare_with_objdump(path, EM_X86_64), 10000);
}

static const struct {
    const char *compiler, *dumper, *arch, *shown;
} builds[] = {
    {"gcc -O3 -ffast-math -march=skylake-avx512 -mprefer-vector-width=512", "objdump", "x86_64", "%zmm"},
    {"clang -O3 -ffast-math -march=sapphirerapids -mprefer-vector-width=512", "objdump", "x86_64", "{%k"},
    {"gcc -O2 -m32 -nostdlib -e main", "objdump", "i686", "fld"},
    {"clang -O3 -ffast-math -mllvm -force-vector-width=4 --target=aarch64-linux-gnu -nostdlib -fuse-ld=lld "
     "-Wl,-e,main,--build-id",
     "llvm-objdump", "aarch64", ".4s"},
};

TEST_EACH(a_listing_has_the_instructions_and_jumps_of_a_disassembler, LENGTH(builds))
{
    need_x86();
    need_program(builds[_i].dumper);
    need_program("ld.lld");
    compile(builds[_i].compiler, VECTORS);
    struct gen *g = gen_open("perf.data", .arch = builds[_i].arch);
    gen_event(g, EVENT_CYCLES);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", "work"));
    gen_close(g);
    import("-q");
    must(shell("%s --no-show-raw-insn --disassemble%s=work app | grep -E '^ +[0-9a-f]+:' >theirs",
               builds[_i].dumper, *builds[_i].dumper == 'l' ? "-symbols" : ""));
    assert_text(formatted("%s\n", report("dso_addr", "annotate")),
                must(shell("sed -E 's/ *(.*): *\\t.*/0x\\1/' theirs")));
    assert_text(
        formatted("%s\n", report_select("DISTINCT dso_addr", "WHERE jump_target", "annotate")),
        must(shell("grep -Ev 'call|adrp' theirs | grep -oP '[0-9a-f]+(?= <work)' | sed s/^/0x/ | sort -u")));
    const char *table = must(perfdb("annotate"));
    assert_contains(table, builds[_i].shown);
    assert_contains(table, "[inlined blend]");
    assert_lacks(table, ".inst");
    assert_lacks(table, ".byte");
}

TEST(mnemonics_are_those_that_assemblers_take)
{
    const struct {
        struct span bytes;
        const char *text;
    } cases[] = {{{"\xc5\xfa\x10\x07", 4}, "vmovss (%rdi), %xmm0"},
                 {{"\xf2\x0f\x10\x07", 4}, "movsd (%rdi), %xmm0"},
                 {{"\xf2\x48\x0f\x2a\x07", 5}, "cvtsi2sdq (%rdi), %xmm0"},
                 {{"\xf2\x0f\x2a\x07", 4}, "cvtsi2sdl (%rdi), %xmm0"},
                 {{"\x48\xf7\x3f", 3}, "idivq (%rdi)"},
                 {{"\xf0\xfe\x07", 3}, "lock incb (%rdi)"},
                 {{"\xc5\xf8\x90\x0f", 4}, "kmovw (%rdi), %k1"},
                 {{"\x48\x63\x07", 3}, "movsxd (%rdi), %rax"},
                 {{"\xd9\x07", 2}, "flds (%rdi)"},
                 {{"\xdc\x07", 2}, "faddl (%rdi)"},
                 {{"\xdb\x3f", 2}, "fstpt (%rdi)"},
                 {{"\xdf\x2f", 2}, "fildll (%rdi)"},
                 {{"\xd9\x2f", 2}, "fldcw (%rdi)"},
                 {{"\x0f\x1f\x00", 3}, "nopl (%rax)"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO_TEXT text = {0};
        disassemble(&(struct disassembler){EM_X86_64, 0}, cases[i].bytes, 0, &text);
        assert_text(text_string(&text), cases[i].text);
    }
}

TEST(each_instruction_has_the_samples_of_perf_annotate_and_the_line_of_addr2line)
{
    compile("gcc -O2", VECTORS);
    record("-e cpu-clock:u -c 100000", "./app");
    import("-q");
    const char *ours = report_select("dso_addr, samples", "WHERE samples", "annotate work");
    ck_assert_uint_gt(count_of(ours, "\n"), 3);
    /* A sample with an inferred access stands at the blamed instruction, and perf leaves it where it was
     * taken. */
    assert_text(
        ours,
        sql("SELECT printf('0x%%x', s.dso_addr - ifnull(i.ip - i.access_ip, 0)), count(*) FROM samples s "
            "LEFT JOIN inferred_accesses i USING (sample_id) WHERE s.symbol = 'work' GROUP BY 1"));
    assert_text(
        formatted(
            "%s\n",
            sql("SELECT printf('0x%%x', dso_addr), count(*) FROM samples WHERE symbol = 'work' GROUP BY 1")),
        must(shell("perf annotate --stdio -n -s work | "
                   "sed -nE 's/^ +([1-9][0-9]*) +: +([0-9a-f]+):.*/0x\\2|\\1/p'")));
    write_text("addresses", report("dso_addr", "annotate work"));
    assert_text(formatted("%s\n", report("file || ':' || line", "annotate work")),
                must(shell("addr2line -e app <addresses | sed 's/ (discr.*//'")));
}
