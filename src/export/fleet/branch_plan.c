/* The plan of branches: unpacks the lists in _branch_stacks. */
#include "export/fleet/plan.h"

enum { COLUMN_SAMPLE_ID, COLUMN_HW_INDEX, COLUMN_ENTRIES, COLUMN_COUNTERS };
enum { FIELD_SAMPLE_ID, FIELD_HW_INDEX, FIELD_POSITION, FIELD_EDGE_ID, FIELD_CYCLES, FIELD_COUNTERS };
enum { CYCLE_BITS = 16 };

static void start(struct view_scan *scan)
{
    static const char *const names[] = {"position", "edge_id", "cycles", "counters"};
    for (size_t i = 0; i < LENGTH(names); i++)
        batch_add_field(&scan->batch, names[i], false, false);
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Reads the integer that follows the "[" or "," at `*list`. Returns false, and stays, if none does. */
static inline bool next_integer(const char **list, int64_t *value)
{
    const char *at = *list;
    if (*at != '[' && *at != ',')
        return false;
    bool negative = *++at == '-';
    at += negative;
    if (!is_digit(*at))
        return false;
    uint64_t magnitude = 0;
    for (; is_digit(*at); at++)
        magnitude = magnitude * 10 + (uint64_t)(*at - '0');
    *value = (int64_t)(negative ? -magnitude : magnitude);
    *list = at;
    return true;
}

static const char *list_in(const struct view_scan *scan, int column)
{
    const char *list = select_text(&scan->rows, column);
    return list ? list : "[]";
}

static void add_rows(struct view_scan *scan)
{
    int64_t sample_id = select_integer(&scan->rows, COLUMN_SAMPLE_ID);
    bool has_index = !select_is_null(&scan->rows, COLUMN_HW_INDEX);
    int64_t hw_index = select_integer(&scan->rows, COLUMN_HW_INDEX);
    const char *entries = list_in(scan, COLUMN_ENTRIES);
    const char *counters = list_in(scan, COLUMN_COUNTERS);
    struct field *fields = scan->batch.fields.items;
    for (int64_t position = 0, entry; next_integer(&entries, &entry); position++) {
        int64_t counter = 0;
        bool has_counter = next_integer(&counters, &counter);
        if (!entry)
            continue;
        size_t row = batch_add_rows(&scan->batch, 1);
        int64_t cycles = entry & ((1 << CYCLE_BITS) - 1);
        field_set_integer(&fields[FIELD_SAMPLE_ID], row, sample_id, true);
        field_set_integer(&fields[FIELD_HW_INDEX], row, hw_index, has_index);
        field_set_integer(&fields[FIELD_POSITION], row, position, true);
        field_set_integer(&fields[FIELD_EDGE_ID], row, entry >> CYCLE_BITS, true);
        field_set_integer(&fields[FIELD_CYCLES], row, cycles, cycles != 0);
        field_set_integer(&fields[FIELD_COUNTERS], row, counter, has_counter);
    }
    if (strcmp(entries, "]") != 0 && strcmp(entries, "[]") != 0)
        fail_as_damaged(&scan->rows, "a branch stack is malformed");
}

#define END(end)                                                                                             \
    end "_l.ip AS " end "_ip, " end "_b.dso AS " end "_dso, " end "_n.name AS " end "_symbol, "              \
        "CASE WHEN " end "_c.binary_id THEN " end "_c.offset END AS " end "_offset"
#define JOIN_END(end)                                                                                        \
    " LEFT JOIN _locations " end "_l ON " end "_l.id = :base + e." end "_id"                                 \
    " LEFT JOIN _code " end "_c ON " end "_c.id = :base + " end "_l.code_id"                                 \
    " LEFT JOIN _binaries " end "_b ON " end "_b.id = :base + " end "_c.binary_id"                           \
    " LEFT JOIN _sources " end "_o ON " end "_o.id = " end "_c.id"                                           \
    " LEFT JOIN _names " end "_n ON " end "_n.id = :base + " end "_o.symbol_id"

static const struct lookup_plan by_edge = {
    "edge_id",
    "SELECT :base + event_id AS event_id, mispredicted, type, speculation, in_transaction, aborted, " END(
        "from") ", " END("to") " FROM _edges e" JOIN_END("from") JOIN_END("to") " WHERE e.id = :base + :key"};

static const struct lookup_plan *const lookups[] = {&by_edge, NULL};
static const struct expander expander = {start, add_rows, NULL};

const struct view_plan branches_plan = {
    .sql = "SELECT id AS sample_id, hw_index, entries AS _entries, counters AS _counters "
           "FROM _branch_stacks WHERE id " IN_BASE,
    .expander = &expander,
    .lookups = lookups,
};
