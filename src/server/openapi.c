#include "server/openapi.h"

#include <jansson.h>

#include "server/replies.h"

/* All that does not follow from the commands. */
extern const char openapi_base[];

static json_t *describe_parameter(const struct parameter *parameter)
{
    json_t *schema =
        parameter->kind == PARAMETER_LIST
            ? json_pack("{s:s, s:{s:s}}", "type", "array", "items", "type", "string")
            : json_pack("{s:s}", "type", parameter->kind == PARAMETER_FLAG ? "boolean" : "string");
    return json_pack("{s:s, s:s, s:s, s:o}", "name", parameter->name, "in", "query", "description",
                     parameter->help, "schema", schema);
}

static json_t *describe_answer(const struct route *route)
{
    if (!route->group)
        return json_pack("{s:s}", "$ref", "#/components/responses/Rows");
    return json_pack("{s:s, s:{s:{}}}", "description", "What the export prints.", "content",
                     route->media_type);
}

static json_t *describe_route(const struct route *route)
{
    json_t *parameters = json_array();
    vec_each (parameter, &route->parameters)
        if (parameter->kind != PARAMETER_OF_FILE)
            json_array_append_new(parameters, describe_parameter(parameter));
    AUTO_FREE char *id = xformat("%s%s", route->group ? "export-" : "", route->name);
    return json_pack(
        "{s:{s:s, s:s, s:s, s:o, s:o*, s:{s:o, s:{s:s}}}}", route->takes_body ? "post" : "get", "operationId",
        id, "summary", route->summary, "description", route->details, "parameters", parameters, "requestBody",
        route->takes_body ? json_pack("{s:s}", "$ref", "#/components/requestBodies/Sql") : NULL, "responses",
        "200", describe_answer(route), "default", "$ref", "#/components/responses/Failure");
}

char *describe_api(const struct routes *routes)
{
    json_auto_t *api = allocated(json_loads(openapi_base, 0, NULL));
    json_object_set_new(json_object_get(api, "info"), "version", json_string(PERFDB_VERSION));
    vec_each (route, routes) {
        AUTO_FREE char *path = xformat("/api/%s%s", route->group ? "export/" : "", route->name);
        json_object_set_new(json_object_get(api, "paths"), path, allocated(describe_route(route)));
    }
    return allocated(json_dumps(api, JSON_INDENT(1)));
}
