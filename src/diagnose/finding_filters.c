/* The filters by which other reports, and the page, come near a finding's own samples. See findings.h. */
#include "diagnose/findings.h"

/* A value that leaves out more of a finding than this is no filter for it. */
#define MOST_LEFT_OUT 0.1
enum { MOST_LOOKED_AT = 2000 };

typedef uint64_t key_of_sample(const struct evidence *evidence, const struct observation *sample);

static uint64_t symbol_key(const struct evidence *evidence, const struct observation *sample)
{
    const struct tables *tables = evidence->tables;
    return known_or(pooled_word(name_at(tables, vec_at(&tables->sources, sample->touch.code)->symbol)), 0);
}

static uint64_t dso_key(const struct evidence *evidence, const struct observation *sample)
{
    return known_or(pooled_word(binary_of_code(evidence->tables, sample->touch.code)->dso), 0);
}

static uint64_t field_key(const struct evidence *evidence, const struct observation *sample)
{
    return datum_of(evidence->tables, sample->touch).source ? data_key(evidence, sample) : 0;
}

static uint64_t type_key(const struct evidence *evidence, const struct observation *sample)
{
    return known_or(pooled_word(datum_of(evidence->tables, sample->touch).type->name), 0);
}

/* The text that nearly all have, or NULL. */
static const char *common_text(const struct evidence *evidence, const struct picks *picks, key_of_sample *key)
{
    const struct observation *heaviest = heaviest_by(evidence, picks, key);
    uint64_t word = heaviest ? key(evidence, heaviest) : 0;
    double left_out = 0;
    pick_each (sample, picks)
        left_out += key(evidence, sample) == word ? 0 : sample->weight;
    return word && left_out <= MOST_LEFT_OUT * weight_of_picks(picks)
               ? word_text(evidence->tables->texts, word, NULL)
               : NULL;
}

void choose_filters(struct finding *finding, const struct evidence *evidence)
{
    AUTO_VEC struct picks some = {0};
    for (size_t i = 0; i < finding->claimed.count; i += finding->claimed.count / MOST_LOOKED_AT + 1)
        vec_push(&some, finding->claimed.items[i]);
    vec_free(&finding->claimed);
    const char *symbol = finding->filters.symbol = common_text(evidence, &some, symbol_key);
    finding->filters.field = common_text(evidence, &some, field_key);
    finding->filters.type = finding->filters.field ? NULL : common_text(evidence, &some, type_key);
    bool has_data = finding->filters.field || finding->filters.type;
    finding->filters.dso = symbol || !has_data ? common_text(evidence, &some, dso_key) : NULL;
    /* Its samples lie in what the user's function called, or in where that was inlined. */
    finding->filters.frame =
        (symbol || !has_data) && symbol != finding->own.symbol ? finding->own.symbol : NULL;
}
