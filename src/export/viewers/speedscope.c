/* `export speedscope`: one sampled profile in speedscope's own format, with equal stacks merged. */

#include "export/exports.h"
#include "export/text/formats.h"
#include "export/viewers/stack_profile.h"
#include "export/viewers/tree_paths.h"

struct listing {
    struct output *output;
    struct string_pool frames;
    VEC(sum_t) weights;
};

static void add_frame(void *context, struct text *path, const char *name)
{
    struct listing *listing = context;
    text_format(path, "%u", string_pool_id(&listing->frames, name) - 1);
}

static bool write_stack(void *context, const struct text *path, const sum_t self[TREE_SIDES])
{
    struct listing *listing = context;
    output_text(listing->output, listing->weights.count ? ",\n[" : "\n[");
    output_write(listing->output, path->items, path->count);
    output_text(listing->output, "]");
    vec_push(&listing->weights, self[0]);
    return !listing->output->failure;
}

static void write_string(struct output *output, const char *string)
{
    AUTO_TEXT quoted = {0};
    text_add_json_string(&quoted, span_of(string));
    output_write(output, quoted.items, quoted.count);
}

static void write_head(struct output *output, const struct stack_profile *profile)
{
    const struct selection *selection = &profile->selection;
    AUTO_TEXT name = {0};
    vec_each (recording, &selection->recordings)
        text_add_item(&name, ", ", recording->row->name);
    output_text(output, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                        "\"exporter\":\"perfdb " PERFDB_VERSION "\",\"name\":");
    write_string(output, text_string(&name));
    text_format(&name, ", by %s%s",
                selection->weight == WEIGHT_PERIOD ? selection->unit : weight_info(selection->weight)->name,
                selection->weighs_waits ? " off the CPU" : "");
    output_text(output, ",\n\"profiles\":[{\"type\":\"sampled\",\"name\":");
    write_string(output, text_string(&name));
    bool is_time = selection->weight == WEIGHT_PERIOD && strcmp(selection->unit, "nanoseconds") == 0;
    output_format(output, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%s,\"samples\":[",
                  is_time ? "nanoseconds" : "none", sum_text(profile->tree.wholes[0]).text);
}

static void write_tail(struct output *output, const struct listing *listing)
{
    output_text(output, "],\n\"weights\":[");
    for (size_t i = 0; i < listing->weights.count; i++)
        output_format(output, "%s%s", i ? "," : "", sum_text(listing->weights.items[i]).text);
    output_text(output, "]}],\n\"shared\":{\"frames\":[");
    for (uint32_t id = 1; id <= listing->frames.table.count; id++) {
        output_text(output, id > 1 ? ",\n{\"name\":" : "\n{\"name\":");
        write_string(output, string_pool_text(&listing->frames, id));
        output_text(output, "}");
    }
    output_text(output, "]}}\n");
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    (void)question;
    struct stack_profile *profile = state;
    struct output *output = output_of(sink);
    struct listing listing = {.output = output};
    note_if_no_stacks(profile);
    write_head(output, profile);
    visit_tree_paths(&profile->tree, &(struct path_visitor){",", add_frame, write_stack, &listing});
    write_tail(output, &listing);
    string_pool_free(&listing.frames);
    vec_free(&listing.weights);
    return output_check(output);
}

const struct export_format speedscope_export = {
    .report = {{"speedscope", "", "Stacks for the speedscope viewer",
                EXPORT_OPTIONS "own lines inline alloc-stacks",
                "Equal stacks are merged, so the viewer's \"Time Order\" shows no order in time.\n\n"
                "Examples:\n"
                "  perfdb export speedscope -o cpu.speedscope.json\n"
                "  perfdb export speedscope --weight latency --tid 4201 -o waits.speedscope.json\n",
                .is_export = true},
               ON_STACK_PROFILE(finish)},
    .media_type = "application/json"};
