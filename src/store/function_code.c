/*
 * Before compression a BLOB holds the counts of runs and sites; then each member of the runs and of the sites
 * as a series of steps from one to the next, since neighbours differ little; and then the code. Numbers are
 * varints.
 */
#include "store/function_code.h"

#include "base/limits.h"
#include "store/schema.h"

/* Each byte may start a run, and have an inlined call or two. */
enum { MOST_PLAIN_BYTES = 64 * LIMIT_FUNCTION_BYTES };

static const size_t run_members[] = {offsetof(struct line_run, offset), offsetof(struct line_run, file),
                                     offsetof(struct line_run, line), offsetof(struct line_run, site)};
static const size_t site_members[] = {offsetof(struct inlined_call, outer),
                                      offsetof(struct inlined_call, symbol)};

/* One member of each struct of an array. */
struct series {
    char *items;
    size_t count, stride, member;
};

#define SERIES(vec, member) ((struct series){(char *)(vec).items, (vec).count, sizeof *(vec).items, member})

static uint32_t *member_at(struct series series, size_t index)
{
    return (uint32_t *)(void *)(series.items + index * series.stride + series.member);
}

static void add_series(struct text *plain, struct series series)
{
    for (size_t i = 0; i < series.count; i++)
        text_add_zigzag(plain, (int64_t)*member_at(series, i) - (i ? *member_at(series, i - 1) : 0));
}

static void read_series(struct cursor *rest, struct series series)
{
    for (size_t i = 0; i < series.count; i++)
        *member_at(series, i) = (uint32_t)cursor_zigzag(rest) + (i ? *member_at(series, i - 1) : 0);
}

struct span pack_function_code(struct code_packer *packer, const struct function_code *code)
{
    struct text *plain = &packer->plain;
    plain->count = 0;
    text_add_varint(plain, code->runs.count);
    text_add_varint(plain, code->sites.count);
    for (size_t i = 0; i < LENGTH(run_members); i++)
        add_series(plain, SERIES(code->runs, run_members[i]));
    for (size_t i = 0; i < LENGTH(site_members); i++)
        add_series(plain, SERIES(code->sites, site_members[i]));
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

static bool has_sound_sites(const struct function_code *code)
{
    bool is_sound = true;
    vec_each (run, &code->runs)
        is_sound &= run->site <= code->sites.count;
    for (size_t i = 0; i < code->sites.count; i++)
        is_sound &= code->sites.items[i].outer <= i;
    return is_sound;
}

static bool unpack(const void *packed, size_t packed_size, struct function_code *code)
{
    unsigned long long size = packed ? ZSTD_getFrameContentSize(packed, packed_size) : ZSTD_CONTENTSIZE_ERROR;
    AUTO_FREE char *plain = size <= MOST_PLAIN_BYTES ? xmalloc(size + 1) : NULL;
    if (!plain || ZSTD_decompress(plain, size, packed, packed_size) != size)
        return false;
    struct cursor rest = cursor_over(plain, size, false);
    uint64_t runs = cursor_leb128(&rest, false);
    uint64_t sites = cursor_leb128(&rest, false);
    if (runs > size / LENGTH(run_members) || sites > size / LENGTH(site_members))
        return false;
    vec_extend(&code->runs, runs);
    vec_extend(&code->sites, sites);
    for (size_t i = 0; i < LENGTH(run_members); i++)
        read_series(&rest, SERIES(code->runs, run_members[i]));
    for (size_t i = 0; i < LENGTH(site_members); i++)
        read_series(&rest, SERIES(code->sites, site_members[i]));
    text_add_bytes(&code->bytes, rest.at, cursor_left(&rest));
    return !rest.overrun && has_sound_sites(code);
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
