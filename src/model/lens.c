#include "model/lens.h"

#include "base/parse.h"
#include "model/frame_names.h"
#include "model/sites.h"
#include "model/toolchains.h"

struct ownership {
    uint32_t file, binary, is_own;
};

struct building {
    struct lens *lens;
    struct lens_options options;
    struct tables *tables;
    struct interner known; /* of struct ownership */
    struct frame_matcher hidden;
};

static bool matches_ending(struct span pattern, const char *path)
{
    bool matches = path && matches_pattern(pattern, path);
    for (const char *slash = path; path && !matches && (slash = strchr(slash, '/'));)
        matches = matches_pattern(pattern, ++slash);
    return matches;
}

/* Rust's library lies in folders called src too, so a toolchain's file counts only if it is named from the
 * root. */
static bool matches_any(const char *patterns, const char *file, const char *binary)
{
    struct span rest = span_of(patterns);
    for (struct span pattern; span_split(&rest, ',', &pattern);) {
        pattern = span_trim(pattern);
        while (span_starts_with(pattern, "./"))
            pattern = (struct span){pattern.text + 2, pattern.length - 2};
        AUTO_FREE char *whole =
            xformat("%.*s%s", (int)pattern.length, pattern.text, span_ends_with(pattern, "/") ? "*" : "");
        if (is_toolchain_file(file)
                ? *whole == '/' && matches_pattern(span_of(whole), file)
                : matches_ending(span_of(whole), file) || matches_ending(span_of(whole), binary))
            return true;
    }
    return false;
}

/* "src/../lib/list.h" is not in src. */
static const char *without_detours(const char *path, struct text *plain)
{
    if (!path || !strstr(path, "./"))
        return path;
    struct span rest = span_of(path);
    size_t removable = 0;
    for (struct span part; span_split(&rest, '/', &part);) {
        bool is_up = part.length == 2 && span_starts_with(part, "..");
        if (is_up && removable) {
            removable--;
            for (plain->count--; plain->count && plain->items[plain->count - 1] != '/';)
                plain->count--;
        } else if (part.length ? part.length > 1 || *part.text != '.' : !plain->count) {
            removable += part.length && !is_up;
            text_format(plain, "%.*s%s", (int)part.length, part.text, rest.text ? "/" : "");
        }
    }
    return text_string(plain);
}

static bool is_own(struct building *b, uint32_t code, uint32_t file)
{
    struct ownership key = {file, b->tables->code.items[code].binary, 0};
    bool is_new;
    uint32_t id = interner_put(&b->known, &key, offsetof(struct ownership, is_own), sizeof key, &is_new);
    struct ownership *known = interned(&b->known, struct ownership, id);
    AUTO_TEXT plain = {0};
    if (is_new)
        known->is_own =
            !b->options.own || matches_any(b->options.own, without_detours(name_at(b->tables, file), &plain),
                                           binary_of_code(b->tables, code)->dso);
    return known->is_own;
}

static uint32_t add_code(struct tables *tables, uint32_t code, struct inline_row frame)
{
    struct code_row row = tables->code.items[code];
    struct source_row source = tables->sources.items[code];
    source.symbol = frame.symbol;
    source.file = source.outer_file = frame.file;
    source.line = source.outer_line = frame.line;
    vec_push(&tables->code, row);
    vec_push(&tables->sources, source);
    return (uint32_t)tables->code.count - 1;
}

static bool is_hidden(struct building *b, uint32_t code, uint32_t symbol)
{
    return b->options.hidden && code && frame_matches(&b->hidden, code, symbol);
}

/* The frames that one piece of code stands for, innermost first. The last is the function that holds the
 * others. */
static struct inline_row frame_at(const struct tables *tables, uint32_t code, size_t index)
{
    const struct source_row *source = &tables->sources.items[code];
    size_t first;
    return index < inlines_of_code(tables, code, &first) ? tables->inlines.items[first + index]
                                                         : (struct inline_row){.symbol = source->symbol,
                                                                               .file = source->outer_file,
                                                                               .line = source->outer_line};
}

/* With no --own, a function that is shown is one frame, at the innermost line that is not hidden. */
static uint32_t as_one_frame(struct building *b, uint32_t code)
{
    size_t index = 0;
    while (is_hidden(b, code, frame_at(b->tables, code, index).symbol))
        index++;
    struct inline_row frame = frame_at(b->tables, code, index);
    frame.symbol = b->tables->sources.items[code].symbol;
    return index ? add_code(b->tables, code, frame) : code;
}

