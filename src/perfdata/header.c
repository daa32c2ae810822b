#include "perfdata/header.h"

#include <inttypes.h>

#include "base/limits.h"
#include "perfdata/identify.h"

enum {
    PIPE_HEADER_SIZE = 16,
    SHORT_HEADER_SIZE = 72, /* from before there were features */
    FILE_HEADER_SIZE = 104,
    SECTION_SIZE = 16,
    PROBE_SIZE = 512,
    EVENT_UPDATE_NAME = 2,
};

struct section {
    uint64_t offset, size;
};

struct reading {
    struct header *header;
    struct input *input;
    struct diagnostics *diagnostics;
};

static struct section read_section(struct cursor *bytes)
{
    uint64_t offset = cursor_u64(bytes);
    return (struct section){offset, cursor_u64(bytes)};
}

/* Returns the section's bytes, which the caller frees; or NULL if they are not all in the file. */
static void *load(const struct reading *r, struct section section, struct cursor *bytes)
{
    uint64_t size = input_size(r->input);
    if (section.size > LIMIT_HEADER_SECTION_BYTES || section.size > size - MIN(section.offset, size))
        return NULL;
    void *buffer = xmalloc(section.size);
    *bytes = cursor_over(buffer, section.size, r->header->big_endian);
    if (!section.size || input_read_at(r->input, section.offset, buffer, section.size))
        return buffer;
    free(buffer);
    return NULL;
}

static struct error *unreadable(const char *part)
{
    return failure(
        "%s is damaged or cut off, so no sample can be decoded. Copy the file again, or record again", part);
}

/* `room` is what is left of the file for lists of ids, since true ones do not overlap. */
static struct error *read_event(const struct reading *r, struct cursor entry, uint64_t *room)
{
    struct attr attr;
    if (!decode_attr(cursor_part(&entry, cursor_left(&entry) - SECTION_SIZE), &attr))
        return unreadable("an event's description");
    struct cursor ids = {0};
    struct section list = read_section(&entry);
    AUTO_FREE void *buffer = list.size <= *room ? load(r, list, &ids) : NULL;
    if (!buffer) {
        diagnose_with(r->diagnostics, DIAGNOSTIC_DAMAGED_DATA, "an event's list of ids is lost");
        ids = (struct cursor){0};
    }
    *room -= cursor_left(&ids);
    return events_add(&r->header->events, &attr, cursor_words(&ids, cursor_left(&ids) / 8), r->diagnostics);
}

static struct error *read_events(const struct reading *r, struct section table, uint64_t entry_size)
{
    struct cursor entries = {0};
    AUTO_FREE void *buffer = load(r, table, &entries);
    if (!buffer || entry_size < ATTR_MIN_SIZE + SECTION_SIZE || table.size < entry_size)
        return unreadable("its list of events");
    for (uint64_t room = input_size(r->input); cursor_left(&entries) >= entry_size;)
        TRY(read_event(r, cursor_part(&entries, entry_size), &room));
    return NULL;
}

