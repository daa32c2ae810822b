#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>

#include "base/file.h"
#include "symbols/packed_sections.h"

/* GNU ld does not pad the note of an id of odd length, and libelf then passes over it. */
static struct cursor find_build_id(const struct elf_file *file)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &bytes);
    if (size > 0)
        return cursor_over(bytes, (size_t)size, false);
    struct cursor note = cursor_from(elf_file_content(file, ".note.gnu.build-id", NULL), 4);
    uint32_t length = cursor_u32(&note);
    cursor_take(&note, 8); /* the type, and "GNU" */
    return cursor_part(&note, length);
}

static struct elf_file *finish_opening(struct elf_file *file)
{
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header)) {
        elf_file_close(file);
        return NULL;
    }
    size_t size = 0;
    elf_rawfile(file->elf, &size);
    file->is_cut = file->header.e_shoff + (uint64_t)file->header.e_shnum * file->header.e_shentsize > size;
    struct cursor id = find_build_id(file);
    file->build_id.size = (uint8_t)MIN(cursor_left(&id), BUILD_ID_MAX);
    if (file->build_id.size)
        memcpy(file->build_id.bytes, id.at, file->build_id.size);
    return file;
}

/* An object file is mapped privately, so that it can be linked. */
static Elf *begin(const char *path, int descriptor)
{
    GElf_Ehdr header;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (gelf_getehdr(elf, &header) ? header.e_type != ET_REL : !strstr(base_name(path), ".ko."))
        return elf;
    elf_end(elf);
    return dwelf_elf_begin(descriptor);
}

struct elf_file *elf_file_open(const char *path)
{
    int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return NULL;
    struct elf_file *file = xcalloc(1, sizeof *file);
    elf_version(EV_CURRENT);
    *file =
        (struct elf_file){.path = xstrdup(path), .descriptor = descriptor, .elf = begin(path, descriptor)};
    return finish_opening(file);
}

struct elf_file *elf_file_from_memory(const char *name, void *memory, size_t size)
{
    struct elf_file *file = xcalloc(1, sizeof *file);
    elf_version(EV_CURRENT);
    *file = (struct elf_file){
        .path = xstrdup(name), .descriptor = -1, .memory = memory, .elf = elf_memory(memory, size)};
    return finish_opening(file);
}

void elf_file_drop_descriptor(struct elf_file *file)
{
    if (file->descriptor < 0 || elf_cntl(file->elf, ELF_C_FDREAD) != 0)
        return;
    close_descriptor(&file->descriptor);
    file->descriptor = -1;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    dwarf_end(allocation_has_failed() ? NULL : file->dwarf);
    dwarf_end(allocation_has_failed() ? NULL : file->second_dwarf);
    elf_file_close(file->supplement);
    elf_end(allocation_has_failed() ? NULL : file->elf);
    vec_each (section, &file->unpacked)
        free(*section);
    vec_free(&file->unpacked);
    close_descriptor(&file->descriptor);
    free(file->memory);
    free(file->path);
    free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    GElf_Shdr unwanted;
    size_t names;
    header = header ? header : &unwanted;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            same_text(elf_strptr(file->elf, names, header->sh_name), name))
            return section;
    return NULL;
}

struct cursor elf_file_content(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    Elf_Data *data = elf_rawdata(elf_file_section(file, name, header), NULL);
    bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    return data && data->d_buf ? cursor_over(data->d_buf, data->d_size, is_big_endian)
                               : cursor_over("", 0, is_big_endian);
}

bool elf_file_has_code(const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
            return header.sh_type != SHT_NOBITS;
    return true;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info", NULL) || elf_file_section(file, ".zdebug_info", NULL);
}

static Dwarf *begin_dwarf(Elf *elf, Dwarf *supplement)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf)
        dwarf_new_oom_handler(dwarf, out_of_memory);
    if (dwarf && supplement)
        dwarf_setalt(dwarf, supplement);
    return dwarf;
}

Dwarf *elf_file_second_dwarf(struct elf_file *file)
{
    if (!file->second_dwarf && elf_file_dwarf(file))
        file->second_dwarf =
            begin_dwarf(file->elf, file->supplement ? elf_file_second_dwarf(file->supplement) : NULL);
    return file->second_dwarf;
}

