/*
 * Rewords a user's query so that SQLite has less to do. For this folder only.
 *
 * SQLite spends some 100 ns on each row that it sums, and the engine a tenth of that on each that it reads.
 * Most rows are alike in the few columns that a query uses. So a SELECT that only aggregates a view of
 * samples gets each such row once, with the number of its repeats, and aggregates that take that number:
 *
 *     SELECT level, avg(latency) FROM mem_samples GROUP BY 1
 *     SELECT level, _avg(_repeats, latency) FROM (SELECT ..., _repeats FROM ...) AS mem_samples GROUP BY 1
 *
 * Those aggregates fail where rounding or an overflow could make their result differ from SQLite's own. The
 * caller then runs the query as it was.
 *
 * Besides, count(DISTINCT x) becomes _count_distinct(x), which hashes where SQLite fills a tree on disk.
 */
#pragma once

#include "store/sql/served.h"

/* Gives NULL if nothing changes. The caller frees it. */
MUST_USE struct error *reword_query(const struct serving *serving, const char *sql, bool counts_repeats,
                                    char **reworded);