/* The bitmap is an array of C longs, so a 32-bit big-endian machine leaves each word's halves swapped. */
static void read_feature_bits(struct cursor bytes, uint64_t bits[FEATURE_BITS / 64])
{
    for (size_t i = 0; i < FEATURE_BITS / 64; i++)
        bits[i] = cursor_u64(&bytes);
    if (bytes.big_endian && !(bits[0] >> FEATURE_HOSTNAME & 1) && bits[0] >> (32 + FEATURE_HOSTNAME) & 1)
        for (size_t i = 0; i < FEATURE_BITS / 64; i++)
            bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static void add_feature(struct header *header, uint64_t feature, struct cursor bytes,
                        struct diagnostics *diagnostics)
{
    if (!decode_feature(&header->features, feature, bytes))
        diagnose_with(diagnostics, DIAGNOSTIC_DAMAGED_HEADER, "first: section %" PRIu64, feature);
    if (feature == FEATURE_GROUP_DESC)
        events_share_branch_counters(&header->events, &header->features);
}

static void read_feature(const struct reading *r, unsigned feature, uint64_t entry_offset)
{
    struct cursor bytes;
    AUTO_FREE void *entry = load(r, (struct section){entry_offset, SECTION_SIZE}, &bytes);
    if (entry && feature > FEATURE_LAST_KNOWN) {
        diagnose_with(r->diagnostics, DIAGNOSTIC_UNKNOWN_FEATURE, "first: section %u", feature);
        return;
    }
    AUTO_FREE void *content = entry ? load(r, read_section(&bytes), &bytes) : NULL;
    r->header->is_cut |= !content;
    if (content)
        add_feature(r->header, feature, bytes, r->diagnostics);
    else
        diagnose_with(r->diagnostics, DIAGNOSTIC_DAMAGED_HEADER,
                      "first: section %u; the file ends at offset %" PRIu64, feature, input_size(r->input));
}

/* The table of sections follows the data. The flags alone tell two things even when it is missing. */
static void read_features(const struct reading *r, struct cursor bitmap)
{
    uint64_t bits[FEATURE_BITS / 64];
    read_feature_bits(bitmap, bits);
    r->header->features.from_perf_stat = bits[0] >> FEATURE_STAT & 1;
    r->header->features.directory = bits[0] >> FEATURE_DIR_FORMAT & 1;
    uint64_t entry = r->header->data_end;
    if (entry > input_size(r->input))
        return;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (bits[feature / 64] >> feature % 64 & 1) {
            read_feature(r, feature, entry);
            entry += SECTION_SIZE;
        }
    }
}

static struct error *read_file_header(const struct reading *r, uint64_t size)
{
    TRY(input_make_seekable(r->input));
    struct cursor bytes;
    AUTO_FREE void *buffer = load(r, (struct section){0, MIN(size, FILE_HEADER_SIZE)}, &bytes);
    if (!buffer || size < SHORT_HEADER_SIZE)
        return unreadable("its header");
    cursor_take(&bytes, PIPE_HEADER_SIZE);
    uint64_t event_entry_size = cursor_u64(&bytes);
    struct section events = read_section(&bytes);
    struct section data = read_section(&bytes);
    read_section(&bytes); /* event types, long unused */
    TRY(read_events(r, events, event_entry_size));
    if (data.offset < SHORT_HEADER_SIZE)
        return unreadable("its header");
    if (!data.size && input_size(r->input) >= data.offset)
        diagnose(r->diagnostics, DIAGNOSTIC_UNFINISHED, 1);
    else if (__builtin_add_overflow(data.offset, data.size, &r->header->data_end))
        r->header->data_end = INT64_MAX;
    read_features(r, bytes);
    return r->header->features.from_perf_stat ? made_by_perf_stat() : input_skip(r->input, data.offset);
}

struct error *header_read(struct header *header, struct input *input, struct diagnostics *diagnostics)
{
    struct cursor start;
    TRY(input_peek(input, PROBE_SIZE, &start));
    struct cursor bytes = start;
    struct span magic = cursor_text(&bytes, RECORDING_MAGIC_SIZE);
    if (!cursor_left(&start) && input_damage(input))
        return failure("cannot unpack it (%s). If it is damaged, copy it again", input_damage(input));
    if (magic.length != RECORDING_MAGIC_SIZE || !is_recording_magic(magic.text))
        return not_a_recording(start);
    header->big_endian = bytes.big_endian = magic.text[0] == '2';
    header->data_end = UINT64_MAX;
    uint64_t size = cursor_u64(&bytes);
    if (bytes.overrun)
        return failure("it is a perf.data recording that is cut off inside its header, before any event is "
                       "described. Check what `perf record` said, and record again");
    header->pipe_mode = size == PIPE_HEADER_SIZE;
    return header->pipe_mode ? input_skip(input, size)
                             : read_file_header(&(struct reading){header, input, diagnostics}, size);
}

static struct error *add_attr_record(struct header *header, struct cursor body,
                                     struct diagnostics *diagnostics)
{
    struct attr attr;
    if (!decode_attr(body, &attr) || !cursor_take(&body, attr.size))
        return damage("an event's description is malformed");
    return events_add(&header->events, &attr, cursor_words(&body, cursor_left(&body) / 8), diagnostics);
}

