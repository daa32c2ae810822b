/*
 * Names PLT stubs. Linkers order and shape them differently, so each stub's own code tells which GOT
 * slot it jumps through, and that slot's relocation gives the name.
 */
#include "base/intern.h"
#include "base/text.h"
#include "symbols/elf_symbols.h"

enum { STUB_SIZE = 16 };

struct slot {
    uint64_t address;
    const char *name;
    uint64_t resolver; /* of an indirect function, which has no name here */
};

static void add_slots(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, struct interner *slots)
{
    Elf_Scn *symbol_section = elf_getscn(elf, header->sh_link);
    Elf_Data *relocations = elf_getdata(section, NULL);
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    GElf_Shdr symbol_header = {0};
    gelf_getshdr(symbol_section, &symbol_header);
    GElf_Rela relocation;
    for (int i = 0; relocations && i < INT32_MAX && gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        uint64_t index = GELF_R_SYM(relocation.r_info);
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        struct slot slot = {.address = relocation.r_offset};
        if (index && index < INT32_MAX && symbols && gelf_getsym(symbols, (int)index, &symbol))
            slot.name = elf_strptr(elf, symbol_header.sh_link, symbol.st_name);
        else if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE)
            slot.resolver = (uint64_t)relocation.r_addend;
        if (slot.name || slot.resolver)
            *intern_item(slots, struct slot, &slot.address, NULL) = slot;
    }
}

/* `jmp *slot(%rip)`, perhaps after an endbr64, a mov and a bnd prefix. */
static uint64_t slot_of_x86_stub(struct cursor code, uint64_t address)
{
    static const uint8_t offsets[] = {0, 1, 4, 5, 6, 10};
    for (size_t i = 0; i < LENGTH(offsets); i++) {
        struct cursor jump = code;
        cursor_take(&jump, offsets[i]);
        uint16_t opcode = cursor_u16(&jump);
        int32_t distance = (int32_t)cursor_u32(&jump);
        if (opcode == 0x25ff && !jump.overrun)
            return address + offsets[i] + 6 + (uint64_t)(int64_t)distance;
    }
    return 0;
}

/* `adrp x16, page` and `ldr x17, [x16, offset]`. */
static uint64_t slot_of_arm_stub(struct cursor code, uint64_t address)
{
    uint32_t adrp = cursor_u32(&code);
    uint32_t load = cursor_u32(&code);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = bits_at(adrp, 5, 19) << 2 | bits_at(adrp, 29, 2);
    uint64_t sign = UINT64_C(1) << 20;
    return (address & ~UINT64_C(0xfff)) + (((pages ^ sign) - sign) << 12) + bits_at(load, 10, 12) * 8;
}

struct naming {
    const struct elf_file *file;
    struct interner slots;
    const struct symbol_table *functions;
    struct symbol_table stubs;
};

static const char *name_of_slot(const struct naming *naming, uint64_t address)
{
    uint32_t id = intern_find(&naming->slots, struct slot, &address);
    const struct slot *slot = id ? interned(&naming->slots, struct slot, id) : NULL;
    const struct symbol *resolver =
        slot && slot->resolver ? symbol_table_find(naming->functions, slot->resolver) : NULL;
    return resolver ? resolver->name : slot ? slot->name : NULL;
}

static void add_stubs(struct naming *naming, const char *section_name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(naming->file, section_name, &header), NULL);
    if (!data || !data->d_buf)
        return;
    bool is_x86 = naming->file->header.e_machine == EM_X86_64;
    bool has_short_stubs = header.sh_entsize == 8 ||
                           (data->d_size >= 16 && memcmp((const char *)data->d_buf + 8, "\xff\x25", 2) == 0);
    size_t size = is_x86 && has_short_stubs ? 8 : STUB_SIZE;
    for (size_t at = 0; at + size <= data->d_size; at += is_x86 ? size : 4) {
        struct cursor code = cursor_over((const char *)data->d_buf + at, size, false);
        uint64_t address = header.sh_addr + at;
        const char *target =
            name_of_slot(naming, (is_x86 ? slot_of_x86_stub : slot_of_arm_stub)(code, address));
        AUTO_FREE char *name = target ? xformat("%s@plt", target) : NULL;
        if (name)
            symbol_table_add(&naming->stubs,
                             (struct symbol){address, address + size, NULL, UINT32_MAX, .has_size = true},
                             span_of(name));
    }
}

void add_plt_symbols(const struct elf_file *file, struct symbol_table *functions)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_AARCH64)
        return;
    struct naming naming = {.file = file, .functions = functions};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            add_slots(file->elf, section, &header, &naming.slots);
    for (size_t i = 0; i < LENGTH(sections); i++)
        add_stubs(&naming, sections[i]);
    vec_each (stub, &naming.stubs.symbols)
        symbol_table_add(functions, *stub, span_of(stub->name));
    symbol_table_finish(functions);
    symbol_table_free(&naming.stubs);
    interner_free(&naming.slots);
}
