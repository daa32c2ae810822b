/* The routes under /api/, and how a request to one becomes the settings of a command. */
#pragma once

#include "base/arena.h"
#include "base/options.h"

enum parameter_kind { PARAMETER_FLAG, PARAMETER_TEXT, PARAMETER_LIST, PARAMETER_OPERAND, PARAMETER_OF_FILE };

/* One that names a file is known only so that it can be refused with its reason. */
struct parameter {
    const char *name, *help;
    enum parameter_kind kind;
};

struct route {
    const char *group; /* "export", or NULL */
    const char *name, *summary, *details, *media_type;
    bool takes_body;                  /* by POST, as its operand */
    VEC(struct parameter) parameters; /* operands are in their order */
};

struct routes {
    struct route *items;
    size_t count, capacity;
};

/* `path` is what follows /api/. NULL if there is none. */
const struct route *find_route(const struct routes *routes, const char *path);
void routes_free(struct routes *routes);

enum { MOST_OPERANDS = 2, MOST_PARAMETERS = 2000 };

/* The caller sets `route`, and the rest starts as zeros. */
struct call {
    const struct route *route;
    const char *name; /* in a batch */
    struct settings settings;
    const char *operands[MOST_OPERANDS];
    struct arena texts;
};

/* A usage error unless the route has the parameter. The text of `value` is NULL if only a name was given. */
MUST_USE struct error *call_add(struct call *call, struct span name, struct span value);
/* After the last parameter. `body` counts only if the route takes one. */
MUST_USE struct error *call_finish(struct call *call, struct span body);

/* What one request asks for. All zeros is empty. */
struct task {
    VEC(struct call) calls;
    bool is_batch; /* otherwise there is one call */
    struct text input;
};

void task_free(struct task *task);
