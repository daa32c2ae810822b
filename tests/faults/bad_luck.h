/* What the fault tests share. */
#pragma once

#include "support/harness.h"

/* `quick`, or many times that when THOROUGH is set. */
size_t tries(size_t quick);

/* Generates a recording with stacks, memory accesses and branches. Each seed gives other bytes. */
void write_workload(const char *path, uint32_t samples, uint64_t seed);

/* Makes perf.db with the recording "earlier", and a copy as earlier.db. */
void start_with_earlier_recording(void);
/* The names of the recordings. It asserts that the database is sound, and that each is whole. */
const char *whole_recordings(void);
/* No journal and no draft. */
void assert_nothing_left_behind(void);

/* Runs a perfdb command line with a fault of inject.c. */
struct outcome run_with_fault(const char *fault, long moment, const char *command);
/* How many moments the fault has in that command, which this runs. */
long count_moments(const char *fault, const char *command);

/* Every report and export, as a command line such as "export folded -o folded.out". NULL past the last. */
const char *reading_command(size_t index);
/* A shell prefix for a command that file permissions apply to, even when we are root. */
const char *without_privileges(void);
