#include "code/program.h"

#include "symbols/demangle.h"

/* For a variable of the binary's own, the linker has put the offset into the next slot. */
static uint64_t stored_word(const struct elf_file *file, uint64_t address)
{
    struct span bytes = bytes_at(file, address);
    struct cursor word = cursor_over(bytes.text ? bytes.text : "", bytes.length, false);
    return cursor_u64(&word);
}

/* Outside the table, a pointer that the linker has set may change later. */
static void add_slot(struct program *program, const GElf_Rela *relocation, Elf_Data *symbols,
                     const GElf_Shdr *table)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    bool is_address = type == RELOCATES_DATA || type == RELOCATES_CALL ||
                      (type == RELOCATES_OWN && relocation->r_offset - table->sh_addr < table->sh_size);
    int index = (int)GELF_R_SYM(relocation->r_info);
    GElf_Sym symbol = {0};
    if ((!is_address && type != RELOCATES_THREAD_OFFSET && type != RELOCATES_THREAD_INDEX) ||
        (index && (!gelf_getsym(symbols, index, &symbol) || symbol.st_shndx == SHN_UNDEF)))
        return;
    struct linked_slot slot = {relocation->r_offset, symbol.st_value + (uint64_t)relocation->r_addend,
                               is_address                        ? SLOT_ADDRESS
                               : type == RELOCATES_THREAD_OFFSET ? SLOT_THREAD_OFFSET
                                                                 : SLOT_THREAD_INDEX};
    if (slot.kind == SLOT_THREAD_INDEX && !index)
        slot.value = stored_word(program->file, slot.address + sizeof(uint64_t));
    *intern_item(&program->slots, struct linked_slot, &slot.address, NULL) = slot;
}

void program_read(struct program *program)
{
    Elf *elf = program->file->elf;
    program->declares_externs = true;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_TLS)
            program->thread_block_size =
                segment.p_memsz + (-(segment.p_vaddr + segment.p_memsz) & (MAX(segment.p_align, 1) - 1));
    program->has_cpu_variables =
        program->file->header.e_type == ET_REL || elf_file_section(program->file, ".data..percpu", NULL);
    GElf_Shdr header;
    GElf_Shdr table;
    if (!elf_file_section(program->file, ".got", &table))
        table = (GElf_Shdr){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA || !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        Elf_Data *relocations = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
            add_slot(program, &relocation, symbols, &table);
    }
}

struct linked_slot slot_at(const struct program *program, uint64_t address)
{
    uint32_t id = intern_find(&program->slots, struct linked_slot, &address);
    return id ? *interned(&program->slots, struct linked_slot, id) : (struct linked_slot){0};
}

/* A mangled name tells its function, and the forms of one constructor read alike. In C only DWARF can tell,
 * and where that is too large to search, two names are taken for two functions.
 */
static bool is_another_function(struct program *program, const char *name, const char *own_name)
{
    AUTO_FREE char *plain = demangle(name);
    AUTO_FREE char *own_plain = demangle(own_name);
    if (strcmp(plain, name) != 0 && strcmp(own_plain, own_name) != 0) {
        size_t length = strcspn(name, ".");
        size_t differences = length != strcspn(own_name, ".") ? length : 0;
        for (size_t i = 1; differences < 2 && i < length; i++) /* C1 and C2, or D1 and D2 */
            differences += name[i] == own_name[i] ? 0 : strchr("CD", name[i - 1]) ? 1 : 2;
        return strcmp(plain, own_plain) != 0 || differences > 1;
    }
    plain[strcspn(plain, ".")] = own_plain[strcspn(own_plain, ".")] = 0;
    struct namesakes defined = functions_called(plain);
    struct namesakes own_defined = functions_called(own_plain);
    struct dwarf_index *index = &program->types->index;
    return strcmp(plain, own_plain) != 0 &&
           (index->is_large || (next_namesake(index, &defined) && next_namesake(index, &own_defined)));
}

bool is_merged_function(struct program *program, uint64_t address)
{
    enum { MOST_COMPARED = 8 };
    const struct symbol *function = symbol_table_find(program->functions, address);
    size_t count = 0;
    const struct symbol *aliases =
        function ? symbol_table_aliases(program->functions, function, &count) : NULL;
    if (function && function->is_repeated)
        return true;
    for (size_t i = 0; i < count; i++) {
        if (is_another_function(program, aliases[i].name, function->name))
            return true;
        for (size_t j = 0; j < MIN(i, MOST_COMPARED); j++)
            if (is_another_function(program, aliases[i].name, aliases[j].name))
                return true;
    }
    return false;
}

bool find_sole_function(struct program *program, uint64_t address, Dwarf_Die *function)
{
    return find_function(&program->types->index, address, function) && !is_merged_function(program, address);
}

struct object static_object_at(struct program *program, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(program->variables, address);
    Dwarf_Die variable;
    if (!symbol ||
        !find_variable(&program->types->index,
                       (struct variable_search){symbol, false, program->declares_externs}, &variable))
        return (struct object){0};
    struct type *type = type_of_variable(program->types, &variable);
    return (struct object){type, symbol->start,
                           variable_anchor(program->types, type, (struct anchor){.variable = symbol->name})};
}

bool holds_cpu_offset(const struct program *program, uint64_t address)
{
    const struct symbol *symbol =
        program->has_cpu_variables ? symbol_table_find(program->variables, address) : NULL;
    return symbol && has_word("this_cpu_off __per_cpu_offset", symbol->name);
}

struct object thread_object_at(struct program *program, uint64_t offset)
{
    if (program->has_cpu_variables)
        return static_object_at(program, offset);
    const struct ranged_die *found =
        offset < program->thread_block_size ? find_thread_variable(&program->types->index, offset) : NULL;
    if (!found)
        return (struct object){0};
    struct ranged_die variable = *found;
    struct type *type = type_of(program->types, &variable.die);
    return (struct object){
        type && offset - variable.start < type->size ? type : NULL, variable.start,
        variable_anchor(program->types, type, (struct anchor){.variable = dwarf_diename(&variable.die)})};
}

void program_free(struct program *program)
{
    interner_free(&program->slots);
}
