#include "model/sites.h"

#define POOL_HEADER "perfdb_pool_"

/* A function at a place in the source, inlined or not. */
struct frame {
    uint32_t code;
    const char *function, *file;
    uint32_t line;
};

struct site_search {
    const struct site_sieve *sieve; /* or NULL */
    struct frame first, found, sifted;
    bool is_passed_on; /* all frames so far are an allocator's, a library's or a wrapper's */
    bool skips_one;    /* the pool's own function, which told of the block */
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++)
        if (starts_with(text, *prefixes))
            return true;
    return false;
}

static bool is_rust_library_path(const char *path)
{
    static const char *const crates[] = {
        "alloc::", "core::", "std::", "hashbrown::", "__rust", "__rdl_", "__rg_", NULL};
    return starts_with_any(path, crates);
}

/* `<Type as Trait>::name` is the user's only if the type or the trait is; and hardly anyone implements a
 * trait of `alloc`. */
static bool is_of_rust_library(const char *function)
{
    if (!function || *function != '<')
        return is_rust_library_path(function);
    const char *type = function + strspn(function, "<&*[(");
    type += starts_with(type, "mut ") || starts_with(type, "dyn ") ? 4 : starts_with(type, "const ") ? 6 : 0;
    bool is_librarys =
        is_rust_library_path(type) || type[strcspn(type, ":<>;,]) ")] != ':' || type[-1] == '[';
    const char *trait = NULL;
    int depth = 0;
    for (const char *at = function; *at && (depth += (*at == '<') - (*at == '>' && at[-1] != '-')) > 0; at++)
        trait = depth == 1 && starts_with(at, " as ") ? at + strlen(" as ") : trait;
    return trait ? is_of_rust_library(trait) && (is_librarys || starts_with(trait, "alloc::")) : is_librarys;
}

/* All that an allocator calls is the allocator's too, also where it is linked into the program. */
bool enters_allocator(const char *function)
{
    static const char *const prefixes[] = {
        "je_",      "_rjem_",     "mi_malloc",    "mi_zalloc",      "mi_calloc",  "mi_realloc",
        "mi_heap_", "_mi_",       "tc_malloc",    "tc_calloc",      "tc_realloc", "tc_memalign",
        "tc_new",   "tcmalloc::", "operator new", "malloc_default", NULL};
    return function &&
           (starts_with_any(function, prefixes) ||
            has_word("malloc calloc realloc memalign posix_memalign aligned_alloc mallocx rallocx",
                     function));
}

static bool is_of_library(const struct tables *tables, const struct frame *frame)
{
    static const char *const binaries[] = {"libc.so",     "libc-2",      "ld-linux", "ld-2",
                                           "libstdc++",   "libc++",      "libgcc_s", "libjemalloc",
                                           "libtcmalloc", "libmimalloc", "libstd-",  NULL};
    static const char *const functions[] = {"std::", "__gnu_cxx::", POOL_HEADER, NULL};
    static const char *const folders[] = {"/rustc/", "/rust/deps/", NULL};
    return starts_with_any(binary_of_code(tables, frame->code)->short_name, binaries) ||
           starts_with_any(frame->function, functions) || starts_with_any(frame->file, folders) ||
           /* In C++, `core` and `alloc` are anybody's namespaces. */
           ((!frame->file || ends_with(frame->file, ".rs")) && is_of_rust_library(frame->function)) ||
           (frame->file && strstr(frame->file, "/include/c++/"));
}

bool is_standard_frame(const struct tables *tables, struct inline_row frame)
{
    return is_of_library(
        tables, &(struct frame){frame.code, name_at(tables, frame.symbol), name_at(tables, frame.file), 0});
}

