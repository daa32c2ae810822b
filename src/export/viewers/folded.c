/* `export folded`: one line for each stack, as flamegraph.pl and most other viewers read it. */

#include "export/exports.h"
#include "export/viewers/stack_profile.h"
#include "export/viewers/tree_paths.h"

/* The format has no escapes, so a name loses its semicolons. */
static void add_frame(void *context, struct text *path, const char *name)
{
    (void)context;
    size_t start = path->count;
    text_add_printable(path, span_of(name));
    for (size_t i = start; i < path->count; i++)
        if (path->items[i] == ';')
            path->items[i] = ':';
}

static bool write_stack(void *context, const struct text *path, sum_t self)
{
    struct output *output = context;
    output_write(output, path->items, path->count);
    output_format(output, " %s\n", sum_text(self).text);
    return !output->failure;
}

static struct error *write_folded(const struct request *request, struct output *output)
{
    AUTO_STACK_PROFILE profile = {0};
    TRY(stack_profile_load(&profile, request));

    visit_tree_paths(&profile.tree, &(struct path_visitor){";", add_frame, write_stack, output});
    return output_check(output);
}

const struct export_format folded_export = {
    {"folded", "", "One line for each stack, for flamegraph.pl and the like", "own lines inline alloc-stacks",
     "A line has the functions from the outermost to the sampled one, with semicolons between them, then a "
     "space and the weight.\n\n"
     "Examples:\n"
     "  perfdb export folded | flamegraph.pl > cpu.svg\n"
     "  perfdb export folded --weight cost --level RAM -o ram.folded\n"},
    .write_file = write_folded};
