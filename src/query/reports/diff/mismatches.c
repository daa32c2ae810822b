#include "query/reports/diff/mismatches.h"

#include <math.h>

/* A smaller difference in the share of samples that have a key may well be the change that the user looks
 * for. */
#define SUSPECT_DIFFERENCE 0.5
#define SUSPECT_DIFFERENCE_FROM_NONE 0.05

/* A side's first run stands for the others. */
static const struct tables *tables_of_side(const struct comparison *c, unsigned side)
{
    return &c->selection.recordings.items[side ? c->runs[OLD] : 0].dataset->tables;
}

/* What a recording had for naming data. */
struct means {
    uint64_t typed, named; /* binaries with DWARF, and with symbols */
    bool has_addresses, has_exact_ips, has_whole_logs;
};

static struct means means_of(const struct tables *tables)
{
    enum { RANK_OF_SYMBOLS = 2, RANK_OF_TYPES = 3 };
    struct means means = {.has_whole_logs = tables->origins.count > 1};
    vec_each (binary, &tables->binaries) {
        means.typed += binary->dso && binary->symbols_rank >= RANK_OF_TYPES && !binary->problem;
        means.named += binary->dso && binary->symbols_rank >= RANK_OF_SYMBOLS;
    }
    vec_each (event, &tables->events) {
        means.has_addresses |= event->name && event->address_samples;
        means.has_exact_ips |= event->name && event->precise_ip;
    }
    vec_each (problem, &tables->diagnostics)
        means.has_whole_logs &= !problem->code || !starts_with(problem->code, "allocations_");
    return means;
}

/* Data may well lose its name by the very change that is measured, as when a contended variable goes. */
static bool lacks_means(const struct comparison *c, unsigned side)
{
    struct means own = means_of(tables_of_side(c, side));
    struct means other = means_of(tables_of_side(c, !side));
    return own.typed < other.typed || own.named < other.named || own.has_addresses < other.has_addresses ||
           own.has_exact_ips < other.has_exact_ips || own.has_whole_logs < other.has_whole_logs;
}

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
    const char *name = c->grouping.keys.items[key].column->name;
    bool is_of_data = starts_with(name, "data_") || starts_with(name, "type_") || starts_with(name, "alloc");
    if (is_of_data && !lacks_means(c, shares[NEW] < shares[OLD] ? NEW : OLD))
        return;
    if (fabs(shares[OLD] - shares[NEW]) > (both_have ? SUSPECT_DIFFERENCE : SUSPECT_DIFFERENCE_FROM_NONE))
        monitor_tell(c->selection.question->monitor,
                     WARNING("key_on_one_side", NAMED("key", name), COUNTED("old_share", shares[OLD]),
                             COUNTED("new_share", shares[NEW])),
                     "%s is known for %.0f%% of %s and %.0f%% of %s, which shows as a change. `perfdb "
                     "info` tells what "
                     "each import lacked.",
                     name, 100 * shares[OLD], sides[OLD], 100 * shares[NEW], sides[NEW]);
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

/* Both are pooled. */
struct file_function {
    const char *file, *function;
};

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

/* Adds each file of a recording with each function that has code in it. */
static void list_functions_of_files(const struct tables *tables, struct interner *pairs)
{
    for (size_t code = 0; code < tables->sources.count; code++) {
        const struct source_row *source = &tables->sources.items[code];
        size_t first;
        uint32_t symbol =
            inlines_of_code(tables, code, &first) ? tables->inlines.items[first].symbol : source->symbol;
        const char *file = name_at(tables, source->file);
        if (file)
            intern(pairs, struct file_function, (&(struct file_function){file, name_at(tables, symbol)}),
                   NULL);
    }
}

/* Two files of one name, such as Rust's many alloc.rs, are one that moved only if they have a function in
 * common. */
static bool share_function(const struct interner functions[2], const char *old, const char *new)
{
    for (uint32_t id = 1; id <= functions[OLD].count; id++) {
        const struct file_function *pair = interned(&functions[OLD], struct file_function, id);
        if (pair->file == old && intern_find(&functions[NEW], struct file_function,
                                             (&(struct file_function){new, pair->function})))
            return true;
    }
    return false;
}

