/* The container: files, header, compression. */
#include <sys/stat.h>

#include "support/recording_parts.h"

enum { FILE_HEADER_SIZE = 104, PIPE_HEADER_SIZE = 16, SECTION_SIZE = 16, LARGEST_BLOCK = 32768 };

#define MAGIC UINT64_C(0x32454c4946524550)

static void write_bytes(struct gen_file *file, const void *bytes, size_t size)
{
    gen_require(!size || fwrite(bytes, size, 1, file->stream) == 1, "a write failed");
    file->size += size;
}

static struct packet new_packet(const struct gen *g)
{
    return (struct packet){.big_endian = g->options.big_endian};
}

/* Writes the packet out and frees it. */
static void send_packet(struct gen_file *file, struct packet *packet)
{
    write_bytes(file, packet->bytes.items, packet->bytes.count);
    free(packet->bytes.items);
    packet->bytes = (struct text){0};
}

static void open_file(struct gen_file *file, const char *path)
{
    file->stream = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    gen_require(file->stream, path);
}

static void open_directory(struct gen *g, const char *path)
{
    mkdir(path, 0777); /* if it is missing, opening its files fails */
    for (uint32_t i = 0; i <= g->options.thread_files; i++) {
        AUTO_FREE char *name = i ? xformat("%s/data.%u", path, i - 1) : xformat("%s/data", path);
        open_file(&g->files[i], name);
    }
}

struct gen *gen_open_with(const char *path, const struct gen_options *options)
{
    struct gen *g = xcalloc(1, sizeof *g);
    g->options = *options;
    g->options.attr_size = options->attr_size ?: 128;
    g->options.compress_block = MIN(options->compress_block ?: LARGEST_BLOCK, LARGEST_BLOCK);
    g->record = new_packet(g);
    for (size_t i = 0; i < GEN_FEATURES; i++)
        g->sections[i].content = new_packet(g);
    g->file = g->files = xcalloc(options->thread_files + 1, sizeof *g->files);
    if (options->thread_files)
        open_directory(g, path);
    else
        open_file(g->file, path);
    return g;
}

uint32_t gen_event_with(struct gen *g, const struct gen_event *event)
{
    gen_require(!g->started, "events come before records");
    vec_push(&g->events, *event);
    vec_last(&g->events)->period = event->period ?: 1000;
    vec_last(&g->events)->fields = event->fields ?: BASIC_FIELDS;
    return (uint32_t)g->events.count - 1;
}

uint64_t gen_event_id(uint32_t event, uint32_t stream)
{
    return 100 + (uint64_t)event * GEN_STREAMS + stream % GEN_STREAMS;
}

static void put_pipe_header(struct packet *out, const struct gen *g)
{
    put_u64(out, MAGIC);
    put_u64(out, PIPE_HEADER_SIZE);
    for (uint32_t event = 0; event < g->events.count; event++) {
        put_record_header(out, RECORD_ATTR, 0, g->options.attr_size + GEN_STREAMS * 8);
        put_attr(out, g, event);
        put_event_ids(out, event);
    }
    for (unsigned feature = 0; feature < GEN_FEATURES; feature++) {
        const struct text *content = &g->sections[feature].content.bytes;
        if (!g->sections[feature].present)
            continue;
        if (feature != FEATURE_BUILD_ID) { /* its entries are records already */
            put_record_header(out, RECORD_FEATURE, 0, 8 + content->count);
            put_u64(out, feature);
        }
        text_add_bytes(&out->bytes, content->items, content->count);
    }
}

static void put_file_header(struct packet *out, const struct gen *g, uint64_t data_size)
{
    uint64_t ids_size = sizeof(uint64_t) * GEN_STREAMS;
    uint64_t entry_size = g->options.attr_size + SECTION_SIZE;
    uint64_t table = FILE_HEADER_SIZE + g->events.count * ids_size;
    uint64_t table_size = g->events.count * entry_size;
    uint64_t features = 0;
    for (unsigned feature = 0; feature < GEN_FEATURES; feature++)
        features |= (uint64_t)g->sections[feature].present << feature;
    put_list(out, LIST(MAGIC, FILE_HEADER_SIZE, entry_size, table, table_size, table + table_size, data_size,
                       0, 0, features, 0, 0, 0));
    for (uint32_t event = 0; event < g->events.count; event++)
        put_event_ids(out, event);
    for (uint32_t event = 0; event < g->events.count; event++) {
        put_attr(out, g, event);
        put_list(out, LIST(FILE_HEADER_SIZE + event * ids_size, ids_size));
    }
}

static void start(struct gen *g)
{
    if (g->started)
        return;
    gen_require(g->events.count, "there is no event");
    g->started = true;
    vec_each (event, &g->events)
        if (g->events.count > 1 && !g->options.no_ids && !(event->fields & SAMPLE_ID))
            event->fields |= SAMPLE_IDENTIFIER;
    gen_fill_sections(g);
    struct packet header = new_packet(g);
    if (g->options.pipe)
        put_pipe_header(&header, g);
    else
        put_file_header(&header, g, 0);
    send_packet(g->files, &header);
    g->data_offset = g->files->size;
}

