/* `layout TYPE --loops`: the loops that touch a type, each with the fields that it uses together. */
#pragma once

#include "query/result.h"
#include "query/select/selection.h"

/* The selection has only samples of the type. It reads them again. */
MUST_USE struct error *write_type_loops(const struct selection *selection, const char *type,
                                        struct row_sink *sink);
