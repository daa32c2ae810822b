/* `sparse_struct`: a loop goes through an array of structs, and uses few of the bytes that it fetches. */
#include "diagnose/walks.h"

#include "model/loop_fields.h"

enum { SMALLEST_STRUCT = 24, MOST_COPIES = 8, MOST_USED_PERCENT = 40 };

static struct loop_fields fields_of(const struct walk *walk, struct text *names)
{
    const struct tables *tables = walk->evidence->tables;
    return find_loop_fields(tables, instruction_of(walk->evidence, walk->typical),
                            (uint32_t)(walk->type - tables->types.items), names);
}

/* A struct may start anywhere in a line, and the line after one is mostly prefetched. */
static uint64_t fetched_bytes(const struct walk *walk, struct loop_fields fields)
{
    return MIN(walk->type->size, (fields.lines + 1) * walk->evidence->line);
}

/* A loop that was unrolled may take several at a step. A function without one may be called for each in turn.
 */
static bool is_in(const struct walk *walk)
{
    uint64_t size = walk->type ? known_or(walk->type->size, 0) : 0;
    if (size < SMALLEST_STRUCT || !outgrows(walk, 4 * walk->evidence->l2))
        return false;
    bool takes_each = walk->stride ? walk->stride % size == 0 && walk->stride / size <= MOST_COPIES
                                   : walk->is_in_order && size >= walk->evidence->line;
    struct loop_fields fields = takes_each ? fields_of(walk, NULL) : (struct loop_fields){0};
    return fields.bytes && 100 * fields.bytes <= MOST_USED_PERCENT * fetched_bytes(walk, fields);
}

/* `layout` knows which members no hot loop needs, and what may be moved. */
static struct error *add_layouts_advice(const struct walk *walk, struct finding *finding)
{
    AUTO_RUNNER runner = {0};
    TRY(ask_report(&runner, walk->evidence, "layout", walk->type->name,
                   (struct setting[]){{"advice", ""}, {0}}));
    const struct answer *advice = &(*runner.runs.items)->answer;
    for (size_t row = 0; row < advice->rows; row++)
        if (same_text(answer_value(advice, row, "advice").text.text, "split_cold"))
            text_format(&finding->change, "In %s: %s; %s.", walk->name,
                        answer_value(advice, row, "change").text.text,
                        answer_value(advice, row, "evidence").text.text);
    return NULL;
}

static struct error *describe(const struct walk *walk, struct finding *finding)
{
    AUTO_TEXT names = {0};
    struct loop_fields fields = fields_of(walk, &names);
    double unused = 1 - (double)fields.bytes / (double)fetched_bytes(walk, fields);
    claim_loop(finding, walk->evidence, walk->typical);
    finding->data = walk->type->name;
    finding->least = 0.85 * unused;
    finding->most = MIN(1.2 * unused, 1.1);
    text_format(&finding->evidence,
                "The loop goes through an array of %s, and uses %llu of the %llu bytes of each: %s.",
                walk->name, (unsigned long long)fields.bytes, (unsigned long long)walk->type->size,
                text_string(&names));
    add_working_set(walk, &finding->evidence);
    TRY(finding->share >= 0.01 ? add_layouts_advice(walk, finding) : NULL);
    if (!finding->change.count)
        text_format(&finding->change, "Keep %s in an array of their own, apart from the rest of %s.",
                    text_string(&names), walk->name);
    set_command(finding, walk->evidence, "layout", "", walk->type->name, NULL);
    return NULL;
}

const struct ailment sparse_struct = {"sparse_struct", is_in, describe};
