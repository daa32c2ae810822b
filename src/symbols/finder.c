#include "symbols/finder.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <zlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "symbols/debuginfod.h"
#include "symbols/elf_file.h"
#include "symbols/folder_index.h"
#include "symbols/symbol_list.h"

struct search {
    const struct finder *finder;
    const struct binary_identity *identity;
    struct build_id wanted; /* the recorded one, or else that of the file found */
    struct found_files found;
    bool met_cut_file;
};

static struct error *check_path(const char *option, const char *path, bool is_folder)
{
    struct stat status;
    if (path && stat(path, &status) != 0)
        return failure("%s %s: %s. Check the path", option, path, strerror(errno));
    if (path && (is_folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode)))
        return failure("%s %s: it is not a %s", option, path, is_folder ? "folder" : "regular file");
    return NULL;
}

static struct error *check_kernel_files(const struct symbol_options *options)
{
    AUTO_TEXT list = {0};
    if (options->kallsyms && !read_whole_file(options->kallsyms, LIMIT_SYMBOL_LIST_BYTES, &list))
        return failure("--kallsyms %s: %s", options->kallsyms,
                       errno == EFBIG
                           ? "it is past perfdb's limit of 1 GiB. Give a plain-text copy of /proc/kallsyms"
                           : strerror(errno));
    if (options->kallsyms && !is_kallsyms((struct span){text_string(&list), list.count}))
        return failure("--kallsyms %s: it is not a list of symbols. Give a plain-text copy of /proc/kallsyms",
                       options->kallsyms);
    if (options->kallsyms && !has_visible_address((struct span){text_string(&list), list.count}))
        return failure("--kallsyms %s: all its addresses are zero, since kernel.kptr_restrict hid them. Copy "
                       "/proc/kallsyms as root",
                       options->kallsyms);

    struct elf_file *kernel = options->vmlinux ? elf_file_open(options->vmlinux) : NULL;
    bool is_wrong = options->vmlinux && !kernel;
    elf_file_close(kernel);
    return is_wrong ? failure("--vmlinux %s: it is not an ELF file. Give the vmlinux, not the packed vmlinuz",
                              options->vmlinux)
                    : NULL;
}

struct error *check_symbol_options(const struct symbol_options *options)
{
    TRY(check_path("--symfs", options->symfs, true));
    TRY(check_path("--kallsyms", options->kallsyms, false));
    TRY(check_path("--vmlinux", options->vmlinux, false));
    TRY(check_kernel_files(options));
    vec_each (folder, &options->binary_folders)
        TRY(check_path("--binaries", *folder, true));
    return options->debuginfod ? debuginfod_check() : NULL;
}

void finder_init(struct finder *finder, const struct symbol_options *options, struct recording_origin origin)
{
    const char *cache = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    struct utsname machine = {0};
    struct timespec uptime = {0};
    uname(&machine);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    *finder = (struct finder){
        .options = options,
        .origin = origin,
        .index = folder_index_create(options->binary_folders.items, options->binary_folders.count,
                                     options->database_path),
        .beside = folder_index_beside(origin.path, options->database_path),
        .cache = cache  ? xstrdup(cache)
                 : home ? xformat("%s/.debug", home)
                        : NULL,
        .same_host = same_text(origin.hostname, machine.nodename),
        .same_release = same_text(origin.os_release, machine.release),
    };
    finder->same_boot =
        finder->same_host && finder->same_release && origin.recorded_at >= time(NULL) - uptime.tv_sec;
}

void finder_deinit(struct finder *finder)
{
    folder_index_destroy(finder->index);
    folder_index_destroy(finder->beside);
    free(finder->cache);
}

char *path_by_build_id(const char *root, const char *folder, const struct build_id *id, const char *suffix)
{
    if (!root || id->size < 2)
        return NULL;
    AUTO_TEXT hex = {0};
    text_add_hex(&hex, id->bytes, id->size);
    return xformat("%s%s/.build-id/%.2s/%s%s", root, folder, text_string(&hex), text_string(&hex) + 2,
                   suffix);
}

char *finder_cache_path(const struct finder *finder, const struct build_id *id, const char *name)
{
    return path_by_build_id(finder->cache, "", id, name);
}

static bool is_complete(const struct search *search)
{
    const struct found_files *found = &search->found;
    return found->code &&
           (elf_file_has_dwarf(found->code) || (found->debug && elf_file_has_dwarf(found->debug)));
}

/* Keeps a file that has the wanted build id, if it adds something. */
static void consider(struct search *search, struct elf_file *file)
{
    struct found_files *found = &search->found;
    if (!file)
        return;
    bool matches = build_id_matches(&search->wanted, file->build_id.bytes, file->build_id.size);
    if (file->is_cut && (matches || !file->build_id.size)) {
        search->met_cut_file = true;
    } else if (!matches) {
        found->problem = "the file here is another build";
    } else if (!found->code && elf_file_has_code(file)) {
        found->code = file;
        return;
    } else if (elf_file_has_dwarf(file) || (!found->debug && elf_file_section(file, ".symtab", NULL))) {
        struct elf_file *worse = found->debug;
        found->debug = file;
        file = worse;
    }
    elf_file_close(file);
}

