/*
 * grouping.h shows how a key is laid out. One more half follows the classes if a key is an address: the
 * number of its address space, so that two processes' private addresses make two groups.
 */
#include "query/engine/group_keys.h"

#include "base/parse.h"

enum { DEFAULT_BUCKETS = 20 };

_Static_assert(MAX_GROUPING_KEYS + 1 <= MAX_KEY_WORDS, "each key may take a word, and their space one more");

/* An agreed value is stored so that the zeros of a new state mean "none yet". No text or number has this
 * word. */
#define NONE_YET (UNKNOWN + 2)

uint64_t choose_bucket(const struct question *question, uint64_t duration, uint64_t wanted)
{
    uint64_t length = 1000;
    for (int step = 0; duration / length >= wanted && length < INT64_MAX / 4; step++)
        length = step % 3 == 1 ? length / 2 * 5 : length * 2; /* 1, 2, 5, 10 */
    return question->bucket ?: length;
}

static void lay_out_halves(struct grouping *grouping)
{
    for (size_t field = 0; field < STORED_FIELDS; field++) {
        struct key_half *half = &grouping->halves[grouping->half_count];
        *half = (struct key_half){.field = field, .map = &half->classes.of_id};
        classes_init(&half->classes, &grouping->keys, field, false);
        if (!half->classes.count)
            continue;
        for (size_t i = 0; i < half->classes.count; i++)
            grouping->places_of_keys[half->classes.indexes[i]] =
                (struct key_place){IN_CLASS, grouping->half_count, i};
        if (field == FIELD(code))
            grouping->code_half = grouping->half_count;
        if (field == FIELD(code) && grouping->instead_of_code)
            *half = (struct key_half){.field = FIELD(stack), .map = grouping->instead_of_code};
        grouping->fields |= FIELD_BIT(half->field);
        grouping->half_count++;
    }
}

static void carry(struct grouping *grouping, size_t key, enum carry_rule rule)
{
    grouping->places_of_keys[key].kind = IN_STATE;
    grouping->places_of_keys[key].index = grouping->carried_count;
    grouping->carried[grouping->carried_count++] =
        (struct carried){key, rule, grouping->tally.state_size / sizeof(uint64_t)};
    grouping->tally.state_size += (rule == CARRY_AGREED ? 1 : 2) * sizeof(uint64_t);
}

struct error *lay_out_keys(struct grouping *grouping)
{
    const struct key_list *keys = &grouping->keys;
    uint64_t duration = 0;
    vec_each (recording, &grouping->selection->recordings)
        duration = MAX(duration, recording->row->last_time - recording->row->first_time);
    grouping->bucket = choose_bucket(grouping->selection->question, duration, DEFAULT_BUCKETS);
    for (size_t i = 0; i < keys->count; i++)
        grouping->has_space |= keys->items[i].column->key_kind == KEY_BLOCK && !grouping->across_runs;
    /* Processes may map shared memory at different addresses. The key is then an offset in that memory, and
     * the address that is shown is the first that was seen. */
    bool shifts = false;
    vec_each (recording, &grouping->selection->recordings)
        TRY(grouping->has_space ? find_shifted_areas(recording->dataset, &shifts) : NULL);
    lay_out_halves(grouping);
    grouping->fields |= grouping->has_space ? PLACE_FIELDS : 0;
    grouping->tally.key_words = (grouping->half_count + grouping->has_space + 1) / 2;
    for (size_t i = 0; i < keys->count; i++) {
        const struct used_key *key = &keys->items[i];
        if (is_looked_up(key->column) && !key->is_companion)
            continue;
        grouping->cursors[i].column = key->column;
        grouping->fields |= fields_for_column(key->column);
        if (key->is_companion)
            carry(grouping, i, ends_with(key->column->name, "comm") ? CARRY_LAST : CARRY_AGREED);
        else
            grouping->places_of_keys[i] = (struct key_place){IN_WORD, 0, grouping->tally.key_words++};

        grouping->tally.has_runs |= keys->count == 1 && key->column->key_kind >= KEY_TIME;
        if (key->column->key_kind == KEY_BLOCK && shifts)
            carry(grouping, i, CARRY_FIRST);
    }
    return NULL;
}