Dwarf *elf_file_dwarf(struct elf_file *file)
{
    if (file->dwarf)
        return file->dwarf;
    unpack_debug_sections(file);
    /* libdw would follow the link by itself, to a file of any build. */
    Elf_Data *link = elf_getdata(elf_file_section(file, ".gnu_debugaltlink", NULL), NULL);
    if (link)
        link->d_size = 0;
    file->dwarf = begin_dwarf(file->elf, file->supplement ? elf_file_dwarf(file->supplement) : NULL);
    return file->dwarf;
}

static uint8_t *own_copy(struct elf_file *file, Elf_Data *data)
{
    data->d_buf = xmemdup(data->d_buf, data->d_size);
    vec_push(&file->unpacked, data->d_buf);
    return data->d_buf;
}

/*
 * BOLT joins two tables, and leaves the first one's terminator, at which libdw stops. Four zeros are also
 * four instructions that do nothing, so the entry before them is made longer.
 */
Dwarf_CFI *elf_file_unwind_rules(struct elf_file *file)
{
    const struct cursor all = elf_file_content(file, ".eh_frame", NULL);
    uint8_t *copy = NULL;
    size_t previous = SIZE_MAX;
    for (struct cursor rest = all; cursor_left(&rest) > 4;) {
        size_t at = (size_t)(rest.at - all.at);
        uint32_t length = cursor_u32(&rest);
        cursor_take(&rest, length);
        if (length) {
            previous = at;
        } else if (previous != SIZE_MAX && all.big_endian == HOST_IS_BIG_ENDIAN) {
            copy = copy ? copy : own_copy(file, elf_rawdata(elf_file_section(file, ".eh_frame", NULL), NULL));
            memcpy(copy + previous, &(uint32_t){(uint32_t)(at - previous)}, sizeof length);
        }
    }
    return dwarf_getcfi_elf(file->elf);
}

static bool next_segment(const struct elf_file *file, size_t *index, uint32_t flags, GElf_Phdr *segment)
{
    while (*index < PN_XNUM && gelf_getphdr(file->elf, (int)(*index)++, segment))
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags)
            return true;
    return false;
}

static bool address_in_segment(const struct elf_file *file, uint64_t offset, uint32_t flags,
                               uint64_t *address)
{
    GElf_Phdr segment;
    for (size_t index = 0; next_segment(file, &index, flags, &segment);) {
        if (offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

/* The objects that `perf inject --jit` writes have no program headers. */
static bool address_in_section(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            offset - header.sh_offset < header.sh_size) {
            *address = offset - header.sh_offset + header.sh_addr;
            return true;
        }
    }
    return false;
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    return address_in_segment(file, offset, PF_X, address) || address_in_segment(file, offset, 0, address) ||
           address_in_section(file, offset, address);
}

bool elf_file_mapping_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (size_t index = 0; next_segment(file, &index, PF_X, &segment);) {
        if (offset < segment.p_offset + segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return elf_file_address(file, offset, address);
}

bool elf_file_code_segment(const struct elf_file *file, GElf_Phdr *segment)
{
    GElf_Phdr another;
    size_t index = 0;
    return next_segment(file, &index, PF_X, segment) && !next_segment(file, &index, PF_X, &another);
}

static struct span bytes_in_section(const struct elf_file *file, uint64_t address)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        bool is_there =
            gelf_getshdr(section, &header) && header.sh_addr && address - header.sh_addr < header.sh_size;
        Elf_Data *data = is_there ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf && address - header.sh_addr < data->d_size)
            return (struct span){(char *)data->d_buf + (address - header.sh_addr),
                                 data->d_size - (address - header.sh_addr)};
    }
    return (struct span){0};
}

struct span bytes_at(const struct elf_file *file, uint64_t address)
{
    if (file->is_linked)
        return bytes_in_section(file, address);
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t into = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && into < segment.p_filesz && segment.p_offset < size &&
            into < size - segment.p_offset)
            return (struct span){bytes + segment.p_offset + into,
                                 MIN(segment.p_filesz, size - segment.p_offset) - into};
    }
    return (struct span){0};
}
