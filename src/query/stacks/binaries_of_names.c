/* Which binary a node of a call tree lies in. See call_tree.h. */
#include "query/stacks/call_tree.h"

struct named_binary {
    uint64_t key;
    const char *dso;
};

/* Code without a name goes by its binary and its offset, of which only the first part tells here. */
static uint64_t key_of(uint64_t word)
{
    return pattern_of_word(word) ?: word;
}

struct error *find_binaries_of_names(struct binaries_of_names *binaries, const struct selection *selection)
{
    vec_each (recording, &selection->recordings) {
        const struct tables *tables = &recording->dataset->tables;
        TRY(dataset_load(recording->dataset, CODE_TABLES));
        for (size_t code = 1; code < tables->code.count; code++) {
            bool is_new;
            struct named_binary *known = intern_item(&binaries->by_word, struct named_binary,
                                                     &(uint64_t){key_of(code_label(tables, code))}, &is_new);
            const char *dso = binary_of_code(tables, code)->dso;
            known->dso = is_new || known->dso == dso ? dso : NULL;
        }
    }
    return NULL;
}

const char *binary_of_name(const struct binaries_of_names *binaries, uint64_t word)
{
    uint32_t id = intern_find(&binaries->by_word, struct named_binary, &(uint64_t){key_of(word)});
    return id ? interned(&binaries->by_word, struct named_binary, id)->dso : NULL;
}

void binaries_of_names_free(struct binaries_of_names *binaries)
{
    interner_free(&binaries->by_word);
}
