/* The keys that a report groups by, as a user listed them, and how their values are compared and shown. */
#pragma once

#include "query/result.h"

enum { MAX_GROUPING_KEYS = 10, MAX_KEYS = 2 * MAX_GROUPING_KEYS };

struct used_key {
    const struct column_info *column;
    /* It parts no groups, and is shown where a whole group agrees on it; a thread's name, as it was last. */
    bool is_companion;
};

/* All zeros has no keys.  */
struct key_list {
    struct used_key items[MAX_KEYS];
    size_t count;
    enum view view; /* whose columns are preferred; see find_key() */
};

/* Adds the keys of a list such as "symbol,level". One that is there already is not added again. */
MUST_USE struct error *keys_add(struct key_list *keys, const char *list);
/* The same for the question's --by, or for `otherwise` if it has none. Refuses a --bucket that no key uses.
 */
MUST_USE struct error *keys_add_asked(struct key_list *keys, const struct question *question,
                                      const char *otherwise);
/* Its member is a struct key_names. */
option_reader read_key_names;
/* The index of a key, or -1. */
int keys_find(const struct key_list *keys, const char *name);
/* Whether a key depends on the sampled code alone, so that a caller or a branch has a value for it too. */
static inline bool is_key_of_code(const struct column_info *key)
{
    return key->fields == NEEDS(code);
}
/* Whether the first key is of time, so that a table reads best in that order. */
bool keys_make_timeline(const struct key_list *keys);

/* NULL sorts last. */
int key_compare(const struct used_key *key, const struct texts *texts, uint64_t a, uint64_t b);
struct column key_column(const struct used_key *key);
void keys_add_columns(const struct key_list *keys, struct result *result);
void key_add_value(const struct used_key *key, uint64_t word, struct result *result);

/*
 * The distinct combinations of some looked-up keys' values, which all refer to one table. Each is a class,
 * with an id that holds across recordings. So any number of keys on, say, the code cost a sample one look-up.
 */
struct classes {
    const struct key_list *keys;
    size_t indexes[MAX_KEYS], count; /* of its keys, with the companions last */
    size_t parting;                  /* how many are no companions */
    bool falls_back;
    struct interner combinations;
    struct id_map of_id; /* in the recording at hand; 0: not worked out yet */
    const struct tables *tables;
};

/* Takes the keys on one field, and their companions if asked. `classes` starts as zeros. */
void classes_init(struct classes *classes, const struct key_list *keys, size_t field, bool with_companions);
MUST_USE struct error *classes_begin(struct classes *classes, struct dataset *dataset);
uint32_t class_of_new_id(struct classes *classes, uint64_t id);

/* It may add a text, so no scan may be running. */
static inline uint32_t class_of(struct classes *classes, uint64_t id)
{
    uint32_t known = id_map_get(&classes->of_id, id);
    return known ? known : class_of_new_id(classes, id);
}

/* The value of one of its own keys, by the order of `indexes`. */
uint64_t class_word(const struct classes *classes, uint32_t class, size_t index);
/* These three are for classes that have all keys of the list. */
uint64_t class_value(const struct classes *classes, uint32_t class, size_t key);
int classes_compare(const struct classes *classes, const struct texts *texts, uint32_t a, uint32_t b);
void class_add_values(const struct classes *classes, uint32_t class, struct result *result);
void classes_free(struct classes *classes);
