/* Stores the code of functions, each as one compressed BLOB under its function's id. */
#pragma once

#include <zstd.h>

#include "model/function_code.h"
#include "store/reader.h"
#include "store/writer.h"

/* All zeros is ready. */
struct code_packer {
    ZSTD_CCtx *zstd;
    struct text plain, packed;
};

/* The result lasts until the next call. */
struct span pack_function_code(struct code_packer *packer, const struct function_code *code);
void code_packer_free(struct code_packer *packer);
void store_function_code(struct writer *writer, uint32_t function, struct span packed);
/* Replaces what `code` holds. */
MUST_USE struct error *load_function_code(struct table_source source, uint32_t function,
                                          struct function_code *code);
