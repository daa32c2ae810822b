#include "query/select/places.h"

struct space {
    uint32_t recording, process, shared;
};

struct error *places_begin(struct places *places, struct dataset *dataset)
{
    const struct tables *tables = &dataset->tables;
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_CONTEXTS) | TABLE_BIT(TABLE_AREAS)));
    places->space_of_context.count = places->areas.count = 0;
    vec_each (context, &tables->contexts) {
        struct space space = {tables->recording->id, context->process, 0};
        vec_push(&places->space_of_context, intern(&places->spaces, struct space, &space, NULL));
    }
    vec_each (area, &tables->areas) {
        struct space space = {tables->recording->id, 0, area->shared_id};
        vec_push(
            &places->areas,
            (struct shared_area){area->shared_id ? intern(&places->spaces, struct space, &space, NULL) : 0,
                                 known_or(area->shared_addr, 0)});
    }
    return NULL;
}

void places_free(struct places *places)
{
    interner_free(&places->spaces);
    vec_free(&places->space_of_context);
    vec_free(&places->areas);
}

struct error *find_shifted_areas(struct dataset *dataset, bool *shifts)
{
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_AREAS)));
    vec_each (area, &dataset->tables.areas)
        *shifts |= known_or(area->shared_addr, 0) != 0;
    return NULL;
}
