#include "base/error.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/memory.h"

struct error *error_new(enum error_kind kind, const char *format, ...)
{
    struct error *error = xcalloc(1, sizeof *error);
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    error->message = xvformat(format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_prefix(struct error *error, const char *context)
{
    if (error) {
        char *message = xformat("%s: %s", context, error->message);
        free(error->message);
        error->message = message;
    }
    return error;
}

struct error *error_first(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_free(second);
    return first;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}
