/* Spells questions as command lines, for notes that say what to run next and for the pages. */
#pragma once

#include "query/question.h"

/* The command that gives a question's rows, without the options that `omitted` lists. The caller frees it. */
NEVER_NULL char *command_of_question(const struct question *question, const char *omitted);
/*
 * "perfdb " and `command`, with the database, the recording and those of the question's other options whose
 * names or groups `kept` lists. An option that `command` has is not repeated. The caller frees it.
 */
NEVER_NULL char *suggested_command(const struct question *question, const char *command, const char *kept);
/* Adds the filters as options, without quotes. */
void add_filter_options(struct text *text, const struct question *question);
