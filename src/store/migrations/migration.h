/*
 * Brings a database of an older format up to date. For this folder only.
 *
 * The tables and columns that schema.c marks with a later version are added first. Then it climbs a ladder,
 * with a step for each version that corrects what the one before held wrongly. All of that is one
 * transaction.
 */
#pragma once

#include "store/connection.h"

/* Migrates it, whole or not at all, if it is older. Refuses a newer one. No transaction may be open. */
MUST_USE struct error *migrate(struct database *database);
/* The same; but if the file cannot be written, the connection gets a temporary copy that is migrated. */
MUST_USE struct error *migrate_for_reading(struct database *database);

struct migration_step {
    const char *views;       /* the names of those that its version was the first to have */
    const char *corrections; /* SQL; it may use today's columns */
    uint64_t repacked;       /* a bit for each table whose chunks it outdates */
};

/* The step that leads to a version. That of version 1 has only its views. */
struct migration_step migration_step(int version);
