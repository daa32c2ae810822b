/* What the fuzz targets share. fuzz/run builds, seeds and runs them. */
#pragma once

#include "base/text.h"
#include "cli/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A rule that holds for any input. Breaking it is a finding, like a crash. */
#define REQUIRE(condition) ((condition) ? (void)0 : broken_rule(#condition, __FILE__, __LINE__))
_Noreturn void broken_rule(const char *rule, const char *file, int line);
void require_success(struct error *error);

/* The path of `name` in the folder that FUZZ_SCRATCH names. The caller frees it. */
char *scratch_path(const char *name);
/* The same, once the file holds these bytes. */
char *scratch_file(const char *name, const void *bytes, size_t size);

/* Reads every byte, so that the sanitizer checks where a decoder's result points. */
void touch(const void *bytes, size_t size);
/* NULL is allowed. */
void touch_string(const char *text);

/* Consumers are the reports, then the exports. */
struct command consumer_at(size_t index);
size_t consumer_count(void);
/* Runs one on a database and drops its output. It may refuse. Paths in `arguments` are never used. */
void consumer_run(size_t index, struct session *session, const struct arguments *arguments);
