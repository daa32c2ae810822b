/* One record. The input is a byte for the byte order, the attributes' size in a byte, those, and the record.
 */
#include "fuzz.h"

#include "decode/branch.h"
#include "decode/data_src.h"

static void touch_words(struct words words)
{
    touch(words.bytes, words.count * 8);
}

static void try_sample(const struct attr *attr, const struct record *record)
{
    struct sample sample;
    if (!decode_sample(attr, record, &sample))
        return;
    touch_words(sample.counters);
    touch_words(sample.chain);
    touch_words(sample.branches);
    touch_words(sample.branch_counters);
    touch_words(sample.registers);
    touch(sample.raw.at, cursor_left(&sample.raw));
    touch(sample.stack.at, cursor_left(&sample.stack));
    touch_string(cpu_mode_name(sample.mode));
    touch_string(decode_data_src(sample.data_src, VENDOR_INTEL).level);
    REQUIRE(sample_counter_count(attr, &sample) <= sample.counters.count);
    for (size_t i = 0; i < sample_counter_count(attr, &sample); i++)
        sample_counter(attr, &sample, i);
    for (size_t i = 0; i < branch_count(&sample); i++)
        touch_string(describe_branch(decode_branch(sample.branches, i).flags).type);
    /* The shortcut by which records are sorted must agree with the whole decoder. */
    struct cursor time = record_word(record, sample_layout(attr).time);
    uint64_t stated = cursor_u64(&time);
    REQUIRE(record->type != RECORD_SAMPLE || (stated < FIRST_MADE_UP_TIME ? stated : 0) == sample.time);
}

static void try_other_records(struct record record)
{
    struct mmap_record mmap;
    struct comm_record comm;
    struct task_record task;
    struct ksymbol_record ksymbol;
    struct build_id_record entry;
    struct deferred_record deferred;
    if (decode_mmap(record, &mmap)) {
        touch(mmap.path.text, mmap.path.length);
        REQUIRE(mmap.build_id.size <= BUILD_ID_MAX);
    }
    if (decode_comm(record, &comm))
        touch(comm.name.text, comm.name.length);
    if (decode_ksymbol(record, &ksymbol))
        touch(ksymbol.name.text, ksymbol.name.length);
    if (decode_build_id(record, &entry)) {
        touch(entry.path.text, entry.path.length);
        REQUIRE(entry.build_id.size <= BUILD_ID_MAX);
    }
    if (decode_deferred(record, &deferred))
        touch_words(deferred.chain);
    decode_task(record, &task);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor bytes = cursor_over(data, size, false);
    struct attr attr;
    bytes.big_endian = cursor_u8(&bytes) & 1;
    uint8_t attr_size = cursor_u8(&bytes);
    if (!decode_attr(cursor_part(&bytes, attr_size), &attr))
        return 0;
    /* The body runs to the end of the input, whatever the header says, so that reading past it is caught. */
    struct record record = {.type = cursor_u32(&bytes)};
    record.misc = cursor_u16(&bytes);
    cursor_u16(&bytes);
    record.body = bytes;
    try_sample(&attr, &record);
    try_other_records(record);
    return 0;
}
