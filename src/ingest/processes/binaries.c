#include "ingest/processes/binaries.h"

#include "symbols/side_files.h"

#define KERNEL_NAME "[kernel.kallsyms]"

struct listed_build_id {
    uint32_t path;
    struct build_id build_id;
    bool ambiguous; /* the path held two builds during the recording */
};

struct object *object_at(const struct binaries *binaries, uint32_t object)
{
    return interned(&binaries->objects, struct object, object);
}

const char *object_path(const struct binaries *binaries, uint32_t object)
{
    return string_pool_text(&binaries->paths, object_at(binaries, object)->key.path);
}

struct binary *binary_at(const struct binaries *binaries, uint32_t binary)
{
    return interned(&binaries->binaries, struct binary, binary);
}

static bool is_anonymous(struct span path)
{
    return !path.length || span_is(path, "//anon") || span_starts_with(path, "/dev/zero") ||
           span_starts_with(path, "/anon_hugepage") || span_starts_with(path, "[anon");
}

/* libhugetlbfs copies a program's segments into files of its own. */
static bool is_hugetlbfs_copy(struct span path)
{
    static const char name[] = "/libhugetlbfs.tmp.";
    return memmem(path.text, path.length, name, strlen(name));
}

static bool is_memfd(struct span path)
{
    return span_starts_with(path, "/memfd:");
}

static enum binary_kind kind_of_user_mmap(const struct mmap_record *mmap, bool is_program)
{
    struct span path = mmap->path;
    if (span_is(path, "[vdso]"))
        return BINARY_VDSO;
    if (is_memfd(path) && (mmap->build_id.size || is_program))
        return BINARY_FILE;
    bool holds_no_binary = is_anonymous(path) || span_is(path, "[heap]") ||
                           span_starts_with(path, "[stack") || span_starts_with(path, "/SYSV") ||
                           is_memfd(path) || is_hugetlbfs_copy(path);
    if (holds_no_binary && mmap->executable)
        return BINARY_JIT;
    return holds_no_binary || span_starts_with(path, "[") ? BINARY_NO_FILE : BINARY_FILE;
}

static struct span data_name_of(struct span path)
{
    if (is_anonymous(path))
        return span_of("[anon]");
    return span_starts_with(path, "[stack") ? span_of("[stack]") : path;
}

static uint32_t add_object(struct binaries *binaries, const struct object_key *key, struct span data_name)
{
    bool added;
    uint32_t id = intern(&binaries->objects, struct object, key, &added);
    if (added)
        object_at(binaries, id)->data_name = string_pool_add(&binaries->paths, data_name);
    return id;
}

uint32_t object_of_user_mmap(struct binaries *binaries, const struct mmap_record *mmap, bool is_program)
{
    struct object_key key = {.device = mmap->device,
                             .inode = mmap->inode,
                             .build_id = mmap->build_id,
                             .kind = (uint8_t)kind_of_user_mmap(mmap, is_program),
                             .has_inode = mmap->has_inode,
                             .shared = mmap->shared,
                             .writable = mmap->writable};
    if (key.kind == BINARY_VDSO) /* a 32-bit process has another vDSO, and lies below 4 GiB */
        key.load_address = mmap->start >> 32 ? UINT64_C(1) << 32 : 0;
    /* As in perf, generated code goes by the name of the file that lists its functions. */
    AUTO_FREE char *jit_map =
        key.kind == BINARY_JIT && !is_memfd(mmap->path) ? jit_list_path(mmap->pid) : NULL;
    key.pid = key.kind == BINARY_JIT ? mmap->pid : 0;
    key.path = string_pool_add(&binaries->paths, jit_map ? span_of(jit_map) : mmap->path);
    uint32_t id = add_object(binaries, &key, data_name_of(mmap->path));
    struct object *object = object_at(binaries, id);
    object->is_anonymous = key.kind != BINARY_FILE && (is_anonymous(mmap->path) || is_memfd(mmap->path) ||
                                                       is_hugetlbfs_copy(mmap->path));
    if (mmap->inode_generation)
        object->inode_generation = mmap->inode_generation;
    if (mmap->executable && !object->load_size) {
        object->load_size = mmap->length;
        object->code_offset = mmap->file_offset;
    }
    return id;
}

uint32_t object_of_kernel_mmap(struct binaries *binaries, const struct mmap_record *mmap)
{
    bool is_kernel = span_starts_with(mmap->path, KERNEL_NAME);
    struct span path = is_kernel ? span_of(KERNEL_NAME) : mmap->path;
    struct object_key key = {
        .build_id = mmap->build_id,
        .path = string_pool_add(&binaries->paths, path),
        .kind = is_kernel                            ? BINARY_KERNEL
                : span_starts_with(path, "__entry_") ? BINARY_KSYMBOL
                                                     : BINARY_MODULE,
        /* The kernel's record names a symbol, and has that symbol's address in place of a file offset. */
        .load_address = is_kernel && mmap->file_offset ? mmap->file_offset : mmap->start,
    };
    uint32_t id = add_object(binaries, &key, path);
    struct span reference = {mmap->path.text + path.length, mmap->path.length - path.length};
    object_at(binaries, id)->load_size = mmap->length;
    object_at(binaries, id)->reference_symbol =
        reference.length ? string_pool_add(&binaries->paths, reference) : 0;
    return id;
}

