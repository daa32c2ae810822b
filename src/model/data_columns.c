/* The columns of `mem_samples` that name what was touched. */
#include "model/data.h"
#include "model/declaring.h"

#define BY_ADDRESS(function) COMPUTED(function, NEEDS(area) | NEEDS(addr), VARIABLE_TABLES)
#define BY_BLOCK(function) LOOKED_UP(BLOCK_FIELD(kind), TABLE_BLOCK_KINDS, function, BLOCK_TABLES)
#define NEEDS_TRACKING .advice = HOW_TO_TRACK
#define BY_DATUM(function) COMPUTED(function, DATA_FIELDS, DATA_TABLES)

static void data_symbols(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    uint64_t offset;
    batch_each (row, batch) {
        const struct extent_row *variable =
            variable_at(tables, batch->fields[FIELD(area)][row], batch->fields[FIELD(addr)][row], &offset);
        values[row] = variable ? pooled_word(variable->name) : UNKNOWN;
    }
}

static void data_offsets(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    uint64_t offset = 0;
    batch_each (row, batch)
        values[row] =
            variable_at(tables, batch->fields[FIELD(area)][row], batch->fields[FIELD(addr)][row], &offset)
                ? offset
                : UNKNOWN;
}

static void spell_members(const struct tables *tables, const struct batch *batch, uint64_t *values,
                          bool rolls_up)
{
    CLEANUP(member_speller_free) struct member_speller speller = {.rolls_up = rolls_up};
    batch_each (row, batch) {
        struct datum datum = datum_of(tables, touch_of(batch, row));
        values[row] = member_word(&speller, tables, &datum);
    }
}

static void data_members(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    spell_members(tables, batch, values, false);
}

static void data_fields(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    spell_members(tables, batch, values, true);
}

static void data_types(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = pooled_word(datum_of(tables, touch_of(batch, row)).type->name);
}

static void type_offsets(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = datum_of(tables, touch_of(batch, row)).type_offset;
}

/* The word of one of a few texts that stay where they are. */
static uint64_t word_of_constant(const struct tables *tables, struct interner *known, const char *text)
{
    struct constant {
        const char *text;
        uint64_t word;
    } *constant = intern_item(known, struct constant, &text, NULL);
    if (!constant->word) {
        HOLD_LOCK(&tables->texts->lock);
        constant->word = text_word(tables->texts, text);
    }
    return constant->word;
}

static void type_sources(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    static const char *const names[] = {NULL, "variable", "instruction", "allocation"};
    CLEANUP(interner_free) struct interner known = {0};
    batch_each (row, batch)
        values[row] = word_of_constant(tables, &known, names[datum_of(tables, touch_of(batch, row)).source]);
}

static void field_problems(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    CLEANUP(interner_free) struct interner known = {0};
    batch_each (row, batch)
        values[row] = word_of_constant(tables, &known, datum_of(tables, touch_of(batch, row)).problem);
}

static void allocation_ids(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    const uint64_t *ids = batch->fields[BLOCK_FIELD(allocation)];
    batch_each (row, batch)
        values[row] = known_if(ids[row], public_id(tables->recording, ids[row]));
}

static uint64_t alloc_site_of(const struct tables *tables, uint64_t kind)
{
    return pooled_word(site_of_kind(tables, kind));
}

static uint64_t alloc_stack_of(const struct tables *tables, uint64_t kind)
{
    uint32_t stack = vec_at(&tables->origins, vec_at(&tables->block_kinds, kind)->origin)->stack;
    return known_if(stack, public_id(tables->recording, stack));
}

