/* Before compression a BLOB is little-endian words: the counts of runs and sites, those, and then the code.
 */
#include "store/function_code.h"

#include <endian.h>

#include "base/limits.h"
#include "store/schema.h"

/* Each byte may start a run, and have an inlined call or two. */
enum { MOST_PLAIN_BYTES = 64 * LIMIT_FUNCTION_BYTES };

static void add_word(struct text *plain, size_t word)
{
    text_add_bytes(plain, &(uint32_t){htole32((uint32_t)word)}, sizeof(uint32_t));
}

struct span pack_function_code(struct code_packer *packer, const struct function_code *code)
{
    struct text *plain = &packer->plain;
    uint32_t before = 0;
    plain->count = 0;
    add_word(plain, code->runs.count);
    add_word(plain, code->sites.count);
    vec_each (run, &code->runs) {
        add_word(plain, run->offset - before);
        add_word(plain, run->file);
        add_word(plain, run->line);
        add_word(plain, run->site);
        before = run->offset;
    }
    vec_each (site, &code->sites) {
        add_word(plain, site->outer);
        add_word(plain, site->symbol);
    }
    text_add_bytes(plain, code->bytes.items, code->bytes.count);
    packer->zstd = packer->zstd ? packer->zstd : allocated(ZSTD_createCCtx());
    vec_reserve(&packer->packed, ZSTD_compressBound(plain->count));
    size_t size = ZSTD_compressCCtx(packer->zstd, packer->packed.items, packer->packed.capacity, plain->items,
                                    plain->count, 1);
    if (ZSTD_isError(size))
        out_of_memory();
    return (struct span){packer->packed.items, size};
}

void code_packer_free(struct code_packer *packer)
{
    ZSTD_freeCCtx(packer->zstd);
    vec_free(&packer->plain);
    vec_free(&packer->packed);
}

void store_function_code(struct writer *writer, uint32_t function, struct span packed)
{
    store_row(writer, TABLE_FUNCTION_CODE, function, &(struct stored_code){packed});
}

static bool unpack(const void *packed, size_t packed_size, struct function_code *code)
{
    unsigned long long size = packed ? ZSTD_getFrameContentSize(packed, packed_size) : ZSTD_CONTENTSIZE_ERROR;
    AUTO_FREE char *plain = size <= MOST_PLAIN_BYTES ? xmalloc(size + 1) : NULL;
    if (!plain || ZSTD_decompress(plain, size, packed, packed_size) != size)
        return false;
    struct cursor rest = cursor_over(plain, size, false);
    uint32_t runs = cursor_u32(&rest);
    uint32_t sites = cursor_u32(&rest);
    bool is_sound = true;
    for (struct line_run run = {0}; code->runs.count < runs && !rest.overrun; vec_push(&code->runs, run)) {
        run.offset += cursor_u32(&rest);
        run.file = cursor_u32(&rest);
        run.line = cursor_u32(&rest);
        run.site = cursor_u32(&rest);
        is_sound &= run.site <= sites;
    }
    for (struct inlined_call site; code->sites.count < sites && !rest.overrun; vec_push(&code->sites, site)) {
        site.outer = cursor_u32(&rest);
        site.symbol = cursor_u32(&rest);
        is_sound &= site.outer <= code->sites.count;
    }
    text_add_bytes(&code->bytes, rest.at, cursor_left(&rest));
    return is_sound && !rest.overrun;
}

struct error *load_function_code(struct table_source source, uint32_t function, struct function_code *code)
{
    code->bytes.count = code->runs.count = code->sites.count = 0;
    struct select row = select_rows(source.database, "SELECT data FROM _function_code WHERE id = %lld",
                                    recording_base(source.recording_id) + function);
    const void *packed = select_next(&row) ? sqlite3_column_blob(row.statement, 0) : NULL;
    bool is_sound = packed && unpack(packed, (size_t)sqlite3_column_bytes(row.statement, 0), code);
    TRY(select_end(&row));
    return is_sound ? NULL : database_damaged(source.database, "a function's code is malformed");
}
