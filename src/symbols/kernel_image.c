/* The kernel and its modules, named from kallsyms: the user's, a copy in perf's cache, or the running
 * kernel's. */
#include "base/file.h"
#include "base/limits.h"
#include "symbols/image.h"

enum { NOTE_BUILD_ID = 3, PAGE = 4096, NOTES_LIMIT = 1 << 20 };

enum trust {
    TRUST_IF_SAME_LAYOUT, /* nothing says whose list it is */
    TRUST_SAME_BUILD,     /* its addresses may be those of another boot */
    TRUST_FULLY,
};

static bool notes_have_build_id(const char *path, const struct build_id *id)
{
    AUTO_TEXT content = {0};
    if (!id->size || !read_whole_file(path, NOTES_LIMIT, &content))
        return false;
    for (struct cursor notes = cursor_over(content.items, content.count, HOST_IS_BIG_ENDIAN);
         cursor_left(&notes);) {
        uint64_t name_size = cursor_u32(&notes);
        uint64_t size = cursor_u32(&notes);
        uint32_t type = cursor_u32(&notes);
        struct span name = cursor_text(&notes, (name_size + 3) / 4 * 4);
        const uint8_t *bytes = cursor_take(&notes, (size + 3) / 4 * 4);
        if (bytes && type == NOTE_BUILD_ID && span_is(name, "GNU"))
            return build_id_matches(id, bytes, size);
    }
    return false;
}

/* "snd_pcm" of "/lib/modules/6.1/snd-pcm.ko.xz" or of "[snd_pcm]". */
static char *module_name(const char *path)
{
    const char *start = base_name(path) + (path[0] == '[');
    char *name = xstrndup(start, strcspn(start, ".]"));
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    return name;
}

static bool ends_where_recorded(struct span list, const struct binary_identity *identity)
{
    static const char *const ends[] = {"_etext", "_edata"};
    uint64_t end;
    for (size_t i = 0; i < LENGTH(ends); i++)
        if (kallsyms_address(list, ends[i], &end) && end == identity->load_address + identity->load_size)
            return true;
    return false;
}

bool tells_kernel_size(uint64_t address, uint64_t size)
{
    enum { LARGEST_KERNEL = 256 << 20 };
    const uint64_t modules_of_x86 = UINT64_C(0xffffffffc0000000);
    return address && size && size < LARGEST_KERNEL && address + size < modules_of_x86;
}

/* A list has no build id, but two builds hardly ever have the same size. */
static bool is_of_another_kernel(struct span list, const struct binary_identity *kernel)
{
    static const char *const ends[] = {"_etext", "_edata", "_end"};
    uint64_t start;
    uint64_t end;
    if (!tells_kernel_size(kernel->load_address, kernel->load_size) ||
        !kallsyms_address(list, kernel->reference_symbol ? kernel->reference_symbol : "_text", &start) ||
        !kallsyms_address(list, ends[0], &end))
        return false;
    for (size_t i = 0; i < LENGTH(ends); i++)
        if (kallsyms_address(list, ends[i], &end) && end - start == kernel->load_size)
            return false;
    return true;
}

/* A whole list has _etext. Of one that stops in the middle of a line, that line's name is not whole. */
static bool drop_cut_end(struct span *list)
{
    uint64_t address;
    if (kallsyms_address(*list, "_etext", &address) || !kallsyms_address(*list, "_stext", &address))
        return false;
    const char *last_end = memrchr(list->text, '\n', list->length);
    list->length = last_end ? (size_t)(last_end - list->text) : list->length;
    return true;
}

/* These two return why the list is of no use. */
static const char *place_kernel(struct image *image, struct span list, const struct binary_identity *identity,
                                enum trust trust)
{
    const char *reference = identity->reference_symbol ? identity->reference_symbol : "_text";
    if (!identity->load_address && trust != TRUST_FULLY)
        return "perf could not see where the kernel lay (kernel.kptr_restrict); record as root";
    if (identity->load_address && !kallsyms_address(list, reference, &image->shift)) {
        bool hidden = !kallsyms_address(list, "_stext", &image->shift);
        return hidden ? "kallsyms shows only zeros (kernel.kptr_restrict); run as root, or give --kallsyms"
                      : "kallsyms lacks the symbol by which the kernel is placed";
    }
    if (trust == TRUST_IF_SAME_LAYOUT &&
        (image->shift != identity->load_address || !ends_where_recorded(list, identity)))
        return "the recording is from another kernel than the one running here";
    parse_kallsyms(list, NULL, &image->symbols);
    return NULL;
}