struct error *begin_keys(struct grouping *grouping, struct dataset *dataset)
{
    size_t counts[2] = {1, 1};
    for (size_t i = 0; i < grouping->half_count; i++) {
        struct key_half *half = &grouping->halves[i];
        if (half->classes.count)
            TRY(classes_begin(&half->classes, dataset));
        uint32_t highest = 0;
        for (size_t id = 0; id < half->map->count; id++) {
            uint32_t class = half->classes.count ? class_of(&half->classes, id) : half->map->items[id];
            highest = MAX(highest, class);
        }
        counts[i % 2] = (size_t)highest + 1;
    }
    for (size_t i = 0; i < grouping->keys.count; i++)
        TRY(grouping->cursors[i].column ? column_prepare(&grouping->cursors[i], dataset) : NULL);
    TRY(grouping->has_space ? places_begin(&grouping->places, dataset) : NULL);
    grouping->first_time = dataset->tables.recording->first_time;
    tally_expect(&grouping->tally, grouping->half_count ? counts[0] : 0, counts[1]);
    return NULL;
}

/* A half starts its word, or joins the one before it. */
static void compute_half(const struct grouping *grouping, size_t index, const struct batch *batch,
                         uint64_t *keys)
{
    const struct id_map map = *grouping->halves[index].map;
    const uint64_t *ids = batch->fields[grouping->halves[index].field];
    size_t stride = grouping->tally.key_words;
    uint64_t *words = keys + index / 2;
    if (index % 2)
        batch_each (row, batch)
            words[row * stride] |= (uint64_t)*vec_at(&map, ids[row]) << 32;
    else
        batch_each (row, batch)
            words[row * stride] = *vec_at(&map, ids[row]);
}

static void compute_places(const struct grouping *grouping, size_t word, const struct batch *batch,
                           uint64_t *keys, const uint64_t *addresses)
{
    size_t stride = grouping->tally.key_words;
    size_t half = grouping->half_count;
    batch_each (row, batch) {
        bool known = addresses[row] != UNKNOWN;
        struct place place = place_of(&grouping->places, batch, row, addresses[row]);
        uint64_t *with_space = &keys[row * stride + half / 2];
        uint64_t space = known ? place.space : 0;
        *with_space = half % 2 ? (uint32_t)*with_space | space << 32 : space;
        keys[row * stride + word] = known_if(known, place.offset);
    }
}

/* Samples come nearly in the order of time, so few need a division. */
static void compute_buckets(const struct grouping *grouping, uint64_t origin, const struct batch *batch,
                            uint64_t *keys, const uint64_t *times)
{
    size_t stride = grouping->tally.key_words;
    uint64_t first = grouping->first_time;
    uint64_t length = grouping->bucket;
    uint64_t start = 0;
    batch_each (row, batch) {
        uint64_t since = times[row] - first;
        if (__builtin_expect(since < start || since - start >= length, 0))
            start = since / length * length;
        keys[row * stride] = known_if(times[row] != UNKNOWN, origin + start);
    }
}

static void compute_word(const struct grouping *grouping, size_t key, const struct batch *batch,
                         uint64_t *keys, uint64_t *values)
{
    enum key_kind kind = grouping->keys.items[key].column->key_kind;
    size_t stride = grouping->tally.key_words;
    size_t word = grouping->places_of_keys[key].word;
    column_read(&grouping->cursors[key], batch, values);
    uint64_t origin = kind == KEY_TIME && !grouping->across_runs ? grouping->first_time : 0;
    if (kind == KEY_BLOCK && grouping->has_space)
        compute_places(grouping, word, batch, keys, values);
    else if (kind >= KEY_TIME)
        compute_buckets(grouping, origin, batch, keys + word, values);
    else
        batch_each (row, batch)
            keys[row * stride + word] = values[row];
}

