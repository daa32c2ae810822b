#include "store/migrations/name_clashes.h"

#include "store/schema.h"

#include <ctype.h>

struct error *add_triggers_on(struct database *database, const char *view, struct text *sql)
{
    struct select rows = select_rows(
        database, "SELECT sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = %Q COLLATE NOCASE",
        view);
    while (select_next(&rows))
        text_format(sql, "%s\n;", select_text(&rows, 0)); /* the newline ends a comment */
    return select_end(&rows);
}

static void warn_of_references(const struct database *database, const char *name)
{
    monitor_tell(database->monitor, WARNING("view_broken", NAMED("name", name)),
                 "%s: one of your views is broken, so those that use %s were not changed.", database->path,
                 name);
}

/* SQLite stores "CREATE VIEW name ...", with the name as it was typed. It may be quoted, and holds no quote.
 */
static const char *after_name(const char *at, const char *name)
{
    at = strcasestr(at, name);
    return at ? at + strlen(name) + (at[strlen(name)] && strchr("\"'`]", at[strlen(name)])) : "";
}

/*
 * SQLite renames only tables, but when it does, it also mends the views and triggers that refer to them. So a
 * table stands in for the view while that is renamed, with its columns; and a view's triggers move with it.
 */
static struct error *rename_view(struct database *database, const char *name, const char *new_name,
                                 const char *sql)
{
    AUTO_TEXT triggers = {0};
    struct select rows = select_rows(
        database, "SELECT sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = %Q COLLATE NOCASE",
        name);
    while (select_next(&rows)) {
        const char *trigger = select_text(&rows, 0);
        const char *on = strcasestr(trigger, "INSTEAD");
        while (on && (on = strcasestr(on + 1, "ON")) &&
               !(isspace((uint8_t)on[-1]) && !isalnum((uint8_t)on[2])))
            continue;
        text_format(&triggers, "%.*s %s%s\n;", (int)(on ? on + 2 - trigger : 0), trigger, new_name,
                    after_name(on ? on : "", name));
    }
    TRY(select_end(&rows));
    /* This fails if any of the user's views is broken. References then stay as they are, which the warning
     * says. */
    TRY(database_run(database, "SAVEPOINT renaming"));
    struct error *error = database_runf(
        database,
        "CREATE TABLE %s AS SELECT * FROM %s LIMIT 0; DROP VIEW %s; CREATE TABLE %s AS SELECT * FROM %s; "
        "DROP TABLE %s; ALTER TABLE %s RENAME TO %s; DROP TABLE %s",
        new_name, name, name, name, new_name, new_name, name, new_name, new_name);
    if (error && sqlite3_errcode(database->sqlite) != SQLITE_ERROR)
        return error;
    const char *undo = error ? "ROLLBACK TO renaming;" : "";
    if (error)
        warn_of_references(database, name);
    error_free(error);
    return database_runf(database, "%s RELEASE renaming; DROP VIEW IF EXISTS %s; CREATE VIEW %s%s\n; %s",
                         undo, name, new_name, after_name(sql + strlen("CREATE VIEW"), name),
                         text_string(&triggers));
}

static struct error *rename_table(struct database *database, const char *name, const char *new_name)
{
    struct error *error = database_runf(database, "ALTER TABLE %s RENAME TO %s", name, new_name);
    if (!error || sqlite3_errcode(database->sqlite) != SQLITE_ERROR)
        return error;
    error_free(error);
    warn_of_references(database, name);
    return database_runf(
        database,
        "PRAGMA legacy_alter_table = ON; ALTER TABLE %s RENAME TO %s; PRAGMA legacy_alter_table = OFF", name,
        new_name);
}

static struct error *rename_index(struct database *database, const char *name, const char *new_name,
                                  const char *sql)
{
    const char *index = strstr(sql, "INDEX");
    return database_runf(database, "DROP INDEX %s; CREATE %sINDEX %s%s", name,
                         starts_with(sql, "CREATE UNIQUE") ? "UNIQUE " : "", new_name,
                         after_name(index ? index + strlen("INDEX") : "", name));
}

/* Both stay empty if nothing has the name. */
static struct error *find_object(struct database *database, const char *name, struct text *type,
                                 struct text *sql)
{
    struct select row = select_rows(database,
                                    "SELECT type, sql FROM sqlite_schema WHERE type <> 'trigger' AND name = "
                                    "%Q COLLATE NOCASE AND sql NOT NULL",
                                    name);
    type->count = sql->count = 0;
    if (select_next(&row)) {
        text_add(type, select_text(&row, 0));
        text_add(sql, select_text(&row, 1));
    }
    return select_end(&row);
}

struct error *free_name(struct database *database, const char *name)
{
    AUTO_TEXT type = {0};
    AUTO_TEXT sql = {0};
    TRY(find_object(database, name, &type, &sql));
    if (!type.count)
        return NULL;
    AUTO_TEXT new_name = {0};
    text_add(&new_name, name);
    for (int64_t taken = 1; taken;) {
        text_add(&new_name, "_user");
        TRY(database_integer(database, &taken, "SELECT 1 FROM sqlite_schema WHERE name = %Q COLLATE NOCASE",
                             text_string(&new_name)));
    }
    monitor_tell(database->monitor,
                 WARNING("renamed", NAMED("old_name", name), NAMED("new_name", text_string(&new_name))),
                 "%s: perfdb now needs the name %s, so your %s of that name is kept as %s.", database->path,
                 name, text_string(&type), text_string(&new_name));
    if (same_text(text_string(&type), "table"))
        return rename_table(database, name, text_string(&new_name));
    return (same_text(text_string(&type), "view") ? rename_view : rename_index)(
        database, name, text_string(&new_name), text_string(&sql));
}

struct error *alter_table(struct database *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *sql = xvformat(format, arguments);
    va_end(arguments);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    struct error *error = database_run(database, sql);
    if (error && sqlite3_errcode(database->sqlite) == SQLITE_ERROR)
        error->kind = ERROR_INAPPLICABLE;
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL);
    return error;
}

struct error *free_column_name(struct database *database, const char *table, const char *column)
{
    AUTO_TEXT name = {0};
    text_add(&name, column);
    for (bool is_taken = true; is_taken;) {
        TRY(schema_has_column(database, table, text_string(&name), &is_taken));
        text_add(&name, is_taken ? "_user" : "");
    }
    if (same_text(text_string(&name), column))
        return NULL;
    monitor_tell(database->monitor,
                 WARNING("renamed", NAMED("old_name", column), NAMED("new_name", text_string(&name))),
                 "%s: perfdb now needs the column %s.%s, so yours is kept as %s.", database->path, table,
                 column, text_string(&name));
    return alter_table(database, "ALTER TABLE %s RENAME COLUMN %s TO %s", table, column, text_string(&name));
}
