/*
 * Finds the type of blocks from the samples in them whose instructions tell theirs. Blocks of one size from
 * one stack are taken to be alike. The largest type that was seen is theirs, if every other sample agrees
 * with it. What lies outside that is a buffer, and has the name that its samples agree on; see
 * code/anchors.h.
 */
#include "model/data.h"
#include "store/chunks/sample_reader.h"
#include "symbolize/block_names.h"

/* A block has room for one object and a container's links, or else is an array. */
enum { MOST_HEADER_BYTES = 64 };

struct inference {
    const struct tables *tables;
    struct block_types *types;
    struct doubts {
        bool of_type, of_rest;
        bool is_rest_vague;
    } * doubts; /* by kind */
};

/* With an index in its path, the offset does not tell where the object starts. */
static bool tells_start(const struct datum *datum, struct touch touch)
{
    return datum->naming == NAMED_AS_FIELD && datum->type->size && datum->type->size != UNKNOWN &&
           datum->type_offset <= touch.block_offset && !strstr(datum->member, "[*]");
}

static void propose(const struct inference *inference, struct touch touch, const struct datum *datum)
{
    if (!tells_start(datum, touch))
        return;
    const struct tables *tables = inference->tables;
    struct block_type_row *best = &inference->types->items[touch.block_kind];
    uint64_t size = datum->type->size;
    uint64_t room = tables->block_kinds.items[touch.block_kind].size;
    uint64_t start = touch.block_offset - datum->type_offset;
    uint32_t type = (uint32_t)(datum->type - tables->types.items);
    bool is_in_array = start >= size && room > size + MOST_HEADER_BYTES && (room - start % size) % size == 0;
    if (!best->type || size > tables->types.items[best->type].size)
        *best = (struct block_type_row){type, false, .start = start};
    if (best->type == type && is_in_array)
        *best = (struct block_type_row){type, true, .start = start % size};
}

/* Whatever points to a buffer may be copied to local variables, so their names count only if it has no other.
 */
static void name_rest(const struct inference *inference, struct touch touch, const struct datum *datum)
{
    const struct tables *tables = inference->tables;
    struct block_type_row *type = &inference->types->items[touch.block_kind];
    struct doubts *doubts = &inference->doubts[touch.block_kind];
    uint32_t name = vec_at(&tables->targets, code_of_access(tables, touch.access, touch.code))->member;
    bool is_vague = datum->naming == NAMED_VAGUELY;
    if (offset_in_block_type(tables, type, touch.block_offset) != UNKNOWN ||
        (is_vague && type->rest && !doubts->is_rest_vague))
        return;
    if (!type->rest || doubts->is_rest_vague > is_vague) {
        *doubts = (struct doubts){doubts->of_type, false, is_vague};
        type->rest = name;
        type->rest_start = MOST_HEADER_BYTES;
    }
    doubts->of_rest |= type->rest != name || datum->naming == NAMED_AS_FIELD;
    type->rest_start = (uint32_t)MIN(type->rest_start, touch.block_offset);
}

/* The same field may be named from a base class or an inner struct. */
static void verify(const struct inference *inference, struct touch touch, const struct datum *datum)
{
    name_rest(inference, touch, datum);
    if (!tells_start(datum, touch))
        return;
    const struct block_type_row *type = &inference->types->items[touch.block_kind];
    uint64_t offset = offset_in_block_type(inference->tables, type, touch.block_offset);
    const struct leaf_row *leaf = offset == UNKNOWN ? NULL : leaf_at(inference->tables, type->type, offset);
    bool is_same_type = datum->type == vec_at(&inference->tables->types, type->type);
    bool agrees = is_same_type ? offset == datum->type_offset
                               : offset == UNKNOWN || !leaf || starts_with(datum->member, "std::") ||
                                     ends_with(leaf->member, datum->member + strlen(datum->type->name));
    inference->doubts[touch.block_kind].of_type |= !agrees;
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
            if (datum.source == SOURCE_INSTRUCTION)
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
    AUTO_FREE struct doubts *doubts = xcalloc(types->count, sizeof *doubts);
    struct inference inference = {tables, types, doubts};
    TRY(for_each_typed_sample(database, &inference, propose));
    TRY(for_each_typed_sample(database, &inference, verify));
    for (size_t kind = 0; kind < types->count; kind++) {
        types->items[kind].type = doubts[kind].of_type ? 0 : types->items[kind].type;
        types->items[kind].rest = doubts[kind].of_type || doubts[kind].of_rest ? 0 : types->items[kind].rest;
    }
    return NULL;
}
