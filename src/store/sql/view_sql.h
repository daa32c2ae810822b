/* Writes the SQL of the views from the registry of columns and views.sql.in. For this folder only. */
#pragma once

#include "base/text.h"

/* Adds a CREATE VIEW for each view, public or private. */
void add_view_sql(struct text *sql);
