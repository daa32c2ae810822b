#include "store/chunks/packing.h"

#include <endian.h>
#include <zstd_errors.h>

enum mode {
    MODE_DISTANCE,         /* a value is the base plus its code */
    MODE_DISTANCE_OR_NULL, /* the same, but code 0 is NULL */
    MODE_STEP,             /* a code is twice the step from the value before; odd for a step down */
};

enum { MOST_PLANES = sizeof(uint64_t) };

struct survey {
    uint64_t min, max; /* without the NULLs */
    size_t nulls, rises, falls;
};

static struct survey survey(const uint64_t *values, size_t count, uint64_t null)
{
    struct survey s = {.min = UINT64_MAX};
    uint64_t before = values[0];
    for (size_t i = 0; i < count; before = values[i++]) {
        uint64_t value = values[i];
        s.nulls += value == null;
        s.rises += value > before;
        s.falls += value < before;
        s.min = MIN(s.min, value | -(uint64_t)(value == null));
        s.max = MAX(s.max, value & -(uint64_t)(value != null));
    }
    return s;
}

/* Replaces the values by their codes, and returns all the bits that any has. */
static uint64_t encode(uint64_t *values, size_t count, enum mode mode, uint64_t base, uint64_t null)
{
    uint64_t bits = 0;
    if (mode == MODE_STEP) {
        for (size_t i = 0; i < count; i++) {
            uint64_t step = values[i] - base;
            base = values[i];
            bits |= values[i] = step << 1 ^ -(step >> 63);
        }
        return bits;
    }
    for (size_t i = 0; i < count; i++)
        bits |= values[i] = (values[i] - base) & -(uint64_t)(values[i] != null);
    return bits;
}

static void add_little_endian(struct text *bytes, uint64_t number, size_t size)
{
    uint64_t stored = htole64(number);
    text_add_bytes(bytes, &stored, size);
}

static bool is_out_of_memory(size_t zstd_result)
{
    return ZSTD_getErrorCode(zstd_result) == ZSTD_error_memory_allocation;
}

/* Planes gain from short codes for their bytes, and little from repeats, so it hardly looks for those. */
static ZSTD_CCtx *create_packer(void)
{
    ZSTD_CCtx *packer = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_hashLog, 6);
    return packer;
}

/* So many values occur in a short stretch of it that zstd would try in vain. */
static bool is_noise(const uint8_t *plane, size_t count)
{
    enum { STRETCH = 256, MANY_VALUES = 140 }; /* random bytes have about 162 */
    bool seen[UINT8_MAX + 1] = {0};
    size_t values = 0;
    for (size_t i = 0; i < MIN(count, STRETCH); seen[plane[i++]] = true)
        values += !seen[plane[i]];
    return values >= MANY_VALUES;
}

static void add_plane(struct packing *packing, const uint64_t *restrict codes, size_t count, unsigned shift)
{
    uint8_t *restrict plane = packing->planes;
    uint8_t *packed = packing->planes + BATCH_ROWS;
    for (size_t i = 0; i < count; i++)
        plane[i] = (uint8_t)(codes[i] >> shift);
    if (!packing->packer)
        packing->packer = create_packer();
    /* Unpacking takes time, so it must save at least a quarter. */
    size_t size =
        is_noise(plane, count) ? count : ZSTD_compress2(packing->packer, packed, count * 3 / 4, plane, count);
    if (is_out_of_memory(size))
        out_of_memory();
    size = ZSTD_isError(size) ? count : size;
    add_little_endian(&packing->bytes, size, sizeof(uint32_t));
    text_add_bytes(&packing->bytes, size == count ? packing->planes : packed, size);
}

struct stored_chunk pack_chunk(struct packing *packing, uint64_t *values, size_t count, uint64_t null)
{
    if (!packing->planes)
        packing->planes = xcalloc(MOST_PLANES, BATCH_ROWS);
    bool is_constant = memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
    size_t telling = is_constant ? 1 : count; /* the values that tell what all are like */
    struct survey s = survey(values, telling, null);
    enum mode mode = s.falls * 16 < s.rises ? MODE_STEP : s.nulls ? MODE_DISTANCE_OR_NULL : MODE_DISTANCE;
    uint64_t base = mode == MODE_STEP ? values[0] : s.min;
    if (mode == MODE_DISTANCE_OR_NULL) /* any base will do that is no value itself */
        base = s.min - 1 == s.max ? null : s.min - 1;
    uint64_t bits = encode(values, telling, mode, base, null);
    unsigned planes = bits ? (unsigned)(71 - __builtin_clzll(bits)) / 8 : 0;
    packing->bytes.count = 0;
    add_little_endian(&packing->bytes, count | (uint64_t)mode << 32 | (uint64_t)planes << 40, 6);
    add_little_endian(&packing->bytes, base, sizeof base);
    for (unsigned plane = 0; plane < planes; plane++)
        add_plane(packing, values, count, 8 * plane);
    return (struct stored_chunk){known_if(s.nulls < telling, s.min),
                                 known_if(s.nulls < telling, s.max),
                                 {packing->bytes.items, packing->bytes.count}};
}