/* Takes over `path`, which may be NULL. */
static void try_path(struct search *search, char *path)
{
    if (!is_complete(search) && may_open(search->finder->options, path))
        consider(search, elf_file_open(path));
    free(path);
}

/* With no build id to go by, the file must be the very one that was mapped. Returns why it is not. */
static const char *doubt_about(const struct search *search, const struct elf_file *file)
{
    const struct binary_identity *identity = search->identity;
    const struct finder *finder = search->finder;
    struct stat status;
    /* `perf inject` writes these after the recording, and notes their inodes. */
    bool is_injected = identity->inode && starts_with(base_name(identity->path), "jitted-");
    if (fstat(file->descriptor, &status) != 0 ||
        (status.st_mtime > finder->origin.recorded_at && !is_injected))
        return "the file here changed after the recording, which has no build id for it";
    if (!identity->has_inode)
        return finder->same_host && finder->same_release
                   ? NULL
                   : "the recording is from another machine, and has no build id for it";
    long generation = 0;
    bool inode_reused = identity->inode_generation && !is_injected &&
                        ioctl(file->descriptor, FS_IOC_GETVERSION, &generation) == 0 &&
                        (uint32_t)generation != (uint32_t)identity->inode_generation;
    return identity->inode && (identity->inode != status.st_ino || inode_reused)
               ? "the file here is not the one that ran, and the recording has no build id for it"
               : NULL;
}

/* Takes over `path`. A file that the user pointed at is trusted. */
static void try_unverified(struct search *search, char *path, bool from_user)
{
    struct elf_file *file =
        !search->found.code && may_open(search->finder->options, path) ? elf_file_open(path) : NULL;
    const char *doubt = file && !from_user ? doubt_about(search, file) : NULL;
    free(path);
    search->met_cut_file |= file && file->is_cut;
    if (doubt || (file && file->is_cut)) {
        search->found.problem = doubt;
        elf_file_close(file);
    } else if (file) {
        search->found = (struct found_files){.code = file, .unverified = true};
        search->wanted = file->build_id;
    }
}

/* Our own copy of the vDSO. Its section headers come last. */
static struct elf_file *open_own_vdso(void)
{
    const Elf64_Ehdr *header =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_from_memory("[vdso]", xmemdup(header, size), size);
}

static void try_without_build_id(struct search *search, const char *path)
{
    const struct finder *finder = search->finder;
    const struct symbol_options *options = finder->options;
    enum binary_kind kind = search->identity->kind;
    if (kind == BINARY_KERNEL) {
        try_unverified(search, xstrdup(options->vmlinux), true);
    } else if (kind == BINARY_VDSO) {
        search->found.code = finder->same_host && finder->same_release && search->identity->load_address
                                 ? open_own_vdso()
                                 : NULL;
    } else {
        try_unverified(search, xformat("%s%s", options->symfs ? options->symfs : "", path), options->symfs);
        try_unverified(search, xstrdup(folder_index_by_name(finder->index, base_name(path))), true);
    }
}

static void try_usual_places(struct search *search, const char *root, const char *path)
{
    static const char *const kernels[][2] = {{"/usr/lib/debug/boot/vmlinux-", ""},
                                             {"/usr/lib/debug/lib/modules/", "/vmlinux"},
                                             {"/lib/modules/", "/build/vmlinux"},
                                             {"/boot/vmlinux-", ""}};
    const char *release = search->finder->origin.os_release;
    if (path[0] == '/')
        try_path(search, xformat("%s%s", root, path));
    for (size_t i = 0; search->identity->kind == BINARY_KERNEL && release && i < LENGTH(kernels); i++)
        try_path(search, xformat("%s%s%s%s", root, kernels[i][0], release, kernels[i][1]));
    try_path(search, path_by_build_id(root, "/usr/lib/debug", &search->wanted, ".debug"));
    const char *ending = search->identity->kind == BINARY_MODULE ? strstr(path, ".ko") : NULL;
    if (ending)
        try_path(search, xformat("%s/usr/lib/debug%.*s.ko", root, (int)(ending - path), path));
}

static void try_index(struct search *search, struct folder_index *index)
{
    const char *listed;
    for (size_t at = 0; !is_complete(search) && (listed = folder_index_next(index, &search->wanted, &at));)
        try_path(search, xstrdup(listed));
}

static void try_beside_recording(struct search *search, const char *path)
{
    const struct finder *finder = search->finder;
    AUTO_FREE char *folder = finder->origin.path ? folder_of(finder->origin.path) : NULL;
    if (folder)
        try_path(search, xformat("%s/%s", folder, base_name(path)));
    try_index(search, finder->beside);
}

