/* Stores the variables, types and fields that were found in a recording's binaries. */
#pragma once

#include "code/data_names.h"
#include "symbolize/name_rows.h"
#include "symbolize/type_naming.h"
#include "symbols/resolver.h"

/* The caller sets `names`, and the rest starts as zeros. */
struct data_writer {
    struct name_writer *names;
    uint32_t last_part_type, last_type;
    struct type_naming naming;
    struct interner identities; /* of the types that are stored */
};

/* Call it once all that is replaced has been deleted, and before the names' writer starts. */
MUST_USE struct error *data_writer_start(struct data_writer *writer, struct database *database,
                                         uint32_t recording_id);
void write_data(struct data_writer *writer, const struct resolution *resolution,
                const struct data_names *data);
void data_writer_free(struct data_writer *writer);