/* NULL if it is damaged. */
static const uint8_t *read_plane(struct packing *packing, struct cursor *bytes, size_t count, size_t plane)
{
    uint32_t size = cursor_u32(bytes);
    const uint8_t *stored = cursor_take(bytes, size);
    if (!stored || size == count)
        return stored;
    if (!packing->unpacker)
        packing->unpacker = allocated(ZSTD_createDCtx());
    uint8_t *room = packing->planes + plane * BATCH_ROWS;
    size_t made = ZSTD_decompressDCtx(packing->unpacker, room, count, stored, size);
    if (is_out_of_memory(made))
        out_of_memory();
    return made == count ? room : NULL;
}

/* Inlined with a constant number of planes, so that the compiler makes vector code of each case. */
static inline __attribute__((always_inline)) void join_planes(const uint8_t *const *given,
                                                              unsigned plane_count, uint64_t base,
                                                              uint64_t *restrict values, size_t count)
{
    const uint8_t *a = given[0];
    const uint8_t *b = given[1];
    const uint8_t *c = given[2];
    const uint8_t *d = given[3];
    for (size_t i = 0; i < count; i++)
        values[i] = base + ((plane_count > 0 ? a[i] : 0U) | (plane_count > 1 ? (uint32_t)b[i] << 8 : 0) |
                            (plane_count > 2 ? (uint32_t)c[i] << 16 : 0) |
                            (plane_count > 3 ? (uint32_t)d[i] << 24 : 0));
}

static void add_planes(const uint8_t *const *planes, unsigned plane_count, uint64_t base,
                       uint64_t *restrict values, size_t count)
{
    if (plane_count == 0)
        join_planes(planes, 0, base, values, count);
    else if (plane_count == 1)
        join_planes(planes, 1, base, values, count);
    else if (plane_count == 2)
        join_planes(planes, 2, base, values, count);
    else if (plane_count == 3)
        join_planes(planes, 3, base, values, count);
    else
        join_planes(planes, 4, base, values, count);
    for (unsigned plane = 4; plane < plane_count; plane++)
        for (size_t i = 0; i < count; i++)
            values[i] += (uint64_t)planes[plane][i] << 8 * plane;
}

bool unpack_chunk(struct packing *packing, struct span bytes, uint64_t null, uint64_t *values, size_t *count)
{
    struct cursor rest = cursor_over(bytes.text, bytes.length, false);
    size_t rows = *count = cursor_u32(&rest);
    unsigned mode = cursor_u8(&rest);
    unsigned plane_count = cursor_u8(&rest);
    uint64_t base = cursor_u64(&rest);
    if (rest.overrun || !rows || rows > BATCH_ROWS || mode > MODE_STEP || plane_count > MOST_PLANES)
        return false;
    if (!packing->planes)
        packing->planes = xcalloc(MOST_PLANES, BATCH_ROWS);
    const uint8_t *planes[MOST_PLANES] = {0};
    for (unsigned plane = 0; plane < plane_count; plane++)
        if (!(planes[plane] = read_plane(packing, &rest, rows, plane)))
            return false;
    add_planes(planes, plane_count, mode == MODE_STEP ? 0 : base, values, rows);
    for (size_t i = 0; mode == MODE_DISTANCE_OR_NULL && i < rows; i++)
        values[i] ^= (base ^ null) & -(uint64_t)(values[i] == base);
    for (size_t i = 0; mode == MODE_STEP && i < rows; i++)
        values[i] = base += values[i] >> 1 ^ -(values[i] & 1);
    return !cursor_left(&rest);
}

void packing_free(struct packing *packing)
{
    ZSTD_freeCCtx(packing->packer);
    ZSTD_freeDCtx(packing->unpacker);
    free(packing->planes);
    vec_free(&packing->bytes);
}
