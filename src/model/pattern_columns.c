/* The columns of `mem_samples` that tell how an access's loop walks through memory, and where that memory is.
 */
#include "model/data.h"
#include "model/declaring.h"

#define BY_PATTERN(function)                                                                                 \
    COMPUTED(function, DATA_FIELDS, DATA_TABLES),                                                            \
        .advice = "It takes the binaries, and exact or inferred accesses."
#define PATTERN_SQL(column)                                                                                  \
    "iif(blamed, (SELECT " column " FROM _accesses WHERE id = base + access_id), "                           \
    "(SELECT " column " FROM _targets WHERE id = base + access_code AND is_exact))"

static void patterns(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    static const char *const names[] = {NULL,      "fixed",   "spinning",  "sequential",
                                        "strided", "chasing", "scattered", "strided"};
    uint64_t words[LENGTH(names)];
    {
        HOLD_LOCK(&tables->texts->lock);
        for (size_t i = 0; i < LENGTH(names); i++)
            words[i] = text_word(tables->texts, names[i]);
    }
    batch_each (row, batch) {
        uint32_t kind = pattern_of_touch(tables, touch_of(batch, row))->kind;
        values[row] = words[kind < LENGTH(names) ? kind : 0];
    }
}

static void steps(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = pattern_of_touch(tables, touch_of(batch, row))->step ?: UNKNOWN;
}

static void loop_offsets(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch) {
        struct touch touch = touch_of(batch, row);
        const struct pattern_row *pattern = pattern_of_touch(tables, touch);
        values[row] = known_if(
            pattern->length, vec_at(&tables->code, code_of_access(tables, touch.access, touch.code))->offset -
                                 pattern->before);
    }
}

static void data_nodes(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch) {
        const struct access_row *access = vec_at(&tables->accesses, batch->fields[FIELD(access)][row]);
        uint64_t node = vec_at(&tables->contexts, batch->fields[FIELD(context)][row])->cpu_node;
        bool has_one_other = tables->recording->nr_nodes == 2 && node <= 1;
        bool tells =
            same_text(access->level, "RAM") && (!access->remote || (access->remote == 1 && has_one_other));
        values[row] = known_if(tells, node ^ access->remote);
    }
}

static const struct column_info of_patterns[] = {
    {TEXT_COLUMN("access_pattern", "how the instruction's address changes in its innermost loop; see "
                                   "[diagnose.md](diagnose.md#patterns)"),
     BY_PATTERN(patterns), .aliases = "pattern",
     .choices = "fixed spinning sequential strided chasing scattered",
     .sql = "CASE " PATTERN_SQL(
         "pattern") " WHEN 1 THEN 'fixed' WHEN 2 THEN 'spinning' WHEN 3 THEN 'sequential' WHEN 4 THEN "
                    "'strided' WHEN 5 THEN 'chasing' WHEN 6 THEN 'scattered' WHEN 7 THEN 'strided' END"},
    {INTEGER_COLUMN("access_step", "bytes", "by which it moves in each turn"), BY_PATTERN(steps),
     .aliases = "step", .sql = PATTERN_SQL("step")},
    {INTEGER_COLUMN("loop_offset", NULL, "the `dso_offset` of that loop's first instruction"),
     BY_PATTERN(loop_offsets), .style = STYLE_OFFSET, .aliases = "loop", .needs = "symbol",
     .sql = "(SELECT offset FROM _code WHERE id = base + access_code) - " PATTERN_SQL(
         "iif(loop_length, ifnull(loop_before, 0), NULL)")},
    {INTEGER_COLUMN("data_node", NULL,
                    "the NUMA node of the data's page: known where RAM served it, and that was the CPU's own "
                    "or the only other"),
     COMPUTED(data_nodes, NEEDS(access) | NEEDS(context),
              TABLE_BIT(TABLE_ACCESSES) | TABLE_BIT(TABLE_CONTEXTS)),
     .sql = "(SELECT CASE WHEN a.remote = 0 THEN c.cpu_node WHEN a.remote = 1 AND c.cpu_node IN (0, 1) AND "
            "(SELECT nr_nodes FROM _recordings WHERE id = recording_id) = 2 THEN 1 - c.cpu_node END "
            "FROM _accesses a JOIN _contexts c ON c.id = base + context_id WHERE a.id = base + access_id AND "
            "a.level = 'RAM')"},
};

const struct column_list pattern_columns = COLUMN_LIST(of_patterns);
