#include "symbolize/name_rows.h"

#include "store/reader.h"

/* The pool gives each name its id as it is loaded, since they are distinct and come in order. */
static void pass_over(void *context, uint32_t id, const void *row)
{
    (void)context, (void)id, (void)row;
}

struct error *name_writer_start(struct name_writer *names, struct database *database, uint32_t recording_id)
{
    TRY(store_visit((struct table_source){database, recording_id, &names->names}, TABLE_NAMES, pass_over,
                    NULL));
    return writer_create(database, recording_id, &names->writer);
}

uint32_t write_name(struct name_writer *names, const char *name)
{
    AUTO_TEXT repaired = {0};
    text_add_repaired(&repaired, span_of(name));
    uint32_t known = names->names.table.count;
    uint32_t id = string_pool_id(&names->names, text_string(&repaired));
    if (id > known)
        store_row(names->writer, TABLE_NAMES, id, &(struct name_row){text_string(&repaired)});
    return id;
}

void name_writer_free(struct name_writer *names)
{
    writer_destroy(&names->writer);
    string_pool_free(&names->names);
}
