/*
 * Feature sections, and what is concluded from them. The input is a byte for the byte order, then sections:
 * each a byte for its number, two for its size, and its content.
 */
#include "fuzz.h"

#include "decode/event_kind.h"

static void use(const struct features *features)
{
    touch_string(features->hostname);
    touch_string(features->cmdline);
    touch_string(features_pmu_name(features, TYPE_RAW));
    features_capability(features, "cpu", "branches");
    features_node_of_cpu(features, 1);
    REQUIRE(!(features->cache_line_size & (features->cache_line_size - 1)));
    vec_each (entry, &features->build_ids)
        touch(entry->path.text, entry->path.length);
    vec_each (event, &features->events) {
        struct event_kind kind = classify_event(&event->attr, features);
        AUTO_FREE char *name = default_event_name(&event->attr, features);
        REQUIRE(name && mechanism_name(kind.mechanism));
        touch_string(event->name);
        touch_string(kind.pmu);
        touch_string(kind.period_unit);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor bytes = cursor_over(data, size, false);
    bool big_endian = cursor_u8(&bytes) & 1;
    struct features features = {0};
    while (cursor_left(&bytes)) {
        uint8_t feature = cursor_u8(&bytes);
        size_t length = cursor_u16(&bytes);
        length = MIN(length, cursor_left(&bytes));
        /* A copy that is freed at once shows both a read past the end and a pointer that was kept. */
        AUTO_FREE void *section = xmemdup(cursor_take(&bytes, length), length);
        decode_feature(&features, feature, cursor_over(section, length, big_endian));
    }
    use(&features);
    features_free(&features);
    return 0;
}
