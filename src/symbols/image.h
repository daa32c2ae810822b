/* All that this machine knows about one recorded binary: its symbols, and how offsets become their addresses.
 */
#pragma once

#include "symbols/elf_symbols.h"
#include "symbols/finder.h"
#include "symbols/go_table.h"
#include "symbols/jitdump.h"

/* Stored in the database, so the numbers stay. */
enum symbols_rank { RANK_NONE, RANK_EXPORTS, RANK_SYMBOLS, RANK_TYPES, RANK_SOURCE };

enum line_source { LINES_NONE, LINES_FROM_DWARF, LINES_FROM_GO, LINES_FROM_JITDUMP };

struct image {
    struct found_files files;
    struct symbols symbols;
    struct symbol_table reused; /* addresses to which a JIT's list gives several names */
    enum symbols_rank rank;
    char *source; /* where the symbols are from; NULL with RANK_NONE */
    /* Unless the code file's segments tell, an address is the offset plus `shift`. */
    bool by_segments;
    uint64_t shift;
    bool has_elf_addresses;
    enum line_source lines;
    struct go_table go;
    struct span jitdump_file;
    struct jitdump jitdump;
};

/* Never fails: a binary that is not found has RANK_NONE, and `files.problem` says why if it should have been.
 */
void image_open(struct image *image, const struct finder *finder, const struct binary_identity *identity);
void image_close(struct image *image);
bool image_address(const struct image *image, uint64_t offset, uint64_t *address);
/* A run-time address less its address here, given where one executable mapping starts and its offset. */
bool image_bias(const struct image *image, uint64_t mapping_start, uint64_t mapping_offset, uint64_t *bias);
/* Answers the queries, from whatever has its lines. Adds to `files.loss`. */
void image_find_lines(struct image *image, struct source_answers *answers, struct string_pool *names);
/* NULL if there is none that can be used. */
struct elf_file *image_dwarf_file(const struct image *image);
/* So that it takes hundreds of megabytes when it is read. */
bool has_large_dwarf(const struct image *image);

/* For image_open(): generated code, from perf-PID.map and from a jitdump file. */
void open_from_jit_lists(struct image *image, const struct finder *finder,
                         const struct binary_identity *identity);
void open_from_jitdump(struct image *image, const struct finder *finder,
                       const struct binary_identity *identity);
/* Whether the recording tells how long the kernel is. An old perf stretches it up to the modules. */
bool tells_kernel_size(uint64_t address, uint64_t size);
/* For image_open(): the kernel or a module from a list of its symbols. */
void open_from_kallsyms(struct image *image, const struct finder *finder,
                        const struct binary_identity *identity);
