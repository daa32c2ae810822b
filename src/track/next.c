#include "track/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "track/log_file.h"

enum { EARLY_BYTES = 1 << 14, GRAIN = 16 };

static __thread __attribute__((tls_model("initial-exec"))) bool is_looking;
static _Alignas(GRAIN) char early_bytes[EARLY_BYTES];
static size_t early_used;

void no_function(void)
{
}

any_function as_function(void *symbol)
{
    any_function function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

bool is_hook(void *symbol)
{
    Dl_info place;
    Dl_info own;
    return dladdr(symbol, &place) && dladdr(early_bytes, &own) && place.dli_fbase == own.dli_fbase;
}

static bool is_of_cxx(const struct next *next)
{
    return strncmp(next->symbol, "_Z", 2) == 0;
}

static void *find_in(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = library ? dlsym(library, name) : NULL;
    dlerror(); /* the program must not find our failure there */
    return symbol;
}

/* A C++ library that only a plug-in brought is in no scope that the dynamic linker would search for us. */
static void *find_in_plugins(const char *name)
{
    void *symbol = find_in("libstdc++.so.6", name);
    return symbol ? symbol : find_in("libc++.so.1", name);
}

any_function find_beside(const void *caller, const char *symbol)
{
    Dl_info place;
    void *found = dladdr(caller, &place) ? find_in(place.dli_fname, symbol) : NULL;
    return is_hook(found) ? NULL : as_function(found);
}

any_function find_next(struct next *next)
{
    if (is_looking)
        return NULL;
    int saved = errno;
    is_looking = !is_of_cxx(next); /* a search for C++ may fail, and then takes memory for its message */
    void *symbol = dlsym(RTLD_NEXT, next->symbol);
    is_looking = false;
    any_function function = as_function(symbol || !is_of_cxx(next) ? symbol : find_in_plugins(next->symbol));
    __atomic_store_n(&next->known, function ? function : no_function, __ATOMIC_RELAXED);
    errno = saved;
    return function;
}

/* A later search would free the message that the program is about to get from dlerror(), or has just got. */
void find_all_next(void)
{
    int saved = errno;
    for (struct next *next = first_next; next < past_last_next; next++)
        if (!is_of_cxx(next))
            next_function(next);
    bool has_cxx = dlsym(RTLD_NEXT, "_Znwm");
    for (struct next *next = first_next; has_cxx && next < past_last_next; next++)
        next_function(next);
    is_left_out(NULL);
    dlerror();
    errno = saved;
}

void *early_block(size_t size)
{
    size_t start = size > EARLY_BYTES
                       ? EARLY_BYTES
                       : __atomic_fetch_add(&early_used, size / GRAIN * GRAIN + GRAIN, __ATOMIC_RELAXED);
    return start < EARLY_BYTES && size < EARLY_BYTES - start ? early_bytes + start : NULL;
}

bool is_early_block(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_bytes < EARLY_BYTES;
}

static size_t any_size(void *block)
{
    return block ? SIZE_MAX : 0;
}

/* An allocator without a function for it leaves the name to libc's, which must not be given that one's
 * blocks. */
bool is_left_out(void *block)
{
    static size_t (*known)(void *);
    if (!log_min_size())
        return false;
    size_t (*size_of)(void *) = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!size_of) {
        Dl_info places[2];
        void *symbol = dlsym(RTLD_NEXT, "malloc_usable_size");
        memcpy(&size_of, &symbol, sizeof size_of);
        if (!dladdr(symbol, &places[0]) || !dladdr(dlsym(RTLD_NEXT, "free"), &places[1]) ||
            places[0].dli_fbase != places[1].dli_fbase)
            size_of = any_size;
        __atomic_store_n(&known, size_of, __ATOMIC_RELAXED);
    }
    return block && size_of(block) < log_min_size();
}