static void consider(const struct tables *tables, struct site_search *search, struct inline_row row,
                     bool is_wrapper)
{
    struct frame frame = {row.code, name_at(tables, row.symbol), name_at(tables, row.file), row.line};
    search->first = search->first.code ? search->first : frame;
    if (enters_allocator(frame.function)) {
        *search = (struct site_search){search->sieve, search->first, .is_passed_on = true};
        return;
    }
    if (search->sifted.code || (!search->is_passed_on && !search->sieve) || is_of_library(tables, &frame))
        return;
    if (search->skips_one) {
        search->skips_one = false;
        return;
    }
    search->found = search->is_passed_on ? frame : search->found;
    search->is_passed_on &= is_wrapper;
    if (!search->is_passed_on && search->sieve &&
        search->sieve->accepts(search->sieve->context, row.code, row.symbol, row.file))
        search->sifted = frame;
}

static void consider_code(const struct tables *tables, struct site_search *search, uint32_t code)
{
    size_t first;
    size_t count = inlines_of_code(tables, code, &first);
    uint32_t wrappers = vec_at(&tables->targets, code)->wrappers;
    for (size_t i = 0; i < count; i++)
        consider(tables, search, tables->inlines.items[first + i], i < wrappers);
    const struct source_row *source = vec_at(&tables->sources, code);
    consider(tables, search,
             (struct inline_row){code, 0, source->symbol, source->outer_file, source->outer_line},
             count < wrappers);
}

/* A block that a library took for itself, on a thread or at a time of its own, has that library's function.
 */
static struct frame find_site(const struct tables *tables, const struct origin_row *origin,
                              const struct site_sieve *sieve)
{
    struct site_search search = {sieve, .is_passed_on = true, .skips_one = origin->is_pool};
    const struct frames_row *row = vec_at(&tables->stacks, origin->stack);
    for (uint32_t limit = UINT32_MAX;; limit = row->caller, row = vec_at(&tables->callers, row->caller)) {
        for (size_t i = 0; i < FRAMES_PER_ROW && row->frames[i]; i++)
            consider_code(tables, &search, vec_at(&tables->locations, row->frames[i])->code);
        if (!row->caller || row->caller >= limit)
            break;
    }
    return search.sifted.code ? search.sifted : search.found.code ? search.found : search.first;
}

static const char *spell_site(const struct tables *tables, struct frame frame, bool with_folder,
                              struct text *site)
{
    site->count = 0;
    AUTO_TEXT scratch = {0};
    const char *function =
        frame.function ? frame.function : word_text(tables->texts, code_label(tables, frame.code), &scratch);
    text_add(site, function ? function : "[unknown]");
    if (frame.file && frame.line)
        text_format(site, " (%s:%u)", with_folder ? frame.file : base_name(frame.file), frame.line);
    return text_string(site);
}

/* A site names its file's folder only if a file of the same name has a site that reads alike. */
void name_sites(struct tables *tables, const struct site_sieve *sieve)
{
    CLEANUP(string_pool_free) struct string_pool spellings = {0};
    AUTO_VEC VEC(struct spelling {
        const char *file;
        bool is_shared;
    }) by_spelling = {0};
    AUTO_VEC VEC(struct frame) frames = {0};
    AUTO_TEXT site = {0};
    for (uint32_t id = 1; id < tables->origins.count; id++) {
        struct frame frame = find_site(tables, &tables->origins.items[id], sieve);
        uint32_t number = string_pool_id(&spellings, spell_site(tables, frame, false, &site));
        vec_extend(&by_spelling, (size_t)number + 1);
        struct spelling *known = &by_spelling.items[number];
        *known =
            (struct spelling){frame.file, known->is_shared || (known->file && known->file != frame.file)};
        vec_push(&frames, frame);
    }
    tables->sites.count = 0;
    vec_push(&tables->sites, (struct name_row){NULL});
    for (uint32_t i = 0; i < frames.count; i++) {
        uint32_t number = string_pool_id(&spellings, spell_site(tables, frames.items[i], false, &site));
        bool is_shared = vec_at(&by_spelling, number)->is_shared;
        uint64_t word = text_word(tables->texts, spell_site(tables, frames.items[i], is_shared, &site));
        vec_push(&tables->sites, (struct name_row){word_text(tables->texts, word, NULL)});
    }
}
