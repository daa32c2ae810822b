#include "export/exports.h"

#include "export/fleet/parquet_export.h"

const struct export_format *export_at(size_t index)
{
    static const struct export_format *const formats[] = {
        &parquet_export,
        NULL,
    };
    return index < LENGTH(formats) ? formats[index] : NULL;
}
