/* Answers SQLite's planner: which constraints and which order the engine takes, and at what cost. See
 * served.h.
 */
#include "store/sql/served.h"

/* With more, sorting in the engine would work out too much for rows that SQLite then drops. */
enum { MOST_SORTED_COLUMNS = 16 };
enum { FRAMES_PER_STACK = 16 };

struct planning {
    const struct served_view *served;
    const struct serving *serving;
    sqlite3_index_info *index;
    struct served_plan *plan;
    double rows;     /* that are read */
    double passing;  /* the share of them that the tests may leave */
    double penalty;  /* a factor of the cost */
    bool seeks_one;  /* id */
    bool has_others; /* constraints that are left to SQLite alone */
    int64_t limit;
};

/* The last bit of the mask stands for all later columns too. */
static void list_columns(struct planning *p)
{
    for (size_t i = 0; i < p->served->columns.count; i++) {
        if (!(p->index->colUsed >> MIN(i, 63) & 1))
            continue;
        vec_push(&p->plan->wanted.columns, p->served->columns.items[i]);
        p->plan->places[i] = (uint8_t)p->plan->wanted.columns.count;
    }
}

/* Times and addresses seldom repeat, and it is no use to look for equal rows then. */
static bool rows_repeat(const struct view_plan *wanted)
{
    vec_each (column, &wanted->columns)
        if ((*column)->type != COLUMN_TEXT &&
            (*column)->fields & (FIELD_BIT(FIELD_ID) | NEEDS(time) | NEEDS(addr) | NEEDS(phys_addr)) &&
            !ends_with((*column)->name, "_offset"))
            return false;
    return true;
}

/*
 * Only ids lead straight to their rows. Any other value from elsewhere costs a pass over a column each time
 * that it changes, so it must not tempt the planner to make this the inner loop of a join.
 */
static void estimate(struct planning *p, int column, struct constraint constraint)
{
    bool is_equality = constraint.operation == SQLITE_INDEX_CONSTRAINT_EQ && !constraint.is_list;
    bool varies = !constraint.is_constant && !constraint.is_list;
    if (column == ID_COLUMN && !constraint.is_list && constraint.operation != SQLITE_INDEX_CONSTRAINT_NE) {
        p->plan->seeks_id |= varies;
        p->seeks_one |= is_equality;
        p->rows /= 8;
    } else if (column == RECORDING_COLUMN && is_equality) {
        p->plan->seeks_recording |= varies;
        p->rows /= p->serving->recordings;
    } else if (varies) {
        p->penalty = 1.25;
    } else {
        p->passing /= 4;
    }
}

static void take_constraint(struct planning *p, int number)
{
    const struct sqlite3_index_constraint *given = &p->index->aConstraint[number];
    sqlite3_value *value = NULL;
    sqlite3_vtab_rhs_value(p->index, number, &value);
    if (given->op == SQLITE_INDEX_CONSTRAINT_LIMIT || given->op == SQLITE_INDEX_CONSTRAINT_OFFSET) {
        int64_t rows = value ? sqlite3_value_int64(value) : -1;
        p->limit += rows < 0 || rows > MOST_FIRST_ROWS ? MOST_FIRST_ROWS + 1 : rows;
        return;
    }
    size_t place = given->iColumn < 0 ? 0 : p->plan->places[given->iColumn];
    struct constraint constraint = {given->op, .is_constant = value};
    if (!given->usable || !place ||
        !can_test(&constraint, p->served->columns.items[given->iColumn]->type, value,
                  sqlite3_vtab_collation(p->index, number))) {
        p->has_others = true;
        return;
    }
    /* Stacks are best sought one by one. */
    if (p->served->view != VIEW_STACK_FRAMES || given->iColumn != ID_COLUMN)
        constraint.is_list = sqlite3_vtab_in(p->index, number, 1);
    vec_push(&p->plan->constraints, constraint);
    vec_push(&p->plan->tests, (struct column_test){.column = place - 1});
    p->index->aConstraintUsage[number] =
        (struct sqlite3_index_constraint_usage){(int)p->plan->tests.count, constraint.is_exact};
    estimate(p, given->iColumn, constraint);
}

