#include "symbols/image.h"

#include <unistd.h>

#include "base/file.h"
#include "symbols/module_link.h"
#include "symbols/supplement.h"

enum { SMALLEST_PAGE = 4096, LARGEST_PAGE = 65536 };

struct elf_file *image_dwarf_file(const struct image *image)
{
    struct elf_file *files[] = {image->files.debug, image->files.code};
    for (size_t i = 0; i < LENGTH(files); i++)
        if (files[i] && (files[i]->header.e_type != ET_REL || files[i]->is_linked) &&
            elf_file_has_dwarf(files[i]))
            return files[i];
    return NULL;
}

bool has_large_dwarf(const struct image *image)
{
    enum { LARGE_ON_DISK = 48 << 20 };
    const struct elf_file *described = image_dwarf_file(image);
    size_t size = 0;
    return described && elf_rawfile(described->elf, &size) && size > LARGE_ON_DISK;
}

/* A debug file keeps its segments' addresses but not their offsets. The recorded mapping has those, if it is
 * the whole segment. */
static bool shift_from_mapping(struct image *image, const struct binary_identity *identity)
{
    GElf_Phdr segment;
    if (!elf_file_code_segment(image->files.debug, &segment))
        return false;
    for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4) {
        uint64_t start = segment.p_vaddr / page * page;
        image->shift = start - identity->code_offset;
        if (identity->load_size == (segment.p_vaddr + segment.p_memsz + page - 1) / page * page - start)
            return true;
    }
    return false;
}

static bool shift_kernel(struct image *image, const struct binary_identity *identity)
{
    const char *reference = identity->reference_symbol ? identity->reference_symbol : "_text";
    const struct found_files *files = &image->files;
    return identity->load_address &&
           ((files->debug && elf_symbol_address(files->debug, reference, &image->shift)) ||
            (files->code && elf_symbol_address(files->code, reference, &image->shift)));
}

/* For a vmlinux that no build id vouches for. */
static bool has_recorded_size(const struct image *image, const struct binary_identity *identity)
{
    static const char *const ends[] = {"_etext", "_edata", "_end"};
    bool has_end = false;
    for (size_t i = 0; image->files.unverified && i < LENGTH(ends); i++) {
        uint64_t end;
        bool is_there = elf_symbol_address(image->files.code, ends[i], &end);
        if (is_there && end - image->shift == identity->load_size)
            return true;
        has_end |= is_there;
    }
    return !has_end || !tells_kernel_size(identity->load_address, identity->load_size);
}

static const char *place_module(struct image *image)
{
    struct elf_file *files[] = {image->files.debug, image->files.code};
    for (size_t i = 0; i < LENGTH(files); i++) {
        if (files[i] && files[i]->header.e_type != ET_REL)
            return "the file here is no kernel module";
        if (files[i])
            link_module(files[i]);
    }
    image->shift = MODULE_START;
    return NULL;
}

/* Returns why offsets cannot be turned into addresses. */
static const char *place_elf(struct image *image, const struct binary_identity *identity)
{
    image->has_elf_addresses = identity->kind != BINARY_MODULE;
    if (identity->kind == BINARY_KERNEL)
        return !shift_kernel(image, identity)
                   ? "the recording or the vmlinux does not tell where the kernel lay"
               : has_recorded_size(image, identity)
                   ? NULL
                   : "the vmlinux is of another kernel, which has another size";
    if (identity->kind == BINARY_MODULE)
        return place_module(image);
    image->by_segments = image->files.code;
    bool placed = image->by_segments || shift_from_mapping(image, identity);
    return placed ? NULL : "only its debug file was found, which does not tell how it was mapped";
}

static void add_dwarf(struct image *image, const struct finder *finder,
                      const struct binary_identity *identity)
{
    struct elf_file *described = image_dwarf_file(image);
    image->lines = LINES_FROM_DWARF;
    if (has_standard_link(described)) {
        image->files.loss = "its debug information was shared by `dwz --dwarf-5`, which libdw misreads, so "
                            "inlined calls and fields have no names; run dwz without that option";
        return;
    }
    image->rank = finder->options->no_source ? RANK_TYPES : RANK_SOURCE;
    if (!find_supplement(finder, described, identity->path))
        image->files.loss = "the file with the debug information that it shares (dwz) was not found, so "
                            "inlined calls and fields lack names; give it with --binaries or --symfs";
}

static void add_go_table(struct image *image)
{
    image->go = go_table_of(image->files.code);
    if (!image->go.layout && is_go_program(image->files.code))
        image->files.loss = "its Go table of functions and lines is damaged, or newer than this perfdb; give "
                            "a build with DWARF with --binaries";
    if (!image->go.layout)
        return;
    if (image->rank < RANK_SYMBOLS)
        add_go_functions(&image->go, &image->symbols.functions);
    image->rank = RANK_SYMBOLS;
    image->lines = LINES_FROM_GO;
}

static void open_elf(struct image *image, const struct finder *finder, const struct binary_identity *identity)
{
    struct found_files *files = &image->files;
    *files = find_elf_files(finder, identity);
    if (!files->problem)
        files->problem = place_elf(image, identity);
    if (files->problem) {
        found_files_close(files);
        *image = (struct image){.files.problem = files->problem};
        return;
    }
    bool from_debug = files->debug && add_elf_symbols(files->debug, &image->symbols);
    bool from_code = files->code && !from_debug && add_elf_symbols(files->code, &image->symbols);
    symbol_table_finish(&image->symbols.functions);
    symbol_table_finish(&image->symbols.variables);
    if (files->code)
        add_plt_symbols(files->code, &image->symbols.functions);
    image->rank = from_debug || from_code ? RANK_SYMBOLS : RANK_EXPORTS;
    if (image_dwarf_file(image))
        add_dwarf(image, finder, identity);
    else if (files->code)
        add_go_table(image);
    if (finder->options->no_source)
        image->lines = LINES_NONE;
    const struct elf_file *source = files->debug ? files->debug : files->code;
    image->source = source ? xstrdup(source->path) : NULL;
}

