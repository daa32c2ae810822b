#include "query/reports/sharing/sharing_fix.h"

#include <inttypes.h>

size_t own_length_of(const char *field)
{
    const char *internal = strstr(field, ".__");
    internal = internal ? internal : strstr(field, "._M_");
    return internal && (memchr(field, '.', (size_t)(internal - field)) ||
                        memchr(field, '[', (size_t)(internal - field)))
               ? (size_t)(internal - field)
               : strlen(field);
}

static void add_name(const struct party *party, bool needs_offset, struct text *text)
{
    if (party->field && (!needs_offset || !party->variable))
        text_add_bytes(text, party->field, own_length_of(party->field));
    else if (party->variable && needs_offset)
        text_format(text, "the data at byte %" PRIu64 " of %s", party->variable_offset, party->variable);
    else if (party->variable)
        text_add(text, party->variable);
    else
        text_format(text, "the data at byte %u", party->offset);
}

static bool read_alike(const struct party *a, const struct party *b)
{
    AUTO_TEXT first = {0};
    AUTO_TEXT second = {0};
    add_name(a, false, &first);
    add_name(b, false, &second);
    return strcmp(text_string(&first), text_string(&second)) == 0;
}

static bool names_lock(const char *name)
{
    static const char *const words[] = {"mutex", "futex", "spin", "semaphore", "sem_", "pthread_", "latch"};
    for (size_t i = 0; name && i < LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    for (const char *at = name; at && (at = strcasestr(at, "lock")); at++)
        if (at == name || *at == 'L' || !strchr("bBcCfF", at[-1])) /* a block, a clock or a flock is none */
            return true;
    return false;
}

bool is_of_lock(const struct party parties[2])
{
    bool is_lock = false;
    for (size_t i = 0; i < 2; i++)
        is_lock |= names_lock(parties[i].field) || names_lock(parties[i].variable) ||
                   names_lock(parties[i].function);
    return is_lock;
}

/* A name does not always tell a lock, so not even the advice for other data may lead to one for each thread.
 */
static void describe_true_sharing(const struct party parties[2], struct text *fix)
{
    bool is_lock = is_of_lock(parties);
    text_add(fix, is_lock ? "Padding cannot help: threads take turns at " : "Padding cannot help: write ");
    add_name(parties, false, fix);
    text_add(
        fix,
        is_lock
            ? ", which belongs to a lock. Take that less often, or divide what it guards among several locks"
            : " less often. If it only counts, let each thread count by itself, and add the counts up when "
              "they are read");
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
    } else if (is_one_variable && a->field && a->field == b->field && strstr(a->field, "[*]") &&
               (!is_one_type || a->object == b->object || ends_with(a->field, "[*]"))) {
        text_format(fix, "Give each element of %.*s a line of its own: %s to %" PRIu64 " bytes",
                    (int)(strstr(a->field, "[*]") - a->field), a->field,
                    ends_with(a->field, "[*]") ? "wrap it in a struct that is aligned" : "align its type",
                    line);
    } else if (is_one_type && a->object != b->object) {
        text_format(fix, "Align %s, of %s, to %" PRIu64 ", so that neighbours get lines of their own",
                    a->type, inflected((int64_t)a->type_size, "# {byte|bytes}").text, line);
    } else if (read_alike(a, b) && a->field && (!a->variable || strchr(a->field, '.'))) {
        text_add(fix, "Threads use different bytes of ");
        add_name(a, false, fix);
        text_add(fix,
                 ", so no padding around it helps: use it less often, or give its parts lines of their own");
    } else {
        text_add(fix, "Move ");
        add_name(b, read_alike(a, b), fix);
        text_add(fix, " away from ");
        add_name(a, read_alike(a, b), fix);
        text_format(fix, ": align %s to %" PRIu64 " bytes", is_one_type ? "it" : "both", line);
    }
}

void describe_fix(const char *verdict, const struct party parties[2], uint64_t line_size, struct text *fix)
{
    if (strcmp(verdict, "unknown") == 0)
        return;
    if (parties->is_kernels && strcmp(verdict, "true_sharing") == 0) {
        text_add(fix, "This is the kernel's data, which a program cannot rearrange: make fewer of the calls "
                      "that use it");
        text_format(fix, parties->function ? " in %s" : "%.0s", parties->function ? parties->function : "");
        text_add(fix, ", or make them on different files, sockets or mappings");
    } else if (strcmp(verdict, "true_sharing") == 0) {
        describe_true_sharing(parties, fix);
    } else {
        text_add(fix, parties->is_kernels ? "This takes a change to the kernel. " : "");
        describe_parting(&parties[0], &parties[1], line_size, fix);
        text_add(fix, strcmp(verdict, "mixed") == 0 ? ". Some bytes are truly shared too" : "");
    }
}
