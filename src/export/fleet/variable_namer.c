/* The variable of a memory sample depends on its address, and addresses repeat too seldom for a lookup. */
#include "export/fleet/plan.h"
#include "query/variables.h"

struct namer {
    struct variables variables;
    size_t scanned; /* how many fields the scan fills */
    const struct field *area, *addr;
    struct field *symbol, *offset, *member;
    struct text path;
};

static void start(struct view_scan *scan)
{
    struct batch *batch = &scan->batch;
    struct namer *namer = xcalloc(1, sizeof *namer);
    scan->state = namer;
    scan->rows.error = variables_load(&namer->variables, scan->rows.database, scan->base);
    namer->scanned = batch->fields.count;
    batch_add_field(batch, "data_symbol", true, true);
    batch_add_field(batch, "data_offset", false, false);
    batch_add_field(batch, "data_member", true, true);
    namer->area = batch_find(batch, "area_id");
    namer->addr = batch_find(batch, "addr");
    namer->symbol = batch_find(batch, "data_symbol");
    namer->offset = batch_find(batch, "data_offset");
    namer->member = batch_find(batch, "data_member");
}

static void add_rows(struct view_scan *scan)
{
    struct namer *namer = scan->state;
    size_t row = copy_scanned_row(scan, namer->scanned);
    int64_t offset = 0;
    const struct extent *variable = NULL;
    if (namer->addr->is_present[row])
        variable = variable_at(&namer->variables, (uint64_t)namer->area->integers[row],
                               (uint64_t)namer->addr->integers[row], &offset);
    namer->path.count = 0;
    bool has_member = variable && add_member_path(&namer->variables, variable, offset, &namer->path);
    field_set_text(namer->symbol, row, variable ? variable->name : NULL);
    field_set_integer(namer->offset, row, offset, variable != NULL);
    field_set_text(namer->member, row, has_member ? text_string(&namer->path) : NULL);
}

static void finish(struct view_scan *scan)
{
    struct namer *namer = scan->state;
    variables_free(&namer->variables);
    vec_free(&namer->path);
    free(namer);
}

const struct expander variable_namer = {start, add_rows, finish};
