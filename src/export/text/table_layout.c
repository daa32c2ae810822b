#include "export/text/table_layout.h"

enum { BAR_WIDTH = 10, WIDE_BAR = 20, NARROWEST_TEXT = 10, FILE_WIDTH = 160, NARROWEST_IN_FILE = 60 };

struct fitting {
    const struct column *columns;
    struct layout *layouts;
    size_t count, room;
};

static bool is_tree(const struct fitting *f, size_t column)
{
    return column && f->columns[column - 1].style == STYLE_DEPTH;
}

/* The width of the table if no text column is wider than `cap`, or a tree than twice that. */
static size_t width_with_cap(const struct fitting *f, size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < f->count; i++) {
        const struct layout *layout = &f->layouts[i];
        size_t width = layout->is_text ? MIN(layout->width, cap << is_tree(f, i)) : layout->width;
        total += layout->hidden ? 0 : GAP + width + (layout->bar ? layout->bar + 1 : 0);
    }
    return total - MIN(total, GAP);
}

static bool fits(const struct fitting *f, size_t cap)
{
    return !f->room || width_with_cap(f, cap) <= f->room;
}

static bool fits_whole(const struct fitting *f)
{
    return fits(f, f->room);
}

static void set_bars(const struct fitting *f, size_t width)
{
    for (size_t i = 0; i < f->count; i++)
        f->layouts[i].bar = f->columns[i].style == STYLE_SHARE ? width : 0;
}

static void set_step(const struct fitting *f, size_t step)
{
    for (struct layout *layout = f->layouts; layout < f->layouts + f->count; layout++) {
        layout->step = step;
        layout->width = step > 1 ? layout->roomy_width : layout->tight_width;
    }
}

/* A heading that is wider than its numbers takes two lines, broken at an underscore. */
static void break_heading(const char *name, struct layout *layout)
{
    for (const char *mark = name; !layout->is_text && (mark = strchr(mark, '_')); mark++) {
        size_t width = MAX((size_t)(mark - name), strlen(mark + 1));
        if (MAX(width, layout->value_width) < layout->width) {
            layout->width = MAX(width, layout->value_width);
            layout->heading_break = (size_t)(mark + 1 - name);
        }
    }
}

/* The first column of names tells what a row is about, so it is shortened and never dropped. */
static size_t subject_of(const struct fitting *f)
{
    size_t i = 0;
    while (i < f->count && !(f->layouts[i].is_text && f->columns[i].style == STYLE_PLAIN))
        i++;
    return i;
}

static void hide_rank(const struct fitting *f, unsigned rank, bool hidden)
{
    size_t subject = subject_of(f);
    for (size_t i = 0; i < f->count; i++)
        if (f->columns[i].dispensable == rank && f->layouts[i].has_values && i != subject)
            f->layouts[i].hidden = hidden;
}

/* Dropping a wide column can make room again for narrow ones that went before it, if no text is cut for them.
 */
static void drop_columns(const struct fitting *f, unsigned highest)
{
    unsigned rank = highest;
    for (; rank && !fits(f, MAX(ROOMY_TEXT, f->room * 2 / 5)); rank--)
        hide_rank(f, rank, true);
    while (++rank <= highest) {
        hide_rank(f, rank, false);
        hide_rank(f, rank, !fits_whole(f));
    }
}

static bool cut_text(const struct fitting *f)
{
    size_t cap = f->room;
    while (cap > NARROWEST_TEXT && !fits(f, cap))
        cap--;
    bool fitted = fits(f, cap);
    for (size_t i = 0; i < f->count; i++)
        if (f->layouts[i].is_text)
            f->layouts[i].width = MIN(f->layouts[i].width, cap << is_tree(f, i));
    return fitted;
}

/*
 * Gives up, in this order: wide bars, wide steps in trees, one-line headings, dispensable columns, the middle
 * of long text, and bars. The headings of a user's own query stay as they were typed.
 */
bool fit_table(const struct column *columns, struct layout *layouts, size_t count, size_t room)
{
    const struct fitting *f = &(struct fitting){columns, layouts, count, room};
    unsigned highest = 0;
    for (size_t i = 0; i < count; i++) {
        layouts[i].hidden =
            columns[i].style == STYLE_DEPTH || (columns[i].dispensable && !layouts[i].has_values);
        highest = columns[i].dispensable == IF_EMPTY ? highest : MAX(highest, columns[i].dispensable);
    }
    set_step(f, INDENT_STEP);
    set_bars(f, WIDE_BAR);
    if (!fits_whole(f))
        set_bars(f, BAR_WIDTH);
    if (fits_whole(f))
        return true;
    set_step(f, 1);
    if (fits_whole(f))
        return true;
    for (size_t i = 0; highest && i < count; i++)
        break_heading(columns[i].name, &layouts[i]);
    drop_columns(f, highest);
    if (!fits(f, NARROWEST_TEXT + BAR_WIDTH / 2))
        set_bars(f, 0);
    return cut_text(f);
}

static size_t width_in_file(const struct layout *layout, size_t cap)
{
    return layout->is_text ? MIN(layout->width, layout->deepest_indent + cap) : layout->width;
}

static bool fits_file(const struct layout *layouts, size_t count, size_t cap)
{
    size_t total = 0;
    for (const struct layout *layout = layouts; layout < layouts + count; layout++)
        total += layout->hidden ? 0 : GAP + width_in_file(layout, cap) + (layout->bar ? layout->bar + 1 : 0);
    return total <= FILE_WIDTH + GAP;
}

size_t shorten_for_file(struct layout *layouts, size_t count)
{
    size_t cap = FILE_WIDTH;
    while (cap > NARROWEST_IN_FILE && !fits_file(layouts, count, cap))
        cap--;
    for (size_t i = 0; i < count; i++)
        layouts[i].width = width_in_file(&layouts[i], cap);
    return cap;
}
