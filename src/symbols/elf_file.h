/* An open ELF file. Any damage only makes its parts look absent. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/memory.h"
#include "decode/records.h"

struct elf_file {
    char *path;
    int descriptor; /* -1: it lies in `memory` */
    void *memory;
    Elf *elf;
    GElf_Ehdr header;
    struct build_id build_id;
    bool is_linked; /* see module_link.h */
    bool is_cut;    /* it ends before its table of sections does */
    Dwarf *dwarf, *second_dwarf;
    struct elf_file *supplement; /* the DWARF that it shares with other files; see supplement.h */
    VEC(void *) unpacked; /* our own copies of sections, which libelf gives out in place of the file's */
};

/* NULL unless `path` is a regular ELF file, or a packed kernel module. */
struct elf_file *elf_file_open(const char *path);
/* Takes over `memory`, which came from malloc(). */
struct elf_file *elf_file_from_memory(const char *name, void *memory, size_t size);
/* NULL is allowed. */
void elf_file_close(struct elf_file *file);
/* The file stays mapped and usable. For those that are held by the thousand. */
void elf_file_drop_descriptor(struct elf_file *file);

/* NULL if there is no such section, or it has no content here. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* A section's bytes as the file has them; empty if it has none. */
struct cursor elf_file_content(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* False for a separate debug file, which describes code but holds none. */
bool elf_file_has_code(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);
/* Opened on first use, and closed with the file. NULL if it cannot be read. */
Dwarf *elf_file_dwarf(struct elf_file *file);
/* A reader of the same bytes, which another thread may use beside the first once this call has returned. */
Dwarf *elf_file_second_dwarf(struct elf_file *file);
/* The rules of .eh_frame, or NULL. The caller ends them. */
Dwarf_CFI *elf_file_unwind_rules(struct elf_file *file);

/* The ELF address of a file offset. Segments can share a page, so an executable one goes first. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
/* The ELF address of the start of an executable mapping, which may lie before its segment. */
bool elf_file_mapping_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
/* Fails unless there is exactly one. */
bool elf_file_code_segment(const struct elf_file *file, GElf_Phdr *segment);
/* From the address to the end of its segment; empty if the file has none there. */
struct span bytes_at(const struct elf_file *file, uint64_t address);
