/* What became of the findings of `diagnose` between two recordings. */
#pragma once

#include "query/reports/diff/comparison.h"

/*
 * Says which went, came or stayed, and sets the measured gain beside the predicted one: as notes or, for
 * people, in lines of `prose`. It compares the first run of each side. For a program it does nothing, unless
 * it is asked to or the comparison is of time.
 */
MUST_USE struct error *tell_finding_changes(const struct comparison *comparison, bool is_asked,
                                            struct text *prose);
