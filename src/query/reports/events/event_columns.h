/* The columns of `perfdb events`: one for each event's name, and then ratios between them. */
#pragma once

#include "query/select/selection.h"

enum { MOST_EVENT_COLUMNS = 16 };

struct event_ratio {
    char *name;
    uint32_t above, below; /* a bit for each column; a hybrid CPU has one for each type of core */
};

/* All zeros is empty. */
struct event_columns {
    const struct event_row *events[MOST_EVENT_COLUMNS]; /* the first of each name */
    size_t count;
    VEC(struct event_ratio) ratios;
};

/* From the chosen events, and the question's --ratio. */
MUST_USE struct error *find_event_columns(struct event_columns *columns, const struct selection *selection,
                                          struct strings ratios);
/* `count` if it has none. */
size_t column_of_event(const struct event_columns *columns, const struct event_row *event);
void event_columns_free(struct event_columns *columns);
