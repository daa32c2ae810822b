/*
 * A question: one report, and all that it is asked, typed.
 *
 * The command line and the server have a list of settings, which question_read() checks and types once. The
 * options that many reports share are members here. Those of one report are in a struct of that report's, at
 * `options`. Code that needs more answers, as a page does, asks further questions with question_derive(), so
 * each of those has a true command line too. runner.h answers them.
 */
#pragma once

#include "base/arena.h"
#include "model/weights.h"
#include "query/select/conditions.h"
#include "query/session.h"

struct report;

struct key_names {
    const struct column_info **items;
    size_t count, capacity;
};

/* All zeros is empty. */
struct question {
    const struct report *report;
    const char **operands;
    size_t operand_count;
    void *options; /* the report's own struct */

    const char *recording; /* a name, an id, labels or "all"; NULL is the newest */
    const char *event;     /* names, with commas between them; NULL: the report chooses */
    struct conditions conditions;
    const struct weight_info *weight; /* NULL: not given */
    struct key_names by;              /* empty: the report's default */
    uint64_t bucket;                  /* of time, in nanoseconds; 0: not given */
    uint64_t limit;                   /* 0: all rows */
    bool limit_is_default;            /* so a report may show more or fewer */
    /* See arranging.h. Where that is used, the runner moves the limit here. */
    struct {
        const char *order_by, *match;
        bool ascends;
        uint64_t limit;
    } arrangement;
    struct lens_options lens;
    bool inlines, lines, alloc_stacks; /* what the frames of a stack are */

    struct settings settings; /* as they were given, to spell commands from */
    struct arena texts;

    /* The runner sets these. */
    struct session *session;
    const struct monitor *monitor; /* takes the notes that explain the rows */
    bool for_people;               /* the rows go to a table, which may have several parts */
};

#define RECORDING_OPTION(type)                                                                               \
    {                                                                                                        \
        "recording", "NAME|ID|all", INTO(type, recording),                                                   \
            "which recording, or those with the labels KEY=VALUE; a report's default is the newest",         \
            .letter = 'r'                                                                                    \
    }

/* The options that are members of a question. A report's manual says which of them it takes. */
extern const struct option_table shared_options;

/* Refuses a value that is malformed. It copies the text. Call question_free() whatever the result. */
MUST_USE struct error *question_read(struct question *question, const struct report *report,
                                     const struct settings *settings, struct strings operands);
/*
 * The same, for a question that follows from another. It has those of the parent's settings whose names or
 * groups `inherited` lists, and then `more`, which ends with a setting that has no name.
 */
MUST_USE struct error *question_derive(struct question *question, const struct report *report,
                                       const struct question *parent, const char *inherited,
                                       const struct setting *more);
/* Replaces the operands. It copies the text. */
void question_set_operands(struct question *question, struct strings operands);
void question_free(struct question *question);

/* What picks a question's samples and shapes their frames. */
#define SAME_SAMPLES "recording filters own"

static inline const struct weight_info *weight_asked(const struct question *question)
{
    return question->weight ?: weight_info(WEIGHT_PERIOD);
}
