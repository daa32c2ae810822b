/* Chooses the views of a statement that the engine serves, and shadows them. See served.h. */
#include "store/schema.h"
#include "store/sql/served.h"
#include "store/sql/sql_tokens.h"

#define SERVED_VIEWS (VIEWS_OF_SAMPLES | VIEW_BIT(VIEW_STACK_FRAMES) | VIEW_BIT(VIEW_SAMPLE_FRAMES))

bool is_servable(const struct database *database, const struct intent *intent)
{
    return intent->views & SERVED_VIEWS && !(database->user_sql->taken_names & SERVED_VIEWS);
}

/* A stored view reads only stored views, so one that joins served views is copied. */
static struct error *select_as_stored(struct database *database, enum view view, char **sql)
{
    struct select row = select_rows(
        database, "SELECT substr(sql, instr(sql, 'SELECT')) FROM main.sqlite_master WHERE name = %Q",
        view_name(view));
    *sql = select_next(&row) ? xstrdup(select_text(&row, 0)) : NULL;
    return select_end(&row);
}

static struct error *shadow_views(struct serving *serving, uint32_t views)
{
    for (; views; views &= views - 1) {
        enum view view = (enum view)__builtin_ctz(views);
        AUTO_FREE char *sql = NULL;
        TRY(view == VIEW_SAMPLE_FRAMES ? select_as_stored(serving->database, view, &sql)
                                       : select_served(serving, view, false, &sql));
        serving->views |= VIEW_BIT(view);
        TRY(shadow_view(serving->database, view, sql));
    }
    return NULL;
}

static struct error *restore_views(struct serving *serving, uint32_t views)
{
    serving->views &= ~views;
    for (; views; views &= views - 1)
        TRY(shadow_view(serving->database, (enum view)__builtin_ctz(views), NULL));
    return NULL;
}

/* What EXPLAIN QUERY PLAN tells of a statement. */
struct outline {
    bool is_valid, builds_index, is_correlated;
    VEC(const struct served_plan *) repeated; /* that are started for each row of something else */
    VEC(struct step {
        int64_t id;
        bool repeats; /* whatever comes next within it */
    }) steps;
};

static void outline_free(struct outline *outline)
{
    vec_free(&outline->repeated);
    vec_free(&outline->steps);
}

static void add_step(const struct serving *serving, struct outline *outline, const struct select *row)
{
    static const char plan_number[] = " VIRTUAL TABLE INDEX ";
    const char *detail = select_text(row, 3);
    struct step *parent = outline->steps.items;
    vec_each (step, &outline->steps)
        parent = step->id == select_integer(row, 1) ? step : parent;
    bool repeats = parent->repeats;
    bool runs_once = starts_with(detail, "SCALAR SUBQUERY") || starts_with(detail, "LIST SUBQUERY") ||
                     starts_with(detail, "MATERIALIZE");
    parent->repeats |=
        starts_with(detail, "SCAN") || starts_with(detail, "SEARCH") || starts_with(detail, "MULTI-INDEX");
    vec_push(&outline->steps, (struct step){select_integer(row, 0), (repeats && !runs_once) ||
                                                                        starts_with(detail, "CORRELATED") ||
                                                                        starts_with(detail, "RECURSIVE")});
    outline->is_correlated |= starts_with(detail, "CORRELATED");
    outline->builds_index |= strstr(detail, " AUTOMATIC ") != NULL;
    const char *number = strstr(detail, plan_number);
    size_t plan = number ? strtoul(number + strlen(plan_number), NULL, 10) : SIZE_MAX;
    if (repeats && plan < serving->plans.count && strstr(number, ":" PLAN_MARK))
        vec_push(&outline->repeated, serving->plans.items[plan]);
}

static void read_outline(const struct serving *serving, const char *sql, struct outline *outline)
{
    outline->repeated.count = outline->steps.count = 0;
    outline->is_correlated = false;
    vec_push(&outline->steps, (struct step){0});
    struct select rows = select_rows(serving->database, "EXPLAIN QUERY PLAN %s", sql);
    while (select_next(&rows))
        add_step(serving, outline, &rows);
    outline->is_valid = !rows.error;
    error_free(select_end(&rows));
}

