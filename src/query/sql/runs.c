#include "query/sql/runs.h"

#include <endian.h>

#include "query/select/filters.h"

enum { COLLECTED_WORDS = 1 << 20, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, SPILL_BYTES = 64 << 20 };

struct ranked_text {
    size_t offset; /* among the spelled texts */
    uint32_t id;
};

struct collector {
    struct runs *runs;
    size_t capacity, count;
    uint64_t *words; /* a vector of `capacity` for each column */
    uint64_t *codes;
    uint32_t *order, *spare;
    uint64_t place;
    uint32_t *slots; /* a hash table of the rows, each as one more than its index */
    size_t slot_mask;
    struct interner texts_seen;
    struct text spelled, packed;
    VEC(struct ranked_text) ranked;
    bool has_cutoff; /* no row whose first key comes later can be among the first rows */
    uint64_t cutoff;
};

struct collector *collector_create(struct runs *runs)
{
    struct collector *c = xcalloc(1, sizeof *c);
    c->runs = runs;
    c->capacity = MAX(COLLECTED_WORDS / MAX(runs->plan->columns.count, 4), 2 * BATCH_ROWS);
    c->words = xcalloc(runs->plan->columns.count, c->capacity * sizeof *c->words);
    c->codes = xcalloc(c->capacity, sizeof *c->codes);
    c->order = xcalloc(c->capacity, sizeof *c->order);
    c->spare = xcalloc(c->capacity, sizeof *c->spare);
    c->slot_mask = SIZE_MAX >> __builtin_clzll(2 * c->capacity - 1);
    c->slots = runs->plan->drops_repeats ? xcalloc(c->slot_mask + 1, sizeof *c->slots) : NULL;
    return c;
}

void collector_destroy(struct collector **collector)
{
    struct collector *c = *collector;
    if (!c)
        return;
    free(c->words);
    free(c->codes);
    free(c->order);
    free(c->spare);
    free(c->slots);
    interner_free(&c->texts_seen);
    vec_free(&c->spelled);
    vec_free(&c->packed);
    vec_free(&c->ranked);
    free(c);
    *collector = NULL;
}

