#include "model/weights.h"

static const struct weight_info weights[WEIGHT_COUNT] = {
    [WEIGHT_PERIOD] = {"period", WEIGHT_PERIOD, .diff_key = "symbol"},
    [WEIGHT_SAMPLES] = {"samples", WEIGHT_SAMPLES, .meaning = "samples", .unit = "samples",
                        .diff_key = "symbol"},
    [WEIGHT_LATENCY] = {"latency", WEIGHT_LATENCY, .meaning = "sampled latency, in cycles",
                        .unit = "cycles of sampled latency", .diff_key = "symbol"},
    [WEIGHT_COST] = {"cost", WEIGHT_COST, .meaning = "cost, which is latency times period",
                     .unit = "of cost (latency times period)", .diff_key = "symbol"},
    [WEIGHT_HITM] = {"hitm", WEIGHT_PERIOD, .qualifier = " that found their line modified in another core",
                     .filter = "snoop=hitm", .diff_key = "data_field"},
    [WEIGHT_OFF_CPU] = {"off_cpu", WEIGHT_PERIOD, .qualifier = " off the CPU", .is_wait = true,
                        .diff_key = "symbol"},
};

const struct weight_info *weight_info(enum weight weight)
{
    return &weights[weight];
}

/* As in a key's name, a dash does for an underscore. */
const struct weight_info *find_weight(struct span name)
{
    AUTO_FREE char *word = xstrndup(name.text, name.length);
    for (char *dash = word; (dash = strchr(dash, '-'));)
        *dash = '_';
    for (size_t i = 0; i < WEIGHT_COUNT; i++)
        if (strcmp(word, weights[i].name) == 0)
            return &weights[i];
    return NULL;
}
