#include "ingest/processes/areas.h"

struct area {
    uint64_t code_address, code_offset, shared_address;
    uint64_t start, end, file_offset; /* of a process's mapping */
    uint32_t name, binary, shared_id, unused;
};

struct shared_object {
    uint64_t device, inode;
    uint64_t name;
};

static uint32_t add_area(struct areas *areas, const struct area *area)
{
    if (!area->name && !area->binary && !area->shared_id)
        return 0;
    bool added;
    uint32_t id = intern(&areas->areas, struct area, area, &added);
    if (added)
        store_row(areas->spaces->writer, TABLE_AREAS, id,
                  &(struct area_row){.mapping = string_pool_text(&areas->spaces->binaries->paths, area->name),
                                     .binary = area->binary,
                                     .shared_id = area->shared_id,
                                     .code_addr = known_if(area->binary, area->code_address),
                                     .code_offset = known_if(area->binary, area->code_offset),
                                     .shared_addr = known_if(area->shared_id, area->shared_address),
                                     .bias = UNKNOWN,
                                     .start_addr = known_if(area->end, area->start),
                                     .end_addr = known_if(area->end, area->end),
                                     .file_offset = known_if(area->end, area->file_offset)});
    return id;
}

static uint32_t shared_id_of(struct areas *areas, struct shared_object object)
{
    return intern(&areas->shared_objects, struct shared_object, &object, NULL);
}

static void attach_code(struct areas *areas, struct area *area, const struct mapping *code)
{
    if (!code)
        return;
    area->binary = binary_of_object(areas->spaces->binaries, code->object);
    area->code_address = code->start;
    area->code_offset = code->file_offset;
}

/*
 * A binary's read-only data may lie below its code; the rest, and the anonymous tail of .bss, lie above.
 * lld and mold start a binary some pages lower than its code's file offset suggests. Those pages are
 * taken for its own only where no other binary is near enough to have its .bss there.
 */
static const struct mapping *nearest_code(const struct space *space, uint64_t address)
{
    enum { LINKER_SKEW = 1 << 18 };
    const struct mapping *above = map_tree_above(space->code, address);
    const struct mapping *below = map_tree_at_or_below(space->code, address);
    uint64_t skew = !below || address - below->start > UINT32_MAX ? LINKER_SKEW : 0;
    return above && above->start - address <= above->file_offset + skew ? above : below;
}

static const struct mapping *code_of_file(const struct binaries *binaries, const struct space *space,
                                          const struct mapping *data)
{
    const struct mapping *neighbours[] = {map_tree_at_or_below(space->code, data->start),
                                          map_tree_above(space->code, data->start)};
    for (size_t i = 0; i < LENGTH(neighbours); i++)
        if (neighbours[i] && object_at(binaries, neighbours[i]->object)->key.path ==
                                 object_at(binaries, data->object)->key.path)
            return neighbours[i];
    return NULL;
}

static uint32_t area_of_mapping(struct areas *areas, const struct space *space, const struct mapping *mapping)
{
    const struct binaries *binaries = areas->spaces->binaries;
    struct object object = *object_at(binaries, mapping->object);
    struct area area = {.name = object.data_name,
                        .start = mapping->start,
                        .end = mapping->end,
                        .file_offset = mapping->file_offset};
    if (object.key.shared) {
        area.shared_id = shared_id_of(
            areas, (struct shared_object){object.key.device, object.key.inode, object.data_name});
        /* Anonymous memory has no file, so its offset is not one. Forks keep it at one address. */
        bool has_file = object.key.inode || object.key.kind == BINARY_FILE;
        area.shared_address = has_file ? mapping->start - mapping->file_offset : 0;
    } else if (object.key.kind == BINARY_FILE) {
        attach_code(areas, &area, code_of_file(binaries, space, mapping));
    } else if (!same_text(string_pool_text(&binaries->paths, area.name), "[stack]")) {
        attach_code(areas, &area, map_tree_at_or_below(space->code, mapping->start));
    }
    return add_area(areas, &area);
}

/* The kernel's mapping covers its code only, and its variables follow that. */
static uint32_t area_of_kernel(struct areas *areas, uint64_t address)
{
    const struct mapping *mapping = spaces_find_kernel(areas->spaces, address);
    const struct mapping *image = &areas->spaces->image;
    struct area area = {.shared_id = shared_id_of(areas, (struct shared_object){0})};
    if (mapping && mapping->start)
        area.name = object_at(areas->spaces->binaries, mapping->object)->data_name;
    attach_code(areas, &area, mapping ? mapping : address >= image->start ? image : NULL);
    return add_area(areas, &area);
}

uint32_t area_of(struct areas *areas, const struct space *user, uint64_t address)
{
    struct mapping *mapping = map_tree_find(user->mappings, address);
    if (mapping) {
        if (mapping->area_stamp != user->stamp) {
            mapping->area = area_of_mapping(areas, user, mapping);
            mapping->area_stamp = user->stamp;
        }
        return mapping->area;
    }
    uint64_t kernel_start = areas->spaces->image.start;
    if (address >> 63 || (kernel_start && address >= kernel_start))
        return area_of_kernel(areas, address);
    struct area area = {0};
    attach_code(areas, &area, nearest_code(user, address));
    return add_area(areas, &area);
}

void areas_free(struct areas *areas)
{
    interner_free(&areas->areas);
    interner_free(&areas->shared_objects);
}
