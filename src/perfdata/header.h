/* What a recording says about itself: in file mode as a header, in pipe mode as records. */
#pragma once

#include "perfdata/events.h"
#include "perfdata/input.h"

/* All zeros knows nothing. */
struct header {
    bool big_endian, pipe_mode;
    bool is_cut;       /* the file lacks the bytes of a section that it lists */
    uint64_t data_end; /* UINT64_MAX: the records go on to the end of the file */
    struct features features;
    struct events events;
};

/* Reads the header, and leaves `input` at the first record. */
MUST_USE struct error *header_read(struct header *header, struct input *input,
                                   struct diagnostics *diagnostics);
/* Takes in a record that perf, not the kernel, wrote. */
MUST_USE struct error *header_add_record(struct header *header, struct record record,
                                         struct diagnostics *diagnostics);
void header_free(struct header *header);
