/* The join against a plain model, which keeps for each byte of each layer the block that holds it. */
#include "track/log_writer.h"
#include "track/tracking.h"

#define HEAP UINT64_C(0x7e0000000000)

enum { BYTES = 256, STEPS = 400, LAYERS = 3, CHILD = 20 };

struct owner {
    uint32_t site, start, size; /* no site: no block */
};

struct model {
    struct owner owners[LAYERS][BYTES];
};

static void drop_block(struct model *model, size_t layer, uint32_t byte)
{
    struct owner block = model->owners[layer][byte];
    memset(&model->owners[layer][block.start], 0, block.size * sizeof block);
}

/* A mapping loses only those bytes. Any other block that has one of them ends. */
static void clear(struct model *model, size_t layer, uint32_t start, uint32_t size)
{
    for (uint32_t byte = 0; !layer && byte < BYTES; byte++) {
        struct owner *owner = &model->owners[0][byte];
        uint32_t end = owner->start + owner->size;
        if (byte < start && end > start)
            owner->size = start - owner->start;
        else if (byte >= start + size && owner->site && owner->start < start + size)
            *owner = (struct owner){owner->site, start + size, end - start - size};
        else if (byte >= start && byte < start + size)
            *owner = (struct owner){0};
    }
    for (layer = MAX(layer, 1); layer < LAYERS; layer++)
        for (uint32_t byte = start; byte < start + size; byte++)
            drop_block(model, layer, byte);
}

static void change(struct model *model, struct random *random, struct logged *event)
{
    static const enum log_kind kinds[LAYERS][3] = {{LOG_MAP_BEGIN, LOG_MAP_CLEAR, LOG_MAP_CLEAR},
                                                   {LOG_HEAP_BEGIN, LOG_HEAP_END, LOG_HEAP_BEGIN},
                                                   {LOG_POOL_BEGIN, LOG_POOL_END, LOG_POOL_CLEAR}};
    size_t layer = (random_below(random, 9) + 3) / 4;
    uint32_t size = random_between(random, 1, 96U >> layer);
    uint32_t start = random_below(random, BYTES - size);
    event->kind = kinds[layer][random_below(random, 4) % 3];
    if (event->kind == LOG_HEAP_END || event->kind == LOG_POOL_END) {
        struct owner block = model->owners[layer][start];
        start = block.site ? block.start : start;
        size = block.size;
    }
    clear(model, layer, start, size);
    event->site = event->kind == kinds[layer][0] ? random_between(random, 1, 999) * 16 : 0;
    for (uint32_t byte = start; event->site && byte < start + size; byte++)
        model->owners[layer][byte] = (struct owner){(uint32_t)event->site, start, size};
    event->address = HEAP + start;
    event->size = size;
}

static void expect(const struct model *model, uint32_t byte, struct text *expected)
{
    size_t layer = LAYERS - 1;
    while (layer && !model->owners[layer][byte].site)
        layer--;
    struct owner owner = model->owners[layer][byte];
    text_add_item(expected, "\n",
                  owner.site ? formatted("app+%#x|%u|%u", owner.site, byte - owner.start, owner.size)
                             : "NULL|NULL|NULL");
}

/* Returns what each sample should get. Halfway, a child is forked, which keeps the blocks of that moment. */
static const char *generate(uint64_t seed, struct log_writer *log)
{
    struct random random = {seed};
    struct model *models = keep(xcalloc(2, sizeof *models));
    struct gen *g = open_tracked();
    struct text expected = {0};
    for (uint64_t step = 1; step <= STEPS; step++) {
        struct logged event = {.thread = random_below(&random, LOG_THREADS), .time = step * 10};
        change(models, &random, &event);
        log_add(log, event);
        if (step == STEPS / 2) {
            gen_fork(g, .pid = CHILD, .parent = TRACKED_PID, .time = event.time + 1);
            models[1] = models[0];
        }
        for (uint64_t delay = 2; delay < 5; delay++) {
            bool in_child = step > STEPS / 2 && random_percent(&random, 20);
            uint32_t byte = random_below(&random, BYTES);
            gen_sample(g, .pid = in_child ? CHILD : TRACKED_PID, .time = event.time + delay, .ip = CODE,
                       .addr = HEAP + byte, .latency = 9, .data_src = pebs_source(.from = FROM_RAM));
            expect(&models[in_child], byte, &expected);
        }
    }
    gen_close(g);
    log_save(log);
    return keep(text_release(&expected));
}

