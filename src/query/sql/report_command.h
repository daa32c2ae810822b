/* Reads the command in `USING report('...')`. For this folder only. */
#pragma once

#include "query/question.h"

/* `recording` stands for a --recording that the command lacks, unless it is NULL. */
MUST_USE struct error *read_report_command(struct question *question, const char *command,
                                           const char *recording);
