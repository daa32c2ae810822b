#include "decode/attr.h"

enum { CLOCK_ID_MONOTONIC = 1 };

#include "base/memory.h"

static void decode_flags(uint64_t flags, bool big_endian, struct attr *attr)
{
    attr->inherit = bit_field(flags, 1, 1, big_endian);
    attr->excludes_kernel = bit_field(flags, 5, 1, big_endian);
    attr->records_switches = bit_field(flags, 26, 1, big_endian);
    attr->frequency = bit_field(flags, 10, 1, big_endian);
    attr->precise_ip = (uint8_t)bit_field(flags, 15, 2, big_endian);
    attr->sample_id_all = bit_field(flags, 18, 1, big_endian);
    attr->has_monotonic_clock = bit_field(flags, 25, 1, big_endian); /* so far: it names a clock */
    attr->write_backward = bit_field(flags, 27, 1, big_endian);
}

bool decode_attr(struct cursor bytes, struct attr *attr)
{
    *attr = (struct attr){.type = cursor_u32(&bytes)};
    attr->size = cursor_u32(&bytes);
    if (!attr->size)
        attr->size = ATTR_MIN_SIZE;
    if (attr->size < ATTR_MIN_SIZE || cursor_left(&bytes) < ATTR_MIN_SIZE - 8)
        return false;
    struct cursor rest = cursor_part(&bytes, MIN(attr->size - 8, cursor_left(&bytes)));
    attr->config = cursor_u64(&rest);
    attr->period = cursor_u64(&rest);
    attr->sample_type = cursor_u64(&rest);
    attr->read_format = cursor_u64(&rest);
    decode_flags(cursor_u64(&rest), rest.big_endian, attr);
    cursor_take(&rest, 8); /* wake-up, breakpoint type */
    attr->config1 = cursor_u64(&rest);
    cursor_take(&rest, 8); /* config2 */
    attr->branch_sample_type = cursor_u64(&rest);
    attr->user_registers = cursor_u64(&rest);
    cursor_take(&rest, 4); /* stack size */
    attr->has_monotonic_clock &= cursor_u32(&rest) == CLOCK_ID_MONOTONIC;
    attr->interrupt_registers = cursor_u64(&rest);
    cursor_take(&rest, 4); /* AUX watermark */
    attr->max_stack = cursor_u16(&rest);
    return true;
}

bool attr_has_unknown_fields(const struct attr *attr)
{
    return attr->sample_type > SAMPLE_KNOWN_FIELDS ||
           (attr->sample_type & SAMPLE_READ && attr->read_format > READ_KNOWN_FORMATS) ||
           (attr->sample_type & SAMPLE_BRANCH_STACK && attr->branch_sample_type > BRANCH_KNOWN_TYPES);
}