/*
 * To sort or count rows, the engine works out all their columns. That is a loss behind a condition that only
 * SQLite sees, and which may drop nearly all rows; unless the columns are cheap, and so few rows differ in
 * them.
 */
static bool may_collect(const struct planning *p)
{
    const struct view_plan *wanted = &p->plan->wanted;
    size_t cost = 0;
    vec_each (column, &wanted->columns)
        cost += is_looked_up(*column) || !(*column)->fields      ? 0
                : (*column)->tables & TABLE_BIT(TABLE_VARIABLES) ? 2
                                                                 : 1;
    return p->plan->tests.count >= p->serving->conditions + (wanted->repeats != 0) ||
           (wanted->repeats && cost <= 1 && rows_repeat(wanted));
}

/* Rows come by recording and id, and those of one stack by depth. */
static bool is_natural_order(const struct planning *p)
{
    bool has_id = p->seeks_one;
    for (int i = 0; i < p->index->nOrderBy; i++) {
        int column = p->index->aOrderBy[i].iColumn;
        bool is_depth = p->served->view == VIEW_STACK_FRAMES &&
                        same_text(p->served->columns.items[column]->name, "depth");
        if (p->index->aOrderBy[i].desc || (column > RECORDING_COLUMN && !(is_depth && has_id)))
            return false;
        has_id |= column == ID_COLUMN;
    }
    return true;
}

static void take_order(struct planning *p)
{
    enum { DISTINCT = 2 };
    sqlite3_index_info *index = p->index;
    struct view_plan *wanted = &p->plan->wanted;
    for (int i = 0; i < index->nOrderBy; i++)
        if (index->aOrderBy[i].iColumn < 0 || !p->plan->places[index->aOrderBy[i].iColumn])
            return;
    index->orderByConsumed = index->nOrderBy && is_natural_order(p);
    size_t first_rows = p->has_others || p->limit > MOST_FIRST_ROWS ? 0 : (size_t)p->limit;
    if (!index->nOrderBy || index->orderByConsumed || p->plan->seeks_id || p->plan->seeks_recording ||
        p->seeks_one || !may_collect(p) || (wanted->columns.count > MOST_SORTED_COLUMNS && !first_rows))
        return;
    /* SELECT DISTINCT lists rows as it first meets them, and a sort would change that. */
    if (sqlite3_vtab_distinct(index) == DISTINCT) {
        wanted->drops_repeats = rows_repeat(wanted) && !p->serving->is_random;
        return;
    }
    for (int i = 0; i < index->nOrderBy; i++)
        vec_push(&wanted->order, (struct sort_key){p->plan->places[index->aOrderBy[i].iColumn] - 1U,
                                                   index->aOrderBy[i].desc});
    wanted->first_rows = first_rows;
    index->orderByConsumed = true;
}

int plan_served_table(sqlite3_vtab *table, sqlite3_index_info *index)
{
    const struct served_view *served = ((struct served_table *)table)->served;
    struct serving *serving = served->database->user_sql->serving;
    if (!serving)
        return SQLITE_CONSTRAINT;
    bool is_of_frames = served->view == VIEW_STACK_FRAMES;
    vec_push(&serving->plans, xcalloc(1, sizeof(struct served_plan)));
    struct planning p = {served,
                         serving,
                         index,
                         *vec_last(&serving->plans),
                         is_of_frames ? serving->stacks * FRAMES_PER_STACK : serving->samples,
                         .passing = 1,
                         .penalty = 1};
    p.plan->wanted.view = served->view;
    list_columns(&p);
    p.plan->wanted.repeats = p.plan->places[COLUMN_OF_REPEATS];
    for (int i = 0; i < index->nConstraint; i++)
        take_constraint(&p, i);
    p.plan->wanted.drops_repeats = p.plan->wanted.repeats && rows_repeat(&p.plan->wanted) && may_collect(&p);
    take_order(&p);
    p.rows = p.seeks_one ? (is_of_frames ? FRAMES_PER_STACK : 1) : p.rows;
    index->estimatedCost = (p.rows + 1) * p.penalty;
    index->estimatedRows = (int64_t)(p.rows * p.passing) + 1;
    index->idxNum = (int)serving->plans.count - 1;
    index->idxStr = (char *)PLAN_MARK;
    return SQLITE_OK;
}