/* One stream runs through all of a file's compressed records, and a block may end inside a record. */
static void write_block(const struct gen *g, struct gen_file *file, const char *bytes, size_t size)
{
    char packed[ZSTD_COMPRESSBOUND(LARGEST_BLOCK)];
    ZSTD_inBuffer in = {bytes, size, 0};
    ZSTD_outBuffer out = {packed, sizeof packed, 0};
    file->zstd = file->zstd ?: allocated(ZSTD_createCCtx());
    gen_require(ZSTD_compressStream2(file->zstd, &out, &in, ZSTD_e_flush) == 0, "zstd failed");
    bool sized = g->options.compress == RECORD_COMPRESSED2;
    size_t padding = sized ? -out.pos % 8 : 0;
    struct packet record = new_packet(g);
    put_record_header(&record, g->options.compress, 0, (sized ? 8 : 0) + out.pos + padding);
    if (sized)
        put_u64(&record, out.pos);
    text_add_bytes(&record.bytes, packed, out.pos);
    put_zeros(&record, padding);
    send_packet(file, &record);
}

static void compress_pending(const struct gen *g, struct gen_file *file, bool all)
{
    struct text *pending = &file->uncompressed;
    while (pending->count >= (all ? 1 : g->options.compress_block)) {
        size_t size = MIN(pending->count, g->options.compress_block);
        write_block(g, file, pending->items, size);
        pending->count -= size;
        memmove(pending->items, pending->items + size, pending->count);
    }
}

void gen_bytes(struct gen *g, const void *bytes, size_t size)
{
    start(g);
    compress_pending(g, g->file, true);
    write_bytes(g->file, bytes, size);
}

struct packet *gen_begin_record(struct gen *g)
{
    start(g);
    g->record.bytes.count = 0;
    put_u64(&g->record, 0);
    return &g->record;
}

void gen_end_record(struct gen *g, uint32_t type, unsigned misc)
{
    struct text *bytes = &g->record.bytes;
    size_t size = bytes->count;
    struct packet header = new_packet(g);
    char room[2 * RECORD_HEADER_SIZE];
    header.bytes = (struct text){room, 0, sizeof room};
    put_record_header(&header, type, misc, size - RECORD_HEADER_SIZE);
    memcpy(bytes->items, room, RECORD_HEADER_SIZE);
    if (g->options.compress && type < RECORD_FIRST_OF_PERF) {
        text_add_bytes(&g->file->uncompressed, bytes->items, size);
        compress_pending(g, g->file, false);
    } else {
        gen_bytes(g, bytes->items, size);
    }
}

void gen_use_file(struct gen *g, uint32_t number)
{
    gen_require(number < g->options.thread_files, "there is no such data.N");
    g->file = &g->files[number + 1];
}

uint64_t gen_offset(struct gen *g)
{
    start(g);
    return g->file->size;
}

static void finish_header(struct gen *g)
{
    struct packet out = new_packet(g);
    uint64_t data_size = g->files->size - g->data_offset;
    uint64_t offset = g->files->size;
    for (size_t i = 0; i < GEN_FEATURES; i++)
        offset += g->sections[i].present ? SECTION_SIZE : 0;
    for (size_t i = 0; i < GEN_FEATURES; i++) {
        if (g->sections[i].present)
            put_list(&out, LIST(offset, g->sections[i].content.bytes.count));
        offset += g->sections[i].content.bytes.count;
    }
    send_packet(g->files, &out);
    for (size_t i = 0; i < GEN_FEATURES; i++)
        send_packet(g->files, &g->sections[i].content);
    gen_require(fseek(g->files->stream, 0, SEEK_SET) == 0, "only a pipe can go to standard output");
    put_file_header(&out, g, data_size);
    send_packet(g->files, &out);
}

void gen_close(struct gen *g)
{
    start(g);
    if (!g->options.pipe && g->files->size == g->data_offset) { /* a data size of 0 means "unfinished" */
        g->file = g->files;
        gen_round(g);
    }
    for (struct gen_file *file = g->files; file <= g->files + g->options.thread_files; file++) {
        compress_pending(g, file, true);
        if (file == g->files && !g->options.pipe && !g->options.unfinished)
            finish_header(g);
        gen_require(fclose(file->stream) == 0, "a write failed");
        ZSTD_freeCCtx(file->zstd);
        vec_free(&file->uncompressed);
    }
    for (size_t i = 0; i < GEN_FEATURES; i++)
        vec_free(&g->sections[i].content.bytes);
    vec_free(&g->record.bytes);
    vec_free(&g->events);
    free(g->files);
    free(g);
}
