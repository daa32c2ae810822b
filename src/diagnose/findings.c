#include "diagnose/findings.h"

#include <stdio.h>

#include "model/frame_names.h"

struct weighed_key {
    uint64_t key;
    double weight;
    struct observation *first;
};

double weight_of_picks(const struct picks *picks)
{
    double weight = 0;
    pick_each (sample, picks)
        weight += sample->weight;
    return weight;
}

bool are_worth_a_look(const struct evidence *evidence, const struct picks *accesses)
{
    enum { FEWEST = 12, PARTS = 500 };
    return accesses->count >= FEWEST &&
           (PARTS * accesses->count >= evidence->accesses->count || PARTS * weight_of_picks(accesses) >= 1);
}

/* A store has no cost, and still counts for something. */
struct observation *heaviest_by(const struct evidence *evidence, const struct picks *picks,
                                uint64_t (*key)(const struct evidence *, const struct observation *))
{
    CLEANUP(interner_free) struct interner sums = {0};
    struct weighed_key best = {0};
    pick_each (sample, picks) {
        struct weighed_key *sum =
            intern_item(&sums, struct weighed_key, &(uint64_t){key(evidence, sample)}, NULL);
        sum->first = sum->first ?: sample;
        sum->weight += sample->weight + 1e-12;
        best = sum->key && sum->weight > best.weight ? *sum : best;
    }
    return best.first;
}

uint64_t own_line_key(const struct evidence *evidence, const struct observation *sample)
{
    (void)evidence;
    return sample->own;
}

uint64_t data_key(const struct evidence *evidence, const struct observation *sample)
{
    CLEANUP(member_speller_free) struct member_speller speller = {.rolls_up = true};
    struct datum datum = datum_of(evidence->tables, sample->touch);
    uint64_t offset;
    const struct extent_row *variable =
        variable_at(evidence->tables, sample->touch.area, sample->touch.addr, &offset);
    return known_or(datum.source ? member_word(&speller, evidence->tables, &datum)
                                 : pooled_word(variable ? variable->name : NULL),
                    0);
}

static uint64_t site_key(const struct evidence *evidence, const struct observation *sample)
{
    return (uintptr_t)site_of_kind(evidence->tables, sample->touch.block_kind);
}

void groups_add(struct groups *groups, uint64_t key, struct observation *sample)
{
    struct group *group = intern_item(&groups->by_key, struct group, &key, NULL);
    vec_push(&group->picks, sample);
}

void groups_free(struct groups *groups)
{
    group_each (group, groups)
        vec_free(&group->picks);
    interner_free(&groups->by_key);
}

struct finding *add_finding(struct findings *findings, const struct evidence *evidence, const char *kind,
                            const struct picks *shown)
{
    enum { MOST_NAMED = 2000 };
    AUTO_VEC struct picks some = {0};
    for (size_t i = 0; i < shown->count; i += shown->count / MOST_NAMED + 1)
        vec_push(&some, shown->items[i]);
    const struct observation *line = heaviest_by(evidence, shown, own_line_key);
    const struct observation *data = heaviest_by(evidence, &some, data_key);
    const struct observation *site = heaviest_by(evidence, shown, site_key);
    vec_push(findings,
             (struct finding){
                 kind, line ? *own_line_of(evidence, line) : (struct own_line){0},
                 data ? word_text(evidence->tables->texts, data_key(evidence, data), NULL) : NULL,
                 site ? site_of_kind(evidence->tables, site->touch.block_kind) : NULL, has_measured(evidence),
                 evidence->weighed == &evidence->timed,
                 .type = data ? datum_of(evidence->tables, data->touch).type->name : NULL, .l2 = evidence->l2,
                 .last_cache = evidence->last_cache, .recording_id = evidence->tables->recording->id});
    return vec_last(findings);
}

void claim(struct finding *finding, struct observation *sample)
{
    if (sample->is_claimed)
        return;
    vec_push(&finding->claimed, sample);
    finding->share += sample->weight;
    finding->samples++;
    sample->is_claimed = true;
}