/* A radix sort of `order` by the rows' codes. It passes over the bits that all codes share. */
static void sort_by_codes(struct collector *c)
{
    const uint64_t *codes = c->codes;
    size_t count = c->count;
    uint64_t varying = 0;
    for (size_t row = 0; row < count; row++)
        varying |= codes[row] ^ codes[0];
    while (varying) {
        int shift = __builtin_ctzll(varying);
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t row = 0; row < count; row++)
            starts[(codes[row] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        uint32_t *from = c->order;
        uint32_t *into = c->spare;
        for (size_t i = 0; i < count; i++)
            into[starts[(codes[from[i]] >> shift) % DIGITS]++] = from[i];
        c->order = into;
        c->spare = from;
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
    }
}

static int by_text(const void *a, const void *b, void *spelled)
{
    return strcmp((char *)spelled + ((const struct ranked_text *)a)->offset,
                  (char *)spelled + ((const struct ranked_text *)b)->offset);
}

struct seen_text {
    uint64_t word, rank;
};

static void spell_seen_texts(struct collector *c)
{
    AUTO_TEXT scratch = {0};
    HOLD_LOCK(&c->runs->texts->lock);
    c->spelled.count = c->ranked.count = 0;
    for (uint32_t id = 1; id <= c->texts_seen.count; id++) {
        const char *text =
            word_text(c->runs->texts, interned(&c->texts_seen, struct seen_text, id)->word, &scratch);
        if (!text)
            continue;
        vec_push(&c->ranked, (struct ranked_text){c->spelled.count, id});
        text_add_bytes(&c->spelled, text, strlen(text) + 1);
    }
}

/* A text's code is its rank among those of the run, and that of NULL is 0. Two words may spell one text. */
static void code_texts(struct collector *c, const uint64_t *words, uint64_t flip)
{
    interner_clear(&c->texts_seen);
    for (size_t row = 0; row < c->count; row++)
        c->codes[row] = intern(&c->texts_seen, struct seen_text, &words[row], NULL);
    spell_seen_texts(c);
    if (c->ranked.count)
        qsort_r(c->ranked.items, c->ranked.count, sizeof *c->ranked.items, by_text, c->spelled.items);
    uint64_t rank = 0;
    vec_each (text, &c->ranked) {
        rank += !rank || by_text(text - 1, text, c->spelled.items) != 0;
        interned(&c->texts_seen, struct seen_text, text->id)->rank = rank;
    }
    for (size_t row = 0; row < c->count; row++)
        c->codes[row] = interned(&c->texts_seen, struct seen_text, (uint32_t)c->codes[row])->rank ^ flip;
}

/* Rises with the key's order. NULL has the code of the least number. */
static uint64_t number_code(enum column_type type, uint64_t word, uint64_t flip)
{
    return (word == UNKNOWN ? 0 : (uint64_t)ordered_number(type, word) ^ UINT64_C(1) << 63) ^ flip;
}

static void sort_by_key(struct collector *c, struct sort_key key)
{
    const uint64_t *words = c->words + key.column * c->capacity;
    enum column_type type = c->runs->plan->columns.items[key.column]->type;
    uint64_t flip = -(uint64_t)key.descends;
    if (type == COLUMN_TEXT) {
        code_texts(c, words, flip);
        sort_by_codes(c);
        return;
    }
    size_t known = 0;
    while (known + 1 < c->count && words[known] == UNKNOWN)
        known++;
    bool has_null = false;
    for (size_t row = 0; row < c->count; row++) { /* NULL passes for a number first, so that few bits vary */
        has_null |= words[row] == UNKNOWN;
        c->codes[row] = number_code(type, known_or(words[row], words[known]), flip);
    }
    sort_by_codes(c);
    if (!has_null)
        return;
    for (size_t row = 0; row < c->count; row++)
        c->codes[row] = (words[row] != UNKNOWN) ^ flip;
    sort_by_codes(c);
}

static void pack_column(struct text *packed, const uint64_t *all, const uint32_t *rows, size_t count)
{
    uint64_t words[BLOCK_ROWS];
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        words[i] = all[rows[i]];
        least = MIN(least, known_or(words[i], UINT64_MAX));
        most = MAX(most, known_or(words[i], 0));
    }
    uint64_t spread = least > most ? 0 : most - least;
    uint8_t width = spread >> 55 ? 8 : (uint8_t)((71 - __builtin_clzll(spread + 1)) / 8);
    uint64_t base = least - 1;
    text_add_bytes(packed, &width, 1);
    text_add_bytes(packed, &base, sizeof base);
    vec_reserve(packed, packed->count + (count + 1) * sizeof *words);
    char *out = packed->items + packed->count;
    for (size_t i = 0; i < count; i++) {
        uint64_t code = htole64(width == 8 ? words[i] : words[i] == UNKNOWN ? 0 : words[i] - base);
        memcpy(out + i * width, &code, sizeof code);
    }
    packed->count += count * width;
}

void unpack_block(struct text *block, size_t rows, size_t columns, uint64_t *words)
{
    text_add_bytes(block, &(uint64_t){0}, sizeof(uint64_t)); /* each code is read as a whole word */
    const char *in = block->items;
    for (size_t column = 0; column < columns; column++, words += BLOCK_ROWS) {
        size_t width = (uint8_t)*in++;
        uint64_t base;
        memcpy(&base, in, sizeof base);
        in += sizeof base;
        uint64_t mask = UINT64_MAX >> (64 - 8 * width);
        for (size_t i = 0; i < rows; i++, in += width) {
            uint64_t code;
            memcpy(&code, in, sizeof code);
            code = le64toh(code) & mask;
            words[i] = width == 8 ? code : code ? code + base : UNKNOWN;
        }
    }
}

static struct error *keep_run(struct collector *c, size_t rows)
{
    struct runs *runs = c->runs;
    AUTO_FREE uint32_t *sizes = xcalloc(rows / BLOCK_ROWS + 1, sizeof *sizes);
    c->packed.count = 0;
    for (size_t first = 0; first < rows; first += BLOCK_ROWS) {
        size_t start = c->packed.count;
        for (size_t column = 0; column < runs->plan->columns.count; column++)
            pack_column(&c->packed, c->words + column * c->capacity, c->order + first,
                        MIN(rows - first, BLOCK_ROWS));
        sizes[first / BLOCK_ROWS] = (uint32_t)(c->packed.count - start);
    }
    struct spilled spilled;
    TRY(spill_add(&runs->spill, &c->packed, &spilled));
    HOLD_LOCK(&runs->lock);
    vec_push(&runs->list, (struct run_of_rows){c->place++, rows, spilled.offset, sizes});
    sizes = NULL;
    return NULL;
}

static uint64_t first_key_code(const struct view_plan *plan, uint64_t word)
{
    struct sort_key key = *plan->order.items;
    return number_code(plan->columns.items[key.column]->type, word, -(uint64_t)key.descends);
}