/*
 * Whether an inlined function is shown must not depend on what else lies at an address, or it would be in
 * only some of its stacks. So either all are shown, or all of the user's, or none.
 */
static struct code_frames frames_of(struct building *b, uint32_t code)
{
    struct tables *tables = b->tables;
    struct code_frames frames = {(uint32_t)b->lens->frames.count, 0, UINT32_MAX};
    if (!b->options.own && !b->options.shows_inlines) {
        if (is_hidden(b, code, tables->sources.items[code].symbol))
            return (struct code_frames){frames.first, 0, 0};
        uint32_t shown = as_one_frame(b, code);
        vec_push(&b->lens->frames, shown);
        return (struct code_frames){frames.first, 1, 0};
    }
    size_t first;
    size_t inlined = inlines_of_code(tables, code, &first);
    for (size_t i = 0; i <= inlined; i++) {
        struct inline_row frame = frame_at(tables, code, i);
        bool is_users = is_own(b, code, frame.file);
        if (is_hidden(b, code, frame.symbol) || (i < inlined && !is_users && !b->options.shows_inlines))
            continue;
        frames.first_own = is_users ? MIN(frames.first_own, frames.count) : frames.first_own;
        frames.count++;
        uint32_t shown = inlined ? add_code(tables, code, frame) : code;
        vec_push(&b->lens->frames, shown);
    }
    b->lens->has_own |= code && frames.first_own < frames.count;
    frames.first_own = MIN(frames.first_own, frames.count);
    return frames;
}

static const char *pooled(struct tables *tables, const char *text)
{
    return word_text(tables->texts, text_word(tables->texts, text), NULL);
}

/* The same table holds the names of files and fields, which stay as they are. */
static void shorten_names(struct tables *tables)
{
    AUTO_FREE bool *is_function = xcalloc(tables->names.count, sizeof *is_function);
    vec_each (source, &tables->sources)
        is_function[source->symbol < tables->names.count ? source->symbol : 0] = true;
    vec_each (inlined, &tables->inlines)
        is_function[inlined->symbol < tables->names.count ? inlined->symbol : 0] = true;
    AUTO_TEXT name = {0};
    for (size_t id = 1; id < tables->names.count; id++, name.count = 0) {
        if (!is_function[id] || !tables->names.items[id].name)
            continue;
        add_short_name(&name, tables->names.items[id].name);
        tables->names.items[id].name = pooled(tables, text_string(&name));
    }
}

static uint32_t add_all_hidden(struct tables *tables)
{
    vec_push(&tables->names, (struct name_row){pooled(tables, "[hidden]")});
    return add_code(tables, 0, (struct inline_row){.symbol = (uint32_t)tables->names.count - 1});
}

void lens_build(struct lens *lens, struct lens_options options, struct tables *tables)
{
    struct building b = {lens, options, tables, .hidden = {options.hidden, tables, {0}}};
    size_t stored = tables->code.count;
    struct source_row unknown = tables->sources.items[0];
    while (tables->sources.count < stored)
        vec_push(&tables->sources, unknown);
    tables->sources.count = stored;
    if (options.shortens_names)
        shorten_names(tables);
    for (uint32_t code = 0; code < stored; code++) {
        struct code_frames frames = frames_of(&b, code);
        vec_push(&lens->of_code, frames);
    }
    lens->all_hidden = options.hidden ? add_all_hidden(tables) : 0;
    interner_free(&b.known);
    frame_matcher_free(&b.hidden);
}

struct frame_judge {
    struct building building;
};

struct frame_judge *frame_judge_create(struct lens_options options, struct tables *tables)
{
    return xmemdup(&(struct frame_judge){{NULL, options, tables, .hidden = {options.hidden, tables, {0}}}},
                   sizeof(struct frame_judge));
}

bool judge_frame(void *judge, uint32_t code, uint32_t symbol, uint32_t file)
{
    struct building *b = &((struct frame_judge *)judge)->building;
    return code < b->tables->code.count && !is_hidden(b, code, symbol) && is_own(b, code, file);
}

void frame_judge_free(struct frame_judge **judge)
{
    if (!*judge)
        return;
    interner_free(&(*judge)->building.known);
    frame_matcher_free(&(*judge)->building.hidden);
    free(*judge);
}

void move_sites(struct lens_options options, struct tables *tables)
{
    CLEANUP(frame_judge_free) struct frame_judge *judge = frame_judge_create(options, tables);
    name_sites(tables, &(struct site_sieve){judge_frame, judge});
}

void lens_free(struct lens *lens)
{
    vec_free(&lens->of_code);
    vec_free(&lens->frames);
    lens->has_own = false;
}
