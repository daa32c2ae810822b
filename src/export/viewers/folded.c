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

struct listing {
    struct output *output;
    size_t runs[TREE_SIDES]; /* the second is 0 unless two sides are compared */
};

static bool write_stack(void *context, const struct text *path, const sum_t self[TREE_SIDES])
{
    const struct listing *listing = context;
    output_write(listing->output, path->items, path->count);
    for (size_t side = 0; side < TREE_SIDES && listing->runs[side]; side++)
        output_format(listing->output, " %s",
                      sum_text((self[side] + listing->runs[side] / 2) / listing->runs[side]).text);
    output_text(listing->output, "\n");
    return !listing->output->failure;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    (void)question;
    struct stack_profile *profile = state;
    struct listing listing = {output_of(sink),
                              {profile->tree.has_sides ? runs_on_side(&profile->selection, 0) : 1,
                               runs_on_side(&profile->selection, 1)}};
    note_if_no_stacks(profile);
    visit_tree_paths(&profile->tree, &(struct path_visitor){";", add_frame, write_stack, &listing});
    return output_check(listing.output);
}

const struct export_format folded_export = {
    .report = {
        {"folded", "[OLD [NEW]]", "One line for each stack, for flamegraph.pl and the like",
         EXPORT_OPTIONS "own lines inline alloc-stacks",
         "A line has the functions from the outermost to the sampled one, with semicolons between them, then "
         "a "
         "space and the weight. With OLD and NEW, as for `diff`, it has both weights, of which flamegraph.pl "
         "draws a differential flame graph.\n\n"
         "Examples:\n"
         "  perfdb export folded | flamegraph.pl > cpu.svg\n"
         "  perfdb export folded build=main build=pr | flamegraph.pl > change.svg\n"
         "  perfdb export folded --weight cost --level RAM -o ram.folded\n",
         .max_operands = 2, .is_export = true},
        ON_STACK_PROFILE(finish)}};