static void try_by_build_id(struct search *search, const char *path)
{
    static const char *const cached[] = {"/elf", "/debug", "/vdso", ""};
    const struct finder *finder = search->finder;
    const char *symfs = finder->options->symfs;
    if (search->identity->kind == BINARY_KERNEL)
        try_path(search, xstrdup(finder->options->vmlinux));
    if (symfs)
        try_usual_places(search, symfs, path);
    try_usual_places(search, "", path);
    try_index(search, finder->index);
    for (size_t i = 0; i < LENGTH(cached); i++) {
        try_path(search, finder_cache_path(finder, &search->wanted, cached[i]));
        try_path(search, path_by_build_id(symfs, "/.debug", &search->wanted, cached[i]));
    }
    try_beside_recording(search, path);
    if (search->identity->kind == BINARY_VDSO && !search->found.code)
        consider(search, open_own_vdso());
    if (search->found.code) /* an old perf pads the id, and the file has its true length */
        try_path(search, path_by_build_id("", "/usr/lib/debug", &search->found.code->build_id, ".debug"));
}

static bool has_checksum(const struct elf_file *file, uint32_t checksum)
{
    size_t size;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && crc32_z(0, (const uint8_t *)bytes, size) == checksum;
}

static void consider_linked(struct search *search, struct elf_file *file, uint32_t checksum)
{
    struct found_files *found = &search->found;
    bool has_ids = file->build_id.size && search->wanted.size;
    bool fits = has_ids ? build_id_matches(&search->wanted, file->build_id.bytes, file->build_id.size)
                        : has_checksum(file, checksum);
    if (!fits && elf_file_has_dwarf(file))
        found->loss = "the debug file that it names is of another build, so it has no lines, inlined calls "
                      "or fields; give this build's with --binaries";
    if ((fits && has_ids) || file->is_cut)
        consider(search, file);
    else if (fits && !found->debug)
        found->debug = file;
    else
        elf_file_close(file);
}

static void try_debug_link(struct search *search, const char *path)
{
    struct found_files *found = &search->found;
    GElf_Word checksum;
    const char *name = found->code ? dwelf_elf_gnu_debuglink(found->code->elf, &checksum) : NULL;
    if (!name)
        return;
    const char *symfs = search->finder->options->symfs ? search->finder->options->symfs : "";
    AUTO_FREE char *beside = folder_of(found->code->path);
    AUTO_FREE char *recorded = folder_of(path);
    char *paths[] = {xformat("%s/%s", beside, name), xformat("%s/.debug/%s", beside, name),
                     xformat("%s%s/%s", symfs, recorded, name),
                     xformat("%s/usr/lib/debug%s/%s", symfs, recorded, name),
                     xstrdup(folder_index_by_name(search->finder->index, name))};
    for (size_t i = 0; i < LENGTH(paths); i++) {
        struct elf_file *file = !is_complete(search) && may_open(search->finder->options, paths[i])
                                    ? elf_file_open(paths[i])
                                    : NULL;
        if (file)
            consider_linked(search, file, checksum);
        free(paths[i]);
    }
}

struct found_files find_elf_files(const struct finder *finder, const struct binary_identity *identity)
{
    static const char deleted[] = " (deleted)";
    AUTO_FREE char *path = xstrndup(
        identity->path, strlen(identity->path) - (ends_with(identity->path, deleted) ? strlen(deleted) : 0));
    struct search search = {finder, identity, identity->build_id, {.problem = "no such file here"}, false};
    if (starts_with(path, "/memfd:"))
        search.found.problem = search.wanted.size ? "it ran from memory, and no file here has its build id"
                                                  : "it ran from memory, and the recording has no build id "
                                                    "for it; use `perf record --buildid-mmap`";
    if (!search.wanted.size)
        try_without_build_id(&search, path);
    if (search.wanted.size)
        try_by_build_id(&search, path);
    try_debug_link(&search, path);
    if (finder->options->debuginfod && search.wanted.size && !search.found.code)
        try_path(&search, debuginfod_fetch(&search.wanted, DEBUGINFOD_EXECUTABLE));
    if (finder->options->debuginfod && search.wanted.size && !is_complete(&search))
        try_path(&search, debuginfod_fetch(&search.wanted, DEBUGINFOD_DEBUG_INFO));
    if (search.met_cut_file) {
        search.found.problem = "the file here is cut short; copy it again";
        search.found.loss = "a file with its symbols or debug information is cut short, so names may be "
                            "lacking; copy that again";
    }
    if (search.found.code || search.found.debug)
        search.found.problem = NULL;
    if (is_complete(&search))
        search.found.loss = NULL;
    return search.found;
}

void found_files_close(struct found_files *files)
{
    elf_file_close(files->code);
    elf_file_close(files->debug);
    files->code = files->debug = NULL;
}