static const char *place_module(struct image *image, struct span list, const struct binary_identity *identity,
                                enum trust trust)
{
    AUTO_FREE char *name = module_name(identity->path);
    parse_kallsyms(list, name, &image->symbols);
    const struct symbol_table *functions = &image->symbols.functions;
    if (!functions->symbols.count)
        return "kallsyms lists no such module";
    uint64_t first = functions->symbols.items[0].start;
    bool in_place = false;
    vec_each (function, &functions->symbols)
        in_place |= function->start - identity->load_address < identity->load_size;
    /* After another boot it lies elsewhere. Its code starts a page, so it can be placed if its first symbol
     * does. */
    bool fits = first % PAGE == 0 && vec_last(&functions->symbols)->start - first < identity->load_size;
    bool moved = fits && first != identity->load_address;
    image->shift = moved ? first : identity->load_address;
    image->files.unverified = moved;
    return (moved ? trust != TRUST_IF_SAME_LAYOUT : in_place) ? NULL : "it lay elsewhere than kallsyms says";
}

static void try_list(struct image *image, const char *path, const struct binary_identity *identity,
                     enum trust trust, const struct binary_identity *kernel_to_fit)
{
    AUTO_TEXT text = {0};
    if (image->rank || !path || !read_whole_file(path, LIMIT_SYMBOL_LIST_BYTES, &text))
        return;
    struct span list = {text_string(&text), text.count};
    *image = (struct image){0};
    if (identity->kind == BINARY_KERNEL && drop_cut_end(&list))
        image->files.loss =
            "its list of symbols is cut short, so the code past that has no names; copy /proc/kallsyms again";
    const char *problem =
        kernel_to_fit && is_of_another_kernel(list, kernel_to_fit)
            ? "the list of symbols is of another kernel, which has another size; give that of the recording "
              "machine"
            : (identity->kind == BINARY_KERNEL ? place_kernel : place_module)(image, list, identity, trust);
    if (!problem && !image->symbols.functions.symbols.count)
        problem = "kallsyms shows only zeros (kernel.kptr_restrict); run as root, or give --kallsyms";
    if (problem) {
        image_close(image);
        image->files.problem = problem;
        return;
    }
    image->rank = RANK_SYMBOLS;
    image->source = xstrdup(path);
}

static bool is_running_here(const struct finder *finder, const struct binary_identity *identity)
{
    if (!identity->build_id.size)
        return finder->same_host && finder->same_release;
    AUTO_FREE char *name = module_name(identity->path);
    AUTO_FREE char *notes = identity->kind == BINARY_KERNEL
                                ? xstrdup("/sys/kernel/notes")
                                : xformat("/sys/module/%s/notes/.note.gnu.build-id", name);
    return notes_have_build_id(notes, &identity->build_id);
}

void open_from_kallsyms(struct image *image, const struct finder *finder,
                        const struct binary_identity *identity)
{
    image->files.problem = "the recording is from another kernel than the one running here";
    if (finder->options->kallsyms) {
        try_list(image, finder->options->kallsyms, identity, TRUST_FULLY,
                 identity->kind == BINARY_KERNEL ? identity : &finder->origin.kernel);
        return;
    }
    AUTO_FREE char *cached = finder_cache_path(
        finder, identity->kind == BINARY_KERNEL ? &identity->build_id : &finder->origin.kernel.build_id,
        "/kallsyms");
    if (identity->kind == BINARY_KERNEL) /* a copy reads much faster than the kernel prints */
        try_list(image, cached, identity, TRUST_SAME_BUILD, NULL);
    if (is_running_here(finder, identity))
        try_list(image, "/proc/kallsyms", identity, finder->same_boot ? TRUST_FULLY : TRUST_SAME_BUILD,
                 identity->kind == BINARY_KERNEL && !identity->build_id.size ? identity : NULL);
    else if (!identity->build_id.size && !finder->origin.hostname)
        try_list(image, "/proc/kallsyms", identity, TRUST_IF_SAME_LAYOUT, NULL);
    if (identity->kind == BINARY_MODULE)
        try_list(image, cached, identity, TRUST_IF_SAME_LAYOUT, NULL);
}
