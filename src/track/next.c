#include "track/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "track/log_file.h"

enum { EARLY_BYTES = 1 << 14, GRAIN = 16 };

static __thread __attribute__((tls_model("initial-exec"))) bool is_looking;
static _Alignas(GRAIN) char early_bytes[EARLY_BYTES];
static size_t early_used;

/* A C++ library that only a plug-in brought is in no scope that the dynamic linker would search for us. */
static void *find_in_plugins(const char *name)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++.so.1"};
    void *symbol = NULL;
    for (size_t i = 0; !symbol && i < sizeof libraries / sizeof *libraries; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        symbol = library ? dlsym(library, name) : NULL;
    }
    dlerror(); /* the program must not find our failure there */
    return symbol;
}

any_function find_next(any_function *known, const char *name)
{
    bool is_of_allocator = strncmp(name, "_Z", 2) != 0;
    if (is_looking)
        return NULL;
    int saved = errno;
    is_looking = is_of_allocator; /* a search for C++ may fail, and then takes memory for its message */
    void *symbol = dlsym(RTLD_NEXT, name);
    is_looking = false;
    any_function function;
    symbol = symbol || is_of_allocator ? symbol : find_in_plugins(name);
    memcpy(&function, &symbol, sizeof function);
    __atomic_store_n(known, function, __ATOMIC_RELAXED);
    errno = saved;
    return function;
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
    return size_of(block) < log_min_size();
}
