#include "export/exports.h"

const struct export_format *export_at(size_t index)
{
    static const struct export_format *const formats[] = {
        NULL,
    };
    return index < LENGTH(formats) ? formats[index] : NULL;
}
