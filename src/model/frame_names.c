#include "model/frame_names.h"

#include <ctype.h>

#include "base/parse.h"

struct frame_verdict {
    uint32_t symbol, binary, matches;
};

/* A C++ name holds commas, so the whole list is tried as one name too. */
static bool is_listed(const char *patterns, const char *name)
{
    struct span rest = span_of(patterns);
    bool matches = name && matches_pattern(rest, name);
    for (struct span pattern; name && !matches && span_split(&rest, ',', &pattern);)
        matches = matches_pattern(span_trim(pattern), name);
    return matches;
}

/* A pattern such as `*lock*` is meant for functions, so it must not catch every frame of a binary by its
 * folder. */
static bool lists_binary(const char *patterns, const struct binary_row *binary)
{
    struct span rest = span_of(patterns);
    bool matches = false;
    for (struct span pattern; binary->dso && !matches && span_split(&rest, ',', &pattern);) {
        pattern = span_trim(pattern);
        bool has_folder = memchr(pattern.text, '/', pattern.length);
        bool is_like_file =
            has_folder || memchr(pattern.text, '.', pattern.length) || span_starts_with(pattern, "[");
        matches = is_like_file && matches_pattern(pattern, has_folder ? binary->dso : base_name(binary->dso));
    }
    return matches;
}

bool frame_matches(struct frame_matcher *matcher, uint32_t code, uint32_t symbol)
{
    const struct tables *tables = matcher->tables;
    struct frame_verdict key = {symbol, vec_at(&tables->code, code)->binary, 0};
    bool is_new;
    uint32_t id =
        interner_put(&matcher->verdicts, &key, offsetof(struct frame_verdict, matches), sizeof key, &is_new);
    struct frame_verdict *verdict = interned(&matcher->verdicts, struct frame_verdict, id);
    if (is_new)
        verdict->matches = is_listed(matcher->patterns, name_at(tables, symbol)) ||
                           lists_binary(matcher->patterns, binary_of_code(tables, code));
    AUTO_TEXT scratch = {0};
    return verdict->matches ||
           (!symbol &&
            is_listed(matcher->patterns, word_text(tables->texts, code_label(tables, code), &scratch)));
}

void frame_matcher_free(struct frame_matcher *matcher)
{
    interner_free(&matcher->verdicts);
}

/* How many characters from `at` on are a token in which `<` and `>` are no brackets; or 0. */
static size_t operator_length(const char *name, const char *at)
{
    static const char *const signs[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"};
    static const char word[] = "operator";
    if (starts_with(at, "->"))
        return 2;
    if (!starts_with(at, word) || (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (starts_with(at + strlen(word), signs[i]))
            return strlen(word) + strlen(signs[i]);
    return 0;
}

/* Rust's `<Type as Trait>::name` and `path::<impl Type>::name` tell whose function it is, so those brackets
 * keep their content. */
static bool opens_arguments(const char *name, const char *at)
{
    return at > name && !strchr("<(&* ", at[-1]) ? !starts_with(at, "<impl ")
                                                 : at > name + 1 && at[-1] == ' ' && at[-2] == '<';
}

void add_short_name(struct text *text, const char *name)
{
    size_t start = text->count;
    size_t depth = 0; /* of brackets whose content is dropped */
    for (const char *at = name; *at;) {
        size_t length = operator_length(name, at);
        depth -= !length && depth && *at == '>';
        if (!depth)
            text_add_bytes(text, at, MAX(length, 1));
        depth += !length && *at == '<' && (depth || opens_arguments(name, at));
        at += MAX(length, 1);
    }
    if (depth) { /* they were no brackets */
        text->count = start;
        text_add(text, name);
    }
}

/* Where the suffixes start that reach to `end`; or `end`. `.cold` alone could also end a name in Go, but
 * hardly does. */
static const char *clone_suffixes(const char *name, const char *end)
{
    static const char kinds[] =
        "constprop isra part cold lto_priv llvm __uniq specialized localalias argelim argprom warm";
    const char *start = end;
    for (const char *dot, *rest = end; (dot = memrchr(name, '.', (size_t)(rest - name))) && dot > name;
         rest = dot) {
        AUTO_FREE char *word = xstrndup(dot + 1, (size_t)(rest - dot - 1));
        bool is_number = *word && !word[strspn(word, "0123456789ABCDEF")];
        if (!is_number && (!has_word(kinds, word) || (rest == start && same_text(word, "part"))))
            break;
        start = is_number ? start : dot;
    }
    return start;
}

static const char *without_clone_suffixes(struct texts *texts, const char *name)
{
    if (!name || !strchr(name, '.') || strchr(name, '/') == name)
        return name;
    const char *clone = strstr(name, " [clone .");
    const char *place = ends_with(name, ")") ? strstr(name, " (") : NULL; /* of a site */
    const char *end = place && strchr(place, ':') ? place : name + strlen(name);
    const char *start = clone && clone < end ? clone : clone_suffixes(name, end);
    AUTO_FREE char *plain = start == end ? NULL : xformat("%.*s%s", (int)(start - name), name, end);
    return plain ? word_text(texts, text_word(texts, plain), NULL) : name;
}

void join_clones(struct tables *tables, enum table table)
{
    for (size_t i = 0; table == TABLE_SITES && i < tables->sites.count; i++)
        tables->sites.items[i].name = without_clone_suffixes(tables->texts, tables->sites.items[i].name);
    for (size_t i = 0; table == TABLE_VARIABLES && i < tables->variables.count; i++)
        tables->variables.items[i].name =
            without_clone_suffixes(tables->texts, tables->variables.items[i].name);
    /* The names of fields are in the same table, and `job.cold` may be one. */
    if ((table != TABLE_NAMES && table != TABLE_SOURCES) || !tables->names.count)
        return;
    AUTO_FREE bool *is_done = xcalloc(tables->names.count, sizeof *is_done);
    vec_each (source, &tables->sources) {
        if (source->symbol >= tables->names.count || is_done[source->symbol] ||
            ends_with(name_at(tables, source->file) ?: "", ".go"))
            continue;
        is_done[source->symbol] = true;
        tables->names.items[source->symbol].name =
            without_clone_suffixes(tables->texts, name_at(tables, source->symbol));
    }
}
