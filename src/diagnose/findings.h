/*
 * A finding is one cause, with the samples that it accounts for. A sample belongs to one finding at most.
 *
 * Each kind has a file, and a function here. It picks samples out of the evidence, claims them for a new
 * finding, and words that. They run in the order of this list: what a call stack shows for certain goes
 * before what the addresses suggest.
 */
#pragma once

#include "diagnose/evidence.h"
#include "query/runner.h"

/* Fewer samples than these make no finding. */
enum { FEWEST_SAMPLES = 40 };

/* Some samples of one list, in its order. */
struct picks {
    struct observation **items;
    size_t count, capacity;
};

struct finding {
    const char *kind;
    struct own_line own;
    const char *data, *site; /* in the session's texts; or NULL */
    bool is_measured, is_of_time;
    uint64_t samples;
    double share;
    double least, most; /* the part of its share that the change should save */
    double least_share; /* below it, the evidence is too weak for a finding */
    struct text evidence, change, command;
    /* For a picture of the evidence; each may be 0. */
    const char *type;
    uint64_t working_set, cache_line, pid, l2, last_cache;
    uint32_t recording_id;
    /* Filters that pass most of its samples, and as few others as they can; each may be NULL. */
    struct {
        const char *symbol, *dso, *field, *type, *frame;
    } filters;
    struct picks claimed; /* while the evidence lasts */
};

struct findings {
    struct finding *items;
    size_t count, capacity;
};

typedef struct error *finder(struct evidence *evidence, struct findings *findings);
finder find_page_faults, find_allocation_churn, find_lock_contention, find_sharing, find_remote_memory,
    find_walks, find_mispredicted_branches;

#define pick_each(sample, picks)                                                                             \
    vec_each (pick_, picks)                                                                                  \
        for (struct observation * (sample) = *pick_; (sample); (sample) = NULL)

double weight_of_picks(const struct picks *picks);
/* Whether these accesses are enough to be looked into, which takes a pass over all. */
bool are_worth_a_look(const struct evidence *evidence, const struct picks *accesses);
/* The first of those that have the heaviest key. Those whose key is 0 do not count; NULL if all are. */
struct observation *heaviest_by(const struct evidence *evidence, const struct picks *picks,
                                uint64_t (*key)(const struct evidence *, const struct observation *));
/* Keys. The second is the word of its field or variable. */
uint64_t own_line_key(const struct evidence *evidence, const struct observation *sample);
uint64_t data_key(const struct evidence *evidence, const struct observation *sample);
/* Sorts picks into groups by a key that is not 0, and keeps their order within each. */
struct groups {
    struct interner by_key;
};

struct group {
    uint64_t key;
    struct picks picks;
};

void groups_add(struct groups *groups, uint64_t key, struct observation *sample);
void groups_free(struct groups *groups);
#define group_each(item, groups)                                                                             \
    for (struct group * (item) = (struct group *)(groups)->by_key.items;                                     \
         (item) && (item) < (struct group *)(groups)->by_key.items + (groups)->by_key.count; (item)++)

/*
 * Adds a finding, named after the heaviest line and data of `shown`, which are the samples that show it. It
 * has no share until it claims some. It moves when another is added.
 */
struct finding *add_finding(struct findings *findings, const struct evidence *evidence, const char *kind,
                            const struct picks *shown);
/* Takes a weighed sample, unless another finding has it. */
void claim(struct finding *finding, struct observation *sample);
/* Takes the weighed samples of the spots that are mostly made of these accesses, and those accesses. */
void claim_spots(struct finding *finding, struct evidence *evidence, const struct picks *accesses);
/* Takes the weighed samples in an access's loop, whatever they were blamed on, unless most lie in other loops
 * within it. Returns their weight; `finding` may be NULL. */
double claim_loop(struct finding *finding, struct evidence *evidence, const struct observation *access);
/* Sets its filters, once all finders have run. */
void choose_filters(struct finding *finding, const struct evidence *evidence);
void findings_free(struct findings *findings);

/* How often a thread turns from one activity to the other. */
size_t count_alternations(const struct evidence *evidence, unsigned first, unsigned second);
/* Answers another report's question about the same samples. Its answer has no rows if it does not apply. */
MUST_USE struct error *ask_report(struct runner *runner, const struct evidence *evidence, const char *report,
                                  const char *operand, const struct setting *settings);

/* Sets the finding's command: `words`, and then for each pair that follows an option and its value, up to
 * NULL. A pair whose value is NULL is left out. */
void set_command(struct finding *finding, const struct evidence *evidence, const char *words, ...)
    __attribute__((sentinel));
/* As in "48 MiB", and "lookup (map.c:12)". */
struct short_text spell_bytes(double bytes);
void add_own_line(struct text *text, const struct own_line *own);
