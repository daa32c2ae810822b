#include "symbols/resolver.h"

#include "symbols/demangle.h"

static void keep_aliases(struct resolution *resolution, const struct symbol_table *functions,
                         const uint32_t *name_of_function)
{
    vec_each (other, &functions->aliases) {
        const struct symbol *function = symbol_table_find(functions, other->start);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): xcalloc() never gives NULL
        uint32_t name = function ? name_of_function[function - functions->symbols.items] : 0;
        AUTO_FREE char *plain = name ? demangle(other->name) : NULL;
        uint32_t alias = string_pool_id(&resolution->names, plain);
        if (alias != name)
            vec_push(&resolution->aliases, (struct function_alias){name, alias});
    }
}

static void name_code(struct resolution *resolution, struct image *image)
{
    const struct symbol_table *functions = &image->symbols.functions;
    AUTO_FREE uint32_t *name_of_function = xcalloc(functions->symbols.count, sizeof *name_of_function);
    vec_each (code, &resolution->code) {
        /* The call lies just before a return address, which may already be the next function's. */
        uint64_t inside;
        code->is_placed = image_address(image, code->offset - code->is_return, &inside);
        if (!code->is_placed)
            continue;
        code->address = inside + code->is_return;
        const struct symbol *function = symbol_table_find(functions, inside);
        if (symbol_table_find(&image->reused, inside))
            image->files.loss =
                "its list gives some sampled addresses to several functions, and no times, so those have "
                "no name; have the runtime write a jitdump file, and record with `-k mono`";
        uint32_t *name = function ? &name_of_function[function - functions->symbols.items] : NULL;
        if (name && !*name) {
            AUTO_FREE char *plain = demangle(function->name);
            *name = string_pool_id(&resolution->names, plain);
        }
        code->name = name ? *name : 0;
        code->symbol_offset = function ? code->address - function->start : 0;
        vec_push(&resolution->source.queries,
                 (struct source_query){.address = inside,
                                       .tag = (uint32_t)(code - resolution->code.items),
                                       .function = code->name});
    }
    keep_aliases(resolution, functions, name_of_function);
}

static void keep_variables(struct resolution *resolution, struct image *image)
{
    vec_each (area, &resolution->areas)
        area->is_placed = image_bias(image, area->code_address, area->code_offset, &area->bias);
    resolution->variables = image->symbols.variables;
    image->symbols.variables = (struct symbol_table){0};
}

void resolve_binary(struct resolution *resolution, const struct finder *finder, struct preloader *preloader)
{
    if (!preloader_take(preloader, resolution->id, &resolution->image))
        image_open(&resolution->image, finder, &resolution->identity);
}

void resolve_code(struct resolution *resolution)
{
    struct image *image = &resolution->image;
    struct elf_file *file = image->files.code ? image->files.code : image->files.debug;
    resolution->rank = image->rank;
    resolution->symbols_from = xstrdup(image->source);
    resolution->machine = file ? file->header.e_machine : 0;
    resolution->modified_at = file ? modified_at(file->path) : 0;
    resolution->problem = image->files.problem;
    resolution->unverified = image->rank && image->files.unverified;
    resolution->has_elf_addresses = image->has_elf_addresses;
    name_code(resolution, image);
    keep_variables(resolution, image);
    /* A JIT's list goes by a pid, which another process may have had since. */
    if ((resolution->identity.kind == BINARY_JIT || resolution->is_generated) && image->rank &&
        resolution->code.count && !resolution->names.table.count && !image->files.loss) {
        free(resolution->symbols_from);
        resolution->symbols_from = NULL;
        resolution->rank = RANK_NONE;
        resolution->problem = "the list of functions here names none of the sampled addresses";
    }
}

void resolve_lines(struct resolution *resolution)
{
    image_find_lines(&resolution->image, &resolution->source, &resolution->names);
    if (resolution->rank)
        resolution->problem = resolution->image.files.loss;
}

void resolution_free(struct resolution *resolution)
{
    vec_free(&resolution->code);
    vec_free(&resolution->areas);
    free(resolution->symbols_from);
    string_pool_free(&resolution->names);
    vec_free(&resolution->aliases);
    vec_free(&resolution->source.queries);
    vec_free(&resolution->source.sites);
    symbol_table_free(&resolution->variables);
    image_close(&resolution->image);
}
