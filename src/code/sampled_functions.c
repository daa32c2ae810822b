#include "code/sampled_functions.h"

#include "base/limits.h"
#include "code/disassembly.h"

#define OF_INSTRUCTION UINT32_MAX /* a query's tag */

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct sampled_function *)a)->address,
                   ((const struct sampled_function *)b)->address);
}

static void ask_for_lines(struct resolution *resolution, const struct sampled_function *function)
{
    const struct text *bytes = &function->code.bytes;
    for (size_t at = 0; at < bytes->count;
         at += instruction_length(resolution->machine, (struct span){bytes->items + at, bytes->count - at}))
        vec_push(&resolution->source.queries, (struct source_query){.address = function->address + at,
                                                                    .tag = OF_INSTRUCTION,
                                                                    .function = function->name});
}

void copy_sampled_functions(struct resolution *resolution, struct sampled_functions *functions)
{
    const struct image *image = &resolution->image;
    const struct symbol_table *table = &image->symbols.functions;
    if (!image->files.code || !image->has_elf_addresses || !can_disassemble(resolution->machine))
        return;
    functions->is_readable = true;
    AUTO_FREE bool *is_taken = xcalloc(table->symbols.count, sizeof *is_taken);
    vec_each (code, &resolution->code) {
        const struct symbol *symbol =
            code->name && !code->is_return ? symbol_table_find(table, code->address) : NULL;
        if (!symbol || is_taken[symbol - table->symbols.items])
            continue;
        is_taken[symbol - table->symbols.items] = true;
        struct span bytes = bytes_at(image->files.code, symbol->start);
        bytes.length = MIN(bytes.length, symbol->end - symbol->start);
        if (!bytes.length || bytes.length > LIMIT_FUNCTION_BYTES)
            continue;
        vec_push(&functions->list,
                 (struct sampled_function){code->name, symbol->start, code->offset - code->symbol_offset,
                                           .code.runs = {0}});
        text_add_bytes(&vec_last(&functions->list)->code.bytes, bytes.text, bytes.length);
    }
    vec_sort(&functions->list, by_address);
    vec_each (function, &functions->list)
        if (image->lines != LINES_NONE)
            ask_for_lines(resolution, function);
}

/* Numbers the sites of one function afresh, the outer ones first. `numbers` is by the resolution's own. */
static uint32_t local_site(const struct source_answers *source, uint32_t site, struct function_code *code,
                           struct interner *numbers)
{
    uint32_t known = site ? intern_find(numbers, uint32_t, &site) : 0;
    if (!site || known)
        return known;
    const struct inline_site *inlined = &source->sites.items[site - 1];
    uint32_t outer = local_site(source, inlined->outer, code, numbers);
    vec_push(&code->sites, (struct inlined_call){outer, inlined->name});
    return intern(numbers, uint32_t, &site, NULL);
}

static void add_run(struct function_code *code, struct line_run run)
{
    struct line_run last = code->runs.count ? *vec_last(&code->runs) : (struct line_run){0};
    if (last.file != run.file || last.line != run.line || last.site != run.site)
        vec_push(&code->runs, run);
}

void take_function_lines(struct resolution *resolution, struct sampled_functions *functions)
{
    struct source_answers *source = &resolution->source;
    CLEANUP(interner_free) struct interner numbers = {0};
    struct sampled_function *function = functions->list.items;
    size_t kept = 0;
    vec_each (query, &source->queries) {
        if (query->tag != OF_INSTRUCTION) {
            source->queries.items[kept++] = *query;
            continue;
        }
        for (; function < vec_last(&functions->list) && function[1].address <= query->address; function++)
            interner_free(&numbers);
        uint32_t site = local_site(source, query->site, &function->code, &numbers);
        if (query->address >= function->address)
            add_run(&function->code, (struct line_run){(uint32_t)(query->address - function->address),
                                                       query->position.file, query->position.line, site});
    }
    source->queries.count = kept;
}

void sampled_functions_free(struct sampled_functions *functions)
{
    vec_each (function, &functions->list)
        function_code_free(&function->code);
    vec_free(&functions->list);
}
