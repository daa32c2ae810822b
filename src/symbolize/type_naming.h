/*
 * Gives each type of a recording a name of its own.
 *
 * Different types of one name, such as a `struct node` in each of two files, become node and node#2. Reports
 * match recordings by name, so which is which must not depend on what happened to be sampled. A type
 * therefore takes the name that it has in the database's other recordings, and leaves the names of its
 * binary's other types alone.
 */
#pragma once

#include "base/string_pool.h"
#include "model/recording.h"
#include "store/database.h"

/* All zeros is empty. */
struct type_naming {
    struct string_pool texts, taken;
    struct interner claims; /* the names in other recordings, by what they go to */
};

/* Reads the types of all other recordings. */
MUST_USE struct error *type_naming_start(struct type_naming *naming, struct database *database,
                                         uint32_t recording_id);
/* Notes a name that the recording has already. */
void take_type_name(struct type_naming *naming, const char *name);
/* `type` has the name of the source. The result lasts as long as `naming`. */
const char *choose_type_name(struct type_naming *naming, const struct type_row *type);
void type_naming_free(struct type_naming *naming);
