#include "ingest/processes/locations.h"

const struct code_row *code_at(const struct locations *locations, uint32_t code)
{
    return interned(&locations->code, struct code_row, code);
}

static inline const struct mapping *find_mapping(struct spaces *spaces, const struct space *space,
                                                 uint64_t ip, bool is_return)
{
    const struct mapping *mapping = NULL;
    if (space == &spaces->kernel)
        mapping = spaces_find_kernel(spaces, ip);
    else if (space)
        mapping = map_tree_find(space->mappings, ip);
    if (!mapping && space && is_return) /* a call that is the last instruction of its mapping */
        mapping = map_tree_find(space->mappings, ip - 1);
    return mapping;
}

static struct code_row find_code(struct locations *locations, const struct space *space, uint64_t ip,
                                 bool is_return)
{
    const struct mapping *mapping = find_mapping(locations->spaces, space, ip, is_return);
    struct code_row code =
        space ? place_code(&locations->placement, space, mapping, ip, is_return) : (struct code_row){0};
    /* Without frame pointers, a chain is full of numbers that are no addresses. They all share one row. */
    return code.binary ? code : (struct code_row){is_return ? 0 : ip, 0, is_return};
}

uint32_t add_code(struct locations *locations, struct code_row code)
{
    bool added;
    uint32_t id = intern(&locations->code, struct code_row, &code, &added);
    if (added)
        store_row(locations->spaces->writer, TABLE_CODE, id, &code);
    return id;
}

static inline uint32_t add_location(struct locations *locations, struct location_row key)
{
    bool added;
    uint32_t id = intern(&locations->locations, struct location_row, &key, &added);
    if (added)
        store_row(locations->spaces->writer, TABLE_LOCATIONS, id, &key);
    return id;
}

struct location locate_slowly(struct locations *locations, const struct space *space, uint64_t ip,
                              unsigned role)
{
    struct code_row code = find_code(locations, space, ip, role & RETURN_ADDRESS);
    struct location_row key = {ip, add_code(locations, code), role & ~(unsigned)RETURN_ADDRESS};
    return (struct location){add_location(locations, key), key.code, code.binary};
}

static uint32_t unknown_code(struct locations *locations)
{
    if (!locations->unknown_code)
        locations->unknown_code = add_code(locations, (struct code_row){.is_return = true});
    return locations->unknown_code;
}

struct location locate_unknown(struct locations *locations)
{
    struct location_row key = {UNKNOWN, unknown_code(locations), ORIGIN_SAMPLE};
    return (struct location){add_location(locations, key), key.code, 0};
}

uint64_t frame_of_return(struct locations *locations, const struct space *space, uint64_t ip)
{
    if (!is_stray_frame(ip) || find_mapping(locations->spaces, space, ip, true))
        return locate(locations, space, ip, ORIGIN_CALLCHAIN | RETURN_ADDRESS).id;
    unknown_code(locations);
    return ip;
}

void locations_free(struct locations *locations)
{
    interner_free(&locations->code);
    interner_free(&locations->locations);
    placement_free(&locations->placement);
    memo_free(&locations->known);
}
