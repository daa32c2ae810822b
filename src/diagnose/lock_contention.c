/*
 * `lock_contention`: time in a lock that threads meet at. A lock that nobody contends costs its atomic
 * instructions too, and sharding would not help that.
 */
#include "diagnose/findings.h"

#include "query/reports/sharing/sharing_fix.h"

enum { MOST_CALLERS = 3, SLOW_PERCENT = 5 };

static bool spins(const struct evidence *e, const struct observation *sample)
{
    return pattern_of_touch(e->tables, sample->touch)->kind == PATTERN_SPINNING;
}

static bool is_in_lock(const struct evidence *e, const struct observation *sample)
{
    return !sample->is_claimed && !(sample->activity & (ALLOCATING | FREEING)) &&
           (sample->activity & (LOCKING | UNLOCKING) || spins(e, sample));
}

static uint64_t line_key(const struct evidence *e, const struct observation *sample)
{
    bool is_of_lock = access_of(e, sample)->locked == 1 || spins(e, sample);
    return is_of_lock && sample->touch.addr
               ? hash_mix(context_of(e, sample)->process, sample->touch.addr / e->line) | 1
               : 0;
}

/* The callers of one lock, or of the locks in one field, are one group. A caller whose lock is unknown goes
 * by its function. */
static void group_by_lock(struct evidence *e, struct groups *locks)
{
    CLEANUP(groups_free) struct groups callers = {0};
    vec_each (sample, e->weighed)
        if (is_in_lock(e, sample))
            groups_add(&callers, sample->own, sample);
    group_each (caller, &callers) {
        struct observation *at_lock = heaviest_by(e, &caller->picks, line_key);
        uint64_t offset;
        const struct extent_row *variable =
            at_lock ? variable_at(e->tables, at_lock->touch.area, at_lock->touch.addr, &offset) : NULL;
        uint64_t key = variable  ? (uintptr_t)variable
                       : at_lock ? line_key(e, at_lock)
                                 : (uintptr_t)own_line_of(e, *caller->picks.items)->symbol;
        pick_each (sample, &caller->picks)
            groups_add(locks, key, sample);
    }
}

static int by_position(const void *a, const void *b)
{
    return COMPARE((*(struct observation *const *)a)->position, (*(struct observation *const *)b)->position);
}

/* Whether its line goes back and forth between threads on different CPUs. */
static bool changes_hands(const struct evidence *e, const struct picks *lock)
{
    struct holder {
        uint64_t line;
        const struct context_row *context;
    };
    CLEANUP(interner_free) struct interner lines = {0};
    size_t changes = 0;
    size_t uses = 0;
    pick_each (sample, lock) {
        const struct context_row *context = context_of(e, sample);
        struct holder *holder = intern_item(&lines, struct holder, &(uint64_t){line_key(e, sample)}, NULL);
        uses += holder->line != 0;
        changes += holder->line && holder->context && holder->context->tid != context->tid &&
                   (context->cpu == UNKNOWN || holder->context->cpu != context->cpu);
        holder->context = context;
    }
    return 5 * changes > uses && changes >= FEWEST_SAMPLES / 4;
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(weight_of_picks(&((const struct group *)b)->picks),
                   weight_of_picks(&((const struct group *)a)->picks));
}

static void add_callers(struct finding *finding, const struct evidence *e, const struct picks *lock)
{
    CLEANUP(groups_free) struct groups callers = {0};
    double asleep = 0;
    pick_each (sample, lock)
        groups_add(&callers, sample->own, sample);
    vec_each (wait, &e->waits)
        asleep +=
            wait->activity & LOCKING && intern_find(&callers.by_key, struct group, &(uint64_t){wait->own})
                ? wait->weight
                : 0;
    if (asleep > 0)
        text_format(&finding->evidence, " They also sleep at it for %.3g s.", asleep * e->total_wait / 1e9);
    if (callers.by_key.items)
        qsort(callers.by_key.items, callers.by_key.count, sizeof(struct group), heaviest_first);
    for (uint32_t id = 1; id <= MIN(callers.by_key.count, MOST_CALLERS); id++) {
        const struct picks *picks = &interned(&callers.by_key, struct group, id)->picks;
        text_add(&finding->evidence, id == 1 ? " By caller: " : ", ");
        add_own_line(&finding->evidence, own_line_of(e, *picks->items));
        text_format(&finding->evidence, " %.0f%%", 100 * weight_of_picks(picks));
    }
    text_add(&finding->evidence, ".");
}

