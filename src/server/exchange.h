/* One request, from its headers to its reply. These are called by libmicrohttpd, and by the jobs. */
#pragma once

#include <microhttpd.h>

#include "server/jobs.h"

/* `context` is the struct server. */
enum MHD_Result exchange_continue(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state);
void exchange_resume(struct job *job);
void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode cause);