static void add_event_update(struct header *header, struct cursor body)
{
    uint64_t kind = cursor_u64(&body);
    struct event *event = events_by_stream(&header->events, cursor_u64(&body));
    if (event && kind == EVENT_UPDATE_NAME)
        event_rename(event, cursor_text(&body, cursor_left(&body)));
}

/* Before there were features, a pipe named its events by their `config`. */
static void add_event_type(struct header *header, struct cursor body)
{
    uint64_t config = cursor_u64(&body);
    vec_each (event, &header->events.list) {
        if (!(*event)->name && (*event)->attr.config == config) {
            event_rename(*event, cursor_text(&body, cursor_left(&body)));
            return;
        }
    }
}

/* Each entry is an id, its index, its CPU and its thread. */
static void add_id_index(struct header *header, struct cursor body)
{
    for (uint64_t count = cursor_u64(&body); count && !body.overrun; count--) {
        struct words entry = cursor_words(&body, 4);
        struct event *event = events_by_stream(&header->events, word_at(entry, 0));
        if (event && !body.overrun)
            event->is_cpu_wide = (int32_t)word_at(entry, 3) == -1;
    }
}

/* Where a file has no index of ids, a list of the one thread -1 tells the same. */
static void add_thread_map(struct header *header, struct cursor body)
{
    uint64_t count = cursor_u64(&body);
    if (count == 1 && (int32_t)cursor_u64(&body) == -1)
        vec_each (event, &header->events.list)
            (*event)->is_cpu_wide = true;
}

static void add_feature_record(struct header *header, struct cursor body, struct diagnostics *diagnostics)
{
    uint64_t feature = cursor_u64(&body);
    if (feature <= FEATURE_LAST_KNOWN)
        add_feature(header, feature, body, diagnostics);
    else if (cursor_left(&body)) /* an empty one ends the list */
        diagnose_with(diagnostics, DIAGNOSTIC_UNKNOWN_FEATURE, "first: section %" PRIu64, feature);
}

struct error *header_add_record(struct header *header, struct record record, struct diagnostics *diagnostics)
{
    switch (record.type) {
    case RECORD_ATTR:
        return add_attr_record(header, record.body, diagnostics);
    case RECORD_EVENT_UPDATE:
        add_event_update(header, record.body);
        break;
    case RECORD_EVENT_TYPE:
        add_event_type(header, record.body);
        break;
    case RECORD_FEATURE:
        add_feature_record(header, record.body, diagnostics);
        break;
    case RECORD_TRACING_DATA:
        add_feature(header, FEATURE_TRACING_DATA, record.body, diagnostics);
        break;
    case RECORD_BUILD_ID:
        diagnose(diagnostics, DIAGNOSTIC_MALFORMED_RECORD, !features_add_build_id(&header->features, record));
        break;
    case RECORD_AUXTRACE:
        diagnose(diagnostics, DIAGNOSTIC_TRACE_SKIPPED, 1);
        break;
    case RECORD_ID_INDEX:
        add_id_index(header, record.body);
        break;
    case RECORD_THREAD_MAP:
        add_thread_map(header, record.body);
        break;
    case RECORD_BPF_METADATA:
        diagnose(diagnostics, DIAGNOSTIC_SKIPPED_BPF, 1);
        break;
    case RECORD_SCHEDSTAT_CPU:
    case RECORD_SCHEDSTAT_DOMAIN:
        diagnose(diagnostics, DIAGNOSTIC_SKIPPED_COUNTS, 1);
        break;
    case RECORD_STAT_CONFIG:
        return made_by_perf_stat();
    default:
        if (record.type > RECORD_LAST_OF_PERF)
            diagnose_with(diagnostics, DIAGNOSTIC_UNKNOWN_RECORD, "first: type %" PRIu32, record.type);
    }
    return NULL;
}

void header_free(struct header *header)
{
    features_free(&header->features);
    events_free(&header->events);
}
