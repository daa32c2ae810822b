/* The table of functions and lines that every Go program keeps for its own stack traces, stripped or not:
 * .gopclntab. */
#pragma once

#include "symbols/source_lines.h"
#include "symbols/symbol_table.h"

/* By the release of Go that brought each in. */
enum go_layout { GO_NO_TABLE, GO_1_2, GO_1_16, GO_1_18 };

struct go_table {
    enum go_layout layout;
    uint8_t quantum, word_size; /* of instructions, and of pointers */
    uint64_t function_count;
    uint64_t text_start; /* from Go 1.18 on, addresses count from here */
    struct cursor names, units, files, values;
    struct cursor index, functions;
};

/* Reads the table's header. On failure `layout` is GO_NO_TABLE. The bytes outlive the table. */
struct go_table go_table_over(struct cursor bytes);
/* The same, for the table in a file. */
struct go_table go_table_of(const struct elf_file *file);
bool is_go_program(const struct elf_file *file);

/* Adds them to a table, and finishes it. */
void add_go_functions(const struct go_table *table, struct symbol_table *functions);
void find_go_lines(const struct go_table *table, struct source_answers *answers, struct string_pool *names);
