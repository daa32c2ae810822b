/* SQLite's constraints as tests of a column's words. See served.h. */
#include <ctype.h>
#include <math.h>

#include "store/sql/served.h"

static bool is_number(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_INTEGER || sqlite3_value_type(value) == SQLITE_FLOAT;
}

bool can_test(struct constraint *constraint, enum column_type type, sqlite3_value *value,
              const char *collation)
{
    bool is_text = type == COLUMN_TEXT;
    /* A value of another class would be converted first, by an affinity that SQLite does not tell. */
    constraint->is_exact = value && (is_text ? sqlite3_value_type(value) == SQLITE_TEXT : is_number(value));
    switch (constraint->operation) {
    case SQLITE_INDEX_CONSTRAINT_ISNULL:
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
        return constraint->is_exact = constraint->is_constant = true;
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
        constraint->is_exact &= !is_text || sqlite3_stricmp(collation, "BINARY") == 0;
        return true;
    case SQLITE_INDEX_CONSTRAINT_NE: /* SQLite does not tell its collation */
        constraint->is_exact &= !is_text;
        return true;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return !is_text;
    case SQLITE_INDEX_CONSTRAINT_LIKE:
    case SQLITE_INDEX_CONSTRAINT_GLOB:
        return is_text && constraint->is_exact;
    default:
        return false;
    }
}

/* The nearest of a column's numbers at or below a value, and at or above it. They may be out of its range. */
static void find_neighbours(enum column_type type, sqlite3_value *value, __int128 *below, __int128 *above)
{
    if (type == COLUMN_INTEGER && sqlite3_value_type(value) == SQLITE_INTEGER) {
        *below = *above = sqlite3_value_int64(value);
        return;
    }
    double real = sqlite3_value_double(value) + 0.0; /* no negative zero */
    uint64_t word;
    memcpy(&word, &real, sizeof word);
    real = fmin(fmax(real, -0x1p64), 0x1p64);
    *below = type == COLUMN_REAL ? ordered_number(type, word) : (__int128)floor(real);
    *above = type == COLUMN_REAL ? *below : (__int128)ceil(real);
}

static void set_range(struct column_test *test, unsigned char operation, enum column_type type,
                      sqlite3_value *value)
{
    __int128 below;
    __int128 above;
    find_neighbours(type, value, &below, &above);
    bool is_upper = operation == SQLITE_INDEX_CONSTRAINT_LT || operation == SQLITE_INDEX_CONSTRAINT_LE;
    bool is_lower = operation == SQLITE_INDEX_CONSTRAINT_GT || operation == SQLITE_INDEX_CONSTRAINT_GE;
    __int128 least = is_upper ? INT64_MIN : operation == SQLITE_INDEX_CONSTRAINT_GT ? below + 1 : above;
    __int128 most = is_lower ? INT64_MAX : operation == SQLITE_INDEX_CONSTRAINT_LT ? above - 1 : below;
    least = MAX(least, INT64_MIN);
    most = MIN(most, INT64_MAX);
    if (least > most) {
        test->takes_values = operation == SQLITE_INDEX_CONSTRAINT_NE;
        return;
    }
    test->least = (int64_t)least;
    test->most = (int64_t)most;
    test->takes_outside = operation == SQLITE_INDEX_CONSTRAINT_NE;
}

static void keep_text(struct column_test *test, sqlite3_value *value)
{
    vec_push(&test->texts, xstrdup(allocated((void *)sqlite3_value_text(value))));
}

static void forget_values(struct column_test *test)
{
    vec_each (text, &test->texts)
        free(*text);
    test->texts.count = test->numbers.count = 0;
}

static void set_text(struct column_test *test, struct constraint constraint, sqlite3_value *value)
{
    keep_text(test, value);
    if (strlen(*test->texts.items) != (size_t)sqlite3_value_bytes(value)) /* it holds a NUL */
        return;
    test->text_test = constraint.operation == SQLITE_INDEX_CONSTRAINT_NE     ? TEXT_IS_NOT
                      : constraint.operation == SQLITE_INDEX_CONSTRAINT_LIKE ? TEXT_LIKE
                      : constraint.operation == SQLITE_INDEX_CONSTRAINT_GLOB ? TEXT_GLOB
                      : constraint.is_exact                                  ? TEXT_IS
                                                                             : TEXT_RESEMBLES;
}

