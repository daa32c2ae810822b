/* Functions, lines and inlined calls, from what different compilers and linkers write. */
#include "workshop.h"

static const char *const toolchains[] = {
    "gcc -gdwarf-4",
    "gcc -gdwarf-5 -no-pie",
    "gcc -g -static",
    "gcc -g -fuse-ld=lld",
    "gcc -g -fuse-ld=mold",
    "gcc -g -fuse-ld=mold -no-pie",
    "gcc -g -Wl,-z,noseparate-code",
    "gcc -g -flto",
    "gcc -g -gsplit-dwarf",
    "clang -gdwarf-4 -fuse-ld=lld -no-pie",
    "clang -gdwarf-5",
    "clang -gdwarf-5 -fuse-ld=lld -ffunction-sections",
    "clang -gdwarf-5 -gsplit-dwarf",
};

static void assert_inline_chain(void)
{
    assert_sql("SELECT f.symbol, f.line, f.inlined, f.file LIKE '/%/programs/touch.c' FROM mem_samples "
               "JOIN sample_frames f USING (sample_id) WHERE data_member = 'pages[1].flag' ORDER BY depth",
               formatted("set_flag|%d|1|1\nmark|%d|1|1\nprivate_function|%d|0|1",
                         line_of("touch.c", "the store"), line_of("touch.c", "the inner call"),
                         line_of("touch.c", "the outer call")));
}

TEST_EACH(code_is_named_whatever_built_it, LENGTH(toolchains))
{
    build(formatted("%s -O2", toolchains[_i]), "touch.c");
    record(FAULTS, "./app");
    import("--strict");
    assert_sql(TOUCHES, FULLY_NAMED);
    assert_inline_chain();
    assert_sql(
        formatted("SELECT dso_addr - %llu BETWEEN 0 AND 16 FROM samples WHERE symbol = 'public_function'",
                  (unsigned long long)address_of("app", "public_function")),
        "1");
}

static const char *const packings[] = {
    "objcopy --compress-debug-sections=zlib app",
    "objcopy --compress-debug-sections=zlib-gnu app",
    "objcopy --compress-debug-sections=zstd app",
    "cp app twin && dwz -m common.debug -M $PWD/common.debug app twin",
};

TEST_EACH(packed_debug_information_is_read, LENGTH(packings))
{
    build("gcc -g -O2", "touch.c");
    if (shell("%s", packings[_i]).status != 0)
        skip("cannot run %s", packings[_i]);
    record(FAULTS, "./app");
    import("--strict");
    assert_inline_chain();
}

TEST(no_source_leaves_out_lines_and_inlined_calls)
{
    build("gcc -g -O2", "touch.c");
    record(FAULTS, "./app");
    import("--no-source");
    assert_sql(TOUCHES, "private_function|0|pages[1].flag\npublic_function|0|pages[2].flag");
    assert_sql("SELECT sum(inlined) FROM stack_frames", "0");
}

TEST(a_stripped_binary_names_only_what_it_exports)
{
    build("gcc -O2 -s -rdynamic", "touch.c");
    record(FAULTS, "./app");
    import("--strict");
    assert_sql(TOUCHES, "NULL|0|NULL\npublic_function|0|NULL");
    assert_sql("SELECT count(*) FROM mem_samples WHERE data_symbol = 'pages'", "2");
}

TEST(mini_debug_info_adds_to_the_exported_symbols)
{
    need_program("xz");
    build("gcc -O2 -rdynamic", "touch.c");
    must(shell("objcopy --only-keep-debug app mini; objcopy -S --keep-symbol private_function mini; xz mini;"
               "strip app; objcopy --add-section .gnu_debugdata=mini.xz app"));
    record(FAULTS, "./app");
    import("--strict");
    assert_sql(TOUCHES, ONLY_SYMBOLS);
}

static struct gen *start_recording(void)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    map_code(g, "app", APP_BIAS);
    return g;
}

static const char *const stub_makers[] = {
    "gcc",
    "gcc -Wl,-z,now",
    "gcc -fcf-protection -Wl,-z,ibtplt",
    "gcc -fuse-ld=lld",
    "gcc -fuse-ld=mold",
    "clang --target=aarch64-linux-gnu -fuse-ld=lld -Wl,--build-id",
    "clang --target=aarch64-linux-gnu -fuse-ld=lld -Wl,--build-id -Wl,-z,force-bti",
};

/* Where each call goes is taken from the disassembly, so it is the first byte of a stub. */
TEST_EACH(plt_stubs_are_named_after_their_targets, LENGTH(stub_makers))
{
    need_program("llvm-objdump");
    write_text("calls.c", "void first(void), _ZN2ns6secondEi(void), third(void);\n"
                          "void calls(void) { first(); _ZN2ns6secondEi(); third(); }\n");
    if (shell("%s -shared -fPIC -nostdlib -o app calls.c", stub_makers[_i]).status != 0)
        skip("cannot run %s", stub_makers[_i]);
    char *targets =
        keep(xstrdup(must(shell("llvm-objdump --disassemble-symbols=calls --no-show-raw-insn app | "
                                "awk '$2 ~ /^(callq?|bl)$/ { print $3 }'"))));
    struct gen *g = start_recording();
    for (uint64_t target; (target = strtoull(targets, &targets, 16));)
        gen_sample(g, .pid = PID, .ip = APP_BIAS + target);
    gen_close(g);
    import("--strict");
    assert_text(symbols(), "first@plt ns::second@plt third@plt");
}

