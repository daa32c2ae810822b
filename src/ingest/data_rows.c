#include "ingest/data_rows.h"

#include <xxhash.h>

#include "store/reader.h"
#include "store/symbols.h"
#include "symbols/demangle.h"

/* A type that many binaries have is stored once. */
struct stored_type {
    uint64_t shape;
    uint32_t id;
    const char *name;
};

static void keep_type(void *context, uint32_t id, const void *stored)
{
    struct data_writer *writer = context;
    const struct type_row *row = stored;
    *intern_item(&writer->shapes, struct stored_type, &row->shape, NULL) =
        (struct stored_type){row->shape, id, row->name ? row->name : ""};
    writer->last_type = id;
}

struct error *data_writer_start(struct data_writer *writer, struct database *database, uint32_t recording_id)
{
    TRY(forget_unused_types(database, recording_id));
    TRY(store_visit((struct table_source){database, recording_id, &writer->type_names}, TABLE_TYPES,
                    keep_type, writer));
    return last_type_id(database, recording_id, &writer->last_part_type);
}

static uint64_t shape_of(const struct layout *layout)
{
    uint64_t hash = XXH3_64bits_withSeed(layout->name, strlen(layout->name), layout->size);
    vec_each (leaf, &layout->leaves)
        hash = XXH3_64bits_withSeed(leaf->path, strlen(leaf->path),
                                    hash_mix(hash_mix(hash, leaf->offset), leaf->size));
    return hash >> 1;
}

/* Different types of one name, such as a `struct node` in each of two files, become node and node#2. */
static const char *free_name_for(struct data_writer *writer, const char *wanted)
{
    AUTO_TEXT name = {0};
    text_add_repaired(&name, span_of(wanted));
    size_t length = name.count;
    for (uint32_t number = 2, taken = writer->type_names.table.count;; number++) {
        uint32_t id = string_pool_id(&writer->type_names, text_string(&name));
        if (id > taken)
            return string_pool_text(&writer->type_names, id);
        name.count = length;
        text_format(&name, "#%u", number);
    }
}

static struct stored_type write_type(struct data_writer *writer, const struct layout *layout)
{
    uint64_t shape = shape_of(layout);
    struct stored_type *type = intern_item(&writer->shapes, struct stored_type, &shape, NULL);
    if (type->id)
        return *type;
    *type = (struct stored_type){shape, ++writer->last_type, free_name_for(writer, layout->name)};
    store_row(writer->names->writer, TABLE_TYPES, type->id,
              &(struct type_row){type->name, layout->size, shape});
    uint64_t end = 0;
    vec_each (leaf, &layout->leaves) {
        bool overlaps = leaf->offset < end ||
                        (leaf != vec_last(&layout->leaves) && leaf[1].offset < leaf->offset + leaf->size) ||
                        leaf->union_length;
        AUTO_FREE char *member =
            overlaps ? NULL : xformat("%s.%s%s", type->name, leaf->path, leaf->element_size ? "[*]" : "");
        end = MAX(end, leaf->offset + leaf->size);
        store_row(writer->names->writer, TABLE_LEAVES, type->id,
                  &(struct leaf_row){0, (uint32_t)(leaf - layout->leaves.items), leaf->path, leaf->type_name,
                                     member, leaf->offset, leaf->size, leaf->stride, leaf->count,
                                     leaf->element_size, leaf->element_offset, leaf->part_offset,
                                     leaf->part_size, leaf->part_alignment, leaf->is_in_base});
    }
    return *type;
}

struct type_list {
    struct stored_type *items; /* by a layout's id */
    size_t count, capacity;
};

static struct stored_type type_for(struct data_writer *writer, struct type_list *types,
                                   const struct data_names *data, uint32_t layout)
{
    vec_extend(types, (size_t)layout + 1);
    if (layout && !types->items[layout].id)
        types->items[layout] = write_type(writer, layout_at(&data->layouts, layout));
    return types->items[layout];
}

static void write_variables(struct data_writer *writer, struct type_list *types, const struct resolution *r,
                            const struct data_names *data)
{
    uint32_t first = writer->last_part_type;
    vec_each (typed, &data->variables) {
        const struct symbol *variable = symbol_table_find(&r->variables, typed->address);
        if (!variable || variable->start != typed->address)
            continue;
        AUTO_FREE char *name = demangle(variable->name);
        struct extent_row row = {0,
                                 typed->parts ? first + typed->parts : 0,
                                 variable->start,
                                 variable->end - variable->start,
                                 typed->stride,
                                 name,
                                 type_for(writer, types, data, typed->layout).id};
        store_row(writer->names->writer, TABLE_VARIABLES, r->id, &row);
    }
    vec_each (part, &data->parts.parts)
        store_row(writer->names->writer, TABLE_FIELDS, first + part->type,
                  &(struct extent_row){0, part->inner ? first + part->inner : 0, part->start, part->size,
                                       part->stride, part->name, 0});
    writer->last_part_type += data->parts.type_count;
}

void write_data(struct data_writer *writer, const struct resolution *resolution,
                const struct data_names *data)
{
    AUTO_VEC struct type_list types = {0};
    vec_each (access, &data->accesses) {
        struct stored_type type =
            type_for(writer, &types, data, access->field.path ? access->field.layout : 0);
        AUTO_FREE char *member = type.id ? xformat("%s.%s", type.name, access->field.path) : NULL;
        struct target_row row = {type.id, member ? write_name(writer->names, member) : 0,
                                 known_if(access->is_known, access->field.offset), access->size};
        store_row(writer->names->writer, TABLE_TARGETS, access->tag, &row);
    }
    write_variables(writer, &types, resolution, data);
}

void data_writer_free(struct data_writer *writer)
{
    string_pool_free(&writer->type_names);
    interner_free(&writer->shapes);
}
