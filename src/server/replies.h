/* What the server sends: the page's files, answers and failures, each with the headers that keep it safe. */
#pragma once

#include <microhttpd.h>

#include "server/jobs.h"

#define JSON_TYPE "application/json"

/* `content` outlives the server. */
enum MHD_Result reply_with_file(struct MHD_Connection *connection, const char *media_type,
                                const char *content);
/* {"error": …} */
PRINTF_LIKE(3)
enum MHD_Result reply_with_error(struct MHD_Connection *connection, unsigned status, const char *format, ...);
enum MHD_Result refuse_method(struct MHD_Connection *connection, const char *allowed);
/* For a job that has ended. */
enum MHD_Result reply_for_job(struct MHD_Connection *connection, const struct jobs *jobs, struct job *job);
