/* IBS registers. The input is a byte each for the byte order, the CPU's family and its model, then the
 * payload. */
#include "fuzz.h"

#include "decode/ibs.h"

static bool is_zero_or_power_of_two(uint64_t number)
{
    return !(number & (number - 1));
}

static void try_op(struct cursor raw, struct cpu_model cpu)
{
    struct ibs_op op;
    if (decode_ibs_op(raw, cpu, &op) != IBS_OK)
        return;
    REQUIRE(op.valid & IBS_VALID_MISS_LATENCY || !op.latency);
    REQUIRE(is_zero_or_power_of_two(op.page_size) && is_zero_or_power_of_two(op.access_size));
    struct memory_access access = decode_data_src(op.data_src, cpu.vendor);
    REQUIRE(!access.level || !access.missed_level);
    touch_string(access.level);
    touch_string(access.snoop);
}

static void try_fetch(struct cursor raw, struct cpu_model cpu)
{
    struct ibs_fetch fetch;
    if (decode_ibs_fetch(raw, cpu, &fetch) != IBS_OK)
        return;
    REQUIRE(is_zero_or_power_of_two(fetch.page_size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor bytes = cursor_over(data, size, false);
    struct cpu_model cpu = {.vendor = VENDOR_AMD};
    bytes.big_endian = cursor_u8(&bytes) & 1;
    cpu.family = cursor_u8(&bytes);
    cpu.model = cursor_u8(&bytes);
    try_op(bytes, cpu);
    try_fetch(bytes, cpu);
    return 0;
}
