#include "store/sql/sql_place.h"

void point_at_sql(struct text *message, const char *sql, const char *at)
{
    enum { CONTEXT = 60 };
    size_t line = 1;
    const char *start = sql;
    for (const char *c = sql; c < at; c++) {
        if (*c == '\n') {
            line++;
            start = c + 1;
        }
    }
    start = at - MIN(at - start, CONTEXT);
    AUTO_TEXT before = {0};
    for (const char *c = start; c < at; c++)
        text_add_bytes(&before, *c == '\t' || *c == '\r' ? " " : c, 1);
    size_t columns = 0;
    for (struct span rest = {before.items, before.count}; rest.length; utf8_next(&rest))
        columns++;
    text_format(message, " (line %zu)\n  %s%.*s\n  %*s^", line, text_string(&before),
                (int)MIN(strcspn(at, "\r\n"), CONTEXT), at, (int)columns, "");
}