void compute_keys(const struct grouping *grouping, const struct batch *batch, uint64_t *keys,
                  uint64_t *scratch)
{
    for (size_t i = 0; i < grouping->half_count; i++)
        compute_half(grouping, i, batch, keys);
    for (size_t i = 0; i < grouping->keys.count; i++)
        if (grouping->cursors[i].column && !grouping->keys.items[i].is_companion)
            compute_word(grouping, i, batch, keys, scratch);
}

static inline void agree(uint64_t *state, uint64_t value)
{
    if (*state != (value ^ NONE_YET))
        *state = (*state ? UNKNOWN : value) ^ NONE_YET;
}

/* The state is a rank and the value that has the highest. */
static inline void outrank(uint64_t *state, uint64_t rank, uint64_t value)
{
    if (rank > state[0]) {
        state[0] = rank;
        state[1] = value;
    }
}

void carry_values(const struct carried *carried, void *const *states, const struct batch *batch,
                  const uint64_t *values)
{
    size_t at = carried->at;
    uint64_t flip = carried->rule == CARRY_FIRST ? UINT64_MAX : 0;
    uint64_t position = batch->position;
    if (carried->rule == CARRY_AGREED)
        batch_each (row, batch)
            agree((uint64_t *)*states++ + at, values[row]);
    else
        batch_each (row, batch)
            outrank((uint64_t *)*states++ + at, values[row] == UNKNOWN ? 0 : (position + row) ^ flip,
                    values[row]);
}

void merge_carried(const struct carried *carried, uint64_t *into, const uint64_t *from)
{
    if (carried->rule != CARRY_AGREED)
        outrank(into + carried->at, from[carried->at], from[carried->at + 1]);
    else if (from[carried->at])
        agree(into + carried->at, from[carried->at] ^ NONE_YET);
}

uint64_t grouping_word(const struct grouping *grouping, uint32_t group, size_t key)
{
    const struct key_place *place = &grouping->places_of_keys[key];
    const uint64_t *words = tally_key(&grouping->tally, group);
    if (place->kind == IN_WORD)
        return words[place->word];
    if (place->kind == IN_CLASS)
        return class_word(&grouping->halves[place->index].classes, half_of_key(words, place->index),
                          place->word);
    const struct carried *carried = &grouping->carried[place->index];
    const uint64_t *state = words + grouping->tally.key_words + carried->at;
    return known_if(state[0], carried->rule == CARRY_AGREED ? state[0] ^ NONE_YET : state[1]);
}

uint32_t grouping_instead_of_code(const struct grouping *grouping, uint32_t group)
{
    return half_of_key(tally_key(&grouping->tally, group), grouping->code_half);
}

uint32_t grouping_of_frame(struct grouping *grouping, const struct grouping *by_stack, uint32_t sampled,
                           uint32_t code)
{
    uint64_t key[MAX_KEY_WORDS];
    const uint64_t *sampled_key = tally_key(&by_stack->tally, sampled);
    for (size_t i = 0; i < grouping->tally.key_words; i++)
        key[i] = sampled_key[i];
    size_t half = grouping->code_half;
    key[half / 2] ^= (uint64_t)(half_of_key(sampled_key, half) ^ grouping_class_of_code(grouping, code))
                     << half % 2 * 32;
    uint32_t group = tally_group(&grouping->tally, key);
    uint64_t *state = grouping_state(grouping, group);
    for (size_t i = 0; i < grouping->carried_count; i++) {
        const struct carried *carried = &grouping->carried[i];
        const struct column_cursor *cursor = &grouping->cursors[carried->key];
        if (is_key_of_code(cursor->column))
            agree(state + carried->at, *vec_at(&cursor->by_id, code));
        else
            merge_carried(&(struct carried){.rule = carried->rule}, state + carried->at,
                          (const uint64_t *)grouping_state(by_stack, sampled) + by_stack->carried[i].at);
    }
    return group;
}
