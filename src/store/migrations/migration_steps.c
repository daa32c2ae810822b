#include "model/recording.h"
#include "store/migrations/migration.h"

static const char to_format_2[] =
    /* The made-up times of `perf record --off-cpu`. */
    "UPDATE _samples SET time = NULL WHERE id IN (SELECT s.id FROM _recordings r JOIN _samples s "
    "ON s.id BETWEEN r.base AND r.base + 0xffffffff WHERE r.last_time >> 32 = -1 AND s.time >> 32 = -1);"
    "UPDATE _recordings SET (first_time, last_time) = (SELECT min(time), max(time) FROM _samples "
    "WHERE id BETWEEN base AND base + 0xffffffff) WHERE last_time >> 32 = -1;"
    "UPDATE _events SET period_unit = 'nanoseconds' WHERE mechanism = 'software' AND name GLOB "
    "'offcpu-time*';"
    "INSERT INTO _waits SELECT s.id, s.period, NULL FROM _events e CROSS JOIN _samples s "
    "ON s.id BETWEEN e.id >> 32 << 32 AND e.id | 0xffffffff "
    "CROSS JOIN _contexts c ON c.id = (e.id >> 32 << 32) + s.context_id "
    "WHERE c.event_id = e.id & 0xffffffff AND e.mechanism = 'software' AND e.name GLOB 'offcpu-time*' "
    "AND s.period > 0;"
    "UPDATE _events SET waits = samples WHERE mechanism = 'software' AND name GLOB 'offcpu-time*';"
    /* On AMD, REM_CCE1 with no hops is a cache of the same node. */
    "UPDATE _accesses SET remote = 0 WHERE remote AND data_src >> 15 & 1 AND NOT data_src >> 43 & 7 AND "
    "(SELECT cpuid GLOB 'AuthenticAMD*' FROM _recordings r WHERE r.id = (_accesses.id >> 32) + 1)";