/* Time and accesses are sampled apart, so a sample of time goes with its spot's accesses. */
void claim_spots(struct finding *finding, struct evidence *evidence, const struct picks *accesses)
{
    AUTO_FREE int64_t *majority = xcalloc((size_t)evidence->spots.count + 1, sizeof *majority);
    vec_each (sample, evidence->accesses)
        majority[sample->spot] -= !sample->is_claimed;
    pick_each (sample, accesses) {
        majority[sample->spot] += sample->is_claimed ? 0 : 2;
        if (evidence->accesses == evidence->weighed)
            claim(finding, sample);
        sample->is_claimed = true;
    }
    vec_each (sample, evidence->weighed)
        if (majority[sample->spot] > 0)
            claim(finding, sample);
}

double claim_loop(struct finding *finding, struct evidence *evidence, const struct observation *access)
{
    const struct pattern_row *pattern = pattern_of_touch(evidence->tables, access->touch);
    const struct code_row *own = vec_at(&evidence->tables->code, instruction_of(evidence, access));
    uint64_t start = own->offset - pattern->before;
    AUTO_VEC struct picks within = {0};
    double balance = 0; /* of the accesses in this loop, against those in loops within it */
    vec_each (sample, evidence->weighed) {
        const struct code_row *code = vec_at(&evidence->tables->code, sample->touch.code);
        if (!pattern->length || code->binary != own->binary ||
            code->offset - start > (uint64_t)pattern->before + pattern->after)
            continue;
        uint32_t length = pattern_of_touch(evidence->tables, sample->touch)->length;
        balance += !length ? 0 : length < pattern->length ? -sample->weight : sample->weight;
        vec_push(&within, sample);
    }
    pick_each (sample, &within)
        if (finding && balance >= 0)
            claim(finding, sample);
    return weight_of_picks(&within);
}

void findings_free(struct findings *findings)
{
    vec_each (finding, findings) {
        vec_free(&finding->evidence);
        vec_free(&finding->change);
        vec_free(&finding->command);
        vec_free(&finding->claimed);
    }
    vec_free(findings);
}

size_t count_alternations(const struct evidence *evidence, unsigned first, unsigned second)
{
    struct thread {
        uint64_t tid;
        bool is_at_first;
    };
    CLEANUP(interner_free) struct interner threads = {0};
    size_t count = 0;
    vec_each (sample, &evidence->timed) {
        if (!(sample->activity & (first | second)))
            continue;
        struct thread *thread =
            intern_item(&threads, struct thread, &context_of(evidence, sample)->pid, NULL);
        count += thread->is_at_first && sample->activity & second;
        thread->is_at_first = !(sample->activity & second);
    }
    return count;
}

struct error *ask_report(struct runner *runner, const struct evidence *evidence, const char *report,
                         const char *operand, const struct setting *settings)
{
    *runner = (struct runner){evidence->question->session, evidence->question->monitor, .runs = {0}};
    TRY(runner_ask_within(runner, find_report(report), evidence->question, settings));
    question_set_operands(&(*vec_last(&runner->runs))->question,
                          (struct strings){&operand, operand != NULL, 0});
    TRY(runner_answer(runner, *vec_last(&runner->runs), NULL));
    return run_take_failure(*vec_last(&runner->runs));
}

void set_command(struct finding *finding, const struct evidence *evidence, const char *words, ...)
{
    AUTO_TEXT command = {0};
    va_list pairs;
    text_add(&command, words);
    va_start(pairs, words);
    for (const char *option; (option = va_arg(pairs, const char *));) {
        const char *value = va_arg(pairs, const char *);
        if (value) {
            text_format(&command, " %s", option);
            text_add_shell_word(&command, value);
        }
    }
    va_end(pairs);
    struct question asked = *evidence->question;
    asked.recording = asked.session->recordings.count > 1 ? asked.recording : NULL;
    AUTO_FREE char *whole = suggested_command(&asked, text_string(&command), "filters own");
    finding->command.count = 0;
    text_add(&finding->command, whole);
}

struct short_text spell_bytes(double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    struct short_text text;
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    snprintf(text.text, sizeof text.text, unit && bytes < 9.95 ? "%.2g %s" : "%.0f %s", bytes, units[unit]);
    return text;
}

void add_own_line(struct text *text, const struct own_line *own)
{
    add_short_name(text, own->symbol ?: "unknown code");
    if (own->file && own->line)
        text_format(text, " (%s:%llu)", base_name(own->file), (unsigned long long)own->line);
}
