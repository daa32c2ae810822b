/* Typed rows: what every query and report yields, and what every output format takes. */
#pragma once

#include <limits.h>

#include "base/text.h"

enum value_type { VALUE_NULL, VALUE_INTEGER, VALUE_WIDE, VALUE_REAL, VALUE_TEXT, VALUE_BLOB };

struct value {
    enum value_type type;
    union {
        int64_t integer;
        sum_t wide; /* a number that no int64_t holds, with its sign */
        double real;
        struct span text; /* also a blob's bytes */
    };
};

/* What a column means, so that a table can show it well. Other formats heed only STYLE_ADDRESS. */
enum column_style {
    STYLE_PLAIN,
    STYLE_ADDRESS,
    STYLE_OFFSET,     /* hexadecimal in a table only */
    STYLE_COUNT,      /* exact, with thousands marked */
    STYLE_AMOUNT,     /* may be rounded to 12.3M */
    STYLE_DECIMAL,    /* one decimal place is enough */
    STYLE_FRACTION,   /* 0 to 1, shown in percent */
    STYLE_SHARE,      /* the same, with a bar */
    STYLE_CHANGE,     /* a fraction with its sign */
    STYLE_CHANCE,     /* a probability */
    STYLE_PATH,       /* its last part is enough */
    STYLE_DEPTH,      /* not shown; indents the next column */
    STYLE_PROSE,      /* the only column: lines of text that are printable already */
    STYLE_DURATION,   /* nanoseconds, shown as 12.3ms */
    STYLE_DELTA,      /* an amount with its sign */
    STYLE_TIME_DELTA, /* a duration with its sign */
    STYLE_FLAG,       /* yes or no */
    STYLE_RATIO,      /* three digits are enough */
    STYLE_JSON,       /* text that is JSON already */
};

/* A table leaves out a dispensable column that is all NULL; one with this rank, only then. */
#define IF_EMPTY UINT_MAX

struct column {
    const char *name;
    enum column_style style;
    unsigned dispensable; /* a narrow table drops the highest first; 0: never */
};

/* Takes one or more results, each as begin(), any number of row() and end(). */
struct row_sink {
    /* `title` may be NULL. The columns stay until end(). */
    struct error *(*begin)(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count);
    struct error *(*row)(struct row_sink *sink, const struct value *values);
    struct error *(*end)(struct row_sink *sink);
    /* A person reads it, so an overview may hold several results of different shapes. */
    bool for_people;
};

static inline struct value null_value(void)
{
    return (struct value){.type = VALUE_NULL};
}

static inline struct value integer_value(int64_t integer)
{
    return (struct value){.type = VALUE_INTEGER, .integer = integer};
}

/* A difference of two sums is fine too. */
static inline struct value count_value(sum_t count)
{
    return (__int128)count == (int64_t)count ? integer_value((int64_t)count)
                                             : (struct value){.type = VALUE_WIDE, .wide = count};
}

static inline struct value count_if(bool known, sum_t count)
{
    return known ? count_value(count) : null_value();
}

static inline struct value real_value(double real)
{
    return (struct value){.type = VALUE_REAL, .real = real};
}

/* NULL when there is nothing to divide by. */
static inline struct value ratio_value(sum_t part, sum_t whole)
{
    return whole ? real_value((double)part / (double)whole) : null_value();
}

static inline struct value text_value(const char *text)
{
    return text ? (struct value){.type = VALUE_TEXT, .text = span_of(text)} : null_value();
}

/* Any number, rounded if need be. */
static inline double real_of(struct value number)
{
    return number.type == VALUE_REAL   ? number.real
           : number.type == VALUE_WIDE ? (double)(__int128)number.wide
                                       : (double)number.integer;
}

/* Whether a column of this name holds an address or a raw register, by the public rule. */
bool is_address_column(const char *name);
