/*
 * Finds the type of blocks from the samples in them whose instructions tell theirs. Blocks of one size from
 * one stack are taken to be alike. The largest type that was seen is theirs, if every other sample agrees
 * with it.
 */
#include "model/data.h"
#include "store/chunks/sample_reader.h"
#include "symbolize/block_names.h"

/* A block has room for one object and a container's links, or else is an array. */
enum { MOST_HEADER_BYTES = 64 };

struct inference {
    const struct tables *tables;
    struct block_types *types;
    bool *is_refuted; /* by kind */
};

/* With an index in its path, the offset does not tell where the object starts. */
static bool tells_start(const struct datum *datum, struct touch touch)
{
    return datum->source == SOURCE_INSTRUCTION && datum->type->size && datum->type->size != UNKNOWN &&
           datum->type_offset <= touch.block_offset && !strstr(datum->member, "[*]");
}

static void propose(const struct inference *inference, struct touch touch, const struct datum *datum)
{
    const struct tables *tables = inference->tables;
    struct block_type_row *best = &inference->types->items[touch.block_kind];
    uint64_t size = datum->type->size;
    uint64_t room = tables->block_kinds.items[touch.block_kind].size;
    uint64_t start = touch.block_offset - datum->type_offset;
    uint32_t type = (uint32_t)(datum->type - tables->types.items);
    bool is_in_array = start >= size && room > size + MOST_HEADER_BYTES && (room - start % size) % size == 0;
    if (!best->type || size > tables->types.items[best->type].size)
        *best = (struct block_type_row){type, false, start};
    if (best->type == type && is_in_array)
        *best = (struct block_type_row){type, true, start % size};
}

/* The same field may be named from a base class or an inner struct. */
static void verify(const struct inference *inference, struct touch touch, const struct datum *datum)
{
    const struct block_type_row *type = &inference->types->items[touch.block_kind];
    uint64_t offset = offset_in_block_type(inference->tables, type, touch.block_offset);
    const struct leaf_row *leaf = offset == UNKNOWN ? NULL : leaf_at(inference->tables, type->type, offset);
    bool is_same_type = datum->type == vec_at(&inference->tables->types, type->type);
    bool agrees = is_same_type ? offset == datum->type_offset
                               : offset == UNKNOWN || !leaf || starts_with(datum->member, "std::") ||
                                     ends_with(leaf->member, datum->member + strlen(datum->type->name));
    inference->is_refuted[touch.block_kind] |= !agrees;
}

static struct error *for_each_typed_sample(struct database *database, const struct inference *inference,
                                           void (*visit)(const struct inference *, struct touch,
                                                         const struct datum *))
{
    const struct tables *tables = inference->tables;
    CLEANUP(sample_reader_destroy)
    struct sample_reader *reader = sample_reader_create(database, tables->recording, DATA_FIELDS);
    for (size_t number = 0; number < batch_count(tables->recording); number++) {
        struct batch batch;
        TRY(sample_reader_fetch(reader, number));
        TRY(sample_reader_unpack(reader, &batch));
        batch_each (row, &batch) {
            struct touch touch = touch_of(&batch, row);
            struct datum datum = touch.block_kind && touch.block_kind < inference->types->count
                                     ? datum_of(tables, touch)
                                     : (struct datum){0};
            if (tells_start(&datum, touch))
                visit(inference, touch, &datum);
        }
    }
    return NULL;
}

struct error *infer_block_types(struct database *database, const struct tables *tables,
                                struct block_types *types)
{
    if (tables->targets.count <= 1)
        return NULL;
    vec_extend(types, tables->block_kinds.count);
    AUTO_FREE bool *is_refuted = xcalloc(types->count, sizeof *is_refuted);
    struct inference inference = {tables, types, is_refuted};
    TRY(for_each_typed_sample(database, &inference, propose));
    TRY(for_each_typed_sample(database, &inference, verify));
    for (size_t kind = 0; kind < types->count; kind++)
        types->items[kind].type = is_refuted[kind] ? 0 : types->items[kind].type;
    return NULL;
}
