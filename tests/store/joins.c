/* SQL on the views must not be quadratic. SQLite's count of steps tells, and does not depend on the machine.
 */
#include "store/connection.h"
#include "support/harness.h"

enum { FEW = 200, CODE = 0x400000, DATA = 0x10000000, PAGE = 4096 };

static const struct {
    const char *query;
    int most_growth; /* at four times the input */
} joins[] = {
    {"SELECT count(s.time) FROM processes LEFT JOIN samples s USING (process_id)", 5},
    {"SELECT count(s.time) FROM stacks LEFT JOIN samples s USING (stack_id)", 5},
    {"SELECT count(s.time) FROM events LEFT JOIN samples s USING (event_id)", 5},
    {"SELECT count(s.time) FROM binaries LEFT JOIN samples s USING (binary_id)", 5},
    {"SELECT count(m.dso) FROM processes LEFT JOIN mappings m USING (process_id)", 5},
    {"SELECT count(b.dso) FROM samples JOIN binaries b USING (binary_id)", 5},
    {"SELECT count(*) FROM mem_samples s JOIN mappings m ON m.process_id = s.process_id AND "
     "addr >= m.start_addr AND addr < m.end_addr",
     5},
    {"SELECT count(*) FROM mem_samples WHERE addr - mapping_start_addr = 8", 5},
    {"SELECT count(ip) FROM sample_frames WHERE sample_id = 77", 1},
    {"SELECT count(f.ip) FROM samples JOIN stack_frames f USING (stack_id) WHERE sample_id = 77", 1},
};

/* Each sample has an event, a process, a binary and a stack of its own. */
static void import_many(const char *name, uint32_t count)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    for (uint32_t i = 0; i < count; i++)
        gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    for (uint32_t i = 0; i < count; i++) {
        int32_t pid = 100 + (int32_t)i;
        gen_mmap(g, .pid = pid, .start = CODE, .length = PAGE, .path = formatted("/generated/%u", i));
        gen_mmap(g, .pid = pid, .start = DATA, .length = PAGE, .path = "[heap]", .data = true);
        gen_sample(g, .event = i, .pid = pid, .ip = CODE, .addr = DATA + 8, .latency = 50,
                   .data_src = pebs_source(.from = FROM_L3), .chain = LIST(CONTEXT_USER, CODE, CODE + 9));
    }
    gen_close(g);
    import("-d", name, "perf.data");
}

static int steps_of(const char *path, const char *query)
{
    static const struct monitor no_monitor;
    AUTO_DATABASE *database = NULL;
    ck_assert_ptr_null(database_open(path, &no_monitor, &database));
    struct select rows = select_rows(database, "%s", query);
    ck_assert(select_next(&rows) && select_integer(&rows, 0) > 0);
    int steps = sqlite3_stmt_status(rows.statement, SQLITE_STMTSTATUS_VM_STEP, 0);
    ck_assert_ptr_null(select_end(&rows));
    return steps;
}

TEST(joins_of_views_are_linear_and_one_stack_is_a_look_up)
{
    import_many("few.db", FEW);
    import_many("many.db", 4 * FEW);
    for (size_t i = 0; i < LENGTH(joins); i++) {
        int few = steps_of("few.db", joins[i].query);
        int many = steps_of("many.db", joins[i].query);
        ck_assert_msg(many <= few * joins[i].most_growth, "%d steps, then %d: %s", few, many, joins[i].query);
    }
}
