/* Reads sorted runs side by side, as one sorted list. See runs.h. */
#include "query/sql/runs.h"

struct run_cursor {
    struct run_of_rows left; /* the blocks that are not yet unpacked */
    uint64_t *words;         /* of the block at hand */
    size_t at, count;
};

static uint64_t word_in(const struct run_cursor *cursor, size_t column, size_t row)
{
    return cursor->words[column * BLOCK_ROWS + row];
}

static int compare_words(const struct runs *runs, size_t column, uint64_t a, uint64_t b)
{
    enum column_type type = runs->plan->columns.items[column]->type;
    if (a == UNKNOWN || b == UNKNOWN)
        return COMPARE(a != UNKNOWN, b != UNKNOWN);
    return type == COLUMN_TEXT ? compare_text_words(runs->texts, a, b)
                               : COMPARE(ordered_number(type, a), ordered_number(type, b));
}

static bool goes_before(const struct runs *runs, const struct run_cursor *a, const struct run_cursor *b)
{
    vec_each (key, &runs->plan->order) {
        uint64_t x = word_in(a, key->column, a->at);
        uint64_t y = word_in(b, key->column, b->at);
        int order = x == y ? 0 : compare_words(runs, key->column, x, y);
        if (order)
            return key->descends ? order > 0 : order < 0;
    }
    return a->left.place < b->left.place;
}

static void sift_down(struct merging *merging, size_t at)
{
    struct run_cursor **heap = merging->heap.items;
    for (size_t child; (child = 2 * at + 1) < merging->heap.count; at = child) {
        child += child + 1 < merging->heap.count && goes_before(merging->runs, heap[child + 1], heap[child]);
        if (!goes_before(merging->runs, heap[child], heap[at]))
            return;
        struct run_cursor *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

static struct error *read_block(struct merging *merging, struct run_cursor *cursor)
{
    struct spilled place = {cursor->left.offset, *cursor->left.block_sizes++};
    TRY(spill_read(&merging->runs->spill, place, &merging->block));
    cursor->at = 0;
    cursor->count = MIN(cursor->left.rows, BLOCK_ROWS);
    cursor->left.rows -= cursor->count;
    cursor->left.offset += place.size;
    unpack_block(&merging->block, cursor->count, merging->runs->plan->columns.count, cursor->words);
    return NULL;
}

struct error *merging_start(struct merging *merging, struct runs *runs)
{
    merging->runs = runs;
    vec_extend(&merging->cursors, runs->list.count);
    for (size_t i = 0; i < runs->list.count; i++) {
        struct run_cursor *cursor = &merging->cursors.items[i];
        cursor->left = runs->list.items[i];
        cursor->words = xmalloc(runs->plan->columns.count * BLOCK_ROWS * sizeof *cursor->words);
        TRY(read_block(merging, cursor));
        vec_push(&merging->heap, cursor);
    }
    for (size_t i = merging->heap.count / 2; i--;)
        sift_down(merging, i);
    return NULL;
}

/* How many of the cursor's next rows have the same keys. With few groups, nearly all rows skip the heap so.
 */
static size_t count_equal_rows(const struct view_plan *plan, const struct run_cursor *cursor, size_t most)
{
    size_t count = MIN(cursor->count - cursor->at, most);
    vec_each (key, &plan->order) {
        const uint64_t *words = cursor->words + key->column * BLOCK_ROWS + cursor->at;
        size_t equal = 1;
        while (equal < count && words[equal] == words[0])
            equal++;
        count = equal;
    }
    return count;
}

struct error *merge_rows(struct merging *merging, size_t most, struct view_window *window)
{
    const struct view_plan *plan = merging->runs->plan;
    for (window->count = 0; window->count < most && merging->heap.count;) {
        struct run_cursor *cursor = merging->heap.items[0];
        size_t rows = count_equal_rows(plan, cursor, most - window->count);
        for (size_t column = 0; column < plan->columns.count; column++)
            for (size_t i = 0; i < rows; i++)
                window->columns[column].words[window->count + i] = word_in(cursor, column, cursor->at + i);
        window->count += rows;
        cursor->at += rows;
        if (cursor->at == cursor->count && cursor->left.rows)
            TRY(read_block(merging, cursor));
        else if (cursor->at == cursor->count)
            merging->heap.items[0] = merging->heap.items[--merging->heap.count];
        sift_down(merging, 0);
    }
    return NULL;
}

void merging_free(struct merging *merging)
{
    vec_each (cursor, &merging->cursors)
        free(cursor->words);
    vec_free(&merging->cursors);
    vec_free(&merging->heap);
    vec_free(&merging->block);
}
