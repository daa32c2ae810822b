/*
 * Several reports on one scan, each as a JSON answer: its command, its rows with their styles, and its notes.
 * Both pages draw from these: `export html` holds them, and the server sends them for POST /api/batch.
 */
#pragma once

#include "export/page/array_writer.h"
#include "query/reports.h"

struct question {
    const char *name, *command;
    const struct report *report;
    struct request request;
    bool scans_alone; /* so that it does not hold its memory beside the others */
    bool may_fail;    /* any failure is its answer; otherwise only wrong usage and "does not apply" are */
};

struct questions {
    struct question *items;
    size_t count, capacity;
};

/* Adds `"NAME":{…}` for each, with commas between them. They have one session, one lens and one --where. */
MUST_USE struct error *add_answers(struct text *json, struct questions questions, value_writer add_value);