uint32_t object_of_ksymbol(struct binaries *binaries, struct span name)
{
    struct object_key key = {.path = string_pool_add(&binaries->paths, name), .kind = BINARY_KSYMBOL};
    return add_object(binaries, &key, name);
}

uint32_t object_of_jitdump(struct binaries *binaries, struct span path, uint64_t created)
{
    struct object_key key = {.path = string_pool_add(&binaries->paths, path), .kind = BINARY_JITDUMP};
    uint32_t id = add_object(binaries, &key, path);
    object_at(binaries, id)->inode_generation = created;
    return id;
}

uint32_t object_variant(struct binaries *binaries, uint32_t object, const struct object_key *key)
{
    struct object variant = *object_at(binaries, object);
    bool added;
    uint32_t id = intern(&binaries->objects, struct object, key, &added);
    variant.key = *key;
    variant.binary = 0;
    if (added)
        *object_at(binaries, id) = variant;
    return id;
}

/* The header may list the kernel under the path of its vmlinux. */
static struct span listed_path(const struct build_id_record *entry)
{
    const char *name = base_name(entry->path.text);
    return entry->kernel && !strstr(name, ".ko") && starts_with(name, "vmlinu") ? span_of(KERNEL_NAME)
                                                                                : entry->path;
}

static struct build_id listed_build_id(struct binaries *binaries, uint32_t path)
{
    while (binaries->indexed_build_ids < binaries->features->build_ids.count) {
        const struct build_id_record *entry =
            &binaries->features->build_ids.items[binaries->indexed_build_ids++];
        uint32_t key = string_pool_add(&binaries->paths, listed_path(entry));
        bool added;
        struct listed_build_id *listed =
            intern_item(&binaries->build_ids, struct listed_build_id, &key, &added);
        listed->ambiguous |=
            !added && memcmp(listed->build_id.bytes, entry->build_id.bytes, BUILD_ID_MAX) != 0;
        listed->build_id = entry->build_id;
    }
    const struct listed_build_id *listed =
        intern_item(&binaries->build_ids, struct listed_build_id, &path, NULL);
    return listed->ambiguous ? (struct build_id){0} : listed->build_id;
}

bool object_has_build_id(struct binaries *binaries, uint32_t object)
{
    const struct object_key *key = &object_at(binaries, object)->key;
    return key->build_id.size || listed_build_id(binaries, key->path).size;
}

static uint32_t add_binary(struct binaries *binaries, const struct object *object)
{
    struct object_key key = {.build_id = object->key.build_id,
                             .path = object->key.path,
                             .kind = object->key.kind,
                             .load_address = object->key.load_address,
                             .pid = object->key.pid,
                             .parent_pid = object->key.parent_pid};
    if (!key.build_id.size)
        key.build_id = listed_build_id(binaries, key.path);
    if (!key.build_id.size && (key.kind == BINARY_FILE || key.kind == BINARY_MOVED))
        key.inode = object->key.inode;
    bool added;
    uint32_t id = intern(&binaries->binaries, struct binary, &key, &added);
    if (added)
        binary_at(binaries, id)->identity = (struct binary_identity){
            .kind = key.kind,
            .path = string_pool_text(&binaries->paths, key.path),
            .build_id = key.build_id,
            .has_inode = object->key.has_inode,
            .inode = object->key.inode,
            .inode_generation = object->inode_generation,
            .load_address = key.load_address,
            .load_size = object->load_size,
            .code_offset = object->code_offset,
            .reference_symbol = string_pool_text(&binaries->paths, object->reference_symbol),
            .pid = key.pid,
            .parent_pid = key.parent_pid,
        };
    return id;
}

uint32_t binary_of_object(struct binaries *binaries, uint32_t object)
{
    struct object *found = object_at(binaries, object);
    if (!found->binary)
        found->binary = add_binary(binaries, found);
    return found->binary;
}

static void write_binary(const struct binary *binary, struct writer *writer, uint32_t id)
{
    const struct binary_identity *identity = &binary->identity;
    AUTO_TEXT build_id = {0};
    text_add_hex(&build_id, identity->build_id.bytes, identity->build_id.size);
    store_row(writer, TABLE_BINARIES, id,
              &(struct binary_row){.dso = identity->path,
                                   .short_name = base_name(identity->path),
                                   .path = identity->path,
                                   .kind = identity->kind,
                                   .build_id = build_id.count ? text_string(&build_id) : NULL,
                                   .build_id_padded = identity->build_id.maybe_padded,
                                   .inode = known_if(identity->has_inode, identity->inode),
                                   .inode_generation = identity->inode_generation,
                                   .load_addr = identity->load_address,
                                   .load_size = identity->load_size,
                                   .reference_symbol = identity->reference_symbol,
                                   .code_offset = identity->code_offset,
                                   .pid = (uint64_t)identity->pid,
                                   .parent_pid = (uint64_t)identity->parent_pid,
                                   .samples = binary->samples});
}

void binaries_write(struct binaries *binaries, struct writer *writer)
{
    for (uint32_t id = 1; id <= binaries->binaries.count; id++) {
        struct binary *binary = binary_at(binaries, id);
        if (!binary->identity.build_id.size) /* a pipe may have told it since */
            binary->identity.build_id = listed_build_id(binaries, binary->key.path);
        write_binary(binary, writer, id);
    }
}

void binaries_free(struct binaries *binaries)
{
    string_pool_free(&binaries->paths);
    interner_free(&binaries->objects);
    interner_free(&binaries->binaries);
    interner_free(&binaries->build_ids);
}
