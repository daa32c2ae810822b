/* The columns of `inferred_accesses` that name the blamed instruction. */
#include "model/declaring.h"

#define IP_FIELDS (NEEDS(stack) | NEEDS(access))
#define IP_TABLES (TABLE_BIT(TABLE_STACKS) | TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_ACCESSES))
#define BY_BLAME(function) LOOKED_UP(FIELD(access), TABLE_ACCESSES, function, CODE_TABLES), NEEDS_BLAME
#define NEEDS_BLAME .advice = "It takes samples of time, and their binaries at import."

static void blamed_or_sampled_ips(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = ip_of_stack(tables, batch->fields[FIELD(stack)][row]) -
                      vec_at(&tables->accesses, batch->fields[FIELD(access)][row])->distance;
}

static void access_ips(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    blamed_or_sampled_ips(tables, batch, values);
    batch_each (row, batch)
        values[row] =
            known_if(vec_at(&tables->accesses, batch->fields[FIELD(access)][row])->code, values[row]);
}

static uint64_t access_file_of(const struct tables *tables, uint64_t access)
{
    return file_of_code(tables, vec_at(&tables->accesses, access)->code);
}

static uint64_t access_line_of(const struct tables *tables, uint64_t access)
{
    return line_of_code(tables, vec_at(&tables->accesses, access)->code);
}

static const struct column_info of_blame[] = {
    {INTEGER_COLUMN("access_ip", NULL, "the instruction that is blamed; `ip` and `line` stay the sample's"),
     COMPUTED(access_ips, IP_FIELDS, IP_TABLES), .style = STYLE_ADDRESS, .companion = "symbol", NEEDS_BLAME,
     .sql = "ip - (SELECT ifnull(distance, 0) FROM _accesses WHERE id = base + access_id)"},
    {TEXT_COLUMN("access_file", "of its innermost source line"), BY_BLAME(access_file_of),
     .style = STYLE_PATH, .sql = "(SELECT file FROM _source_rows WHERE id = base + blamed)"},
    {INTEGER_COLUMN("access_line", NULL, "its innermost source line"), BY_BLAME(access_line_of),
     .needs = "access_file", .companion = "symbol",
     .sql = "(SELECT line FROM _sources WHERE id = base + blamed)"},
};

const struct column_list blame_columns = COLUMN_LIST(of_blame);

/* The other keys of code look up the batch's code, which the scan replaces. */
const struct column_info *key_of_blamed_code(const struct column_info *key)
{
    static const struct column_info ip = {INTEGER_COLUMN("ip", NULL, "of the blamed instruction"),
                                          COMPUTED(blamed_or_sampled_ips, IP_FIELDS, IP_TABLES),
                                          .style = STYLE_ADDRESS, .companion = "symbol"};
    return strcmp(key->name, ip.name) == 0 ? &ip : key;
}
