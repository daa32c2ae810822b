#include "export/page/weighed.h"

#include "base/arena.h"
#include "export/page/annotations.h"
#include "export/page/answers.h"
#include "export/page/page_text.h"
#include "export/viewers/heatmap.h"

struct weighed_view {
    const char *name, *by; /* of `top`; NULL for the heatmap */
    bool is_ranked, needs_time, needs_latency;
};

static const struct weighed_view views[] = {
    {"top_code", "symbol,dso", .is_ranked = true},
    {"top_binaries", "dso", .is_ranked = true},
    {"top_threads", "pid,tid", .is_ranked = true},
    {"timeline", "seconds", .needs_time = true},
    {"histogram", "latency_bucket,served_by", .needs_latency = true},
    {"heatmap", NULL, .needs_time = true, .needs_latency = true},
};

struct asking {
    struct document_contents contents;
    struct questions questions;
    struct strings timed_only; /* the request's filters on keys, and one more */
    struct text bucket;
    struct arena commands;
};

static void asking_free(struct asking *asking)
{
    vec_free(&asking->questions);
    vec_free(&asking->timed_only);
    vec_free(&asking->bucket);
    arena_free(&asking->commands);
}

static void ask(struct asking *asking, const struct weighed_view *view, struct request request)
{
    request.by = view->by;
    request.inlines = false;
    request.limit = view->is_ranked ? request.limit : 0;
    request.bucket = view->needs_time ? text_string(&asking->bucket) : NULL;
    request.filters.on_keys = view->needs_latency && view->by ? asking->timed_only : request.filters.on_keys;
    AUTO_FREE char *start =
        xformat("%s%s%s%s", view->by ? "top --by " : "export heatmap", view->by ? view->by : "",
                request.bucket ? " --bucket " : "", request.bucket ? request.bucket : "");
    AUTO_FREE char *command = suggested_command(&request, start, WITH_FILTERS | WITH_WEIGHT);
    vec_push(&asking->questions,
             (struct question){view->name, arena_text(&asking->commands, span_of(command)),
                               view->by ? find_report("top") : &heatmap_report, request,
                               .scans_alone = view->is_ranked && asking->contents.is_large});
}

static struct error *add_weight(struct text *json, const struct request *request, struct asking *asking)
{
    asking->questions.count = 0;
    for (const struct weighed_view *view = views; view < views + LENGTH(views); view++)
        if ((!view->needs_time || asking->contents.bucket) &&
            (!view->needs_latency || asking->contents.has_latencies))
            ask(asking, view, *request);
    text_format(json, "\"%s\":{\"views\":{", request->weight);
    TRY(add_answers(json, asking->questions, page_add_value));
    text_add(json, "},\n\"annotations\":");
    TRY(page_add_annotations(json, request));
    text_add(json, "}");
    return NULL;
}

struct error *page_add_weighed(struct text *json, const struct request *request,
                               struct document_contents contents)
{
    CLEANUP(asking_free) struct asking asking = {.contents = contents};
    text_format(&asking.bucket, "%llums", (unsigned long long)contents.bucket / 1000000);
    vec_each (filter, &request->filters.on_keys)
        vec_push(&asking.timed_only, *filter);
    vec_push(&asking.timed_only, "latency=1-");
    struct request weighed = *request;
    text_add(json, "{");
    for (enum weight weight = WEIGHT_PERIOD; weight < contents.weights; weight++) {
        weighed.weight = weight_name(weight);
        text_add(json, weight ? ",\n" : "");
        TRY(add_weight(json, &weighed, &asking));
    }
    text_add(json, "}");
    return NULL;
}