/* Their symbols are small offsets into each CPU's own area, and in a list they have no size to end them. */
static void drop_per_cpu_variables(struct symbol_table *variables)
{
    size_t kept = 0;
    bool is_high = variables->symbols.count && vec_last(&variables->symbols)->start >> 63;
    vec_each (variable, &variables->symbols)
        if (!is_high || variable->start >> 63)
            variables->symbols.items[kept++] = *variable;
    variables->symbols.count = kept;
}

static void open_kernel_code(struct image *image, const struct finder *finder,
                             const struct binary_identity *identity)
{
    /* A list that the user names goes first. Otherwise a kernel's image has more to tell, and a module's file
     * only if it has DWARF. */
    const struct symbol_options *options = finder->options;
    bool list_first = identity->kind == BINARY_MODULE || (options->kallsyms && !options->vmlinux);
    if (identity->kind == BINARY_MODULE) {
        open_elf(image, finder, identity);
        if (image->rank >= RANK_TYPES)
            return;
        image_close(image);
    }
    if (list_first)
        open_from_kallsyms(image, finder, identity);
    const char *list_problem = image->files.problem;
    if (!image->rank)
        open_elf(image, finder, identity);
    const char *elf_problem = image->files.problem;
    if (!image->rank && !list_first)
        open_from_kallsyms(image, finder, identity);
    /* The user hears what is wrong with the file that they named. */
    if (!image->rank && list_first && options->kallsyms)
        image->files.problem = list_problem;
    if (!image->rank && options->vmlinux && identity->kind == BINARY_KERNEL)
        image->files.problem = elf_problem;
    if (!image->files.code && !image->files.debug)
        drop_per_cpu_variables(&image->symbols.variables);
}

void image_open(struct image *image, const struct finder *finder, const struct binary_identity *identity)
{
    *image = (struct image){0};
    if (identity->kind == BINARY_FILE || identity->kind == BINARY_MOVED || identity->kind == BINARY_VDSO) {
        open_elf(image, finder, identity);
    } else if (identity->kind == BINARY_KERNEL || identity->kind == BINARY_MODULE) {
        open_kernel_code(image, finder, identity);
    } else if (identity->kind == BINARY_JIT) {
        open_from_jit_lists(image, finder, identity);
    } else if (identity->kind == BINARY_JITDUMP) {
        open_from_jitdump(image, finder, identity);
    } else if (identity->kind == BINARY_KSYMBOL) {
        symbol_table_add(&image->symbols.functions, (struct symbol){.end = UINT64_MAX, .has_size = true},
                         span_of(identity->path));
        image->source = xstrdup("the recording");
        image->rank = RANK_SYMBOLS;
    }
}

void image_close(struct image *image)
{
    found_files_close(&image->files);
    symbols_free(&image->symbols);
    symbol_table_free(&image->reused);
    unmap_file(&image->jitdump_file);
    free(image->source);
    *image = (struct image){0};
}

static const char *loss_of_split_units(const struct image *image)
{
    AUTO_FREE char *package =
        xformat("%s.dwp", (image->files.code ? image->files.code : image->files.debug)->path);
    return access(package, F_OK) == 0
               ? "its split DWARF is in a .dwp, which this libdw did not read (it takes 0.191), so inlined "
                 "calls and fields have no names; keep the .dwo files, or build without -gsplit-dwarf"
               : "its split DWARF is in no .dwo file here (libdw reads a .dwp from 0.191 on, and no object "
                 "files), so inlined calls and fields have no names; put the .dwo files beside it, or build "
                 "without -gsplit-dwarf";
}

void image_find_lines(struct image *image, struct source_answers *answers, struct string_pool *names)
{
    struct elf_file *described = image_dwarf_file(image);
    if (image->lines == LINES_FROM_GO)
        find_go_lines(&image->go, answers, names);
    else if (image->lines == LINES_FROM_JITDUMP)
        find_jitdump_lines(image->jitdump, answers, names);
    else if (image->lines == LINES_FROM_DWARF && described)
        find_source_lines(described, answers, names);
    if (answers->is_damaged)
        image->files.loss = "its DWARF is damaged, or newer than this libdw, so lines, inlined calls and "
                            "fields lack names; give an intact debug file with --binaries";
    else if (answers->lacks_split_units)
        image->files.loss = loss_of_split_units(image);
    else if (described && described->dwarf && described->supplement && !described->supplement->dwarf)
        image->files.loss =
            "this libdw cannot read the file with the debug information that it shares (dwz), so inlined "
            "calls and fields lack names; give a debug file from before dwz with --binaries";
}

bool image_address(const struct image *image, uint64_t offset, uint64_t *address)
{
    *address = offset + image->shift;
    return image->by_segments ? elf_file_address(image->files.code, offset, address)
                              : image->rank != RANK_NONE;
}

bool image_bias(const struct image *image, uint64_t mapping_start, uint64_t mapping_offset, uint64_t *bias)
{
    uint64_t address = mapping_offset + image->shift;
    bool known = image->by_segments ? elf_file_mapping_address(image->files.code, mapping_offset, &address)
                                    : image->rank != RANK_NONE;
    *bias = mapping_start - address;
    return known;
}
