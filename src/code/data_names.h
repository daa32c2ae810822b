/* Names the data of one binary: the variables that samples touched, and the fields that its instructions did.
 */
#pragma once

#include "code/analysis.h"
#include "code/layouts.h"
#include "code/variable_parts.h"
#include "model/recording.h"
#include "symbols/image.h"

struct typed_variable {
    uint64_t address;
    /* Filled in; 0 if DWARF does not describe it. */
    uint32_t parts, layout;
    uint64_t stride; /* if it is several of that layout */
};

struct named_access {
    uint32_t tag, size;
    bool is_known;
    struct field_name field; /* of data that is named after its anchor: only the layout of its type */
    /* The anchor's name: that of the layout `holder`, if there is one, and then `anchor`. */
    uint32_t holder;
    const char *anchor;
    enum target_naming naming;
    uint32_t region; /* see code/uses.h */
    bool is_merged;
    struct pattern_row pattern;
};

struct wrapped_call {
    uint64_t return_address;
    uint32_t tag;
    uint32_t wrappers; /* filled in; see code/wrappers.h */
};

/* Bytes of a layout that a region's code uses. */
struct used_bytes {
    uint32_t region, layout;
    uint64_t offset, size;
};

/* The caller fills the first four, and the rest starts as zeros. */
struct data_names {
    VEC(struct typed_variable) variables;
    VEC(struct access_query) queries;
    VEC(struct call_seen) calls;
    VEC(struct wrapped_call) allocating;

    bool was_analysed;                 /* it has DWARF and x86-64 code */
    VEC(struct named_access) accesses; /* the queries that something is known of */
    struct interner used;              /* of struct used_bytes */
    struct variable_parts parts;
    struct layouts layouts;
};

/* Damage to the binary or to its DWARF only makes names absent. */
void find_data_names(const struct image *image, Dwarf *dwarf, const struct symbol_table *variables,
                     struct data_names *names);
void data_names_free(struct data_names *names);
