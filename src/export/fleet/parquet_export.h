/* `perfdb export parquet`: the public views, as DIR/VIEW/host=HOST/recording=DIGEST/data.parquet. */
#pragma once

#include "export/exports.h"

extern const struct export_format parquet_export;
