/* What a user asks of a report or an export. Text is as typed, and NULL where not given. */
#pragma once

#include "query/session.h"

struct filters {
    const char *recording; /* a name, an id, labels or "all"; NULL is the newest */
    const char *event, *pid, *tid, *comm, *cpu, *dso, *symbol, *time, *where, *level, *op;
    const char *frame, *without_frame, *cgroup;
    bool exact, remote;
    bool hitm, off_cpu;       /* see request_settle() */
    struct strings on_keys;   /* each is KEY=VALUES */
    struct strings exactly;   /* each is KEY=VALUE */
    struct strings call_path; /* functions, from the root */
};

struct request {
    struct session *session;
    const struct monitor *monitor; /* takes the notes that explain a result */
    struct filters filters;
    const char *by, *weight, *bucket;
    size_t limit;          /* 0: all rows */
    bool limit_is_default; /* so a report may show more or fewer */
    bool for_people;       /* the rows go to a table, which may have several parts */
    const char *const *operands;
    size_t operand_count;
    /* Of single reports. */
    bool histogram, fetch, inverted, inlines, blame, relative, advice, alloc_stacks, lines, per_verdict;
    bool inclusive, short_names, folds_recursion;
    const char *line, *callers, *callees, *min_share, *fail_above, *own, *source, *hide, *sort;
    struct strings ratios;
    /* For the listings of a page. */
    size_t function_rank;
    bool abridges, reads_no_source;
    bool confines_source; /* to the folder of --source, since the page is handed on */
};

/* Call it once on what a user typed, when the session is open. --weight hitm becomes the period, and a filter
 * on transfers between caches. --weight off_cpu becomes the period too, which a scan then takes from the
 * wait. */
void request_settle(struct request *request);
/* The weight as the user named it, or NULL. */
const char *given_weight(const struct request *request);
/* Adds the filters as options. `for_shell` quotes their values. */
void add_filter_options(struct text *text, const struct filters *filters, bool for_shell);

enum { WITH_FILTERS = 1, WITH_WEIGHT = 2 };

/* "perfdb COMMAND", with the options by which it looks at the same database, recording and samples. */
NEVER_NULL char *suggested_command(const struct request *request, const char *command, unsigned with);
