#include "symbols/iberty.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* Rust goes before C++, since its older names are valid C++ names too. */
char *iberty_demangle(const char *name)
{
    if (name[0] == '_' && name[1] == 'D')
        return dlang_demangle(name, DMGL_NO_OPTS);
    char *plain = rust_demangle(name, DMGL_NO_OPTS);
    return plain ? plain : cplus_demangle_v3(name, DMGL_NO_OPTS);
}
