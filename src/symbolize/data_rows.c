#include "symbolize/data_rows.h"

#include <xxhash.h>

#include "store/reader.h"
#include "store/symbols.h"
#include "symbols/demangle.h"

/* A type that many binaries have is stored once. */
struct stored_type {
    uint64_t identity;
    uint32_t id;
    const char *name;
};

static void keep_type(void *context, uint32_t id, const void *stored)
{
    struct data_writer *writer = context;
    const struct type_row *row = stored;
    *intern_item(&writer->identities, struct stored_type, &row->identity, NULL) =
        (struct stored_type){row->identity, id, row->name ? row->name : ""};
    take_type_name(&writer->naming, row->name);
    writer->last_type = id;
}

struct error *data_writer_start(struct data_writer *writer, struct database *database, uint32_t recording_id)
{
    TRY(forget_unused_types(database, recording_id));
    TRY(type_naming_start(&writer->naming, database, recording_id));
    TRY(store_visit((struct table_source){database, recording_id, &writer->naming.texts}, TABLE_TYPES,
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

static void write_leaves(struct data_writer *writer, const struct stored_type *type,
                         const struct layout *layout)
{
    uint64_t end = 0;
    vec_each (leaf, &layout->leaves) {
        bool overlaps = leaf->offset < end ||
                        (leaf != vec_last(&layout->leaves) && leaf[1].offset < leaf->offset + leaf->size) ||
                        leaf->union_length || !leaf->type_name;
        AUTO_FREE char *member =
            overlaps ? NULL : xformat("%s.%s%s", type->name, leaf->path, leaf->element_size ? "[*]" : "");
        end = MAX(end, leaf->offset + leaf->size);
        store_row(writer->names->writer, TABLE_LEAVES, type->id,
                  &(struct leaf_row){0, (uint32_t)(leaf - layout->leaves.items), leaf->path, leaf->type_name,
                                     member, leaf->offset, leaf->size, leaf->stride, leaf->count,
                                     leaf->element_size, leaf->element_offset, leaf->own_length,
                                     leaf->is_bits});
    }
}

static struct stored_type write_type(struct data_writer *writer, const struct layout *layout,
                                     const char *binary)
{
    uint64_t shape = shape_of(layout);
    uint64_t identity = hash_mix(shape, layout->identity) >> 1 | 1;
    struct stored_type *type = intern_item(&writer->identities, struct stored_type, &identity, NULL);
    if (type->id)
        return *type;
    const struct arrangement *a = &layout->arrangement;
    AUTO_FREE char *source = xformat("%s/%s", base_name(binary), layout->file ? layout->file : "");
    AUTO_FREE char *typedefs =
        layout->typedefs.count ? xstrndup(layout->typedefs.items, layout->typedefs.count) : NULL;
    struct type_row row = {layout->name,     layout->size, shape,          identity,      source,
                           typedefs,         a->freedom,   a->front.least, a->front.most, a->alignment.least,
                           a->alignment.most};
    row.name = choose_type_name(&writer->naming, &row);
    *type = (struct stored_type){identity, ++writer->last_type, row.name};
    store_row(writer->names->writer, TABLE_TYPES, type->id, &row);
    write_leaves(writer, type, layout);
    vec_each (member, &a->members)
        store_row(writer->names->writer, TABLE_MEMBERS, type->id, member);
    return *type;
}

struct type_list {
    struct stored_type *items; /* by a layout's id */
    size_t count, capacity;
    const char *binary;
};

static struct stored_type type_for(struct data_writer *writer, struct type_list *types,
                                   const struct data_names *data, uint32_t layout)
{
    vec_extend(types, (size_t)layout + 1);
    if (layout && !types->items[layout].id)
        types->items[layout] = write_type(writer, layout_at(&data->layouts, layout), types->binary);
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
                                 type_for(writer, types, data, typed->layout).id,
                                 .first_index = 0};
        store_row(writer->names->writer, TABLE_VARIABLES, r->id, &row);
    }
    vec_each (part, &data->parts.parts)
        store_row(writer->names->writer, TABLE_FIELDS, first + part->type,
                  &(struct extent_row){0, part->inner ? first + part->inner : 0, part->start, part->size,
                                       part->stride, part->name, 0, (uint64_t)part->first_index,
                                       part->is_column});
    writer->last_part_type += data->parts.type_count;
}

void write_data(struct data_writer *writer, const struct resolution *resolution,
                const struct data_names *data)
{
    AUTO_VEC struct type_list types = {.binary = resolution->identity.path};
    vec_each (access, &data->accesses) {
        struct stored_type type =
            type_for(writer, &types, data, access->field.path || access->anchor ? access->field.layout : 0);
        AUTO_FREE char *member =
            access->anchor
                ? xformat("%s%s", type_for(writer, &types, data, access->holder).name ?: "", access->anchor)
            : type.id ? xformat("%s.%s", type.name, access->field.path)
                      : NULL;
        struct target_row row = {type.id,
                                 member ? write_name(writer->names, member) : 0,
                                 known_if(access->is_known, access->field.offset),
                                 access->size,
                                 access->region,
                                 access->is_merged,
                                 access->naming,
                                 .pattern = access->pattern};
        store_row(writer->names->writer, TABLE_TARGETS, access->tag, &row);
    }
    vec_each (call, &data->allocating)
        if (call->wrappers)
            store_row(writer->names->writer, TABLE_TARGETS, call->tag,
                      &(struct target_row){.offset = UNKNOWN, .wrappers = call->wrappers});
    write_variables(writer, &types, resolution, data);
    for (uint32_t id = 1; id <= data->used.count; id++) {
        const struct used_bytes *used = interned(&data->used, struct used_bytes, id);
        if (used->layout < types.count && types.items[used->layout].id)
            store_row(writer->names->writer, TABLE_USES, used->region,
                      &(struct use_row){0, id, types.items[used->layout].id, used->offset, used->size});
    }
}

void data_writer_free(struct data_writer *writer)
{
    type_naming_free(&writer->naming);
    interner_free(&writer->identities);
}
