#include "store/sql/rewriting.h"

#include "store/sql/sql_tokens.h"

/* Each has a twin, named with an underscore, that takes the repeats first. */
#define TAKE_REPEATS "count sum total avg median percentile"
#define IGNORE_REPEATS "min max"

struct rewording {
    const struct serving *serving;
    struct sql_tokens tokens;
    char *aggregates; /* the names of all that SQLite has */
    bool has_repeats;
};

/* One SELECT, without those within it. */
struct core {
    VEC(size_t) tokens;
    size_t source; /* the token that names its view of samples; 0: none */
    enum view view;
    bool aggregates, needs_each_row;
};

static void list_own_tokens(const struct sql_tokens *tokens, size_t select, struct core *core)
{
    size_t depth = 0;
    for (size_t i = select + 1; i < tokens->count; i++) {
        if (token_is(tokens, i, "(") && token_is(tokens, i + 1, "select with values"))
            i = tokens->items[i].partner;
        else if (!depth && token_is(tokens, i, ") ; union intersect except"))
            return;
        else if (token_is(tokens, i, "( )"))
            depth += token_is(tokens, i, "(") ? 1 : (size_t)-1;
        else
            vec_push(&core->tokens, i);
    }
}

static bool is_call(const struct sql_tokens *tokens, size_t name, const char *names)
{
    if (!token_is(tokens, name + 1, "(") || !token_names(tokens, name, names))
        return false;
    size_t after = tokens->items[name + 1].partner + 1;
    if (token_is(tokens, after, "filter") && token_is(tokens, after + 1, "("))
        after = tokens->items[after + 1].partner + 1;
    /* A window sees groups, and not samples. But OVER can be a column's name too. */
    return !token_is(tokens, after, "over") || token_is(tokens, after + 1, ", from");
}

static bool has_one_argument(const struct sql_tokens *tokens, size_t name)
{
    size_t i = name + 2;
    while (i < tokens->items[name + 1].partner && !token_is(tokens, i, ","))
        i = tokens->items[i].partner + 1;
    return !token_is(tokens, i, ",");
}

/* Whether WITH gives the name to something else. */
static bool is_redefined(const struct sql_tokens *tokens, const char *name)
{
    for (size_t i = 0; i < tokens->count; i++)
        if (token_names(tokens, i, name) &&
            (token_is(tokens, i + 1, "(") ||
             (token_is(tokens, i + 1, "as") && token_is(tokens, i + 2, "( not materialized"))))
            return true;
    return false;
}

static void find_source(const struct rewording *r, size_t at, struct core *core)
{
    const struct sql_tokens *tokens = &r->tokens;
    if (core->source || !token_is(tokens, at - 1, "from join") || token_is(tokens, at - 2, "distinct"))
        return;
    for (uint32_t left = r->serving->views & VIEWS_OF_SAMPLES; left; left &= left - 1) {
        enum view view = (enum view)__builtin_ctz(left);
        if (token_names(tokens, at, view_name(view)) && !is_redefined(tokens, view_name(view))) {
            core->source = at;
            core->view = view;
        }
    }
}

static void survey(const struct rewording *r, size_t at, struct core *core)
{
    const struct sql_tokens *tokens = &r->tokens;
    bool is_star = token_is(tokens, at, "*") && token_is(tokens, at - 1, "select distinct all , .");
    bool pads_source = token_is(tokens, at, "right full") || (token_is(tokens, at, "left") && !core->source);
    core->needs_each_row |= is_star || pads_source;
    find_source(r, at, core);
    if (is_call(tokens, at, IGNORE_REPEATS)) {
        core->aggregates |= has_one_argument(tokens, at);
    } else if (is_call(tokens, at, r->aggregates)) {
        core->aggregates = true;
        core->needs_each_row |= !token_is(tokens, at, TAKE_REPEATS) && !token_is(tokens, at + 2, "distinct");
    }
    core->aggregates |= token_is(tokens, at, "group");
}

static void pass_repeats(struct sql_tokens *tokens, size_t name)
{
    struct sql_token *call = &tokens->items[name];
    bool has_star = token_is(tokens, name + 2, "*");
    call[0].replacement = xformat(" _%.*s", (int)call->text.length, call->text.text);
    call[1].replacement =
        xformat("(" REPEATS_COLUMN "%s", has_star || token_is(tokens, name + 2, ")") ? "" : ", ");
    call[2].replacement = has_star ? xstrdup("") : NULL;
}

static struct error *count_repeats(struct rewording *r, size_t select)
{
    struct sql_tokens *tokens = &r->tokens;
    AUTO_VEC struct core core = {0};
    list_own_tokens(tokens, select, &core);
    vec_each (at, &core.tokens)
        survey(r, *at, &core);
    if (!core.source || !core.aggregates || core.needs_each_row)
        return NULL;
    vec_each (at, &core.tokens)
        if (is_call(tokens, *at, TAKE_REPEATS) && !token_is(tokens, *at + 2, "distinct"))
            pass_repeats(tokens, *at);
    AUTO_FREE char *rows = NULL;
    TRY(select_served(r->serving, core.view, true, &rows));
    struct span next = tokens->items[core.source + 1].text;
    bool has_alias = token_is(tokens, core.source + 1, "as") ||
                     (!token_is(tokens, core.source + 1, ", ) ;") && next.length &&
                      !sqlite3_keyword_check(next.text, (int)next.length));
    r->has_repeats = true;
    tokens->items[core.source].replacement = xformat("(%s) %s ", rows, has_alias ? "" : view_name(core.view));
    return NULL;
}

static void hash_distinct(struct sql_tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        if (!token_is(tokens, i, "count") || !token_is(tokens, i + 1, "(") ||
            !token_is(tokens, i + 2, "distinct"))
            continue;
        tokens->items[i].replacement = xstrdup("_count_distinct");
        tokens->items[i + 2].replacement = xstrdup("");
    }
}

static void rewording_free(struct rewording *r)
{
    tokens_free(&r->tokens);
    free(r->aggregates);
}

static struct error *count_all_repeats(struct rewording *r)
{
    struct select names = select_rows(
        r->serving->database, "SELECT group_concat(name, ' ') FROM pragma_function_list WHERE type <> 's'");
    r->aggregates = select_next(&names) ? xstrdup(select_text(&names, 0)) : NULL;
    TRY(select_end(&names));
    for (size_t i = 0; r->aggregates && i < r->tokens.count; i++)
        TRY(token_is(&r->tokens, i, "select") ? count_repeats(r, i) : NULL);
    return NULL;
}

struct error *reword_query(const struct serving *serving, const char *sql, bool counts_repeats,
                           char **reworded)
{
    CLEANUP(rewording_free) struct rewording r = {.serving = serving};
    tokens_read(&r.tokens, sql);
    /* In a correlated subquery, an aggregate may belong to an outer SELECT. */
    if (counts_repeats && !serving->is_correlated && !serving->is_random && !strcasestr(sql, REPEATS_COLUMN))
        TRY(count_all_repeats(&r));
    /* Our function compares bytes, as the views' columns do. */
    if (counts_repeats == r.has_repeats && !serving->meets_any_type && !strcasestr(sql, "collate"))
        hash_distinct(&r.tokens);
    *reworded = tokens_spell(&r.tokens);
    return NULL;
}
