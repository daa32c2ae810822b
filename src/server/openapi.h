/* The OpenAPI description, made from the routes so that the two cannot differ. */
#pragma once

#include "server/routes.h"

/* The caller frees it. */
NEVER_NULL char *describe_api(const struct routes *routes);
