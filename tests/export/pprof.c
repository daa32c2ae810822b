/* The outline of the pprof export. scripts/check-exports reads all of it with pprof itself. */
#include "export/scenes.h"
#include "export/viewers/protobuf.h"

enum { SAMPLE_TYPE = 1, SAMPLE = 2, SAMPLE_VALUES = 2, WIRE_BYTES = 2 };

static uint64_t take_varint(struct span *bytes)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        if (!bytes->length || shift > 63)
            ck_abort_msg("a varint does not end");
        uint8_t byte = (uint8_t)*bytes->text++;
        bytes->length--;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

/* Steps to the next field of that number which holds bytes. */
static bool take_field(struct span *message, unsigned wanted, struct span *field)
{
    while (message->length) {
        uint64_t tag = take_varint(message);
        uint64_t number = take_varint(message);
        if (tag % 8 != WIRE_BYTES)
            continue;
        ck_assert_uint_le(number, message->length);
        *field = (struct span){message->text, number};
        *message = (struct span){message->text + number, message->length - number};
        if (tag / 8 == wanted)
            return true;
    }
    return false;
}

/* The sum of each value over all samples, as sql() would join them. */
static const char *value_sums(void)
{
    must(shell("gzip -d < out > profile.pb"));
    struct span profile;
    profile.text = read_file("profile.pb", &profile.length);
    uint64_t sums[4] = {0};
    for (struct span rest = profile, sample, values; take_field(&rest, SAMPLE, &sample);) {
        if (!take_field(&sample, SAMPLE_VALUES, &values))
            ck_abort_msg("a sample has no values");
        for (size_t i = 0; i < LENGTH(sums) && values.length; i++)
            sums[i] += take_varint(&values);
    }
    struct text text = {0};
    size_t count = 0;
    for (struct span type; count < LENGTH(sums) && take_field(&profile, SAMPLE_TYPE, &type); count++)
        text_format(&text, "%s%llu", count ? "|" : "", (unsigned long long)sums[count]);
    return keep(text_release(&text));
}

TEST(the_values_of_all_recordings_add_up)
{
    import_scene("pebs", 300);
    import_scene("maze", 2000);
    exported("pprof", "-r", "all");
    assert_text(value_sums(), sql("SELECT count(*), sum(period), sum(latency), sum(latency * period) "
                                  "FROM mem_samples WHERE op = 'load'"));
}

TEST(without_latencies_there_are_two_values)
{
    import(data_file("lbr.data"));
    exported("pprof");
    assert_text(value_sums(), sql("SELECT count(*), sum(period) FROM samples"));
    assert_exit(run_with((struct launch){.terminal = true}, ARGUMENTS("perfdb", "export", "pprof")), 2, "");
}

TEST(periods_of_two_units_are_never_added)
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("export", "pprof", "--weight", "samples", "-e", "mem-loads,mem-stores"), 2,
                "cannot be added");
}

TEST(a_varint_of_any_length_reads_back)
{
    struct random random = {7};
    for (unsigned i = 0; i < 640; i++) {
        uint64_t number = random_next(&random) >> i % 64;
        AUTO_TEXT message = {0};
        text_add_varint(&message, number);
        struct span bytes = {message.items, message.count};
        ck_assert_uint_eq(take_varint(&bytes), number);
        ck_assert_uint_eq(bytes.length, 0);
    }
}
