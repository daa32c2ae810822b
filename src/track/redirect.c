#include "track/redirect.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "track/events.h"
#include "track/next.h"

enum { MOST_REDIRECTIONS = 64 };

struct redirections {
    struct redirection {
        const char *symbol;
        any_function to;
    } items[MOST_REDIRECTIONS];
    size_t count;
    size_t skipped; /* objects, which were loaded before */
};

struct imports {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * tables[2];
    size_t sizes[2];
    uintptr_t base, protected_start, protected_end;
};

// NOLINTBEGIN(performance-no-int-to-ptr): the dynamic linker gives addresses as numbers
/* glibc adds the base to these entries, but not in the vDSO. */
static const void *address_in(const struct imports *imports, uintptr_t entry)
{
    return (const void *)(entry < imports->base ? imports->base + entry : entry);
}

static void read_dynamic(const ElfW(Dyn) * entry, struct imports *imports)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            imports->symbols = address_in(imports, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_STRTAB)
            imports->names = address_in(imports, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_JMPREL || entry->d_tag == DT_RELA)
            imports->tables[entry->d_tag == DT_RELA] = address_in(imports, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_PLTRELSZ || entry->d_tag == DT_RELASZ)
            imports->sizes[entry->d_tag == DT_RELASZ] = entry->d_un.d_val;
    }
}

static void set_slot(const struct imports *imports, uintptr_t slot, any_function to)
{
    size_t page = (size_t)getpagesize();
    void *start = (void *)(slot / page * page);
    bool is_protected =
        slot >= imports->protected_start / page * page && slot < imports->protected_end / page * page;
    if (is_protected && mprotect(start, page, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n((any_function *)slot, to, __ATOMIC_RELAXED);
    if (is_protected)
        mprotect(start, page, PROT_READ);
}

static bool is_import(const ElfW(Rela) * relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
#if defined(__x86_64__)
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
    return false;
#endif
}

static int redirect_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct redirections *all = context;
    if (all->skipped) {
        all->skipped--;
        return 0;
    }
    struct imports imports = {.base = object->dlpi_addr};
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic((const void *)(imports.base + segment->p_vaddr), &imports);
        if (segment->p_type == PT_GNU_RELRO) {
            imports.protected_start = imports.base + segment->p_vaddr;
            imports.protected_end = imports.protected_start + segment->p_memsz;
        }
    }
    for (size_t table = 0; imports.symbols && imports.names && table < 2; table++) {
        for (size_t i = 0; imports.tables[table] && i < imports.sizes[table] / sizeof **imports.tables; i++) {
            const ElfW(Rela) *relocation = &imports.tables[table][i];
            const ElfW(Sym) *symbol = &imports.symbols[ELF64_R_SYM(relocation->r_info)];
            for (size_t j = 0; is_import(relocation) && symbol->st_shndx == SHN_UNDEF && j < all->count; j++)
                if (strcmp(imports.names + symbol->st_name, all->items[j].symbol) == 0)
                    set_slot(&imports, imports.base + relocation->r_offset, all->items[j].to);
        }
    }
    return 0;
}
// NOLINTEND(performance-no-int-to-ptr)

/* All their arguments are words, and the first is the block. */
#define FREEING_NAMES(each)                                                                                  \
    each(sdallocx) each(dallocx) each(free_sized) each(free_aligned_sized) each(cfree) each(__libc_free)     \
        each(mi_free) each(mi_free_size) each(mi_free_aligned) each(mi_free_size_aligned) each(tc_free)      \
            each(tc_free_sized) each(tc_cfree) each(tc_delete) each(tc_deletearray)
#define MOVING_NAMES(each) each(rallocx) each(__libc_realloc) each(mi_realloc) each(tc_realloc)

#define FREEING(name)                                                                                        \
    static void seen_##name(void *block, size_t second, size_t third)                                        \
    {                                                                                                        \
        TRACKED_CALL(call);                                                                                  \
        NEXT_AS(seen_##name, #name);                                                                         \
        note_end(&call, LOG_HEAP_END, block, 0, 0);                                                          \
        next(block, second, third);                                                                          \
    }
#define MOVING(name)                                                                                         \
    static void *seen_##name(void *old, size_t size, size_t third)                                           \
    {                                                                                                        \
        TRACKED_CALL(call);                                                                                  \
        NEXT_AS(seen_##name, #name);                                                                         \
        uint64_t before = log_now();                                                                         \
        void *block = next(old, size, third);                                                                \
        note_end(&call, LOG_HEAP_END, block || !size ? old : NULL, 0, before);                               \
        return block;                                                                                        \
    }
FREEING_NAMES(FREEING)
MOVING_NAMES(MOVING)

void redirect_private_calls(void)
{
#define LISTED(name) {#name, (any_function)seen_##name},
    static const struct redirection known[] = {FREEING_NAMES(LISTED) MOVING_NAMES(LISTED)};
    struct redirections all = {.count = 0};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        void *next = dlsym(RTLD_NEXT, known[i].symbol);
        if (next && next == dlsym(RTLD_DEFAULT, known[i].symbol))
            all.items[all.count++] = known[i];
    }
    dlerror(); /* the program must not find our failures there */
    dl_iterate_phdr(redirect_object, &all);
}

static int count_object(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)object, (void)size;
    ++*(size_t *)count;
    return 0;
}

/* Only where the plug-in would reach the very function that our hook passes on to; else the two heaps are
 * apart. */
__attribute__((noinline)) static void *open_deeply_bound(void *(*open)(const char *, int), const char *path,
                                                         int flags)
{
    struct redirections all = {.count = 0};
    dl_iterate_phdr(count_object, &all.skipped);
    void *library = open(path, flags);
    if (!library)
        return NULL;
    for (struct next *next = first_next; next < past_last_next && all.count < MOST_REDIRECTIONS; next++) {
        any_function own = as_function(dlsym(library, next->symbol));
        void *hook = dlsym(RTLD_DEFAULT, next->symbol);
        if (own && own == next_function(next) && is_hook(hook))
            all.items[all.count++] = (struct redirection){next->symbol, as_function(hook)};
    }
    dlerror();
    dl_iterate_phdr(redirect_object, &all);
    return library;
}

__attribute__((noinline)) static void give_up_on_frees(void)
{
    TRACKED_CALL(call);
    if (call.writer)
        log_note_bypass();
}

/* The dynamic linker searches the paths of whoever called it. So this ends in a jump, unless the path is
 * whole. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
EXPORTED void *dlopen(const char *path, int flags)
{
    NEXT(dlopen);
    if (!next)
        return NULL;
    if (path && flags & RTLD_DEEPBIND && !(flags & RTLD_NOLOAD)) {
        if (strchr(path, '/') && !strchr(path, '$'))
            return open_deeply_bound(next, path, flags);
        give_up_on_frees();
    }
    return next(path, flags);
}
