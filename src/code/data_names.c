#include "code/data_names.h"

#include <dwarf.h>

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct access_query *)a)->address, ((const struct access_query *)b)->address);
}

/* Without an entry of its own, a function starts at its first range. */
static bool read_code(struct function *function, const struct elf_file *file, Dwarf_Die *die)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Addr entry = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        struct span bytes = bytes_at(file, start);
        entry = entry ? entry : start;
        function_add_code(function, (struct span){bytes.text, MIN(bytes.length, end - start)}, start);
    }
    return function_find_blocks(function, entry);
}

static void analyse(struct program *program, Dwarf_Die *die, struct access_query *queries, size_t count)
{
    CLEANUP(function_free) struct function function = {0};
    CLEANUP(function_facts_free) struct function_facts facts = {.types = program->types};
    if (!read_code(&function, program->file, die))
        return;
    read_function_facts(&facts, die);
    follow_function(program, &function, &facts, queries, count);
}

/* A function's cold part lies apart from it, and is analysed again for its own queries. */
static void answer_queries(struct program *program, struct data_names *names)
{
    vec_sort(&names->queries, by_address);
    struct access_query *end = names->queries.items + names->queries.count;
    for (struct access_query *first = names->queries.items, *next; first < end; first = next) {
        Dwarf_Die function;
        Dwarf_Die other;
        next = first + 1;
        if (!find_function(&program->types->index, first->address, &function))
            continue;
        while (next < end && find_function(&program->types->index, next->address, &other) &&
               other.addr == function.addr)
            next++;
        analyse(program, &function, first, (size_t)(next - first));
    }
}

static void name_accesses(struct program *program, struct data_names *names)
{
    program_read(program);
    answer_queries(program, names);
    vec_each (query, &names->queries)
        if (query->type || query->is_in_frame || query->size)
            vec_push(&names->accesses,
                     (struct named_access){query->tag, query->size, query->type || query->is_in_frame,
                                           query->type ? name_field(&names->layouts, program->types, query)
                                                       : (struct field_name){0}});
}

static void name_variable(struct types *types, struct data_names *names, struct typed_variable *variable)
{
    Dwarf_Die die;
    if (!find_variable(&types->index, variable->address, true, &die) ||
        !dwarf_hasattr_integrate(&die, DW_AT_type))
        return;
    struct type *type = type_of(types, &die);
    variable->parts = add_variable_parts(&names->parts, type);
    variable->layout = type ? layout_of_variable(&names->layouts, types, type, dwarf_diename(&die)) : 0;
    if (type && layout_at(&names->layouts, variable->layout)->type != type)
        variable->stride = layout_at(&names->layouts, variable->layout)->size;
}

void find_data_names(const struct image *image, const struct symbol_table *variables,
                     struct data_names *names)
{
    struct elf_file *described = image_dwarf_file(image);
    CLEANUP(types_free) struct types types = {.index.dwarf = described ? elf_file_dwarf(described) : NULL};
    CLEANUP(program_free)
    struct program program = {&types, image->files.code, variables, .thread_block_size = 0};
    if (!types.index.dwarf)
        return;
    names->was_analysed = program.file && program.file->header.e_machine == EM_X86_64 &&
                          program.file->header.e_ident[EI_CLASS] == ELFCLASS64;
    if (names->was_analysed && names->queries.count)
        name_accesses(&program, names);
    vec_each (variable, &names->variables)
        name_variable(&types, names, variable);
}

void data_names_free(struct data_names *names)
{
    vec_free(&names->variables);
    vec_free(&names->queries);
    vec_free(&names->accesses);
    variable_parts_free(&names->parts);
    layouts_free(&names->layouts);
}
