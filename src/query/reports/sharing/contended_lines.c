#include "query/reports/sharing/contended_lines.h"

#include "query/notes.h"

int costliest_line_first(const void *context, uint32_t a, uint32_t b)
{
    const struct contended_line *x = line_at(context, a);
    const struct contended_line *y = line_at(context, b);
    if (x->counts.cost != y->counts.cost)
        return COMPARE(y->counts.cost, x->counts.cost);
    if (((const struct contention *)context)->selection->is_inferred && x->counts.period != y->counts.period)
        return COMPARE(y->counts.period, x->counts.period);
    if (x->counts.hitm != y->counts.hitm)
        return COMPARE(y->counts.hitm, x->counts.hitm);
    return x->counts.samples != y->counts.samples ? COMPARE(y->counts.samples, x->counts.samples)
                                                  : COMPARE(x->first_seen, y->first_seen);
}

const char *fix_of(const struct contended_line *line, struct text *fix)
{
    fix->count = 0;
    if (line->has_parties)
        describe_fix(line->verdict, line->parties, line->line_size, fix);
    return fix->count ? text_string(fix) : NULL;
}

struct error *write_fixes(const struct contention *contention, const struct ranking *lines,
                          struct row_sink *sink)
{
    enum { MOST_FIXES = 5 };
    CLEANUP(string_pool_free) struct string_pool listed = {0};
    AUTO_TEXT fix = {0};
    AUTO_TEXT prose = {0};
    vec_each (id, lines) {
        uint32_t known = listed.table.count;
        if (known == MOST_FIXES || string_pool_id(&listed, fix_of(line_at(contention, *id), &fix)) <= known)
            continue;
        text_format(&prose, "  %#llx: ", (unsigned long long)line_at(contention, *id)->address);
        text_add_printable(&prose, span_of(text_string(&fix)));
        text_add(&prose, ".\n");
    }
    return show_prose("What to change", &prose, sink);
}
