#include "query/mismatches.h"

#include <math.h>

/* A smaller difference in the share of samples that have a key may well be the change that the user looks
 * for. */
#define SUSPECT_DIFFERENCE 0.5
#define SUSPECT_DIFFERENCE_FROM_NONE 0.05

static void compare_coverage(const struct comparison *c, const char *const sides[2], size_t key)
{
    double known[2] = {0};
    double all[2] = {0};
    tally_each (group, &c->grouping.tally) {
        const struct compared_row *row = grouping_state(&c->grouping, group);
        for (unsigned side = OLD; side <= NEW; side++) {
            all[side] += (double)row->sides[side].samples;
            known[side] +=
                grouping_word(&c->grouping, group, key) != UNKNOWN ? (double)row->sides[side].samples : 0;
        }
    }
    if (all[OLD] <= 0 || all[NEW] <= 0)
        return;
    double shares[] = {known[OLD] / all[OLD], known[NEW] / all[NEW]};
    bool both_have = known[OLD] > 0 && known[NEW] > 0;
    if (fabs(shares[OLD] - shares[NEW]) > (both_have ? SUSPECT_DIFFERENCE : SUSPECT_DIFFERENCE_FROM_NONE))
        monitor_warning(c->selection.request->monitor,
                        "%s is known for %.0f%% of %s and %.0f%% of %s, which shows as a change. `perfdb "
                        "info` tells what "
                        "each import lacked.",
                        c->grouping.keys.items[key].column->name, 100 * shares[OLD], sides[OLD],
                        100 * shares[NEW], sides[NEW]);
}

/* The rows of one key's value, on both sides. */
struct path_use {
    uint64_t path, samples[2];
};

static void sum_paths(const struct comparison *c, size_t key, struct interner *uses)
{
    tally_each (group, &c->grouping.tally) {
        const struct compared_row *row = grouping_state(&c->grouping, group);
        uint64_t path = grouping_word(&c->grouping, group, key);
        struct path_use *use = path == UNKNOWN ? NULL : intern_item(uses, struct path_use, &path, NULL);
        for (unsigned side = OLD; use && side <= NEW; side++)
            use->samples[side] += row->sides[side].samples;
    }
}

/* Paths with one last part, each of which only one side has. */
struct namesakes {
    const struct path_use *of_side[2];
};

static uint64_t samples_of(struct namesakes pair)
{
    return pair.of_side[OLD] && pair.of_side[NEW]
               ? MIN(pair.of_side[OLD]->samples[OLD], pair.of_side[NEW]->samples[NEW])
               : 0;
}

/* Tells of the most sampled binary or file that lies in another folder on each side. */
static void compare_folders(const struct comparison *c, const char *const sides[2], size_t key)
{
    const struct texts *texts = &c->selection.request->session->texts;
    CLEANUP(interner_free) struct interner uses = {0};
    CLEANUP(string_pool_free) struct string_pool names = {0};
    AUTO_VEC VEC(struct namesakes) by_name = {0};
    AUTO_TEXT old = {0};
    AUTO_TEXT new = {0};
    struct namesakes worst = {0};
    sum_paths(c, key, &uses);
    for (uint32_t id = 1; id <= uses.count; id++) {
        const struct path_use *use = interned(&uses, struct path_use, id);
        if (use->samples[OLD] && use->samples[NEW])
            continue;
        uint32_t name = string_pool_id(&names, base_name(word_text(texts, use->path, &old)));
        vec_extend(&by_name, (size_t)name + 1);
        by_name.items[name].of_side[use->samples[OLD] ? OLD : NEW] = use;
        worst = samples_of(by_name.items[name]) > samples_of(worst) ? by_name.items[name] : worst;
    }
    if (worst.of_side[OLD] && worst.of_side[NEW])
        monitor_warning(
            c->selection.request->monitor,
            "%s in %s and %s in %s differ in their folder, so their rows do not match. Build and run both in "
            "one place, or use --by symbol.",
            word_text(texts, worst.of_side[OLD]->path, &old), sides[OLD],
            word_text(texts, worst.of_side[NEW]->path, &new), sides[NEW]);
}

struct named_shape {
    uint64_t shape;
    const char *name;
};

/* Which of two types of one name gets the number depends on what a recording sampled. */
static struct error *compare_types(const struct selection *pair)
{
    CLEANUP(interner_free) struct interner shapes = {0};
    vec_each (recording, &pair->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_TYPES)));
        vec_each (type, &recording->dataset->tables.types) {
            struct named_shape *first = intern_item(&shapes, struct named_shape, &type->shape, NULL);
            first->name = first->name ? first->name : type->name;
            if (!type->name || type->name == first->name)
                continue;
            monitor_warning(pair->request->monitor,
                            "several types share a name, and the one that is %s elsewhere is %s in %s, so "
                            "its rows do not "
                            "match. Use --by symbol or --by alloc_site.",
                            first->name, type->name, recording->row->name);
            return NULL;
        }
    }
    return NULL;
}

struct error *warn_of_mismatches(const struct comparison *comparison, const char *const sides[2])
{
    bool names_types = false;
    const struct key_list *keys = &comparison->grouping.keys;
    for (size_t i = 0; i < keys->count; i++) {
        const char *name = keys->items[i].column->name;
        if (keys->items[i].is_companion)
            continue;
        if (strcmp(name, "file") != 0 || keys_find(keys, "line") < 0) /* one warning does for both */
            compare_coverage(comparison, sides, i);
        if (has_word("dso file data_mapping", name))
            compare_folders(comparison, sides, i);
        names_types |= has_word("data_type data_member data_field", name);
    }
    return names_types ? compare_types(&comparison->selection) : NULL;
}