static struct error *end_run(struct collector *c)
{
    const struct view_plan *plan = c->runs->plan;
    for (uint32_t row = 0; row < c->count; row++)
        c->order[row] = row;
    for (size_t i = plan->order.count; c->count && i--;)
        sort_by_key(c, plan->order.items[i]);
    size_t rows = MIN(c->count, c->runs->first_rows ?: SIZE_MAX);
    if (rows && rows == c->runs->first_rows &&
        plan->columns.items[plan->order.items->column]->type != COLUMN_TEXT) {
        c->has_cutoff = true;
        c->cutoff =
            first_key_code(plan, c->words[plan->order.items->column * c->capacity + c->order[rows - 1]]);
    }
    c->count = 0;
    if (c->slots)
        memset(c->slots, 0, (c->slot_mask + 1) * sizeof *c->slots);
    return rows ? keep_run(c, rows) : NULL;
}

/* The slot of an earlier row that is equal in these vectors, or else a free one. */
static uint32_t *find_slot(const struct collector *c, uint64_t *const *vectors, size_t count, size_t row)
{
    for (size_t at = c->codes[row];; at++) {
        uint32_t *slot = &c->slots[at & c->slot_mask];
        uint64_t differs = 0;
        for (size_t i = 0; *slot && i < count; i++)
            differs |= vectors[i][*slot - 1] ^ vectors[i][row];
        if (!differs)
            return slot;
    }
}

/* Closes up the rows from `first` on, without those that the run has already. */
static void drop_repeats(struct collector *c, size_t first)
{
    enum { LOOK_AHEAD = 8 };
    const struct view_plan *plan = c->runs->plan;
    uint64_t *repeats = plan->repeats ? c->words + (plan->repeats - 1) * c->capacity : NULL;
    uint64_t *vectors[MOST_VIEW_COLUMNS];
    size_t count = 0;
    size_t end = c->count;
    memset(c->codes + first, 0, (end - first) * sizeof *c->codes);
    for (uint64_t *words = c->words; words < c->words + plan->columns.count * c->capacity;
         words += c->capacity) {
        for (size_t row = first; words != repeats && row < end; row++)
            c->codes[row] = hash_mix(c->codes[row], words[row]);
        vectors[count] = words;
        count += words != repeats;
    }
    size_t kept = first;
    for (size_t row = first; row < end; row++) {
        __builtin_prefetch(&c->slots[c->codes[MIN(row + LOOK_AHEAD, end - 1)] & c->slot_mask]);
        uint32_t *slot = find_slot(c, vectors, count, row);
        if (*slot && repeats)
            repeats[*slot - 1]++;
        if (*slot)
            continue;
        for (size_t i = 0; i < count; i++)
            vectors[i][kept] = vectors[i][row];
        *slot = (uint32_t)++kept;
    }
    c->count = kept;
}

static void add_batch(struct collector *c, struct view_reader *reader)
{
    const struct view_plan *plan = c->runs->plan;
    struct batch *batch = &reader->batch;
    if (c->has_cutoff) {
        view_reader_column(reader, plan->order.items->column, batch, reader->words);
        batch_keep(row, batch, reader->rows, first_key_code(plan, reader->words[row]) <= c->cutoff);
    }
    for (size_t column = 0; batch->count && column < plan->columns.count; column++) {
        uint64_t *into = c->words + column * c->capacity + c->count;
        view_reader_column(reader, column, batch, reader->words);
        batch_each (row, batch)
            *into++ = reader->words[row];
    }
    c->count += batch->count;
    if (plan->drops_repeats)
        drop_repeats(c, c->count - batch->count);
}

struct error *collect_runs(struct collector *c, struct view_reader *reader, uint32_t place)
{
    c->place = (uint64_t)place << 32;
    for (;;) {
        TRY(view_reader_next(reader));
        if (!reader->batch.count)
            return end_run(c);
        add_batch(c, reader);
        if (c->count + BATCH_ROWS > c->capacity ||
            (c->runs->first_rows && c->count >= 2 * c->runs->first_rows))
            TRY(end_run(c));
    }
}

void runs_init(struct runs *runs, const struct view_plan *plan, struct texts *texts, size_t first_rows)
{
    *runs = (struct runs){plan, texts, first_rows, .spill.budget = SPILL_BYTES};
}

void runs_free(struct runs *runs)
{
    vec_each (run, &runs->list)
        free(run->block_sizes);
    vec_free(&runs->list);
    spill_free(&runs->spill);
}
