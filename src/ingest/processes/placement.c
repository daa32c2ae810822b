#include "ingest/processes/placement.h"

#include "symbols/elf_file.h"
#include "symbols/side_files.h"

struct known_list {
    int32_t pid;
    bool exists;
};

static bool has_list(struct placement *placement, int32_t pid)
{
    bool is_new;
    struct known_list *list = intern_item(&placement->lists, struct known_list, &pid, &is_new);
    if (is_new) {
        AUTO_FREE char *recorded = jit_list_path(pid);
        AUTO_FREE char *path = find_side_file(placement->options, placement->recording_path, recorded);
        list->exists = path != NULL;
    }
    return list->exists;
}

void placement_fork(struct placement *placement, struct space *space, int32_t pid)
{
    if (!(space->has_generated_code || has_list(placement, space->list_pid)) || !has_list(placement, pid))
        return;
    space->list_pid = pid;
    space->has_own_list = true;
    spaces_restamp(placement->spaces, space);
}

static bool object_is_elf(const struct placement *placement, uint32_t id)
{
    struct object *object = object_at(placement->spaces->binaries, id);
    if (!object->was_opened) {
        AUTO_FREE char *path =
            xformat("%s%s", placement->options->symfs ?: "", object_path(placement->spaces->binaries, id));
        struct elf_file *file = may_open(placement->options, path) ? elf_file_open(path) : NULL;
        object->was_opened = true;
        object->is_elf = file || strstr(base_name(path), ".so");
        elf_file_close(file);
    }
    return object->is_elf;
}

/* A file that a runtime maps as code, and that is no ELF file: an assembly of .NET, or a cache of compiled
 * code. */
static bool is_runtimes_file(struct placement *placement, const struct space *space,
                             const struct mapping *mapping)
{
    return !is_of_program(placement->spaces, space, mapping) &&
           !object_has_build_id(placement->spaces->binaries, mapping->object) &&
           (space->compiled || has_list(placement, space->list_pid)) &&
           !object_is_elf(placement, mapping->object);
}

static uint64_t bias_of(const struct mapping *mapping)
{
    return mapping->start - mapping->file_offset;
}

/*
 * The file's code that `memory` took the place of at `ip`, or NULL. A recording that began after the move has
 * only what is left on either side. `is_sure` tells whether the code is known to have reached as far as `ip`.
 */
static const struct mapping *code_beneath(const struct space *space, const struct mapping *memory,
                                          uint64_t ip, bool *is_sure)
{
    const struct mapping *below = map_tree_at_or_below(space->code, ip);
    const struct mapping *above = map_tree_above(space->code, ip);
    bool touches_below = below && below->end == memory->start;
    bool touches_above =
        above && above->start == memory->end && above->file_offset >= memory->end - memory->start;
    *is_sure =
        (below && ip < below->end) || (touches_below && touches_above && below->object == above->object &&
                                       bias_of(below) == bias_of(above));
    return *is_sure || touches_below ? below : touches_above ? above : NULL;
}

bool is_deduced(const struct spaces *spaces, const struct space *space, uint64_t ip)
{
    const struct mapping *memory = map_tree_find(space->mappings, ip);
    bool is_sure = false;
    const struct mapping *code = memory && object_at(spaces->binaries, memory->object)->is_anonymous
                                     ? code_beneath(space, memory, ip, &is_sure)
                                     : NULL;
    return code && is_sure && is_of_program(spaces, space, code);
}

static struct code_row code_in(struct binaries *binaries, uint32_t object, uint64_t offset)
{
    return (struct code_row){.offset = offset, .binary = binary_of_object(binaries, object)};
}

/* All but the program's own text is put to the test later, by code/moved_text.h. Nobody leaves moved text
 * writable. */
static struct code_row moved_code(const struct spaces *spaces, const struct space *space,
                                  const struct mapping *memory, uint64_t ip)
{
    struct object_key generated = object_at(spaces->binaries, memory->object)->key;
    bool is_sure;
    const struct mapping *code = code_beneath(space, memory, ip, &is_sure);
    if (code && is_sure && is_of_program(spaces, space, code))
        return code_in(spaces->binaries, code->object, ip - bias_of(code));
    if (!code || generated.writable || generated.kind != BINARY_JIT)
        return (struct code_row){0};
    struct object_key key = object_at(spaces->binaries, code->object)->key;
    key.kind = BINARY_MOVED;
    key.load_address = bias_of(code);
    key.pid = generated.pid;
    key.parent_pid = generated.parent_pid;
    return code_in(spaces->binaries, object_variant(spaces->binaries, code->object, &key),
                   ip - bias_of(code));
}

/* Code that a perf-PID.map names, by its address. */
static struct code_row listed_code(struct binaries *binaries, const struct space *space, uint32_t object,
                                   uint64_t ip)
{
    struct object_key key = object_at(binaries, object)->key;
    if (key.kind == BINARY_FILE) {
        key.kind = BINARY_JIT;
        key.pid = space->list_pid;
    } else if (space->has_own_list && key.pid != space->list_pid) {
        key.parent_pid = key.pid;
        key.pid = space->list_pid;
    }
    return code_in(binaries, object_variant(binaries, object, &key), ip);
}

static struct code_row find_code(struct placement *placement, const struct space *space,
                                 const struct mapping *mapping, uint64_t ip, bool is_return)
{
    struct binaries *binaries = placement->spaces->binaries;
    enum binary_kind kind = mapping ? object_at(binaries, mapping->object)->key.kind : BINARY_NO_FILE;
    bool is_generated =
        kind == BINARY_JIT || (kind == BINARY_FILE && is_runtimes_file(placement, space, mapping));
    bool is_anonymous = mapping && object_at(binaries, mapping->object)->is_anonymous;
    const struct mapping *compiled =
        is_generated || kind == BINARY_NO_FILE ? map_tree_find(space->compiled, ip - is_return) : NULL;
    if (compiled && compiled->object && !(is_anonymous && is_deduced(placement->spaces, space, ip)))
        return code_in(binaries, compiled->object, ip - bias_of(compiled));
    struct code_row moved =
        is_anonymous ? moved_code(placement->spaces, space, mapping, ip) : (struct code_row){0};
    if (moved.binary || !mapping)
        return moved;
    return is_generated ? listed_code(binaries, space, mapping->object, ip)
                        : code_in(binaries, mapping->object, ip - bias_of(mapping));
}

struct code_row place_code(struct placement *placement, const struct space *space,
                           const struct mapping *mapping, uint64_t ip, bool is_return)
{
    struct code_row code = find_code(placement, space, mapping, ip, is_return);
    code.is_return = is_return;
    return code;
}

void placement_free(struct placement *placement)
{
    interner_free(&placement->lists);
}
