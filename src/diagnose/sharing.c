/* `false_sharing` and `true_sharing`: the contended lines of `perfdb sharing`, with one finding for each fix.
 */
#include "diagnose/findings.h"

#include "query/reports/sharing/contended_lines.h"

struct lines {
    struct selection selection;
    struct contention contention;
    struct interner by_address; /* of struct addressed_line */
    struct groups by_cause;
};

struct addressed_line {
    uint64_t address, id;
};

static void lines_free(struct lines *lines)
{
    groups_free(&lines->by_cause);
    interner_free(&lines->by_address);
    contention_free(&lines->contention);
    selection_free(&lines->selection);
}

static const struct contended_line *line_of(const struct lines *lines, const struct evidence *e,
                                            const struct observation *sample)
{
    uint32_t id = intern_find(&lines->by_address, struct addressed_line,
                              &(uint64_t){sample->touch.addr / e->line * e->line});
    const struct contended_line *line =
        id ? line_at(&lines->contention,
                     (uint32_t)interned(&lines->by_address, struct addressed_line, id)->id)
           : NULL;
    bool is_its = line && (line->pid == context_of(e, sample)->pid ||
                           vec_at(&e->tables->areas, sample->touch.area)->shared_id);
    return is_its ? line : NULL;
}

/* Lines of one type or variable have one cause, though their fixes may name different neighbours. */
static uint64_t cause_of(const struct contended_line *line)
{
    const struct party *party = line->parties;
    const void *name = party->variable ?: party->type ?: party->field ?: party->site ?: party->function;
    return hash_mix((uintptr_t)name, same_text(line->verdict, "true_sharing"));
}

static uint64_t address_key(const struct evidence *e, const struct observation *sample)
{
    return sample->touch.addr / e->line;
}

/* Threads on one CPU take turns at its cache, and a line that is only read now and then stays where it is. */
static bool may_be_waited_for(const struct evidence *e, const struct picks *accesses)
{
    bool has_two_cpus = false;
    size_t writes = 0;
    pick_each (sample, accesses) {
        const struct access_row *access = access_of(e, sample);
        uint64_t cpu = context_of(e, sample)->cpu;
        has_two_cpus |= cpu == UNKNOWN || cpu != context_of(e, *accesses->items)->cpu;
        writes += same_text(access->op, "store") || access->locked == 1 || access->is_written_back;
    }
    return has_measured(e) || (has_two_cpus && 50 * writes >= accesses->count);
}

/* The data that a lock guards moves between cores with the lock. */
static struct finding *lock_around(struct findings *findings, const struct evidence *e,
                                   const struct observation *sample)
{
    vec_each (finding, findings)
        if (same_text(finding->kind, "lock_contention") &&
            finding->recording_id == e->tables->recording->id &&
            finding->own.symbol == own_line_of(e, sample)->symbol && access_of(e, sample)->locked != 1)
            return finding;
    return NULL;
}

static void describe(struct finding *finding, const struct evidence *e, const struct contended_line *line,
                     bool counts_references)
{
    bool is_true = same_text(line->verdict, "true_sharing");
    /* An atomic instruction is slow even in a line of its own. */
    bool stays_slow = !is_true && 2 * line->counts.locked > line->counts.samples;
    finding->least = stays_slow ? 0.57 : 0.76;
    finding->most = stays_slow ? 0.83 : 1.03;
    finding->cache_line = line->address;
    finding->pid = line->pid;
    text_format(
        &finding->evidence, "%u threads %s of the cache line at %#llx, and wait there for %.0f%% of the %s",
        line->threads, is_true ? "write the same bytes" : "use different bytes",
        (unsigned long long)line->address, 100 * finding->share, finding->is_of_time ? "time" : "cost");
    text_format(
        &finding->evidence, "%s.",
        line->counts.hitm
            ? inflected((int64_t)line->counts.hitm, "; # {load|loads} found it modified in another core").text
            : "");
    AUTO_TEXT fix = {0};
    text_format(&finding->change, "%s.",
                counts_references && is_true
                    ? "Each copy of the shared pointer writes its count of references: pass it by reference, "
                      "or give each thread one copy to keep"
                    : fix_of(line, &fix));
    AUTO_FREE char *address = xformat("%#llx", (unsigned long long)line->address);
    AUTO_FREE char *pid = xformat("%lld", (long long)line->pid);
    set_command(finding, e, "sharing", "--line ", address, "--pid ",
                e->question->conditions.on_keys.count || !line->pid ? NULL : pid, NULL);
}

static void add_cause(const struct lines *lines, struct evidence *e, struct findings *findings,
                      const struct picks *accesses)
{
    const struct observation *sample = heaviest_by(e, accesses, address_key);
    const struct contended_line *line = line_of(lines, e, sample);
    bool is_true = same_text(line->verdict, "true_sharing");
    struct finding *lock = is_true ? lock_around(findings, e, sample) : NULL;
    bool counts_references = false;
    pick_each (access, accesses)
        counts_references |= access->activity & COUNTING_REFERENCES;
    struct finding *finding =
        lock
            ?: add_finding(findings, e,
                           !is_true                                          ? "false_sharing"
                           : is_of_lock(line->parties) && !counts_references ? "lock_contention"
                                                                             : "true_sharing",
                           accesses);
    claim_spots(finding, e, accesses);
    if (!lock)
        describe(finding, e, line, counts_references);
}

static struct error *find_lines(struct lines *lines, const struct evidence *e)
{
    AUTO_SCAN scan = {0};
    TRY(select_samples(e->question, SUBJECT_MEMORY, &lines->selection));
    TRY(contention_plan(&lines->contention, &lines->selection, false, &scan));
    TRY(scan_run(&scan));
    return contention_finish(&lines->contention);
}

struct error *find_sharing(struct evidence *e, struct findings *findings)
{
    CLEANUP(lines_free) struct lines lines = {.contention.is_quiet = true};
    struct error *error = find_lines(&lines, e);
    if (error && error->kind != ERROR_INAPPLICABLE)
        return error;
    error_free(error);
    for (uint32_t id = 1; id <= lines.contention.lines.count; id++) {
        const struct contended_line *line = line_at(&lines.contention, id);
        struct addressed_line *known =
            line->has_parties && !same_text(line->verdict, "unknown")
                ? intern_item(&lines.by_address, struct addressed_line, &line->address, NULL)
                : NULL;
        if (known && (!known->id ||
                      line->counts.samples > line_at(&lines.contention, (uint32_t)known->id)->counts.samples))
            known->id = id;
    }
    vec_each (sample, e->accesses) {
        const struct contended_line *line = sample->is_claimed ? NULL : line_of(&lines, e, sample);
        if (line)
            groups_add(&lines.by_cause, cause_of(line), sample);
    }
    group_each (cause, &lines.by_cause)
        if (are_worth_a_look(e, &cause->picks) && may_be_waited_for(e, &cause->picks))
            add_cause(&lines, e, findings, &cause->picks);
    return NULL;
}
