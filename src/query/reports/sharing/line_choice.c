#include "query/reports/sharing/line_choice.h"

#include "base/parse.h"
#include "query/engine/scan.h"
#include "query/reports/layout/type_choice.h"

struct search {
    struct line_set *found;
    uint64_t line_mask;
    pthread_mutex_t lock;
};

static struct error *begin_search(void *context, const struct selected_recording *recording)
{
    struct search *search = context;
    search->line_mask = recording->row->line_mask;
    return places_begin(&search->found->places, recording->dataset);
}

static void add_lines(void *context, const struct batch *batch, struct workspace *workspace)
{
    (void)workspace;
    struct search *search = context;
    HOLD_LOCK(&search->lock);
    batch_each (row, batch) {
        uint64_t address = batch->fields[FIELD(addr)][row] & ~search->line_mask;
        struct place line = place_of(&search->found->places, batch, row, address);
        intern(&search->found->lines, struct place, &line, NULL);
    }
}

/* Replaces the selection's last condition by the lines that the samples which meet it touch. */
static struct error *widen_to_lines(struct selection *selection, struct line_set *lines)
{
    struct search search = {lines, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(scan_for((struct consumer){selection, PLACE_FIELDS, NEEDS(addr), begin_search, add_lines,
                                   .context = &search}));
    vec_free(&vec_last(&selection->conditions.on_keys)->numbers);
    selection->conditions.on_keys.count--;
    selection->conditions.lines = lines;
    return NULL;
}

/* A name such as `feed` is hexadecimal too, and wins. */
struct error *read_line_option(const struct selection *selection, const char *typed, uint64_t *address,
                               bool *is_name)
{
    *is_name = false;
    vec_each (recording, &selection->recordings) {
        const struct tables *tables = &recording->dataset->tables;
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_VARIABLES) | TABLE_BIT(TABLE_TYPES)));
        vec_each (variable, &tables->variables)
            *is_name |= variable->name && type_is_called(variable->name, typed);
        vec_each (type, &tables->types)
            *is_name |= type_goes_by(type, typed);
    }
    return *is_name || parse_hex(span_of(typed), address)
               ? NULL
               : usage_error("--line takes a hexadecimal address, such as 0x7f3a12c040, or a variable or a "
                             "type that samples touched, and not '%s'",
                             typed);
}

struct error *choose_line(struct selection *selection, uint64_t address, struct line_set *lines)
{
    bool shifts = false;
    vec_each (recording, &selection->recordings)
        TRY(find_shifted_areas(recording->dataset, &shifts));
    conditions_add_number(&selection->conditions, "cache_line", address);
    return shifts ? widen_to_lines(selection, lines) : NULL;
}

void line_set_free(struct line_set *lines)
{
    places_free(&lines->places);
    interner_free(&lines->lines);
}
