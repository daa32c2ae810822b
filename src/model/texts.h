/*
 * Text as words, so that the engine compares and groups integers only.
 *
 * A plain text's word is its id in a pool. Some names come by the million and differ only in a number, such
 * as `server+0x1f40` or `slots[731].count`. Their word is a pattern and the number, and the name is spelled
 * out only for a row that is printed. UNKNOWN is NULL.
 */
#pragma once

#include "base/parallel.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "model/recording.h"

/* All zeros is empty. */
struct texts {
    struct string_pool pool;
    struct interner patterns;
    pthread_mutex_t lock; /* for those who add texts while a scan runs */
};

/* The word of a text that is in the pool already, as all loaded text is. NULL is allowed. */
static inline uint64_t pooled_word(const char *pooled)
{
    return pooled ? string_pool_id_of(pooled) : UNKNOWN;
}

/* NULL is allowed. */
uint64_t text_word(struct texts *texts, const char *text);

enum numeral { NUMERAL_DECIMAL, NUMERAL_OFFSET /* as +0x1f */ };

/* Text with a place for a number. `before` and `after` are words of plain texts, or 0. */
uint32_t text_pattern(struct texts *texts, uint64_t before, enum numeral numeral, uint64_t after);
uint64_t pattern_word(struct texts *texts, uint32_t pattern, uint64_t number);

/* The word with 0 for its number; 0 for a plain text. */
uint64_t pattern_of_word(uint64_t word);

static inline bool is_plain_word(uint64_t word)
{
    return word <= UINT32_MAX;
}

/* NULL for UNKNOWN. A plain text lasts as long as the pool; another, until `scratch` changes. */
const char *word_text(const struct texts *texts, uint64_t word, struct text *scratch);
/* As strcmp() would order them, but NULL last. */
int compare_text_words(const struct texts *texts, uint64_t a, uint64_t b);
void texts_free(struct texts *texts);
