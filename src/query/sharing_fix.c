#include "query/sharing_fix.h"

#include <inttypes.h>

static void add_name(const struct party *party, struct text *text)
{
    if (party->field || party->variable)
        text_add(text, party->field ? party->field : party->variable);
    else
        text_format(text, "the data at byte %u", party->offset);
}

static void describe_parting(const struct party *a, const struct party *b, uint64_t line, struct text *fix)
{
    bool is_one_variable = a->variable == b->variable;
    bool is_one_type = is_one_variable && a->type && a->type == b->type;
    if (a->site && b->site && a->block != b->block) {
        text_format(fix,
                    "The line holds two blocks, %s %s%s%s: allocate each aligned to %" PRIu64
                    " bytes, in a multiple of that size",
                    a->site == b->site ? "both from" : "from", a->site,
                    a->site == b->site ? "" : " and from ", a->site == b->site ? "" : b->site, line);
    } else if (is_one_variable && a->field && a->field == b->field &&
               (!is_one_type || a->object == b->object || ends_with(a->field, "[*]"))) {
        const char *index = strstr(a->field, "[*]");
        text_format(fix, "Give each element of %.*s a line of its own: %s to %" PRIu64 " bytes",
                    (int)(index ? (size_t)(index - a->field) : strlen(a->field)), a->field,
                    ends_with(a->field, "[*]") ? "wrap it in a struct that is aligned" : "align its type",
                    line);
    } else if (is_one_type && a->object != b->object) {
        text_format(
            fix, "Align %s, of %" PRIu64 " bytes, to %" PRIu64 ", so that neighbours get lines of their own",
            a->type, a->type_size, line);
    } else {
        text_add(fix, "Move ");
        add_name(b, fix);
        text_add(fix, " away from ");
        add_name(a, fix);
        text_format(fix, ": align %s to %" PRIu64 " bytes", is_one_type ? "it" : "both", line);
    }
}

void describe_fix(const char *verdict, const struct party parties[2], uint64_t line_size, struct text *fix)
{
    if (strcmp(verdict, "true_sharing") == 0) {
        text_add(fix, "Padding cannot help: give each thread its own copy of ");
        add_name(parties, fix);
        text_add(fix, ", or write it less often");
    } else if (strcmp(verdict, "unknown") != 0) {
        describe_parting(&parties[0], &parties[1], line_size, fix);
        text_add(fix, strcmp(verdict, "mixed") == 0 ? ". Some bytes are truly shared too" : "");
    }
}
