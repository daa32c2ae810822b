#include "ingest/locations.h"

struct location_key {
    uint64_t ip;
    uint32_t code, origin;
};

const struct code *code_at(const struct locations *locations, uint32_t code)
{
    return interned(&locations->code, struct code, code);
}

static struct code find_code(struct spaces *spaces, const struct space *space, uint64_t ip, bool is_return)
{
    const struct mapping *mapping = NULL;
    if (space == &spaces->kernel)
        mapping = spaces_find_kernel(spaces, ip);
    else if (space)
        mapping = map_tree_find(space->mappings, ip);
    if (!mapping && space && is_return) /* a call that is the last instruction of its mapping */
        mapping = map_tree_find(space->mappings, ip - 1);
    /* Without frame pointers, a chain is full of numbers that are no addresses. They all share one row. */
    if (!mapping)
        return (struct code){is_return ? 0 : ip, 0, is_return};
    bool is_jit = object_at(spaces->binaries, mapping->object)->key.kind == BINARY_JIT;
    return (struct code){is_jit ? ip : ip - mapping->start + mapping->file_offset,
                         binary_of_object(spaces->binaries, mapping->object), is_return};
}

struct location locate_slowly(struct locations *locations, const struct space *space, uint64_t ip,
                              unsigned role)
{
    struct writer *writer = locations->spaces->writer;
    struct code code = find_code(locations->spaces, space, ip, role & RETURN_ADDRESS);
    bool added;
    struct location_key key = {ip, intern(&locations->code, struct code, &code, &added),
                               role & ~(unsigned)RETURN_ADDRESS};
    if (added) {
        struct row row = writer_row(writer, TABLE_CODE, key.code);
        put_nonzero(&row, code.binary);
        put_word(&row, code.offset);
        put_integer(&row, code.is_return);
    }
    uint32_t id = intern(&locations->locations, struct location_key, &key, &added);
    if (added) {
        struct row row = writer_row(writer, TABLE_LOCATIONS, id);
        put_word(&row, ip);
        put_integer(&row, key.code);
        put_integer(&row, key.origin);
    }
    return (struct location){id, key.code, code.binary};
}

void locations_free(struct locations *locations)
{
    interner_free(&locations->code);
    interner_free(&locations->locations);
    memo_free(&locations->known);
}
