/* A whole recording, be it a file, a pipe or a `--threads` directory, as kernel records in time order. */
#pragma once

#include "perfdata/header.h"
#include "perfdata/record_stream.h"
#include "perfdata/time_order.h"

struct source {
    char *path;
    struct input *input;
    struct record_stream stream;
    uint64_t latest_time;
    bool ended;
};

struct reader {
    char *real_path; /* NULL for standard input */
    struct header header;
    struct diagnostics *diagnostics;
    VEC(struct source) sources; /* the first has the header */
    struct source *current;
    size_t burst;
    struct time_order order;
    uint64_t delivered_time;
    bool ended;
};

/* Call reader_close() whatever the result. Errors do not name the file. */
MUST_USE struct error *reader_open(struct reader *reader, const char *path, struct diagnostics *diagnostics,
                                   const struct monitor *monitor);
/* The record stays until the next call; its type is 0 at the end. Damage ends the file, and is counted. */
MUST_USE struct error *reader_next(struct reader *reader, struct timed_record *record);
/* Reads what is left, and adds the content's hash in hexadecimal. */
MUST_USE struct error *reader_digest(struct reader *reader, struct text *digest);
/* Summed over the files. */
struct input_facts reader_facts(const struct reader *reader);
/* When the recording ended, in Unix seconds, as far as can be told so far. */
int64_t reader_recorded_at(const struct reader *reader);
void reader_close(struct reader *reader);
