#include "symbols/module_link.h"

#include "base/text.h"
#include "symbols/packed_sections.h"

/* A symbol of another module or of the kernel lies where nothing of this one does. */
enum { DATA_START = 1 << 29, ELSEWHERE = 1 << 30, MOST_ALIGNMENT = 1 << 21 };

static void place_sections(Elf *elf)
{
    uint64_t ends[] = {DATA_START, 0};
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        uint64_t *end = &ends[header.sh_flags & SHF_EXECINSTR && name && !starts_with(name, ".init")];
        uint64_t alignment = MIN(MAX(header.sh_addralign, 1), MOST_ALIGNMENT);
        header.sh_addr =
            header.sh_flags & SHF_ALLOC ? MODULE_START + (*end + alignment - 1) / alignment * alignment : 0;
        *end = header.sh_addr ? header.sh_addr - MODULE_START + header.sh_size : *end;
        gelf_update_shdr(section, &header);
    }
}

static uint64_t address_of_symbol(Elf *elf, Elf_Data *symbols, uint64_t index)
{
    GElf_Sym symbol;
    GElf_Shdr home;
    bool is_here = gelf_getsym(symbols, (int)index, &symbol) && symbol.st_shndx != SHN_UNDEF &&
                   gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home);
    return is_here ? home.sh_addr + symbol.st_value : ELSEWHERE;
}

static void relocate(Elf *elf, Elf_Scn *relocations, const GElf_Shdr *header)
{
    GElf_Shdr target;
    Elf_Scn *section = elf_getscn(elf, header->sh_info);
    if (!gelf_getshdr(section, &target) || target.sh_flags & SHF_COMPRESSED)
        return;
    Elf_Data *bytes = elf_getdata(section, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    Elf_Data *entries = elf_getdata(relocations, NULL);
    GElf_Rela entry;
    for (int i = 0; bytes && bytes->d_buf && gelf_getrela(entries, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);
        bool is_relative = type == R_X86_64_PC32 || type == R_X86_64_PLT32;
        size_t size = type == R_X86_64_64                                          ? 8
                      : is_relative || type == R_X86_64_32 || type == R_X86_64_32S ? 4
                                                                                   : 0;
        uint64_t value = address_of_symbol(elf, symbols, GELF_R_SYM(entry.r_info)) +
                         (uint64_t)entry.r_addend - (is_relative ? target.sh_addr + entry.r_offset : 0);
        for (size_t at = 0; entry.r_offset < bytes->d_size && at < MIN(size, bytes->d_size - entry.r_offset);
             at++)
            ((uint8_t *)bytes->d_buf)[entry.r_offset + at] = (uint8_t)(value >> 8 * at);
    }
}

void link_module(struct elf_file *file)
{
    GElf_Shdr header;
    place_sections(file->elf);
    unpack_debug_sections(file);
    file->is_linked = file->header.e_machine == EM_X86_64;
    for (Elf_Scn *section = NULL; file->is_linked && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            relocate(file->elf, section, &header);
}
