/* `export llvm-profgen`: the unsymbolized profile, from which llvm-profgen makes one for the compiler. */
#include <inttypes.h>

#include "export/compilers/binary_profile.h"
#include "export/exports.h"

/* A branch that leaves the binary tells nothing about its code; one that enters it counts a call. */
static void write_jumps(struct output *output, const struct jumps *jumps, const char *separator)
{
    size_t count = 0;
    vec_each (jump, jumps)
        count += jump->key.to != ELSEWHERE;
    output_format(output, "%zu\n", count);
    vec_each (jump, jumps)
        if (jump->key.to != ELSEWHERE)
            output_format(output, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", jump->key.from, separator,
                          jump->key.to, jump->count);
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    struct output *output = output_of(sink);
    AUTO_BINARY_PROFILE profile = {0};
    TRY(binary_profile_load(&profile, question, BASE_OF_TEXT));
    write_jumps(output, &profile.ranges, "-");
    write_jumps(output, &profile.branches, "->");
    return output_check(output);
}

const struct export_format profgen_export = {
    .report = {{"llvm-profgen", "", "One binary's branches, for sample-guided optimization with Clang",
                EXPORT_OPTIONS "",
                "--dso names the binary. With -r all, the recordings of one build add up.\n\n"
                "Examples:\n"
                "  perfdb export llvm-profgen --dso server -o server.raw\n"
                "  llvm-profgen --binary server --unsymbolized-profile server.raw -o server.prof\n",
                .is_export = true},
               .finish = finish}};
