#include "decode/records.h"

#include "base/memory.h"

enum { PROTECTION_WRITE = 2, PROTECTION_EXECUTE = 4, MAPPING_SHARED = 1, KSYMBOL_UNREGISTER = 1 };

bool decode_record(struct cursor *bytes, struct record *record)
{
    record->type = cursor_u32(bytes);
    record->misc = cursor_u16(bytes);
    uint16_t size = cursor_u16(bytes);
    if (size < RECORD_HEADER_SIZE)
        return false;
    record->body = cursor_part(bytes, size - RECORD_HEADER_SIZE);
    return !bytes->overrun;
}

static struct span rest_as_text(struct cursor *body)
{
    return cursor_text(body, cursor_left(body));
}

static struct build_id make_build_id(const uint8_t *bytes, size_t size)
{
    static const uint8_t zeros[BUILD_ID_MAX];
    struct build_id id = {0};
    size = MIN(size, BUILD_ID_MAX);
    if (bytes && memcmp(bytes, zeros, size) != 0) {
        id.size = (uint8_t)size;
        memcpy(id.bytes, bytes, size);
    }
    return id;
}

static void decode_file_identity(struct record *record, struct mmap_record *mmap)
{
    struct cursor *body = &record->body;
    if (record->misc & MISC_MMAP_BUILD_ID) {
        uint8_t size = cursor_u8(body);
        cursor_take(body, 3);
        mmap->build_id = make_build_id(cursor_take(body, BUILD_ID_MAX), size);
        return;
    }
    mmap->device = cursor_u64(body);
    mmap->inode = cursor_u64(body);
    mmap->inode_generation = cursor_u64(body);
    mmap->has_inode = true;
}

bool decode_mmap(struct record record, struct mmap_record *mmap)
{
    struct cursor *body = &record.body;
    *mmap = (struct mmap_record){.executable = !(record.misc & MISC_MMAP_DATA)};
    mmap->pid = (int32_t)cursor_u32(body);
    mmap->tid = (int32_t)cursor_u32(body);
    mmap->start = cursor_u64(body);
    mmap->length = cursor_u64(body);
    mmap->file_offset = cursor_u64(body);
    if (record.type == RECORD_MMAP2) {
        decode_file_identity(&record, mmap);
        uint32_t protection = cursor_u32(body);
        if (protection)
            mmap->executable = protection & PROTECTION_EXECUTE;
        mmap->writable = protection & PROTECTION_WRITE;
        mmap->shared = cursor_u32(body) & MAPPING_SHARED;
    }
    mmap->path = rest_as_text(body);
    return !body->overrun;
}

bool decode_comm(struct record record, struct comm_record *comm)
{
    comm->pid = (int32_t)cursor_u32(&record.body);
    comm->tid = (int32_t)cursor_u32(&record.body);
    comm->exec = record.misc & MISC_COMM_EXEC;
    comm->name = rest_as_text(&record.body);
    return !record.body.overrun;
}

bool decode_task(struct record record, struct task_record *task)
{
    task->pid = (int32_t)cursor_u32(&record.body);
    task->parent_pid = (int32_t)cursor_u32(&record.body);
    task->tid = (int32_t)cursor_u32(&record.body);
    task->parent_tid = (int32_t)cursor_u32(&record.body);
    task->time = cursor_u64(&record.body);
    return !record.body.overrun;
}

bool decode_ksymbol(struct record record, struct ksymbol_record *ksymbol)
{
    ksymbol->start = cursor_u64(&record.body);
    ksymbol->length = cursor_u32(&record.body);
    cursor_take(&record.body, 2); /* BPF or out-of-line code: both are named alike */
    ksymbol->removed = cursor_u16(&record.body) & KSYMBOL_UNREGISTER;
    ksymbol->name = rest_as_text(&record.body);
    return !record.body.overrun;
}

bool decode_build_id(struct record record, struct build_id_record *entry)
{
    cursor_take(&record.body, 4); /* the pid of a guest */
    const uint8_t *bytes = cursor_take(&record.body, BUILD_ID_MAX);
    uint8_t size = cursor_u8(&record.body);
    cursor_take(&record.body, 3);
    bool sized = record.misc & MISC_BUILD_ID_SIZE;
    unsigned mode = record.misc & MISC_MODE_MASK;
    entry->build_id = make_build_id(bytes, sized ? size : BUILD_ID_MAX);
    entry->build_id.maybe_padded = !sized;
    entry->kernel = mode == MODE_KERNEL;
    entry->guest = mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;
    entry->path = rest_as_text(&record.body);
    return !record.body.overrun;
}

bool decode_deferred(struct record record, struct deferred_record *deferred)
{
    deferred->cookie = cursor_u64(&record.body);
    deferred->chain = cursor_words(&record.body, cursor_u64(&record.body));
    return !record.body.overrun;
}

bool build_id_matches(const struct build_id *recorded, const uint8_t *bytes, size_t size)
{
    size = MIN(size, BUILD_ID_MAX); /* perf keeps only the start of a longer one */
    /* When perf reads the file itself it rounds the length up, and fills it with whatever is in memory. */
    if (size && recorded->size == (size + 3) / 4 * 4)
        return memcmp(bytes, recorded->bytes, size) == 0;
    if (!size || (size != recorded->size && !(recorded->maybe_padded && size < recorded->size)))
        return false;
    struct build_id padded = make_build_id(bytes, size);
    return memcmp(padded.bytes, recorded->bytes, BUILD_ID_MAX) == 0;
}

bool is_recording_magic(const void *bytes)
{
    return memcmp(bytes, "PERFILE2", RECORDING_MAGIC_SIZE) == 0 ||
           memcmp(bytes, "2ELIFREP", RECORDING_MAGIC_SIZE) == 0;
}
