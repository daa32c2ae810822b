/* Generated recordings whose functions have any names that a test likes, by way of a JIT map. */
#pragma once

#include "query/report_rows.h"

enum { NAMED_PID = 70 };

/* Names the functions, which have `|` between them, and maps them. Call it after the events. */
void name_functions(struct gen *g, const char *names);
/* An address in the function at this place of the list. */
uint64_t in_named(size_t function);
/* A sample whose stack is a list of such places as digits, outermost first. */
void sample_stack(struct gen *g, const char *digits, struct gen_sample sample);
