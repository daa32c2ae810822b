/*
 * The rows of the view `mappings`. Every fork repeats its parent's mappings, so a recording of a build has
 * millions.
 *
 * The tree of processes is gone through depth first, with one list of the mappings that the current process
 * holds. A child takes out what it does not inherit and adds its own, and both are undone when it is left.
 */
#include "query/engine/view_batches.h"

struct holding {
    uint32_t mapping, process;
};

struct unmapping {
    struct holding key;
    const struct unmapping_row *row;
};

struct removal {
    uint32_t index, mapping;
};

/* A process on the way from a root to the current one. */
struct generation {
    uint32_t process, next_child;
    size_t inherited, removals; /* the lengths of the two lists before it added to them */
};

struct family {
    const struct tables *tables;
    struct batch_maker *maker;
    struct id_map first_child, next_sibling, first_mapping, next_mapping;
    struct interner unmappings;
    VEC(struct generation) path;
    struct id_map held;
    VEC(struct removal) removals;
};

static void link_rows(struct family *f)
{
    const struct tables *tables = f->tables;
    vec_extend(&f->first_child, tables->processes.count);
    vec_extend(&f->next_sibling, tables->processes.count);
    vec_extend(&f->first_mapping, tables->processes.count);
    vec_extend(&f->next_mapping, tables->mappings.count);
    for (uint32_t id = (uint32_t)tables->processes.count - 1; id; id--) {
        uint32_t *first = vec_at(&f->first_child, tables->processes.items[id].parent);
        f->next_sibling.items[id] = *first;
        *first = id;
    }
    for (uint32_t id = (uint32_t)tables->mappings.count - 1; id; id--) {
        uint32_t *first = vec_at(&f->first_mapping, tables->mappings.items[id].process);
        f->next_mapping.items[id] = *first;
        *first = id;
    }
    vec_each (row, &tables->unmappings)
        intern_item(&f->unmappings, struct unmapping, (&(struct holding){row->mapping, row->process}), NULL)
            ->row = row;
}

static const struct unmapping_row *find_unmapping(const struct family *f, uint32_t mapping, uint32_t process)
{
    struct holding key = {mapping, process};
    uint32_t id = intern_find(&f->unmappings, struct unmapping, &key);
    return id ? interned(&f->unmappings, struct unmapping, id)->row : NULL;
}

static void make_mapping(struct family *f, uint32_t process, uint32_t mapping, uint64_t since)
{
    const struct unmapping_row *lost = find_unmapping(f, mapping, process);
    uint64_t end = f->tables->processes.items[process].end_time;
    size_t row = make_row(f->maker);
    made_field(f->maker, FIELD_PROCESS)[row] = process;
    made_field(f->maker, FIELD_MAPPING)[row] = mapping;
    made_field(f->maker, FIELD(time))[row] = since;
    made_field(f->maker, FIELD_END_TIME)[row] = known_or(lost ? lost->time : UNKNOWN, known_if(end, end));
}

static void enter(struct family *f, uint32_t process)
{
    const struct process_row *row = &f->tables->processes.items[process];
    size_t removals = f->removals.count;
    for (uint32_t i = 0; i < f->held.count;) {
        uint32_t mapping = f->held.items[i];
        const struct unmapping_row *lost = find_unmapping(f, mapping, row->parent);
        if (mapping <= row->last_mapping && !(lost && lost->last_mapping < row->last_mapping)) {
            make_mapping(f, process, f->held.items[i++], row->start_time);
            continue;
        }
        vec_push(&f->removals, (struct removal){i, mapping});
        f->held.items[i] = f->held.items[--f->held.count];
    }
    vec_push(&f->path, (struct generation){process, f->first_child.items[process], f->held.count, removals});
    for (uint32_t own = f->first_mapping.items[process]; own; own = f->next_mapping.items[own]) {
        make_mapping(f, process, own, f->tables->mappings.items[own].start_time);
        if (process) /* the kernel stands above the roots, but is no parent */
            vec_push(&f->held, own);
    }
}

static void leave(struct family *f)
{
    struct generation left = f->path.items[--f->path.count];
    f->held.count = left.inherited;
    while (f->removals.count > left.removals) {
        struct removal removal = f->removals.items[--f->removals.count];
        f->held.items[f->held.count++] = f->held.items[removal.index];
        f->held.items[removal.index] = removal.mapping;
    }
}

static void family_free(struct family *f)
{
    struct id_map *maps[] = {&f->first_child, &f->next_sibling, &f->first_mapping, &f->next_mapping,
                             &f->held};
    for (size_t i = 0; i < LENGTH(maps); i++)
        vec_free(maps[i]);
    interner_free(&f->unmappings);
    vec_free(&f->path);
    vec_free(&f->removals);
}

struct error *make_mappings(struct dataset *dataset, struct batch_maker *maker)
{
    CLEANUP(family_free) struct family f = {.tables = &dataset->tables, .maker = maker};
    TRY(dataset_load(dataset,
                     TABLE_BIT(TABLE_PROCESSES) | TABLE_BIT(TABLE_MAPPINGS) | TABLE_BIT(TABLE_UNMAPPINGS)));
    link_rows(&f);
    enter(&f, 0);
    while (f.path.count && !maker->error) {
        uint32_t child = vec_last(&f.path)->next_child;
        vec_last(&f.path)->next_child = f.next_sibling.items[child];
        if (child)
            enter(&f, child);
        else
            leave(&f);
    }
    return NULL;
}
