/* `export bolt`: BOLT's pre-aggregated profile. */
#include <inttypes.h>

#include "export/compilers/binary_profile.h"
#include "export/exports.h"

/* "X" is BOLT's build id for an unknown object. */
static void write_address(struct output *output, uint64_t address)
{
    if (address == ELSEWHERE)
        output_text(output, " X:0");
    else
        output_format(output, " %" PRIx64, address);
}

static void write_jump(struct output *output, const char *kind, const struct jump *jump)
{
    output_text(output, kind);
    write_address(output, jump->key.from);
    write_address(output, jump->key.to);
    output_format(output, " %" PRIu64, jump->count);
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    struct output *output = output_of(sink);
    AUTO_BINARY_PROFILE profile = {0};
    TRY(binary_profile_load(&profile, question, BASE_OF_ELF));
    vec_each (branch, &profile.branches) {
        write_jump(output, "B", branch);
        output_format(output, " %" PRIu64 "\n", branch->mispredicted);
    }
    /* By "f", BOLT tells a return to the head of a block from a jump to it. */
    vec_each (range, &profile.ranges) {
        write_jump(output, range->key.after_other_function ? "f" : "F", range);
        output_text(output, "\n");
    }
    return output_check(output);
}

const struct export_format bolt_export = {
    .report = {{"bolt", "", "One binary's branches, pre-aggregated for BOLT", EXPORT_OPTIONS "",
                "--dso names the binary, which `import` or `symbolize` must have found. With -r all, the "
                "recordings of "
                "one build add up.\n\n"
                "Examples:\n"
                "  perfdb export bolt --dso server -o server.bolt\n"
                "  perf2bolt server --pa -p server.bolt -o server.fdata\n",
                .is_export = true},
               .finish = finish}};
