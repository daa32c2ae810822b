/* `export folded`: one line for each stack, as flamegraph.pl and most other viewers read it. */
#include <inttypes.h>

#include "export/exports.h"
#include "export/viewers/stack_profile.h"
#include "export/viewers/tree_paths.h"

struct folding {
    const struct call_tree *tree;
    struct output *output;
};

/* The format has no escapes, so a name loses its semicolons. */
static void add_frame(void *context, struct text *path, uint32_t node)
{
    const struct folding *folding = context;
    size_t start = path->count;
    text_add_printable(path, span_of(call_tree_name(folding->tree, node)));
    for (size_t i = start; i < path->count; i++)
        if (path->items[i] == ';')
            path->items[i] = ':';
}

static bool write_stack(void *context, const struct text *path, uint64_t self)
{
    const struct folding *folding = context;
    output_write(folding->output, path->items, path->count);
    output_format(folding->output, " %" PRIu64 "\n", self);
    return !folding->output->failure;
}

static struct error *write_folded(const struct request *request, struct output *output)
{
    AUTO_STACK_PROFILE profile = {0};
    TRY(stack_profile_load(&profile, request));
    struct folding folding = {&profile.tree, output};
    visit_tree_paths(&profile.tree, &(struct path_visitor){";", add_frame, write_stack, &folding});
    return output_check(output);
}

const struct export_format folded_export = {
    {"folded", "", "One line for each stack, for flamegraph.pl and the like", "inline",
     "A line has the functions from the outermost to the sampled one, with semicolons between them, then a "
     "space and the weight.\n\n"
     "Examples:\n"
     "  perfdb export folded | flamegraph.pl > cpu.svg\n"
     "  perfdb export folded --weight cost --level RAM -o ram.folded\n"},
    .write_file = write_folded};
