#include "symbols/unwind.h"

#include <dwarf.h>

#include "base/arena.h"
#include "symbols/elf_file.h"
#include "symbols/unwind_expression.h"

struct unwind_arch {
    const char *name;
    uint64_t
        usual_mask; /* the registers that perf asks for, by which a recording without a header is known */
    uint16_t machine;
    uint8_t word_size;
    uint8_t register_count, stack_pointer, frame_pointer, return_address;
    uint8_t sampled_pc;
    uint8_t sampled[MAX_REGISTERS]; /* perf's number for each DWARF register */
    uint64_t address_mask;          /* clears a pointer's authentication code */
};

static const struct unwind_arch architectures[] = {
    {"x86_64",
     0xff0fff,
     EM_X86_64,
     8,
     17,
     7,
     6,
     16,
     8,
     {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
     UINT64_MAX},
    {"aarch64",
     0x1ffffffff,
     EM_AARCH64,
     8,
     32,
     31,
     29,
     30,
     32,
     {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
     (UINT64_C(1) << 48) - 1},
    {"x86_64", 0xff0fff, EM_386, 4, 9, 4, 5, 8, 8, {0, 2, 3, 1, 7, 6, 4, 5, 8}, UINT32_MAX},
};

struct register_rule {
    unsigned number;
    struct expression expression;
};

struct frame_rules {
    struct expression cfa;
    bool is_root, is_signal_frame;
    size_t count;
    struct register_rule registers[]; /* the others keep their values */
};

struct unwind_table {
    struct found_files files;
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf; /* for .debug_frame; opened only when .eh_frame fails */
    bool tried_dwarf;
    struct arena rules;
};

static bool sampled_register(const struct attr *attr, const struct sample *sample, unsigned number,
                             uint64_t *value)
{
    *value =
        word_at(sample->registers, (size_t)__builtin_popcountll(bits_at(attr->user_registers, 0, number)));
    return attr->user_registers >> number & 1;
}

static const struct unwind_arch *find_arch(const char *name, uint64_t mask, uint64_t abi)
{
    unsigned word_size = abi == REGISTERS_ABI_64 ? 8 : abi == REGISTERS_ABI_32 ? 4 : 0;
    name = same_text(name, "arm64")                             ? "aarch64"
           : same_text(name, "i386") || same_text(name, "i686") ? "x86_64"
                                                                : name;
    for (size_t i = 0; i < LENGTH(architectures); i++)
        if (architectures[i].word_size == word_size &&
            (name ? strcmp(name, architectures[i].name) == 0
                  : bits_at(mask, 0, MAX_REGISTERS) == architectures[i].usual_mask))
            return &architectures[i];
    return NULL;
}

bool unwind_start(struct unwind_state *state, const char *arch_name, const struct attr *attr,
                  const struct sample *sample)
{
    const struct unwind_arch *arch = find_arch(arch_name, attr->user_registers, sample->registers_abi);
    if (!arch)
        return false;
    *state = (struct unwind_state){.arch = arch, .word_size = arch->word_size, .stack = sample->stack};
    for (unsigned number = 0; number < arch->register_count; number++)
        state->known |=
            (uint64_t)sampled_register(attr, sample, arch->sampled[number], &state->registers[number])
            << number;
    state->stack_address = state->registers[arch->stack_pointer];
    return sampled_register(attr, sample, arch->sampled_pc, &state->pc) &&
           state->known >> arch->stack_pointer & 1;
}

struct unwind_table *unwind_table_open(const struct finder *finder, const struct binary_identity *identity)
{
    struct found_files files = find_elf_files(finder, identity);
    if (!files.code) {
        found_files_close(&files);
        return NULL;
    }
    struct unwind_table *table = xcalloc(1, sizeof *table);
    *table = (struct unwind_table){.files = files, .eh_frame = elf_file_unwind_rules(files.code)};
    return table;
}

void unwind_table_close(struct unwind_table *table)
{
    if (!table)
        return;
    if (table->eh_frame)
        dwarf_cfi_end(table->eh_frame);
    found_files_close(&table->files);
    arena_free(&table->rules);
    free(table);
}

static Dwarf_CFI *debug_frame_of(struct unwind_table *table)
{
    struct elf_file *files[] = {table->files.code, table->files.debug};
    for (size_t i = 0; i < LENGTH(files) && !table->tried_dwarf && !table->dwarf; i++)
        if (files[i] && (elf_file_section(files[i], ".debug_frame", NULL) ||
                         elf_file_section(files[i], ".zdebug_frame", NULL)))
            table->dwarf = elf_file_dwarf(files[i]);
    table->tried_dwarf = true;
    return table->dwarf ? dwarf_getcfi(table->dwarf) : NULL;
}

static struct expression keep(struct unwind_table *table, const Dwarf_Op *ops, size_t count)
{
    return (struct expression){
        memcpy(arena_alloc(&table->rules, count * sizeof *ops), ops, count * sizeof *ops), count};
}

static const struct frame_rules *compile_rules(struct unwind_table *table, const struct unwind_arch *arch,
                                               Dwarf_Frame *frame)
{
    struct register_rule registers[MAX_REGISTERS];
    struct frame_rules rules = {0};
    Dwarf_Op *ops;
    size_t count;
    int return_column = dwarf_frame_info(frame, NULL, NULL, &rules.is_signal_frame);
    if (return_column < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
        return NULL;
    rules.cfa = keep(table, ops, count);
    for (unsigned number = 0; number < arch->register_count; number++) {
        Dwarf_Op room[3];
        bool is_return = number == arch->return_address;
        if (dwarf_frame_register(frame, is_return ? return_column : (int)number, room, &ops, &count) != 0)
            return NULL;
        rules.is_root |= is_return && !count && ops == room; /* the return address is undefined */
        if (count)
            registers[rules.count++] = (struct register_rule){number, keep(table, ops, count)};
    }
    struct frame_rules *kept = arena_alloc(&table->rules, sizeof rules + rules.count * sizeof *registers);
    *kept = rules;
    memcpy(kept->registers, registers, rules.count * sizeof *registers);
    return kept;
}

/* Up to its first jump, a stub leaves the stack as the call left it. Only those in .plt may do more. */
static bool is_before_jump_of_stub(const struct elf_file *file, bool is_x86, uint64_t address)
{
    static const char *const plain_sections[] = {".iplt", ".plt.got", ".plt.sec"};
    enum { STUB_SIZE = 16, LAST_JUMP = 10 };
    GElf_Shdr stubs;
    for (size_t i = 0; i < LENGTH(plain_sections); i++)
        if (elf_file_section(file, plain_sections[i], &stubs) && address - stubs.sh_addr < stubs.sh_size)
            return true;
    if (!elf_file_section(file, ".plt", &stubs) || address - stubs.sh_addr >= stubs.sh_size)
        return false;
    /* The code that finds a function comes first, unless the program is static. */
    uint64_t resolver_size = !elf_file_section(file, ".dynamic", NULL) ? 0
                             : is_x86                                  ? STUB_SIZE
                                                                       : 2 * STUB_SIZE;
    return address >= stubs.sh_addr + resolver_size && (!is_x86 || address % STUB_SIZE <= LAST_JUMP);
}

/* Some linkers do not describe their stubs. */
static const struct frame_rules *rules_of_stub(struct unwind_table *table, const struct unwind_arch *arch,
                                               uint64_t address)
{
    bool is_x86 = arch->machine != EM_AARCH64;
    if (!is_before_jump_of_stub(table->files.code, is_x86, address))
        return NULL;
    const Dwarf_Op cfa = {
        .atom = DW_OP_bregx, .number = arch->stack_pointer, .number2 = is_x86 ? arch->word_size : 0};
    const Dwarf_Op top = {.atom = DW_OP_bregx, .number = arch->stack_pointer};
    struct frame_rules *rules = arena_alloc(&table->rules, sizeof *rules + sizeof *rules->registers);
    *rules = (struct frame_rules){.cfa = keep(table, &cfa, 1), .count = is_x86};
    rules->registers[0] = (struct register_rule){arch->return_address, keep(table, &top, 1)};
    return rules;
}

const struct frame_rules *unwind_table_rules(struct unwind_table *table, const struct unwind_arch *arch,
                                             uint64_t offset)
{
    uint64_t address;
    AUTO_FREE Dwarf_Frame *frame = NULL;
    if (table->files.code->header.e_machine != arch->machine ||
        !elf_file_address(table->files.code, offset, &address))
        return NULL;
    if (dwarf_cfi_addrframe(table->eh_frame, address, &frame) != 0 &&
        dwarf_cfi_addrframe(debug_frame_of(table), address, &frame) != 0)
        return rules_of_stub(table, arch, address);
    return compile_rules(table, arch, frame);
}

static enum unwind_step follow_frame_pointer(struct unwind_state *state)
{
    const struct unwind_arch *arch = state->arch;
    uint64_t *registers = state->registers;
    uint64_t frame = registers[arch->frame_pointer];
    if (!(state->known >> arch->frame_pointer & 1) || frame < registers[arch->stack_pointer] ||
        !read_stack(state, frame + arch->word_size, &state->pc) ||
        !read_stack(state, frame, &registers[arch->frame_pointer]))
        return UNWIND_STUCK;
    registers[arch->stack_pointer] = frame + 2 * (uint64_t)arch->word_size;
    state->known = UINT64_C(1) << arch->stack_pointer | UINT64_C(1) << arch->frame_pointer;
    state->pc &= arch->address_mask;
    state->pc_is_return = true;
    return state->pc ? UNWIND_MOVED : UNWIND_AT_ROOT;
}

static void restore_registers(const struct unwind_state *callee, const struct frame_rules *rules,
                              uint64_t cfa, struct unwind_state *caller)
{
    for (const struct register_rule *rule = rules->registers; rule < rules->registers + rules->count;
         rule++) {
        uint64_t value;
        bool is_value;
        bool found = evaluate(rule->expression, callee, cfa, &value, &is_value);
        /* In an epilogue the rule may still point at a slot that has been popped, and the register has its
         * value back. */
        if (found && !is_value && value < callee->stack_address &&
            rule->number != callee->arch->return_address)
            continue;
        found = found && (is_value || read_stack(callee, value, &value));
        caller->registers[rule->number] = value;
        caller->known = (caller->known & ~(UINT64_C(1) << rule->number)) | (uint64_t)found << rule->number;
    }
}

enum unwind_step unwind_step(struct unwind_state *state, const struct frame_rules *rules)
{
    if (!rules)
        return follow_frame_pointer(state);
    if (rules->is_root)
        return UNWIND_AT_ROOT;
    const struct unwind_arch *arch = state->arch;
    const struct unwind_state callee = *state;
    uint64_t cfa;
    bool is_value;
    if (!evaluate(rules->cfa, &callee, 0, &cfa, &is_value))
        return UNWIND_STUCK;
    state->registers[arch->stack_pointer] = cfa;
    restore_registers(&callee, rules, cfa, state);
    state->pc = state->registers[arch->return_address] & arch->address_mask;
    state->pc_is_return = !rules->is_signal_frame;
    /* Only a function that has called none can be left without the stack shrinking. */
    uint64_t before = callee.registers[arch->stack_pointer];
    uint64_t after = state->registers[arch->stack_pointer];
    bool advanced = after > before || (after == before && !callee.pc_is_return && state->pc != callee.pc);
    if (!(state->known >> arch->return_address & 1) || !advanced)
        return UNWIND_STUCK;
    return state->pc ? UNWIND_MOVED : UNWIND_AT_ROOT;
}
