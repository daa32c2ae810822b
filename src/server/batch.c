#include "server/batch.h"

#include <jansson.h>

#define SHAPE "A batch looks like {\"NAME\": {\"report\": \"top\", \"options\": {\"by\": \"symbol\"}}}"

static struct error *add_scalar(struct call *call, const char *name, const json_t *value)
{
    if (json_is_string(value))
        return call_add(call, span_of(name), span_of(json_string_value(value)));
    if (json_is_null(value))
        return NULL;
    if (json_is_array(value) || json_is_object(value))
        return usage_error("%s takes text, a number, true, false or a list of those", name);
    /* Many writers of JSON spell a whole number as 2.0. */
    AUTO_FREE char *text = json_is_real(value) ? xformat("%.15g", json_real_value(value))
                                               : allocated(json_dumps(value, JSON_ENCODE_ANY));
    return call_add(call, span_of(name), span_of(text));
}

static struct error *add_option(struct call *call, const char *name, const json_t *value)
{
    if (!json_is_array(value))
        return add_scalar(call, name, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        TRY(add_scalar(call, name, json_array_get(value, i)));
    return NULL;
}

static struct error *add_question(const struct routes *routes, const char *name, json_t *question,
                                  struct task *task)
{
    const char *report;
    const char *sql = NULL;
    json_t *options = NULL;
    json_error_t problem;
    if (json_unpack_ex(question, &problem, 0, "{s:s, s?o, s?s!}", "report", &report, "options", &options,
                       "sql", &sql))
        return usage_error("it is malformed: %s. " SHAPE, problem.text);
    if (options && !json_is_object(options))
        return usage_error("its options are no object. " SHAPE);
    const struct route *route = find_route(routes, report);
    if (!route || route->group)
        return usage_error("there is no report '%s'. /openapi.json lists them", report);
    if (route->takes_body != (sql != NULL))
        return usage_error("`query` needs \"sql\", and no other report takes it");
    vec_push(&task->calls, (struct call){.route = route});
    struct call *call = vec_last(&task->calls);
    call->name = arena_text(&call->texts, span_of(name));
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at))
        TRY(add_option(call, json_object_iter_key(at), json_object_iter_value(at)));
    return call_finish(call, span_of(sql ?: ""));
}

struct error *read_batch(const struct routes *routes, struct task *task)
{
    json_error_t problem;
    json_auto_t *batch =
        json_loadb(text_string(&task->input), task->input.count, JSON_REJECT_DUPLICATES, &problem);
    if (!json_is_object(batch))
        return usage_error("the body is no JSON object%s%s. " SHAPE, batch ? "" : ": ",
                           batch ? "" : problem.text);
    if (json_object_size(batch) > MOST_BATCHED)
        return usage_error("a batch may hold at most %d reports. Split it", MOST_BATCHED);
    task->is_batch = true;
    for (void *at = json_object_iter(batch); at; at = json_object_iter_next(batch, at)) {
        const char *name = json_object_iter_key(at);
        TRY(error_prefix(add_question(routes, name, json_object_iter_value(at), task), name));
    }
    return NULL;
}
