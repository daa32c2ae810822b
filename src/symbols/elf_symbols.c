#include "symbols/elf_symbols.h"

#include <lzma.h>

#include "base/limits.h"
#include "base/text.h"

/* Where a section lies in memory. */
struct placement {
    uint64_t start, end;
    bool loaded, is_code;
};

struct placements {
    struct placement *items;
    size_t count, capacity;
};

struct symbol_reader {
    Elf *elf;
    Elf_Data *data;
    size_t names;
    int next;
    GElf_Sym symbol;
    const char *name;
};

static struct symbol_reader read_symbols(const struct elf_file *file, uint32_t type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return (struct symbol_reader){
                .elf = file->elf, .data = elf_getdata(section, NULL), .names = header.sh_link};
    return (struct symbol_reader){0};
}

static bool next_symbol(struct symbol_reader *reader)
{
    while (reader->data && reader->next < INT32_MAX &&
           gelf_getsym(reader->data, reader->next++, &reader->symbol)) {
        reader->name = elf_strptr(reader->elf, reader->names, reader->symbol.st_name);
        if (reader->name && *reader->name && reader->symbol.st_shndx != SHN_UNDEF)
            return true;
    }
    return false;
}

static void place_sections(const struct elf_file *file, struct placements *placements)
{
    vec_push(placements, (struct placement){0});
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header = {0};
        gelf_getshdr(section, &header);
        vec_push(placements,
                 (struct placement){header.sh_addr, header.sh_addr + header.sh_size,
                                    header.sh_flags & SHF_ALLOC, header.sh_flags & SHF_EXECINSTR});
    }
}

/* As in perf: strong before weak, global before local, then few underscores, then long. */
static uint32_t merit_of(const GElf_Sym *symbol, struct span name)
{
    unsigned binding = GELF_ST_BIND(symbol->st_info);
    return (uint32_t)(binding != STB_WEAK) << 25 | (uint32_t)(binding == STB_GLOBAL) << 24 |
           (uint32_t)(255 - MIN(strspn(name.text, "_"), 255)) << 16 | (uint32_t)MIN(name.length, 0xffff);
}

static void add_symbol(const struct elf_file *file, const struct symbol_reader *reader,
                       struct placement section, bool exported_only, struct symbols *symbols)
{
    const GElf_Sym *entry = &reader->symbol;
    unsigned type = GELF_ST_TYPE(entry->st_info);
    struct span name = {reader->name, MAX(strcspn(reader->name, "@"), 1)}; /* without a version */
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    bool is_label =
        type == STT_NOTYPE && section.is_code && name.text[0] != '$' && !starts_with(name.text, ".L");
    struct symbol symbol = {.start = entry->st_value + (file->header.e_type == ET_REL ? section.start : 0),
                            .merit = merit_of(entry, name),
                            .has_size = entry->st_size != 0,
                            .is_local = GELF_ST_BIND(entry->st_info) == STB_LOCAL};
    if (is_function && file->header.e_machine == EM_ARM) /* the lowest bit means Thumb */
        symbol.start &= ~UINT64_C(1);
    symbol.end = symbol.has_size ? symbol.start + entry->st_size : section.end;
    /* Among exported symbols alone, one without a size would swallow the unnamed functions after it. */
    if ((is_function || is_label) && (symbol.has_size || !exported_only) && symbol.start < symbol.end)
        symbol_table_add(&symbols->functions, symbol, name);
    else if (type == STT_OBJECT && symbol.has_size)
        symbol_table_add(&symbols->variables, symbol, name);
}

static bool add_table(const struct elf_file *file, uint32_t type, struct symbols *symbols)
{
    AUTO_VEC struct placements sections = {0};
    place_sections(file, &sections);
    struct symbol_reader reader = read_symbols(file, type);
    while (next_symbol(&reader))
        if (reader.symbol.st_shndx < MIN(sections.count, SHN_LORESERVE) &&
            sections.items[reader.symbol.st_shndx].loaded)
            add_symbol(file, &reader, sections.items[reader.symbol.st_shndx], type == SHT_DYNSYM, symbols);
    return reader.data != NULL;
}

/* MiniDebugInfo is a small ELF file of symbols, packed with xz into a section. */
static struct elf_file *open_mini_debug_info(const struct elf_file *file)
{
    enum { STEP = 1 << 18 };
    Elf_Data *packed = elf_getdata(elf_file_section(file, ".gnu_debugdata", NULL), NULL);
    lzma_stream stream = LZMA_STREAM_INIT;
    if (!packed || !packed->d_buf || lzma_stream_decoder(&stream, LIMIT_EXPANSION_ALLOWANCE, 0) != LZMA_OK)
        return NULL;
    AUTO_TEXT content = {0};
    lzma_ret status = LZMA_OK;
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    while (status == LZMA_OK && content.count < LIMIT_EXPANSION_ALLOWANCE) {
        vec_reserve(&content, content.count + STEP);
        stream.next_out = (uint8_t *)content.items + content.count;
        stream.avail_out = STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        content.count += STEP - stream.avail_out;
    }
    lzma_end(&stream);
    size_t size = content.count;
    return status == LZMA_STREAM_END ? elf_file_from_memory(file->path, text_release(&content), size) : NULL;
}

bool add_elf_symbols(const struct elf_file *file, struct symbols *symbols)
{
    add_table(file, SHT_DYNSYM, symbols);
    if (add_table(file, SHT_SYMTAB, symbols))
        return true;
    struct elf_file *mini = open_mini_debug_info(file);
    bool found = mini && add_table(mini, SHT_SYMTAB, symbols);
    elf_file_close(mini);
    return found;
}

bool elf_symbol_address(const struct elf_file *file, const char *name, uint64_t *address)
{
    for (struct symbol_reader reader = read_symbols(file, SHT_SYMTAB); next_symbol(&reader);) {
        if (strcmp(reader.name, name) == 0) {
            *address = reader.symbol.st_value;
            return true;
        }
    }
    return false;
}
