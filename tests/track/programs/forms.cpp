// Each form of new and delete, as a program or as a plug-in of host.c. Each block is 1 byte larger than the last.
#include <cstdio>
#include <new>
#include <vector>

#include "probe.h"

static volatile size_t too_much = SIZE_MAX / 4;

// Rust's library has a namespace of this name too.
namespace core {
APART void forms()
{
    const std::align_val_t wide{256};
    size_t size = SIZE;
#define FORMS(make, drop)                                                    \
    operator drop(probe(operator make(++size)));                             \
    ++size, operator drop(probe(operator make(size)), size);                 \
    operator drop(probe(operator make(++size, std::nothrow)), std::nothrow); \
    operator drop(probe(operator make(++size, wide)), wide);                 \
    ++size, operator drop(probe(operator make(size, wide)), size, wide);     \
    operator drop(probe(operator make(++size, wide, std::nothrow)), wide, std::nothrow);
    FORMS(new, delete)
    FORMS(new[], delete[])
    std::vector<char> bytes;
    bytes.reserve(++size);
    probe(bytes.data());
}
}

extern "C" int run()
{
    try {
        probe(operator new(too_much));
    } catch (const std::bad_alloc &) {
        std::puts("thrown");
    }
    std::puts(operator new(too_much, std::nothrow) ? "given" : "refused");
    core::forms();
    return 0;
}

int main()
{
    return run();
}