static void free_both(struct interner (*both)[2])
{
    interner_free(&(*both)[OLD]);
    interner_free(&(*both)[NEW]);
}

/* Tells of the most sampled binary or file that lies in another folder on each side. */
static void compare_folders(const struct comparison *c, const char *const sides[2], size_t key)
{
    const struct texts *texts = &c->selection.question->session->texts;
    CLEANUP(interner_free) struct interner uses = {0};
    CLEANUP(string_pool_free) struct string_pool names = {0};
    AUTO_VEC VEC(struct namesakes) by_name = {0};
    AUTO_TEXT old = {0};
    AUTO_TEXT new = {0};
    struct namesakes worst = {0};
    CLEANUP(free_both) struct interner functions[2] = {0};
    bool is_file = strcmp(c->grouping.keys.items[key].column->name, "file") == 0;
    for (unsigned side = OLD; is_file && side <= NEW; side++)
        list_functions_of_files(tables_of_side(c, side), &functions[side]);
    sum_paths(c, key, &uses);
    for (uint32_t id = 1; id <= uses.count; id++) {
        const struct path_use *use = interned(&uses, struct path_use, id);
        if (use->samples[OLD] && use->samples[NEW])
            continue;
        uint32_t name = string_pool_id(&names, base_name(word_text(texts, use->path, &old)));
        vec_extend(&by_name, (size_t)name + 1);
        by_name.items[name].of_side[use->samples[OLD] ? OLD : NEW] = use;
        struct namesakes pair = by_name.items[name];
        if (samples_of(pair) > samples_of(worst) &&
            (!is_file || share_function(functions, word_text(texts, pair.of_side[OLD]->path, &old),
                                        word_text(texts, pair.of_side[NEW]->path, &new))))
            worst = pair;
    }
    if (worst.of_side[OLD] && worst.of_side[NEW])
        monitor_tell(
            c->selection.question->monitor, WARNING("folders_differ"),
            "%s in %s and %s in %s differ in their folder, so their rows do not match. Build and run both in "
            "one place, or use --by symbol.",
            word_text(texts, worst.of_side[OLD]->path, &old), sides[OLD],
            word_text(texts, worst.of_side[NEW]->path, &new), sides[NEW]);
}

struct named_shape {
    uint64_t shape;
    const char *name;
};

/* An import keeps a type's number from other recordings, but one before format 3 did not. */
static struct error *compare_types(const struct selection *pair)
{
    CLEANUP(interner_free) struct interner shapes = {0};
    vec_each (recording, &pair->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_TYPES)));
        vec_each (type, &recording->dataset->tables.types) {
            struct named_shape *first = intern_item(&shapes, struct named_shape,
                                                    type->identity ? &type->identity : &type->shape, NULL);
            first->name = first->name ? first->name : type->name;
            if (!type->name || type->name == first->name)
                continue;
            monitor_tell(pair->question->monitor,
                         WARNING("type_numbers_differ", NAMED("type", type->name),
                                 NAMED("recording", recording->row->name)),
                         "several types share a name, and the one that is %s elsewhere is %s in %s, so "
                         "its rows do not "
                         "match. Run `perfdb symbolize -r all`, or use --by symbol.",
                         first->name, type->name, recording->row->name);
            return NULL;
        }
    }
    return NULL;
}

struct error *warn_of_mismatches(const struct comparison *comparison, const char *const sides[2])
{
    for (unsigned side = OLD; side <= NEW; side++)
        TRY(dataset_load(comparison->selection.recordings.items[side ? comparison->runs[OLD] : 0].dataset,
                         TABLE_BIT(TABLE_BINARIES) | TABLE_BIT(TABLE_ORIGINS) | TABLE_BIT(TABLE_DIAGNOSTICS) |
                             (keys_find(&comparison->grouping.keys, "file") < 0
                                  ? 0
                                  : CODE_TABLES | TABLE_BIT(TABLE_INLINES))));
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
