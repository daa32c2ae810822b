#include "export/exports.h"

const struct export_format *export_at(size_t index)
{
    static const struct export_format *const formats[] = {
        &html_export,  &json_export, &flamegraph_export, &heatmap_export, &folded_export, &speedscope_export,
        &pprof_export, &bolt_export, &profgen_export,    &parquet_export, NULL,
    };
    return index < LENGTH(formats) ? formats[index] : NULL;
}
