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
