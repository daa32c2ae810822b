#include "query/places.h"

static void add_area(void *context, uint32_t id, sqlite3_value **values)
{
    struct places *places = context;
    vec_extend(&places->areas, (size_t)id + 1);
    places->areas.items[id] = (struct shared_area){(uint32_t)sqlite3_value_int64(values[0]),
                                                   (uint64_t)sqlite3_value_int64(values[1])};
}

struct error *places_load(struct places *places, struct database *database,
                          const struct selected_recording *recording)
{
    places->recording = (uint64_t)recording->id;
    places->areas.count = 0;
    TRY(load_id_map(database, recording->base, "_contexts", "process_id", &places->process_of_context));
    return scan_table(database, recording->base, "_areas", "shared_id, shared_addr", add_area, places);
}

void places_free(struct places *places)
{
    vec_free(&places->process_of_context);
    vec_free(&places->areas);
}