static const struct column_info of_data[] = {
    {TEXT_COLUMN("data_symbol", "the static variable"), BY_ADDRESS(data_symbols), .aliases = "variable",
     NEEDS_BINARIES,
     .sql = "(SELECT CASE WHEN addr - a.bias - v.start < v.size THEN v.name END FROM _areas a JOIN "
            "_variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias WHERE a.id = "
            "base + area_id ORDER BY v.start DESC LIMIT 1)"},
    {INTEGER_COLUMN("data_offset", "bytes", "the offset in that variable"), BY_ADDRESS(data_offsets),
     .needs = "data_symbol", NEEDS_BINARIES,
     .sql = "(SELECT CASE WHEN addr - a.bias - v.start < v.size THEN addr - a.bias - v.start END FROM "
            "_areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias "
            "WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1)"},
    {TEXT_COLUMN("data_member",
                 "the path to the field: from a static variable, as in `stats.per_thread[2].hits`, "
                 "or else from a type, as in `order.items[*].price`; [a buffer](symbols.md#buffers) goes by "
                 "what points to it"),
     BY_DATUM(data_members), .aliases = "field member", NEEDS_BINARIES,
     .sql = "coalesce(variable_member, target_member, block_member)"},
    {INTEGER_COLUMN(
         "mapping_start_addr", NULL,
         "the `start_addr` of the process's mapping that held the data; NULL for the kernel's, and in a "
         "recording that was imported as format 1"),
     OF_AREA(start_addr), .style = STYLE_ADDRESS},
    {INTEGER_COLUMN("mapping_end_addr", NULL, "its `end_addr`"), OF_AREA(end_addr), .style = STYLE_ADDRESS},
    {INTEGER_COLUMN("mapping_file_offset", NULL, "its `file_offset`"), OF_AREA(file_offset),
     .style = STYLE_OFFSET},
    {TEXT_COLUMN("data_field",
                 "`data_member` with a star for every index, so that `slots[*].count` is one row"),
     BY_DATUM(data_fields), NEEDS_BINARIES, .sql = "coalesce(variable_field, target_member, block_member)"},
    {TEXT_COLUMN("data_type", "the type that `data_member` starts in; for a variable that is an array, and "
                              "for a buffer, that of its elements"),
     BY_DATUM(data_types), .aliases = "type", NEEDS_BINARIES,
     .sql = "(SELECT name FROM _types WHERE id = base + coalesce(variable_type, (SELECT type_id FROM "
            "_targets WHERE id = target), (SELECT type_id FROM _typed_uses WHERE id = sample_id AND "
            "member NOT NULL)))"},
    {INTEGER_COLUMN(
         "type_offset", "bytes",
         "the offset in that type. Where an instruction does not tell an index, it is that of some "
         "element, mostly the first"),
     BY_DATUM(type_offsets), .needs = "data_type", NEEDS_BINARIES,
     .sql = "CASE WHEN variable_type IS NOT NULL THEN variable_offset ELSE ifnull((SELECT iif(type_id, "
            "offset, NULL) FROM "
            "_targets WHERE id = target), (SELECT at FROM _typed_uses WHERE id = sample_id AND member NOT "
            "NULL)) END"},
    {TEXT_COLUMN("type_source",
                 "how the field is known: by the address of a `variable`, by the `instruction`, or "
                 "by the type of its `allocation`"),
     BY_DATUM(type_sources), .choices = "variable instruction allocation", NEEDS_BINARIES,
     .sql = "CASE WHEN variable_type IS NOT NULL THEN 'variable' WHEN target IS NOT NULL THEN "
            "'instruction' WHEN block_member IS NOT NULL THEN 'allocation' END"},
    {TEXT_COLUMN("field_problem",
                 "why `data_member` is NULL; see [symbols.md](symbols.md#accesses-without-a-field)"),
     BY_DATUM(field_problems),
     .choices =
         "inexact_ip no_debug_info other_architecture unknown_type merged_code no_struct not_symbolized",
     .sql = "CASE WHEN variable_type IS NOT NULL OR target IS NOT NULL OR block_member IS NOT NULL THEN "
            "NULL WHEN NOT is_exact THEN 'inexact_ip' ELSE coalesce( (SELECT iif(is_merged, "
            "'merged_code', 'no_struct') FROM _targets WHERE id = base + access_code AND member_id IS NULL "
            "AND (offset NOT NULL OR is_merged)), (SELECT ifnull(field_problem, 'not_symbolized') FROM "
            "_binaries WHERE id = binary_id), 'no_debug_info') END"},
    {INTEGER_COLUMN("allocation_id", NULL,
                    "the block that held the address at the sample's time, as `perfdb track` logged it"),
     COMPUTED(allocation_ids, NEEDS_BLOCK(allocation), 0), .aliases = "allocation", .companion = "alloc_site",
     NEEDS_TRACKING,
     .sql = "(SELECT CAST(base + allocation_id AS INTEGER) FROM _block_uses WHERE id = sample_id)"},
    {INTEGER_COLUMN("alloc_offset", "bytes", "the offset in that block"), STORED(BLOCK_FIELD(offset)),
     NEEDS_TRACKING, .sql = "(SELECT offset FROM _block_uses WHERE id = sample_id)"},
    {INTEGER_COLUMN("alloc_size", "bytes", "of the block"),
     LOOKED_UP_MEMBER(BLOCK_FIELD(kind), TABLE_BLOCK_KINDS, block_kind_row, size), NEEDS_TRACKING,
     .sql = "(SELECT k.size FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = "
            "sample_id)"},
    {TEXT_COLUMN("alloc_site", "the user's function that asked for the block, as in `add_order (shop.c:42)`"),
     BY_BLOCK(alloc_site_of), .aliases = "site", NEEDS_TRACKING,
     .sql = "(SELECT k.site FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = "
            "sample_id)"},
    {INTEGER_COLUMN("alloc_stack_id", NULL, "the stack that asked for it, in `stack_frames`"),
     BY_BLOCK(alloc_stack_of), .companion = "alloc_site", NEEDS_TRACKING,
     .sql = "(SELECT k.stack FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = "
            "sample_id)"},
};

const struct column_list data_columns = COLUMN_LIST(of_data);