static const char *const manglings[][2] = {
    {"_ZN4shop6Totals3runERSt6vectorIiSaIiEE", "shop::Totals::run"},
    {"_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step"},
    {"_Z3maxIiET_S0_S0_", "max<int>"},
    {"_ZN4shop4workEi.cold", "shop::work"},
    {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
    {"_ZN5alloc3vec12Vec$LT$T$GT$4push17h0123456789abcdefE", "alloc::vec::Vec<T>::push"},
    {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
    {"_Znot_mangled", "_Znot_mangled"},
};

TEST(names_of_cpp_and_rust_are_demangled)
{
    need_program("gcc");
    const char *source = "";
    for (size_t i = 0; i < LENGTH(manglings); i++)
        source = formatted("%svoid f%zu(void) __asm__(\"%s\"); void f%zu(void) {}\n", source, i,
                           manglings[i][0], i);
    write_text("names.c", source);
    must(shell("gcc -shared -o app names.c"));
    struct gen *g = start_recording();
    const char *expected = "";
    for (size_t i = 0; i < LENGTH(manglings); i++) {
        gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", manglings[i][0]));
        expected = formatted("%s%s%s", expected, i ? " " : "", manglings[i][1]);
    }
    gen_close(g);
    import("--strict");
    assert_text(symbols(), expected);
}

TEST(a_return_address_belongs_to_the_line_of_its_call)
{
    build("gcc -g -O0", "touch.c");
    record(FAULTS " -g", "./app");
    import("--strict");
    assert_sql("SELECT f.line FROM mem_samples JOIN sample_frames f USING (sample_id) "
               "WHERE data_member = 'pages[1].flag' AND f.symbol = 'main'",
               formatted("%d", line_of("touch.c", "the real call")));
}

TEST(only_return_addresses_are_looked_up_one_byte_earlier)
{
    build("gcc -g -O0", "touch.c");
    uint64_t border = APP_BIAS + address_of("app", "public_function"); /* private_function ends here */
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    uint32_t lbr =
        gen_event(g, EVENT_INSTRUCTIONS, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK,
                  .branch_type = BRANCH_CALL_STACK);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = border, .chain = LIST(CONTEXT_USER, border, border));
    gen_sample(g, .pid = PID, .ip = KERNEL_BASE,
               .chain = LIST(CONTEXT_KERNEL, KERNEL_BASE, CONTEXT_USER, border, border));
    gen_sample(g, .event = lbr, .pid = PID, .ip = border, .chain = LIST(CONTEXT_USER, border),
               .branches = BRANCHES({.from = border, .to = border}));
    gen_close(g);
    import("--strict");
    assert_sql("SELECT group_concat(symbol, ' ') FROM (SELECT * FROM sample_frames WHERE NOT inlined "
               "ORDER BY sample_id, depth) GROUP BY sample_id",
               "public_function private_function\npublic_function private_function\n"
               "public_function public_function");
}

/* The linker moves the lines of a function that it drops to address 0, from where they reach over live code.
 */
TEST(the_lines_of_discarded_code_name_nothing)
{
    need_program("gcc");
    must(shell(
        "{ echo 'volatile int v; int main(void) { v++; v++; v++; v++; return 0; }'; echo 'void dead(void) {';"
        "seq -f 'v = %%g;' 1000; echo '}'; } > dead.c;"
        "gcc -g -ffunction-sections -Wl,--gc-sections -o app dead.c"));
    struct gen *g = start_recording();
    uint64_t start = APP_BIAS + address_of("app", "main");
    for (uint64_t offset = 0; offset < 60; offset++)
        gen_sample(g, .pid = PID, .ip = start + offset);
    gen_close(g);
    import("--strict");
    assert_sql("SELECT DISTINCT symbol, line FROM samples", "main|1");
}

TEST_EACH(a_damaged_binary_does_no_harm, 4)
{
    build("gcc -g -O2", "touch.c");
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", "private_function"),
               .addr = APP_BIAS + address_of("app", "pages") + 4096);
    gen_close(g);
    import("--strict");
    size_t size;
    const char *whole = read_file("app", &size);
    struct random random = {(uint64_t)_i};
    for (int round = 0; round < 10; round++) {
        char *damaged = keep(xmemdup(whole, size));
        for (int i = 0; i < 20; i++) /* the debug information, symbols and section headers come last */
            damaged[size - 1 - random_below(&random, size / 3)] = (char)random_next(&random);
        write_file("app", damaged, round ? size : random_below(&random, size));
        must(perfdb("symbolize"));
    }
    assert_sql("SELECT count(*) FROM mem_samples", "1");
}
