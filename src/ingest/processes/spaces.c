#include "ingest/processes/spaces.h"

#include "symbols/side_files.h"

static uint64_t end_of(uint64_t start, uint64_t length)
{
    return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

static void write_mapping(struct spaces *spaces, uint32_t process_id, struct mapping *mapping, uint64_t time)
{
    mapping->id = ++spaces->mapping_count;
    store_row(spaces->writer, TABLE_MAPPINGS, mapping->id,
              &(struct mapping_row){.process = process_id,
                                    .start_addr = mapping->start,
                                    .end_addr = mapping->end,
                                    .file_offset = mapping->file_offset,
                                    .dso = object_path(spaces->binaries, mapping->object),
                                    .start_time = time});
}

/* Gives the parts of `old` that lie outside the range, and returns how many there are. */
static size_t remainders(const struct mapping *old, uint64_t start, uint64_t end, struct mapping parts[2])
{
    size_t count = 0;
    if (old->start < start)
        parts[count++] = (struct mapping){
            .start = old->start, .end = start, .file_offset = old->file_offset, .object = old->object};
    if (old->end > end)
        parts[count++] = (struct mapping){.start = end,
                                          .end = old->end,
                                          .file_offset = old->file_offset + (end - old->start),
                                          .object = old->object};
    return count;
}

static void add(struct spaces *spaces, struct space *space, struct mapping mapping, uint64_t time)
{
    write_mapping(spaces, space->process_id, &mapping, time);
    map_tree_insert(&space->mappings, &mapping);
}

static void unmap(struct spaces *spaces, struct space *space, uint64_t start, uint64_t end, uint64_t time)
{
    struct mapping old;
    struct mapping parts[2];
    spaces_restamp(spaces, space);
    while (map_tree_take_overlap(&space->mappings, start, end, &old)) {
        store_row(spaces->writer, TABLE_UNMAPPINGS, old.id,
                  &(struct unmapping_row){
                      .process = space->process_id, .last_mapping = spaces->mapping_count, .time = time});
        for (size_t i = 0, count = remainders(&old, start, end, parts); i < count; i++)
            add(spaces, space, parts[i], time);
    }
}

bool is_of_program(const struct spaces *spaces, const struct space *space, const struct mapping *mapping)
{
    return object_at(spaces->binaries, mapping->object)->key.path == space->program;
}

/* A loader may first map all of a binary as code, and then its data and this over that. */
static bool is_bss(const struct spaces *spaces, const struct space *space, const struct mapping *memory)
{
    const struct mapping *before = map_tree_find(space->mappings, memory->start - 1);
    const struct object_key *key = before ? &object_at(spaces->binaries, before->object)->key : NULL;
    return key && key->kind == BINARY_FILE && key->writable && !map_tree_find(space->code, before->start);
}

/* Whether anonymous memory lies within one file's code. Huge pages may reach past it, to their next border.
 */
static bool may_be_copy(const struct spaces *spaces, const struct space *space, const struct mapping *memory)
{
    enum { HUGE_PAGE = 2 << 20 };
    uint64_t slack = memory->start % HUGE_PAGE || memory->end % HUGE_PAGE ? 1 : HUGE_PAGE;
    const struct mapping *first = map_tree_at_or_below(space->code, memory->start + slack - 1);
    const struct mapping *last = map_tree_at_or_below(space->code, memory->end - 1);
    if (!first || !last || first->end <= memory->start)
        return false;
    return is_of_program(spaces, space, first) ||
           (last->end > memory->end - slack &&
            first->start - first->file_offset == last->start - last->file_offset &&
            object_path(spaces->binaries, first->object) == object_path(spaces->binaries, last->object));
}

static void forget_code(struct space *space, uint64_t start, uint64_t end, bool keeps_rest)
{
    struct mapping old;
    struct mapping parts[2];
    while (map_tree_take_overlap(&space->code, start, end, &old))
        for (size_t i = 0, count = remainders(&old, start, end, parts); keeps_rest && i < count; i++)
            map_tree_insert(&space->code, &parts[i]);
}

static bool map(struct spaces *spaces, struct space *space, struct mapping mapping, uint64_t time)
{
    if (mapping.start == mapping.end)
        return false;
    unmap(spaces, space, mapping.start, mapping.end, time);
    add(spaces, space, mapping, time);
    return true;
}

/* Generated code that another process mapped here first was inherited from that one, whose list names it. */
static uint32_t with_parent(struct spaces *spaces, const struct space *space, const struct space *parent,
                            const struct mapping *mapping)
{
    const struct mapping *before = map_tree_find(space->mappings, mapping->start);
    const struct mapping *parents = parent ? map_tree_find(parent->mappings, mapping->start) : NULL;
    if (!before && parents && parents->start == mapping->start)
        before = parents;
    const struct object_key *old = before ? &object_at(spaces->binaries, before->object)->key : NULL;
    if (!old || old->kind != BINARY_JIT)
        return mapping->object;
    struct object_key key = object_at(spaces->binaries, mapping->object)->key;
    key.parent_pid = old->pid == key.pid ? old->parent_pid : old->pid;
    return object_variant(spaces->binaries, mapping->object, &key);
}

void spaces_map_user(struct spaces *spaces, struct space *space, const struct space *parent,
                     const struct mmap_record *mmap, uint64_t time)
{
    /* Mappings from before the recording come in the order of their addresses, and have no time. */
    bool is_program = mmap->executable && !space->program && !space->has_generated_code;
    struct mapping mapping = {
        .start = mmap->start,
        .end = end_of(mmap->start, mmap->length),
        .file_offset = mmap->file_offset,
        .object = object_of_user_mmap(spaces->binaries, mmap, is_program && (time || mmap->file_offset))};
    struct object object = *object_at(spaces->binaries, mapping.object);
    if (object.key.kind == BINARY_VDSO)
        mapping.file_offset = 0;
    if (object.key.kind == BINARY_JIT)
        mapping.object = with_parent(spaces, space, parent, &mapping);
    if (!map(spaces, space, mapping, time))
        return;
    space->list_pid = space->list_pid ? space->list_pid : mmap->pid;
    space->has_generated_code |= object.key.kind == BINARY_JIT;
    if (!object.is_anonymous || is_bss(spaces, space, &mapping))
        forget_code(space, mapping.start, mapping.end, true);
    else if (!may_be_copy(spaces, space, &mapping)) /* so what it overlaps was unloaded */
        forget_code(space, mapping.start, mapping.end, false);
    if (mmap->executable && object.key.kind == BINARY_FILE && !announces_jitdump(mmap)) {
        map_tree_insert(&space->code, &mapping);
        space->program = is_program ? object.key.path : space->program;
    }
}

static const struct mapping *first_file_in(const struct spaces *spaces, const struct space *space,
                                           uint64_t start, uint64_t end)
{
    const struct mapping *mapping = map_tree_find(space->mappings, start);
    for (mapping = mapping ? mapping : map_tree_above(space->mappings, start);
         mapping && mapping->start < end; mapping = map_tree_above(space->mappings, mapping->start))
        if (!object_at(spaces->binaries, mapping->object)->is_anonymous &&
            !map_tree_find(space->code, mapping->start))
            return mapping;
    return NULL;
}

bool spaces_have_file(const struct spaces *spaces, const struct space *space, uint64_t start, uint64_t size)
{
    return size && first_file_in(spaces, space, start, end_of(start, size));
}

void spaces_unmap_files(struct spaces *spaces, struct space *space, uint64_t start, uint64_t size,
                        uint64_t time)
{
    uint64_t end = end_of(start, size);
    for (const struct mapping *file; start < end && (file = first_file_in(spaces, space, start, end));) {
        uint64_t from = MAX(start, file->start);
        uint64_t to = MIN(end, file->end);
        unmap(spaces, space, from, to, time);
        start = to;
    }
}

void spaces_move(struct spaces *spaces, struct space *space, struct mapping_move move)
{
    const struct mapping *old = map_tree_find(space->mappings, move.from);
    if (!old) {
        spaces_unmap_files(spaces, space, move.to, move.size, move.time);
        return;
    }
    map(spaces, space,
        (struct mapping){.start = move.to,
                         .end = end_of(move.to, move.size),
                         .file_offset = old->file_offset + (move.from - old->start),
                         .object = old->object},
        move.time);
}

void spaces_map_kernel(struct spaces *spaces, const struct mmap_record *mmap, uint64_t time)
{
    struct mapping mapping = {.start = mmap->start,
                              .end = end_of(mmap->start, mmap->length),
                              .object = object_of_kernel_mmap(spaces->binaries, mmap)};
    const struct object_key *key = &object_at(spaces->binaries, mapping.object)->key;
    if (key->kind != BINARY_KERNEL) {
        map(spaces, &spaces->kernel, mapping, time);
        return;
    }
    mapping.file_offset = mapping.start - key->load_address;
    write_mapping(spaces, 0, &mapping, time);
    if (!mmap->length) /* perf was not allowed to see the kernel's addresses */
        mapping.end = UINT64_MAX;
    spaces->image = mapping;
    spaces_restamp(spaces, &spaces->kernel);
}

void spaces_apply_ksymbol(struct spaces *spaces, const struct ksymbol_record *ksymbol, uint64_t time)
{
    struct mapping mapping = {.start = ksymbol->start,
                              .end = end_of(ksymbol->start, MAX(ksymbol->length, 1)),
                              .object = object_of_ksymbol(spaces->binaries, ksymbol->name)};
    if (!ksymbol->removed)
        map(spaces, &spaces->kernel, mapping, time);
    else if (mapping.start < mapping.end)
        unmap(spaces, &spaces->kernel, mapping.start, mapping.end, time);
}

struct mapping *spaces_find_kernel(struct spaces *spaces, uint64_t address)
{
    struct mapping *mapping = map_tree_find(spaces->kernel.mappings, address);
    if (mapping)
        return mapping;
    if (!spaces->image.object) {
        struct mmap_record whole = {.path = span_of("[kernel.kallsyms]")};
        spaces->image =
            (struct mapping){.end = UINT64_MAX, .object = object_of_kernel_mmap(spaces->binaries, &whole)};
    }
    return address >= spaces->image.start && address < spaces->image.end ? &spaces->image : NULL;
}

void space_inherit(struct space *child, const struct space *parent)
{
    uint32_t process_id = child->process_id;
    *child = *parent;
    child->process_id = process_id;
    child->mappings = map_tree_share(parent->mappings);
    child->code = map_tree_share(parent->code);
    child->compiled = map_tree_share(parent->compiled);
}

void space_release(struct space *space)
{
    map_tree_release(space->mappings);
    map_tree_release(space->code);
    map_tree_release(space->compiled);
    *space = (struct space){.process_id = space->process_id};
}