static const char to_format_3[] =
    /* Fields that were named after a marker, and those in code that goes by two unrelated names. */
    "CREATE TEMP TABLE wrong_targets AS "
    "SELECT t.id FROM _targets t JOIN _names n ON n.id = (t.id >> 32 << 32) + t.member_id "
    "JOIN _leaves l ON l.type_id = (t.id >> 32 << 32) + t.type_id "
    "WHERE l.size = 0 AND instr(n.name, l.path) AND EXISTS (SELECT 1 FROM _leaves later "
    "WHERE later.type_id = l.type_id AND later.size AND later.offset BETWEEN l.offset AND t.offset) "
    "UNION SELECT t.id FROM _targets t CROSS JOIN _sources s ON s.id = t.id CROSS JOIN _code c ON c.id = "
    "t.id "
    "CROSS JOIN _aliases a ON a.binary_id = (t.id >> 32 << 32) + c.binary_id AND a.symbol_id = s.symbol_id "
    "CROSS JOIN _names n ON n.id = (t.id >> 32 << 32) + s.symbol_id WHERE t.member_id "
    "AND NOT instr(a.alias, ltrim(n.name, '_')) AND NOT instr(n.name, ltrim(a.alias, '_')) AND a.alias NOT "
    "GLOB '__*';"
    "UPDATE _binaries SET field_problem = NULL WHERE id IN "
    "(SELECT (c.id >> 32 << 32) + c.binary_id FROM temp.wrong_targets w JOIN _code c ON c.id = w.id);"
    "DELETE FROM _block_types WHERE (id >> 32, type_id) IN "
    "(SELECT t.id >> 32, t.type_id FROM temp.wrong_targets w JOIN _targets t ON t.id = w.id);"
    "DELETE FROM _targets WHERE id IN temp.wrong_targets; DROP TABLE temp.wrong_targets;"
    /* Fortran's arrays, whose indexes were those of C. */
    "CREATE TEMP TABLE fortran AS SELECT DISTINCT (c.id >> 32 << 32) + c.binary_id FROM _sources s "
    "CROSS JOIN _code c ON c.id = s.id WHERE (s.id >> 32 << 32) + s.file_id IN "
    "(SELECT id FROM _names WHERE name GLOB '*.[fF]' OR name GLOB '*.[fF][0-9][0-9]');"
    "UPDATE _variables SET type_id = NULL, data_type_id = NULL, stride = NULL "
    "WHERE (name GLOB '__*_MOD_*' OR name GLOB '*.[0-9]*' AND binary_id IN temp.fortran) AND EXISTS ("
    "WITH RECURSIVE inside (id) AS (SELECT _variables.type_id UNION SELECT f.inner_type_id FROM inside "
    "JOIN _fields f ON f.type_id = (_variables.binary_id >> 32 << 32) + inside.id) SELECT 1 FROM inside "
    "JOIN _fields f ON f.type_id = (_variables.binary_id >> 32 << 32) + inside.id WHERE f.stride);"
    "DROP TABLE temp.fortran;"
    /* The lines of LLVM's JIT, which were those of 64 bytes earlier. */
    "UPDATE _sources SET file_id = NULL, line = NULL, outer_file_id = NULL, outer_line = NULL "
    "WHERE EXISTS (SELECT 1 FROM _binaries WHERE dso GLOB '*llvm-IR-jit-*.dump') AND id IN (SELECT c.id FROM "
    "_binaries b "
    "JOIN _code c ON c.id BETWEEN b.id >> 32 << 32 AND b.id | 0xffffffff AND c.binary_id = b.id & 0xffffffff "
    "WHERE b.dso GLOB '*llvm-IR-jit-*.dump');"
    /* The logs of `perfdb track`, which were counted as missing binaries. */
    "UPDATE _diagnostics SET count = count - (SELECT count(problem) FROM _binaries b "
    "WHERE b.id >> 32 = _diagnostics.id >> 32 AND b.dso GLOB '*.allocations') WHERE code = 'binary_missing';"
    "DELETE FROM _diagnostics WHERE code = 'binary_missing' AND count <= 0;"
    "UPDATE _binaries SET problem = NULL WHERE dso GLOB '*.allocations';"
    /* `symbolize` may infer accesses for these. Beside another event, one may only have counted in its group.
     */
    "UPDATE _events SET time_samples = (SELECT nullif(count(*), 0) FROM _samples s CROSS JOIN _contexts c "
    "ON c.id = (s.id >> 32 << 32) + s.context_id WHERE s.id BETWEEN _events.id >> 32 << 32 AND _events.id | "
    "0xffffffff "
    "AND c.mode = 'user' AND s.access_id IS NULL) "
    "WHERE period_unit IN ('nanoseconds', 'cycles') AND mechanism IN ('software', 'counter', 'pebs') "
    "AND name NOT GLOB 'offcpu-time*' AND samples = (SELECT samples FROM _recordings r WHERE r.id = "
    "(_events.id >> 32) + 1);"
    /* Waits of a recording of some CPUs, which took in the work on the others. */
    "CREATE TEMP TABLE of_some_cpus AS SELECT r.id - 1 AS number FROM _recordings r "
    "WHERE (r.cmdline GLOB '* -C*' OR r.cmdline GLOB '* --cpu*') AND (SELECT count(DISTINCT cpu) FROM "
    "_switches "
    "WHERE id BETWEEN r.base AND r.base + 0xffffffff) BETWEEN 1 AND r.nr_cpus - 1;"
    "DELETE FROM _waits WHERE preempted NOT NULL AND id >> 32 IN temp.of_some_cpus;"
    "UPDATE _events SET waits = NULL WHERE name NOT GLOB 'offcpu-time*' AND id >> 32 IN temp.of_some_cpus;"
    "DROP TABLE temp.of_some_cpus";

struct migration_step migration_step(int version)
{
    static const struct migration_step steps[] = {
        [1] = {.views =
                   "recordings diagnostics events processes mappings binaries _code_rows _source_rows "
                   "_location_rows _sample_rows samples mem_samples ibs_op_samples ibs_fetch_samples stacks "
                   "stack_frames sample_frames branches branch_edges"},
        [2] = {"_access_rows _kind_rows _typed_uses alloc_sites allocations labels switches trace_samples "
               "type_fields",
               to_format_2, UINT64_MAX},
        [3] = {"_member_rows inferred_accesses", to_format_3, TABLE_BIT(TABLE_SOURCES)}};
    return steps[version];
}