/* A spin's own instructions are no accesses, and an exchange that takes the lock lies outside its loop. */
static void claim_lock(struct finding *finding, struct evidence *e, const struct picks *lock)
{
    CLEANUP(interner_free) struct interner seen = {0};
    pick_each (sample, lock) {
        bool is_new = false;
        claim(finding, sample);
        intern(&seen, uint64_t, &(uint64_t){line_key(e, sample)}, NULL);
        if (spins(e, sample))
            intern(&seen, uint64_t, &(uint64_t){2 * (uint64_t)sample->spot}, &is_new);
        if (is_new)
            claim_loop(finding, e, sample);
    }
    vec_each (sample, e->weighed)
        if (sample->touch.addr &&
            intern_find(
                &seen, uint64_t,
                &(uint64_t){hash_mix(context_of(e, sample)->process, sample->touch.addr / e->line) | 1}))
            claim(finding, sample);
}

static void add_lock(struct evidence *e, struct findings *findings, struct picks *lock)
{
    AUTO_VEC struct picks taking = {0};
    double slow = 0;
    bool has_spin = false;
    vec_sort(lock, by_position);
    pick_each (sample, lock) {
        slow += sample->activity & WAITING ? sample->weight : 0;
        has_spin |= spins(e, sample) && !(sample->activity & (LOCKING | UNLOCKING));
        if (!(sample->activity & UNLOCKING))
            vec_push(&taking, sample);
    }
    if (!has_spin && 100 * slow < SLOW_PERCENT * weight_of_picks(lock) && !changes_hands(e, lock))
        return;
    struct finding *finding = add_finding(findings, e, "lock_contention", taking.count ? &taking : lock);
    const struct observation *at_lock = heaviest_by(e, lock, line_key);
    finding->data = word_text(e->tables->texts, at_lock ? data_key(e, at_lock) ?: UNKNOWN : UNKNOWN, NULL);
    AUTO_FREE char *name = finding->data ? xstrndup(finding->data, own_length_of(finding->data)) : NULL;
    finding->data = word_text(e->tables->texts, text_word(e->tables->texts, name), NULL);
    claim_lock(finding, e, lock);
    finding->least = 0.77;
    finding->most = 1.03; /* what it guards stops moving too */
    text_format(&finding->evidence, "Threads spend %.0f%% of the %s at %s", 100 * finding->share,
                finding->is_of_time ? "time" : "cost", name ?: "this lock");
    text_format(&finding->evidence,
                slow > 0 ? ": %.0f%% taking it or spinning, and %.0f%% in its slow path and the kernel."
                         : ", taking it or spinning.",
                100 * (finding->share - slow), 100 * slow);
    add_callers(finding, e, lock);
    text_format(&finding->change,
                "Take %s less often and for less long: do the work before locking, gather several updates "
                "into one, or divide what it guards among several locks.",
                name ?: "the lock");
    set_command(finding, e, "stacks --lines", "--frame ", finding->own.symbol, NULL);
}

struct error *find_lock_contention(struct evidence *evidence, struct findings *findings)
{
    CLEANUP(groups_free) struct groups locks = {0};
    group_by_lock(evidence, &locks);
    group_each (lock, &locks)
        if (lock->picks.count >= FEWEST_SAMPLES / 4)
            add_lock(evidence, findings, &lock->picks);
    return NULL;
}
