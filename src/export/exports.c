#include "export/exports.h"

extern const struct export_format html_export;
extern const struct export_format json_export;
extern const struct export_format flamegraph_export;
extern const struct export_format heatmap_export;
extern const struct export_format folded_export;
extern const struct export_format speedscope_export;
extern const struct export_format pprof_export;
extern const struct export_format bolt_export;
extern const struct export_format profgen_export;
extern const struct export_format parquet_export;

const struct export_format *export_at(size_t index)
{
    static const struct export_format *const formats[] = {
        &html_export,  &json_export, &flamegraph_export, &heatmap_export, &folded_export, &speedscope_export,
        &pprof_export, &bolt_export, &profgen_export,    &parquet_export, NULL,
    };
    return index < LENGTH(formats) ? formats[index] : NULL;
}
