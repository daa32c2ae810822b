/* Which samples a question is about: its recordings, the events that suit it, and its filters. */
#pragma once

#include "query/commands.h"
#include "query/select/filters.h"

/* What is to be reported, which decides the events that apply. */
enum subject {
    SUBJECT_CODE,   /* one unit's events */
    SUBJECT_MEMORY, /* the same, but loads and stores go together */
    SUBJECT_IBS_OP,
    SUBJECT_IBS_FETCH,
    SUBJECT_BRANCHES, /* filters on code and --where are left to the caller, since they concern single
                         branches */
    SUBJECT_ALL_EVENTS,
};

struct selected_event {
    const struct event_row *row;
    uint64_t relevant; /* how many of its samples have what the subject needs */
    uint32_t unit;     /* events with the same number can be added up */
    bool chosen;
    bool filtered_out; /* none of its samples passes the filters; set only where that can sway the choice */
};

struct selected_recording {
    const struct recording_row *row;
    struct dataset *dataset;
    unsigned side;                     /* of a comparison: 0 is OLD, and 1 NEW */
    VEC(struct selected_event) events; /* all of them, by id less one */
};

struct selection {
    const struct question *question;
    enum subject subject;
    enum weight weight;                        /* how the samples add up; one of the first four */
    const char *unit;                          /* of the chosen events' periods */
    VEC(struct selected_recording) recordings; /* those that have a chosen event */
    struct conditions conditions;
    bool weighs_waits; /* only samples with a wait count, and that is their period */
    bool is_inferred;  /* its accesses are those that were inferred, and not the measured ones */
    bool blames_code;  /* the instruction that is blamed for such an access stands for the sample's own */
    bool is_choosing;  /* all events still count */
};

#define AUTO_SELECTION CLEANUP(selection_free) struct selection

/* Loops over the rows of the chosen events of all recordings. */
#define chosen_each(event, selection)                                                                        \
    vec_each (recording_, &(selection)->recordings)                                                          \
        vec_each (selected_, &recording_->events)                                                            \
            for (const struct event_row *(event) = selected_->chosen ? selected_->row : NULL; (event);       \
                 (event) = NULL)

/*
 * Fails with an explanation, and a `perf record` line, if nothing applies.
 * `selection` starts as zeros, and needs selection_free() whatever the result.
 */
MUST_USE struct error *select_samples(const struct question *question, enum subject subject,
                                      struct selection *selection);
/* The same for code, where the events must suit another way to add up than the question's weight has. */
MUST_USE struct error *select_for_weight(const struct question *question, enum weight weight,
                                         struct selection *selection);
/* The same for two sides, of one or more recordings each: the operands OLD and NEW, or else the newest two.
 */
MUST_USE struct error *select_pair(const struct question *question, bool compares_shares,
                                   struct selection *selection);
size_t runs_on_side(const struct selection *selection, unsigned side);
void selection_free(struct selection *selection);
/* The same selection with one of its recordings. It borrows from the whole, and is not freed. */
static inline struct selection selection_of_one(const struct selection *whole,
                                                const struct selected_recording *recording)
{
    struct selection one = *whole;
    one.recordings.items = (struct selected_recording *)recording;
    one.recordings.count = 1;
    return one;
}

/* A key as the chosen events have it: if all are IBS fetches, `addr` or `l2_miss` is the fetch's. */
const struct column_info *key_for_events(const struct selection *selection, const struct column_info *key);
/* For a report on code: takes the inferred accesses, and their instructions, if none was measured. */
void take_blamed_code(struct selection *selection);
/* `measured` or `inferred`. */
const char *basis_of(const struct selection *selection);
/* Whether an event that has samples is not chosen. */
bool leaves_events_out(const struct selected_recording *recording);

/* How a table shows sums of the selection's weight. */
enum column_style weight_style(const struct selection *selection);
/* Whether the question filters or groups by something that only memory samples have. */
bool asks_about_memory(const struct selection *selection);
