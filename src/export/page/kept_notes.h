/* Keeps what a report would tell its user, so that a page can show it beside the rows. */
#pragma once

#include "base/monitor.h"
#include "export/page/array_writer.h"

/* It must not move while `monitor` is in use. */
struct kept_notes {
    struct monitor monitor; /* for the report; it is cancelled along with `user` */
    const struct monitor *user;
    value_writer add_value;
    struct text json; /* the items of an array */
};

void kept_notes_init(struct kept_notes *notes, const struct monitor *user, value_writer add_value);
void kept_notes_free(struct kept_notes *notes);
