/* Finds the table of go_table.h in an ELF file. */
#include "symbols/go_table.h"

bool is_go_program(const struct elf_file *file)
{
    return elf_file_section(file, ".go.buildinfo", NULL) || elf_file_section(file, ".note.go.buildid", NULL);
}

/* In code that runs at any address, a pointer may be in its relocation alone. */
static uint64_t pointer_at(const struct elf_file *file, uint64_t address, uint8_t size)
{
    struct span bytes = bytes_at(file, address);
    struct cursor word = cursor_over(bytes.text, bytes.length, file->header.e_ident[EI_DATA] == ELFDATA2MSB);
    uint64_t value = size == 8 ? cursor_u64(&word) : cursor_u32(&word);
    GElf_Shdr header;
    GElf_Rela relocation;
    for (Elf_Scn *section = NULL; !value && (section = elf_nextscn(file->elf, section));) {
        Elf_Data *data =
            gelf_getshdr(section, &header) && header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
        for (int i = 0; data && i < INT32_MAX && gelf_getrela(data, i, &relocation); i++)
            if (relocation.r_offset == address && !GELF_R_SYM(relocation.r_info))
                return (uint64_t)relocation.r_addend;
    }
    return value;
}

/* Fails if the table needs to know where the code starts, and nothing tells. The newest Go has that in
 * .go.module alone. */
static bool find_text_start(const struct elf_file *file, uint64_t table_address, struct go_table *table)
{
    enum { WORD_IN_HEADER = 2, WORD_IN_MODULE = 22 };
    GElf_Shdr module;
    uint64_t size = table->word_size;
    if (table->layout != GO_1_18)
        return table->layout != GO_NO_TABLE;
    table->text_start = pointer_at(file, table_address + 8 + WORD_IN_HEADER * size, table->word_size);
    if (!table->text_start && elf_file_section(file, ".go.module", &module) &&
        pointer_at(file, module.sh_addr, table->word_size) == table_address)
        table->text_start = pointer_at(file, module.sh_addr + WORD_IN_MODULE * size, table->word_size);
    return table->text_start;
}

/* A C linker, which cgo needs, merges the table into the last of these sections. */
struct go_table go_table_of(const struct elf_file *file)
{
    static const char *const sections[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
    enum { ALIGNMENT = 4, MOST_CANDIDATES = 16 };
    size_t candidates = 0;
    for (size_t i = 0; i < LENGTH(sections) - !is_go_program(file); i++) {
        GElf_Shdr header;
        struct cursor bytes = elf_file_content(file, sections[i], &header);
        for (uint64_t at = 0; at < cursor_left(&bytes) && candidates < MOST_CANDIDATES; at += ALIGNMENT) {
            struct go_table table = go_table_over(cursor_from(bytes, at));
            candidates += table.layout != GO_NO_TABLE;
            if (find_text_start(file, header.sh_addr + at, &table))
                return table;
        }
    }
    return (struct go_table){0};
}
