/* Names the code that is asked of one binary. Different binaries can be resolved on different threads. */
#pragma once

#include "symbols/preloader.h"
#include "symbols/source_lines.h"

struct code_request {
    uint32_t id;
    bool is_return;
    uint64_t offset;
    /* Filled in; the line and the inlined calls are in the resolution's `source`. */
    bool is_placed;
    uint32_t name;
    uint64_t address, symbol_offset;
};

struct area_request {
    uint32_t id;
    uint64_t code_address, code_offset;
    /* Filled in. */
    bool is_placed;
    uint64_t bias;
};

/* Both are ids in the resolution's `names`. */
struct function_alias {
    uint32_t name, alias;
};

/* The caller sets the first four; the rest starts as zeros. */
struct resolution {
    uint32_t id;
    struct binary_identity identity;
    VEC(struct code_request) code;
    VEC(struct area_request) areas;

    enum symbols_rank rank;
    char *symbols_from;
    const char *problem; /* why it has no names; or, with a rank, which were lost */
    bool unverified, has_elf_addresses;
    bool is_generated;    /* BINARY_MOVED proved not to be the library's code */
    unsigned machine;     /* of its ELF file; or 0 */
    uint64_t modified_at; /* of that file; or 0 */
    struct string_pool names;
    VEC(struct function_alias) aliases; /* of the functions that were asked for */
    struct source_answers source;       /* each query's tag is an index into `code` */
    struct symbol_table variables;
    struct image image; /* the caller closes it, and may open it again */
};

/* Opens the image. `preloader` may be NULL. */
void resolve_binary(struct resolution *resolution, const struct finder *finder, struct preloader *preloader);
void resolve_code(struct resolution *resolution);
/* Answers the queries in `source`. */
void resolve_lines(struct resolution *resolution);
void resolution_free(struct resolution *resolution);