#define BLOCKS "SELECT alloc_site, alloc_offset, alloc_size FROM mem_samples ORDER BY time"

TEST_EACH(samples_get_the_blocks_of_the_model, 12)
{
    const char *expected = generate((uint64_t)_i, log_start());
    import("perf.data");
    assert_sql(BLOCKS, expected);
    assert_sql(
        "SELECT count(*) FROM mem_samples s LEFT JOIN allocations a USING (allocation_id) WHERE "
        "allocation_id "
        "AND (a.addr + alloc_offset = s.addr AND a.process_id = s.process_id AND a.alloc_site = s.alloc_site "
        "AND time BETWEEN start_time AND ifnull(end_time, time)) IS NOT 1",
        "0");
}

/* Each sample has its right block or none, and the damage is told. */
static void assert_no_wrong_site(const char *expected)
{
    import("--force");
    const char *actual = sql(BLOCKS);
    while (*expected) {
        size_t length = strcspn(expected, "\n");
        size_t actual_length = strcspn(actual, "\n");
        ck_assert(starts_with(actual, "NULL|NULL|NULL") ||
                  (length == actual_length && !memcmp(actual, expected, length)));
        expected += length + (expected[length] != 0);
        actual += actual_length + (actual[actual_length] != 0);
    }
    assert_text(log_problems(), "allocations_damaged");
}

TEST_EACH(a_flipped_bit_gives_no_wrong_site, 7)
{
    /* The log's magic and length, the four words of a chunk's header, and its records. */
    static const size_t places[][2] = {{0, 0}, {0, 1}, {2, 0}, {2, 1}, {2, 2}, {2, 3}, {1, 0}};
    static const unsigned bits[] = {4, 8, 10, 17, 18, 44};
    struct log_writer *log = log_start();
    const char *expected = generate(1, log);
    for (size_t i = 0; i < LENGTH(bits); i++) {
        uint64_t *word = &log->words[places[_i][0]][_i < 6 ? places[_i][1] : 50 + 97 * i];
        *word ^= UINT64_C(1) << bits[i];
        log_save(log);
        *word ^= UINT64_C(1) << bits[i];
        assert_no_wrong_site(expected);
    }
}

TEST(a_cut_log_gives_no_wrong_site_and_keeps_what_came_before)
{
    static const size_t sizes[] = {
        8, 20, LOG_HEADER_SIZE, LOG_HEADER_SIZE + 999, 3 * LOG_HEADER_SIZE + 8, 3 * LOG_HEADER_SIZE + 3001};
    struct log_writer *log = log_start();
    const char *expected = generate(2, log);
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        write_file("7" LOG_SUFFIX, log, sizes[i]);
        assert_no_wrong_site(expected);
    }
    assert_sql("SELECT count(alloc_site) > 100 FROM mem_samples", "1");
}

TEST_EACH(sharing_names_the_sites_of_two_blocks_in_a_line, 2)
{
    struct log_writer *log = log_start();
    log_add(log, (struct logged){LOG_HEAP_BEGIN, 0, 10, HEAP, 24, 0x100});
    log_add(log, (struct logged){LOG_HEAP_BEGIN, 1, 11, HEAP + 32, 24, _i ? 0x100 : 0x200});
    log_save(log);
    struct gen *g = open_tracked();
    for (uint32_t i = 0; i < 200; i++)
        gen_sample(g, .event = i / 2 % 2, .pid = TRACKED_PID, .tid = TRACKED_PID + (int32_t)(i % 2),
                   .cpu = i % 2, .ip = CODE, .addr = HEAP + i % 2 * 32, .latency = 200,
                   .data_src = pebs_source(.from = FROM_L3_HITM, .store = i / 2 % 2));
    gen_close(g);
    import("perf.data");
    const char *rows = must(perfdb("sharing", "--format", "json"));
    assert_contains(rows, "false_sharing");
    assert_contains(rows, _i ? "two blocks, both from app+0x100:"
                             : "two blocks, from app+0x100 and from app+0x200:");
}
