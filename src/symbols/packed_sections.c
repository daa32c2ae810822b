#include "symbols/packed_sections.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/parallel.h"
#include "base/text.h"

enum { COMPRESSED_BY_ZSTD = 2, MOST_EXPANSION = 1100, MOST_WORKERS = 4, WORTH_A_THREAD = 4 << 20 };

#define UNREAD_SECTIONS                                                                                      \
    ".debug_aranges .debug_pubnames .debug_pubtypes .debug_gnu_pubnames .debug_gnu_pubtypes .debug_names "   \
    ".debug_macro .debug_macinfo"

struct packed_section {
    Elf_Scn *section;
    Elf_Data *data;
    GElf_Chdr packing;
    size_t start; /* of the packed bytes in `data` */
    void *content;
    bool is_unpacked;
};

struct packed_sections {
    struct packed_section *items;
    size_t count, capacity;
};

static int largest_first(const void *a, const void *b)
{
    return COMPARE(((const struct packed_section *)b)->packing.ch_size,
                   ((const struct packed_section *)a)->packing.ch_size);
}

static bool inflate_whole(const void *packed, size_t packed_size, void *content, size_t size)
{
    struct libdeflate_decompressor *inflater = allocated(libdeflate_alloc_decompressor());
    bool is_whole =
        libdeflate_zlib_decompress(inflater, packed, packed_size, content, size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

/* The packed bytes are not read again, so their pages need not stay in memory. */
static void let_go(char *bytes, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t before = -(uintptr_t)bytes % page;
    if (size > before)
        madvise(bytes + before, (size - before) / page * page, MADV_DONTNEED);
}

static struct error *unpack(void *context, size_t index, size_t worker)
{
    (void)worker;
    struct packed_section *s = &((struct packed_sections *)context)->items[index];
    char *packed = (char *)s->data->d_buf + s->start;
    size_t size = s->data->d_size - s->start;
    s->is_unpacked = s->packing.ch_type == COMPRESSED_BY_ZSTD
                         ? ZSTD_decompress(s->content, s->packing.ch_size, packed, size) == s->packing.ch_size
                         : inflate_whole(packed, size, s->content, s->packing.ch_size);
    let_go(packed, size);
    return NULL;
}

/* The section is changed in libelf's own copy of the headers. */
static void replace_content(Elf_Scn *section, Elf_Data *data, void *content, size_t size)
{
    GElf_Shdr header;
    gelf_getshdr(section, &header);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = size;
    gelf_update_shdr(section, &header);
    *data = (Elf_Data){content, ELF_T_BYTE, data->d_version, size, data->d_off, 1};
}

static void list_sections(struct elf_file *file, struct packed_sections *sections)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(file->elf, &names);
    for (struct packed_section s = {.start = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT)};
         (s.section = elf_nextscn(file->elf, s.section));) {
        const char *name =
            gelf_getshdr(s.section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
        s.data = name && starts_with(name, ".debug_") && gelf_getchdr(s.section, &s.packing)
                     ? elf_getdata(s.section, NULL)
                     : NULL;
        if (!s.data || s.data->d_size <= s.start || s.packing.ch_size / MOST_EXPANSION > s.data->d_size)
            continue;
        if (has_word(UNREAD_SECTIONS, name)) {
            replace_content(s.section, s.data, NULL, 0);
            continue;
        }
        s.content = xmalloc(s.packing.ch_size);
        vec_push(&file->unpacked, s.content);
        vec_push(sections, s);
    }
}

void unpack_debug_sections(struct elf_file *file)
{
    AUTO_VEC struct packed_sections sections = {0};
    if (file->descriptor >= 0)
        list_sections(file, &sections);
    vec_sort(&sections, largest_first);
    size_t workers =
        sections.count > 1 && sections.items[1].packing.ch_size >= WORTH_A_THREAD ? MOST_WORKERS : 1;
    error_free(run_in_parallel(
        &(struct parallel_work){sections.count, workers, unpack, &sections, &(struct monitor){0}, NULL}));
    vec_each (s, &sections)
        if (s->is_unpacked)
            replace_content(s->section, s->data, s->content, s->packing.ch_size);
}
