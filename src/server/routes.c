#include "server/routes.h"

#include "base/parse.h"

const struct route *find_route(const struct routes *routes, const char *path)
{
    vec_each (route, routes) {
        AUTO_FREE char *own =
            route->group ? xformat("%s/%s", route->group, route->name) : xstrdup(route->name);
        if (strcmp(own, path) == 0)
            return route;
    }
    return NULL;
}

void routes_free(struct routes *routes)
{
    vec_each (route, routes)
        vec_free(&route->parameters);
    vec_free(routes);
}

static struct error *add_flag(struct command_line *line, const char *name, struct span value)
{
    if (span_is(value, "0") || span_is(value, "false"))
        return NULL;
    if (value.length && !span_is(value, "1") && !span_is(value, "true"))
        return usage_error("%s is true or false, and not '%.*s'", name, (int)value.length, value.text);
    vec_push(&line->options, xformat("--%s", name));
    return NULL;
}

static struct error *add_operand(struct command_line *line, const struct parameter *operand,
                                 struct span value)
{
    size_t place = 0;
    for (const struct parameter *other = line->route->parameters.items; other < operand; other++)
        place += other->kind == PARAMETER_OPERAND;
    if (line->operands[place])
        return usage_error("%s is given twice. Give it once", operand->name);
    line->operands[place] = xstrndup(value.text, value.length);
    return NULL;
}

static struct error *add_parameter(struct command_line *line, const struct parameter *parameter,
                                   struct span value)
{
    if (parameter->kind == PARAMETER_OF_FILE)
        return usage_error("%s names a file or a folder, which no request may do", parameter->name);
    if (parameter->kind == PARAMETER_FLAG)
        return add_flag(line, parameter->name, value);
    if (!value.length)
        return usage_error("%s needs a value that is not empty", parameter->name);
    if (memchr(value.text, '\0', value.length))
        return usage_error("the value of %s holds a NUL byte. Send it as UTF-8", parameter->name);
    if (parameter->kind == PARAMETER_OPERAND)
        return add_operand(line, parameter, value);
    vec_push(&line->options, xformat("--%s", parameter->name));
    vec_push(&line->options, xstrndup(value.text, value.length));
    return NULL;
}

struct error *command_line_add(struct command_line *line, struct span name, struct span value)
{
    value = value.text ? value : span_of("");
    if (line->options.count >= 2 * (size_t)MOST_PARAMETERS)
        return usage_error("a request may have at most %d parameters", MOST_PARAMETERS);
    if (!name.length && !value.length) /* as between the two of "&&" */
        return NULL;
    if (span_is(name, "format") && !line->route->group)
        return span_is(value, "json") ? NULL
                                      : usage_error("the only format is json. Leave the parameter out");
    vec_each (parameter, &line->route->parameters)
        if (span_is(name, parameter->name))
            return add_parameter(line, parameter, value);
    return usage_error("`%s` has no parameter '%.*s'. /openapi.json lists them", line->route->name,
                       (int)name.length, name.text);
}

struct error *command_line_words(const struct command_line *line, struct strings more, struct strings *words)
{
    vec_push(words, "perfdb");
    if (line->route->group)
        vec_push(words, line->route->group);
    vec_push(words, line->route->name);
    vec_each (option, &line->options)
        vec_push(words, *option);
    vec_each (option, &more)
        vec_push(words, *option);
    if (line->operands[1] && !line->operands[0])
        return usage_error("new needs old");
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        if (line->operands[i] && *line->operands[i] == '-') {
            vec_push(words, "--");
            break;
        }
    for (size_t i = 0; i < MOST_OPERANDS && line->operands[i]; i++)
        vec_push(words, line->operands[i]);
    return NULL;
}

void task_free(struct task *task)
{
    vec_each (line, &task->lines) {
        vec_each (option, &line->options)
            free(*option);
        vec_free(&line->options);
        for (size_t i = 0; i < MOST_OPERANDS; i++)
            free(line->operands[i]);
        free(line->name);
    }
    vec_free(&task->lines);
    vec_free(&task->input);
}
