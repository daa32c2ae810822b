#include "model/toolchains.h"

#include <fnmatch.h>
#include <stddef.h>

#include "base/memory.h"

bool is_toolchain_file(const char *file)
{
    /* A star matches slashes too. */
    static const char *const patterns[] = {
        /* The system, and the sources of its debug packages. */
        "/usr/include/*", "/usr/lib/*", "/usr/lib64/*", "/usr/local/include/*", "/usr/src/debug/*",
        "/usr/share/*", "/nix/store/*", "*/sysroot/usr/include/*", "*/../../../include/*-linux-gnu/*",
        /* C and C++. */
        "*/include/c++/*", "*/libstdc++-v3/*", "*/lib/gcc/*", "*/lib/clang/*", "*/_deps/*-src/*",
        "*/.conan*/*", "*/vcpkg/buildtrees/*", "*/vcpkg_installed/*", "*/spack-stage/*",
        /* Rust. */
        "/rustc/*", "/rust/deps/*", "/usr/src/rustc-*", "*/lib/rustlib/*", "*cargo/registry/*",
        "*/registry/src/*-*/*", "*cargo/git/checkouts/*", "*/git/checkouts/*-[0-9a-f]*/*",
        /* Go, wherever it is installed, and the others. */
        "/usr/local/go/*", "*/pkg/mod/*@*", "*/sdk/go1*/src/*", "*/hostedtoolcache/*", "/snap/go/*",
        "/opt/go/src/*", "*/src/runtime/*.go", "*/src/internal/bytealg/*", "*/site-packages/*",
        "*/node_modules/*"};
    for (size_t i = 0; file && i < LENGTH(patterns); i++)
        if (fnmatch(patterns[i], file, 0) == 0)
            return true;
    return false;
}
