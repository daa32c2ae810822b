#include "symbolize/block_names.h"

#include "model/data.h"
#include "model/sites.h"
#include "store/symbols.h"

struct naming {
    struct texts texts;
    struct tables tables;
    struct block_types types;
    struct writer *writer;
};

static void naming_free(struct naming *n)
{
    writer_destroy(&n->writer);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (table_array(&n->tables, table))
            vec_free(table_array(&n->tables, table));
    vec_free(&n->types);
    texts_free(&n->texts);
}

struct error *name_blocks(struct database *database, const struct recording_row *recording)
{
    CLEANUP(naming_free) struct naming n = {.tables = {recording, &n.texts, .events = {0}}};
    struct table_source source = {database, recording->id, &n.texts.pool};
    size_t origins;
    TRY(store_count(source, TABLE_ORIGINS, &origins));
    if (!origins)
        return NULL;
    TRY(forget_block_names(database, recording->id));
    uint64_t left = SITE_TABLES;
    for (left |= DATA_TABLES; left; left &= left - 1)
        TRY(store_load(source, (enum table)__builtin_ctzll(left),
                       table_array(&n.tables, (enum table)__builtin_ctzll(left))));
    TRY(infer_block_types(database, &n.tables, &n.types));
    TRY(writer_create(database, recording->id, &n.writer));
    name_sites(&n.tables, NULL);
    for (uint32_t id = 1; id < n.tables.sites.count; id++)
        store_row(n.writer, TABLE_SITES, id, &n.tables.sites.items[id]);
    vec_each (type, &n.types)
        if (type->type || type->rest)
            store_row(n.writer, TABLE_BLOCK_TYPES, (uint32_t)(type - n.types.items), type);
    return writer_flush(n.writer);
}