static int length_without_padding(const char *text)
{
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    return (int)length;
}

/* Texts that are equal under any of SQLite's collations are equal here. */
static int compare_loosely(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int length = length_without_padding(a);
    return length - length_without_padding(b) ?: sqlite3_strnicmp(a, b, length);
}

static int compare_integers(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int set_list(struct column_test *test, enum column_type type, sqlite3_value *list)
{
    sqlite3_value *value;
    int status = sqlite3_vtab_in_first(list, &value);
    for (; status == SQLITE_OK; status = sqlite3_vtab_in_next(list, &value)) {
        if (type == COLUMN_TEXT && sqlite3_value_type(value) == SQLITE_TEXT) {
            keep_text(test, value);
        } else if (type == COLUMN_INTEGER && sqlite3_value_type(value) == SQLITE_INTEGER) {
            vec_push(&test->numbers, sqlite3_value_int64(value));
        } else if (sqlite3_value_type(value) != SQLITE_NULL) {
            forget_values(test);
            return SQLITE_OK;
        }
    }
    vec_sort(&test->texts, compare_loosely);
    vec_sort(&test->numbers, compare_integers);
    test->text_test = TEXT_RESEMBLES;
    test->takes_values = test->texts.count || test->numbers.count;
    if (test->numbers.count) {
        test->least = *test->numbers.items;
        test->most = *vec_last(&test->numbers);
    }
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

int make_test(struct column_test *test, struct constraint constraint, enum column_type type,
              sqlite3_value *value)
{
    forget_values(test);
    *test = (struct column_test){test->column,        .is_new = true,    .takes_values = true,
                                 .least = INT64_MIN,  .most = INT64_MAX, .numbers = test->numbers,
                                 .texts = test->texts};
    if (constraint.is_list)
        return set_list(test, type, value);
    if (constraint.operation == SQLITE_INDEX_CONSTRAINT_ISNOTNULL)
        return SQLITE_OK;
    if (constraint.operation == SQLITE_INDEX_CONSTRAINT_ISNULL || sqlite3_value_type(value) == SQLITE_NULL) {
        test->takes_null = constraint.operation == SQLITE_INDEX_CONSTRAINT_ISNULL ||
                           constraint.operation == SQLITE_INDEX_CONSTRAINT_IS;
        test->takes_values = false;
    } else if (type == COLUMN_TEXT && sqlite3_value_type(value) == SQLITE_TEXT) {
        set_text(test, constraint, value);
    } else if (type != COLUMN_TEXT && is_number(value)) {
        set_range(test, constraint.operation, type, value);
    }
    return SQLITE_OK;
}

void column_test_free(struct column_test *test)
{
    forget_values(test);
    vec_free(&test->numbers);
    vec_free(&test->texts);
}

bool test_takes_number(const struct column_test *test, int64_t number)
{
    return test->takes_values && (number >= test->least && number <= test->most) != test->takes_outside &&
           (!test->numbers.count ||
            bsearch(&number, test->numbers.items, test->numbers.count, sizeof number, compare_integers));
}

bool test_takes_text(const struct column_test *test, const char *text)
{
    switch (test->takes_values ? test->text_test : TEXT_ANY) {
    case TEXT_IS:
    case TEXT_IS_NOT:
        return same_text(text, *test->texts.items) == (test->text_test == TEXT_IS);
    case TEXT_RESEMBLES:
        return bsearch(&text, test->texts.items, test->texts.count, sizeof text, compare_loosely);
    case TEXT_LIKE:
        return sqlite3_strlike(*test->texts.items, text, 0) == 0;
    case TEXT_GLOB:
        return sqlite3_strglob(*test->texts.items, text) == 0;
    default:
        return test->takes_values;
    }
}
