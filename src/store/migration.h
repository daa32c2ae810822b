/* Brings a database of an older format up to date. For this folder only. */
#pragma once

#include "store/connection.h"

/* Migrates it, whole or not at all, if it is older. Refuses a newer one. No transaction may be open. */
MUST_USE struct error *migrate(struct database *database);
/* Makes an older database look like a current one to this connection, by temporary tables and views. */
MUST_USE struct error *read_without_migrating(struct database *database, int version);
