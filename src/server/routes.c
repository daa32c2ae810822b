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

static struct error *add_flag(struct call *call, const char *name, struct span value)
{
    if (span_is(value, "0") || span_is(value, "false"))
        return NULL;
    if (value.length && !span_is(value, "1") && !span_is(value, "true"))
        return usage_error("%s is true or false, and not '%.*s'", name, (int)value.length, value.text);
    vec_push(&call->settings, (struct setting){name, NULL});
    return NULL;
}

static struct error *add_operand(struct call *call, const struct parameter *operand, struct span value)
{
    size_t place = 0;
    for (const struct parameter *other = call->route->parameters.items; other < operand; other++)
        place += other->kind == PARAMETER_OPERAND;
    if (call->operands[place])
        return usage_error("%s is given twice. Give it once", operand->name);
    call->operands[place] = arena_text(&call->texts, value);
    return NULL;
}

static struct error *add_parameter(struct call *call, const struct parameter *parameter, struct span value)
{
    if (parameter->kind == PARAMETER_OF_FILE)
        return usage_error("%s names a file or a folder, which no request may do", parameter->name);
    if (parameter->kind == PARAMETER_FLAG)
        return add_flag(call, parameter->name, value);
    if (!value.length)
        return usage_error("%s needs a value that is not empty", parameter->name);
    if (memchr(value.text, '\0', value.length))
        return usage_error("the value of %s holds a NUL byte. Send it as UTF-8", parameter->name);
    if (parameter->kind == PARAMETER_OPERAND)
        return add_operand(call, parameter, value);
    vec_push(&call->settings, (struct setting){parameter->name, arena_text(&call->texts, value)});
    return NULL;
}

struct error *call_add(struct call *call, struct span name, struct span value)
{
    value = value.text ? value : span_of("");
    if (call->settings.count >= MOST_PARAMETERS)
        return usage_error("a request may have at most %d parameters", MOST_PARAMETERS);
    if (!name.length && !value.length) /* as between the two of "&&" */
        return NULL;
    if (span_is(name, "format") && !call->route->group)
        return span_is(value, "json") ? NULL
                                      : usage_error("the only format is json. Leave the parameter out");
    vec_each (parameter, &call->route->parameters)
        if (span_is(name, parameter->name))
            return add_parameter(call, parameter, value);
    return usage_error("`%s` has no parameter '%.*s'. /openapi.json lists them", call->route->name,
                       (int)name.length, name.text);
}

struct error *call_finish(struct call *call, struct span body)
{
    if (call->operands[1] && !call->operands[0])
        return usage_error("new needs old");
    if (!call->route->takes_body)
        return NULL;
    call->operands[0] = arena_text(&call->texts, body);
    return strlen(call->operands[0]) == body.length
               ? NULL
               : usage_error("the body holds NUL bytes, so it is binary or UTF-16. Send the SQL as UTF-8");
}

void task_free(struct task *task)
{
    vec_each (call, &task->calls) {
        vec_free(&call->settings);
        arena_free(&call->texts);
    }
    vec_free(&task->calls);
    vec_free(&task->input);
}
