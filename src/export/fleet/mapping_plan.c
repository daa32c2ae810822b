/*
 * The plan of mappings. Every fork repeats its parent's mappings, so a recording of a build has millions of
 * rows. The scan goes through the tree of processes depth first, and each takes over what its parent held.
 */
#include "export/fleet/plan.h"

enum { COLUMN_PROCESS_ID, COLUMN_START_TIME, COLUMN_END_TIME, COLUMN_DEPTH, COLUMN_LAST_MAPPING };
enum { FIELD_PROCESS_ID, FIELD_START_TIME, FIELD_END_TIME, FIELD_MAPPING_ID };

struct maybe {
    int64_t value;
    bool is_present;
};

struct own_mapping {
    uint32_t id;
    uint32_t next; /* of the same process; a place in `own`, counted from 1 */
    struct maybe start_time;
};

struct owner {
    uint32_t process, first;
};

struct holding {
    uint32_t mapping, process;
};

struct unmapping {
    struct holding key;
    uint32_t last_mapping;
    struct maybe time;
};

/* A process on the way from a root to the current one. Its mappings are held[first] to held[end - 1]. */
struct generation {
    uint32_t process;
    size_t first, end;
};

struct family {
    VEC(struct own_mapping) own;
    struct interner owners, unmappings;
    VEC(struct generation) path;
    VEC(uint32_t) held;
};

static struct maybe maybe_in(const struct select *rows, int column)
{
    return (struct maybe){select_integer(rows, column), !select_is_null(rows, column)};
}

static struct error *load_mappings(struct family *family, const struct view_scan *scan)
{
    struct select rows = select_in_recording(
        scan->rows.database,
        "SELECT id, process_id, start_time FROM _mappings WHERE id " IN_BASE " ORDER BY id DESC", scan->base);
    while (select_next(&rows)) {
        uint32_t process = select_id(&rows, 1);
        struct owner *owner = intern_item(&family->owners, struct owner, &process, NULL);
        vec_push(&family->own, (struct own_mapping){select_id(&rows, 0), owner->first, maybe_in(&rows, 2)});
        owner->first = (uint32_t)family->own.count;
    }
    return select_end(&rows);
}

static struct error *load_unmappings(struct family *family, const struct view_scan *scan)
{
    struct select rows = select_in_recording(
        scan->rows.database,
        "SELECT mapping_id, process_id, last_mapping_id, time FROM _unmappings WHERE mapping_id " IN_BASE,
        scan->base);
    while (select_next(&rows)) {
        struct holding key = {select_id(&rows, 0), select_id(&rows, 1)};
        struct unmapping *unmapping = intern_item(&family->unmappings, struct unmapping, &key, NULL);
        *unmapping = (struct unmapping){key, select_id(&rows, 2), maybe_in(&rows, 3)};
    }
    return select_end(&rows);
}

static void start(struct view_scan *scan)
{
    struct family *family = xcalloc(1, sizeof *family);
    scan->state = family;
    scan->rows.error = error_first(load_mappings(family, scan), load_unmappings(family, scan));
    batch_add_field(&scan->batch, "mapping_id", false, false);
}

static const struct unmapping *find_unmapping(const struct family *family, uint32_t mapping, uint32_t process)
{
    struct holding key = {mapping, process};
    uint32_t id = intern_find(&family->unmappings, struct unmapping, &key);
    return id ? interned(&family->unmappings, struct unmapping, id) : NULL;
}

struct process {
    struct maybe id, end_time; /* no id: the kernel */
};

static void set_maybe(struct field *field, size_t row, struct maybe maybe)
{
    field_set_integer(field, row, maybe.value, maybe.is_present);
}

static void hold(struct view_scan *scan, const struct process *process, uint32_t mapping, struct maybe since)
{
    struct family *family = scan->state;
    vec_push(&family->held, mapping);
    const struct unmapping *lost = find_unmapping(family, mapping, (uint32_t)process->id.value);
    size_t row = batch_add_rows(&scan->batch, 1);
    struct field *fields = scan->batch.fields.items;
    set_maybe(&fields[FIELD_PROCESS_ID], row, process->id);
    set_maybe(&fields[FIELD_START_TIME], row, since);
    set_maybe(&fields[FIELD_END_TIME], row, lost && lost->time.is_present ? lost->time : process->end_time);
    field_set_integer(&fields[FIELD_MAPPING_ID], row, mapping, true);
}

static void inherit(struct view_scan *scan, const struct process *process, struct generation parent)
{
    struct family *family = scan->state;
    uint32_t last_mapping = select_id(&scan->rows, COLUMN_LAST_MAPPING);
    struct maybe forked = maybe_in(&scan->rows, COLUMN_START_TIME);
    for (size_t i = parent.first; i < parent.end; i++) {
        uint32_t mapping = family->held.items[i];
        const struct unmapping *lost = find_unmapping(family, mapping, parent.process);
        if (mapping <= last_mapping && !(lost && lost->last_mapping < last_mapping))
            hold(scan, process, mapping, forked);
    }
}

static void add_rows(struct view_scan *scan)
{
    struct family *family = scan->state;
    struct process process = {maybe_in(&scan->rows, COLUMN_PROCESS_ID),
                              maybe_in(&scan->rows, COLUMN_END_TIME)};
    uint32_t id = (uint32_t)process.id.value;
    family->path.count = MIN(family->path.count, select_id(&scan->rows, COLUMN_DEPTH));
    struct generation parent = family->path.count ? *vec_last(&family->path) : (struct generation){0};
    family->held.count = parent.end;
    inherit(scan, &process, parent);
    uint32_t owner = intern_find(&family->owners, struct owner, &id);
    for (uint32_t at = owner ? interned(&family->owners, struct owner, owner)->first : 0; at;) {
        const struct own_mapping *mapping = &family->own.items[at - 1];
        hold(scan, &process, mapping->id, mapping->start_time);
        at = mapping->next;
    }
    vec_push(&family->path, (struct generation){id, parent.end, family->held.count});
}

static void finish(struct view_scan *scan)
{
    struct family *family = scan->state;
    vec_free(&family->own);
    interner_free(&family->owners);
    interner_free(&family->unmappings);
    vec_free(&family->path);
    vec_free(&family->held);
    free(family);
}

static const struct lookup_plan by_mapping = {
    "mapping_id", "SELECT start_addr, end_addr, file_offset, dso FROM _mappings WHERE id = :base + :key"};

static const struct lookup_plan *const lookups[] = {&by_mapping, NULL};
static const struct expander expander = {start, add_rows, finish};

const struct view_plan mappings_plan = {
    .sql = "WITH RECURSIVE forks AS MATERIALIZED (SELECT * FROM _processes WHERE id " IN_BASE "), "
           "tree (process_id, start_time, end_time, _depth, _last_mapping) AS ("
           "SELECT NULL, NULL, NULL, 0, 0 "
           "UNION ALL SELECT id, start_time, end_time, 0, 0 FROM forks WHERE parent_id IS NULL "
           "UNION ALL SELECT f.id, f.start_time, f.end_time, _depth + 1, f.last_mapping_id "
           "FROM tree JOIN forks f ON f.parent_id = process_id - :base ORDER BY 4 DESC) "
           "SELECT * FROM tree",
    .expander = &expander,
    .lookups = lookups,
};
