/* The routes under /api/, and how a request to one becomes a command line. */
#pragma once

#include "base/text.h"

enum parameter_kind { PARAMETER_FLAG, PARAMETER_TEXT, PARAMETER_LIST, PARAMETER_OPERAND, PARAMETER_OF_FILE };

/* One that names a file is known only so that it can be refused with its reason. */
struct parameter {
    const char *name, *help;
    enum parameter_kind kind;
};

struct route {
    const char *group; /* "export", or NULL */
    const char *name, *summary, *details, *media_type;
    bool takes_body;                  /* by POST, as its standard input */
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
struct command_line {
    const struct route *route;
    char *name; /* in a batch */
    VEC(char *) options;
    char *operands[MOST_OPERANDS];
};

/* A usage error unless the route has the parameter. The text of `value` is NULL if only a name was given. */
MUST_USE struct error *command_line_add(struct command_line *line, struct span name, struct span value);
/* Adds "perfdb", the command, its options, those in `more` and its operands. All is borrowed. */
MUST_USE struct error *command_line_words(const struct command_line *line, struct strings more,
                                          struct strings *words);

/* What one request asks for. All zeros is empty. */
struct task {
    VEC(struct command_line) lines;
    bool is_batch; /* otherwise there is one line */
    struct text input;
};

void task_free(struct task *task);
