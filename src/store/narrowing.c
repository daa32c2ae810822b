#include "store/narrowing.h"

#include "base/text.h"

struct error *table_shape_load(struct table_shape *shape, struct database *database, const char *table)
{
    *shape = (struct table_shape){.table = table};
    struct select all = select_rows(database, "SELECT * FROM %s", table);
    for (int i = 0; i < sqlite3_column_count(all.statement); i++)
        vec_push(&shape->columns, allocated(xstrdup(sqlite3_column_name(all.statement, i))));
    shape->declared_columns = shape->columns.count;
    TRY(select_end(&all));
    return database_integer(
        database, &shape->dependents,
        "SELECT count(*) FROM sqlite_schema WHERE tbl_name = %Q COLLATE NOCASE AND type <> 'table'", table);
}

static struct error *keep_declaration(struct table_shape *shape, struct database *database)
{
    struct select row = select_rows(database, "SELECT sql FROM sqlite_schema WHERE name = %Q", shape->table);
    if (!shape->declaration && select_next(&row))
        shape->declaration = xstrdup(select_text(&row, 0));
    return select_end(&row);
}

struct error *table_shape_declare(struct table_shape *shape, struct database *database, size_t count)
{
    if (count == shape->declared_columns || shape->dependents)
        return NULL;
    TRY(keep_declaration(shape, database));
    AUTO_TEXT narrow = {0};
    text_format(&narrow, "CREATE TABLE %s (%s INTEGER PRIMARY KEY", shape->table, shape->columns.items[0]);
    for (size_t i = 1; i < count; i++)
        text_format(&narrow, ", %s", shape->columns.items[i]);
    text_add(&narrow, ")");
    shape->declared_columns = count;
    return database_runf(database,
                         "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = %Q WHERE name = %Q; "
                         "PRAGMA writable_schema = RESET",
                         count == shape->columns.count ? shape->declaration : text_string(&narrow),
                         shape->table);
}

void table_shape_free(struct table_shape *shape)
{
    vec_each (column, &shape->columns)
        free(*column);
    vec_free(&shape->columns);
    free(shape->declaration);
}