/*
 * The chunks are quick to pass over, but slow to start on. Where a view is started again and again, the
 * stored rows win if SQLite can go straight to them, by their id or by an index of its making, or can stop at
 * the first.
 */
static uint32_t better_stored(const struct serving *serving, const struct outline *outline, bool has_shortcut)
{
    uint32_t views = outline->is_valid ? 0 : serving->views;
    vec_each (each, &outline->repeated) {
        const struct served_plan *plan = *each;
        if (plan->seeks_id ? plan->wanted.view != VIEW_STACK_FRAMES : has_shortcut && !plan->seeks_recording)
            views |= VIEW_BIT(plan->wanted.view);
    }
    return views & serving->views;
}

bool is_sound_rewording(const struct serving *serving, const char *sql)
{
    CLEANUP(outline_free) struct outline outline = {0};
    read_outline(serving, sql, &outline);
    vec_each (plan, &outline.repeated)
        outline.is_valid &= !(*plan)->wanted.repeats || ((*plan)->seeks_recording && !(*plan)->seeks_id);
    return outline.is_valid;
}

/* Returns whether a subquery may end at its first row, as one that gives no aggregate does. */
static bool survey_words(struct serving *serving, const char *sql)
{
    CLEANUP(tokens_free) struct sql_tokens tokens = {0};
    tokens_read(&tokens, sql);
    bool may_end_early = false;
    for (size_t i = 0; i < tokens.count; i++) {
        serving->conditions += token_is(&tokens, i, "where and");
        serving->is_random |= token_names(&tokens, i, "random randomblob");
        serving->meets_any_type |= token_is(&tokens, i, "cast");
        may_end_early |=
            token_is(&tokens, i, "(") && token_is(&tokens, i + 1, "select") && !token_is(&tokens, i + 3, "(");
    }
    return may_end_early;
}

static struct error *measure(struct serving *serving)
{
    struct select row =
        select_rows(serving->database,
                    "SELECT count(*), total(samples), total((SELECT max(id) - base FROM _stacks WHERE id "
                    "BETWEEN base AND base + 0xffffffff)) FROM _recordings");
    if (select_next(&row)) {
        serving->recordings = (double)MAX(select_integer(&row, 0), 1);
        serving->samples = (double)select_integer(&row, 1);
        serving->stacks = (double)select_integer(&row, 2);
    }
    return select_end(&row);
}

struct error *serving_begin(struct serving *serving, const char *sql, const struct intent *intent)
{
    CLEANUP(outline_free) struct outline outline = {0};
    TRY(measure(serving));
    serving->meets_any_type = intent->reads_users_own;
    bool may_end_early = survey_words(serving, sql);
    serving->database->user_sql->serving = serving;
    read_outline(serving, sql, &outline);
    bool has_shortcut = outline.builds_index || may_end_early;
    TRY(shadow_views(serving, intent->views & SERVED_VIEWS));
    for (uint32_t stored = SERVED_VIEWS; stored && serving->views;) {
        read_outline(serving, sql, &outline);
        stored = better_stored(serving, &outline, has_shortcut);
        TRY(restore_views(serving, stored));
    }
    serving->is_correlated = outline.is_correlated;
    return NULL;
}

struct error *serving_end(struct serving *serving)
{
    serving_free(serving);
    return restore_views(serving, serving->views);
}

void serving_forget_plans(struct serving *serving)
{
    vec_each (each, &serving->plans) {
        struct served_plan *plan = *each;
        if (plan->window)
            serving->server->close(plan->window);
        vec_each (test, &plan->tests)
            column_test_free(test);
        vec_free(&plan->tests);
        vec_free(&plan->constraints);
        vec_free(&plan->wanted.columns);
        vec_free(&plan->wanted.order);
        free(plan);
    }
    vec_free(&serving->plans);
    error_free(serving->error);
    serving->error = NULL;
}

void serving_free(struct serving *serving)
{
    serving_forget_plans(serving);
    if (serving->database && serving->database->user_sql && serving->database->user_sql->serving == serving)
        serving->database->user_sql->serving = NULL;
}
