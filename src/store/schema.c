#include "store/schema.h"

#include "base/text.h"

/* Each table's list of columns is written while ROW_STRUCT names the struct that holds its rows. A column
 * that a later format brings goes at the end of its table.
 */
#define MEMBER_OF_ROW(member) (((struct ROW_STRUCT *)0)->member)
#define COLUMN_OF(name, member, type, flags)                                                                 \
    {                                                                                                        \
        name, offsetof(struct ROW_STRUCT, member), sizeof(__typeof__(MEMBER_OF_ROW(member))), type, flags    \
    }
#define RENAMED(name, member, flags)                                                                         \
    COLUMN_OF(name, member, _Generic(MEMBER_OF_ROW(member), const char * : CELL_TEXT, default : CELL_INTEGER), flags)
#define COLUMN(member, flags) RENAMED(#member, member, flags)

#define OF_PATTERN(name, member) RENAMED(name, pattern.member, ZERO_IS_NULL | SINCE_3)
#define PATTERN_COLUMNS                                                                                      \
    OF_PATTERN("pattern", kind), OF_PATTERN("step", step), OF_PATTERN("reach", reach),                       \
        OF_PATTERN("loop_before", before), OF_PATTERN("loop_after", after),                                  \
        OF_PATTERN("loop_length", length), OF_PATTERN("turns_left", turns_left)

#define ROW_STRUCT recording_row
static const struct stored_column recordings[] = {COLUMN(base, 0),
                                                  COLUMN(name, 0),
                                                  COLUMN(path, 0),
                                                  COLUMN(digest, 0),
                                                  COLUMN(size, ZERO_IS_NULL),
                                                  COLUMN(recorded_at, 0),
                                                  COLUMN(hostname, 0),
                                                  COLUMN(os_release, 0),
                                                  COLUMN(perf_version, 0),
                                                  COLUMN(arch, 0),
                                                  COLUMN(cpu_desc, 0),
                                                  COLUMN(cpuid, 0),
                                                  COLUMN(nr_cpus, ZERO_IS_NULL),
                                                  COLUMN(cmdline, 0),
                                                  COLUMN(cache_line_size, ZERO_IS_NULL),
                                                  COLUMN(line_mask, 0),
                                                  COLUMN(first_time, 0),
                                                  COLUMN(last_time, 0),
                                                  COLUMN(wall_clock_offset, 0),
                                                  COLUMN(samples, 0),
                                                  COLUMN(complete, 0),
                                                  COLUMN(import_order, 0),
                                                  COLUMN(elf_machine, ZERO_IS_NULL | SINCE_2),
                                                  COLUMN(has_inferred, ZERO_IS_NULL | SINCE_3),
                                                  COLUMN(l1_size, ZERO_IS_NULL | SINCE_3),
                                                  COLUMN(l2_size, ZERO_IS_NULL | SINCE_3),
                                                  COLUMN(l3_size, ZERO_IS_NULL | SINCE_3),
                                                  COLUMN(nr_nodes, ZERO_IS_NULL | SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT diagnostic_row
static const struct stored_column diagnostics[] = {COLUMN(code, 0), COLUMN(count, 0), COLUMN(message, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT event_row
static const struct stored_column events[] = {COLUMN(name, 0),
                                              COLUMN(pmu, 0),
                                              COLUMN(mechanism, 0),
                                              COLUMN(period_unit, 0),
                                              COLUMN(precise_ip, 0),
                                              COLUMN(precise_distribution, 0),
                                              COLUMN(ldlat, ZERO_IS_NULL),
                                              COLUMN(l3_miss_only, 0),
                                              COLUMN(branch_mode, 0),
                                              COLUMN(samples, 0),
                                              COLUMN(period_sum, 0),
                                              COLUMN(lost, 0),
                                              COLUMN(call_graph, 0),
                                              COLUMN(auxiliary, 0),
                                              COLUMN(mem_samples, 0),
                                              COLUMN(latency_samples, 0),
                                              COLUMN(ibs_samples, 0),
                                              COLUMN(branches, 0),
                                              COLUMN(all_branches, 0),
                                              COLUMN(address_samples, 0),
                                              COLUMN(fetchlat, ZERO_IS_NULL | SINCE_2),
                                              COLUMN(streaming_stores_only, SINCE_2),
                                              COLUMN(waits, ZERO_IS_NULL | SINCE_2),
                                              COLUMN(time_samples, ZERO_IS_NULL | SINCE_3),
                                              COLUMN(inferred_samples, ZERO_IS_NULL | SINCE_3),
                                              COLUMN(inferred_addresses, ZERO_IS_NULL | SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT process_row
static const struct stored_column processes[] = {COLUMN(pid, 0),
                                                 COLUMN(comm, 0),
                                                 COLUMN(start_time, ZERO_IS_NULL),
                                                 COLUMN(end_time, ZERO_IS_NULL),
                                                 RENAMED("parent_id", parent, ZERO_IS_NULL),
                                                 RENAMED("last_mapping_id", last_mapping, ZERO_IS_NULL)};
#undef ROW_STRUCT

#define ROW_STRUCT mapping_row
static const struct stored_column mappings[] = {RENAMED("process_id", process, ZERO_IS_NULL),
                                                COLUMN(start_addr, 0),
                                                COLUMN(end_addr, 0),
                                                COLUMN(file_offset, 0),
                                                COLUMN(dso, 0),
                                                COLUMN(start_time, ZERO_IS_NULL)};
#undef ROW_STRUCT

#define ROW_STRUCT unmapping_row
static const struct stored_column unmappings[] = {
    RENAMED("process_id", process, 0), RENAMED("last_mapping_id", last_mapping, 0), COLUMN(time, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT binary_row
static const struct stored_column binaries[] = {COLUMN(dso, 0),
                                                COLUMN(short_name, 0),
                                                COLUMN_OF("path", path, CELL_RAW_TEXT, 0),
                                                COLUMN(kind, 0),
                                                COLUMN(build_id, 0),
                                                COLUMN(build_id_padded, 0),
                                                COLUMN(inode, 0),
                                                COLUMN(inode_generation, ZERO_IS_NULL),
                                                COLUMN(load_addr, ZERO_IS_NULL),
                                                COLUMN(load_size, ZERO_IS_NULL),
                                                COLUMN(reference_symbol, 0),
                                                COLUMN(code_offset, 0),
                                                COLUMN(samples, 0),
                                                COLUMN(symbols_from, 0),
                                                COLUMN(unverified, ZERO_IS_NULL),
                                                COLUMN(symbols_rank, ZERO_IS_NULL),
                                                COLUMN(problem, 0),
                                                COLUMN(too_deep, ZERO_IS_NULL),
                                                COLUMN(field_problem, SINCE_2),
                                                COLUMN(has_code, ZERO_IS_NULL | SINCE_2),
                                                COLUMN(pid, ZERO_IS_NULL | SINCE_2),
                                                COLUMN(parent_pid, ZERO_IS_NULL | SINCE_2),
                                                COLUMN(modified_at, ZERO_IS_NULL | SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT code_row
static const struct stored_column code[] = {RENAMED("binary_id", binary, ZERO_IS_NULL | PACKED),
                                            COLUMN(offset, PACKED), COLUMN(is_return, PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT location_row
static const struct stored_column locations[] = {COLUMN(ip, PACKED), RENAMED("code_id", code, PACKED),
                                                 COLUMN(origin, PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT frames_row
static const struct stored_column callers[] = {
    RENAMED("frame1", frames[0], ZERO_IS_NULL | PACKED), RENAMED("frame2", frames[1], ZERO_IS_NULL | PACKED),
    RENAMED("frame3", frames[2], ZERO_IS_NULL | PACKED), RENAMED("caller_id", caller, ZERO_IS_NULL | PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT frames_row
static const struct stored_column stacks[] = {
    RENAMED("location_id", frames[0], ZERO_IS_NULL | PACKED),
    RENAMED("frame2", frames[1], ZERO_IS_NULL | PACKED), RENAMED("frame3", frames[2], ZERO_IS_NULL | PACKED),
    RENAMED("caller_id", caller, ZERO_IS_NULL | PACKED), COLUMN(truncated, PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT context_row
static const struct stored_column contexts[] = {RENAMED("event_id", event, 0),
                                                RENAMED("process_id", process, ZERO_IS_NULL),
                                                COLUMN(pid, 0),
                                                COLUMN(tid, 0),
                                                COLUMN(comm, 0),
                                                COLUMN(cpu, 0),
                                                COLUMN(cpu_node, 0),
                                                COLUMN(mode, 0),
                                                COLUMN(exact_ip, 0),
                                                COLUMN(cgroup, SINCE_2)};
#undef ROW_STRUCT

#define ROW_STRUCT access_row
static const struct stored_column accesses[] = {COLUMN(level, 0),
                                                COLUMN(op, 0),
                                                COLUMN(data_src, 0),
                                                COLUMN(page_size, ZERO_IS_NULL),
                                                COLUMN(access_size, ZERO_IS_NULL),
                                                COLUMN(missed_level, 0),
                                                COLUMN(remote, 0),
                                                COLUMN(region, ZERO_IS_NULL),
                                                COLUMN(snoop, 0),
                                                COLUMN(tlb, 0),
                                                COLUMN(locked, 0),
                                                COLUMN(blocked_by_data, 0),
                                                COLUMN(blocked_by_address, 0),
                                                RENAMED("code_id", code, ZERO_IS_NULL | SINCE_3),
                                                COLUMN(distance, ZERO_IS_NULL | SINCE_3),
                                                COLUMN(is_written_back, ZERO_IS_NULL | SINCE_3),
                                                COLUMN(lead, ZERO_IS_NULL | SINCE_3),
                                                PATTERN_COLUMNS};
#undef ROW_STRUCT

#define ROW_STRUCT area_row
static const struct stored_column areas[] = {COLUMN(mapping, 0),
                                             RENAMED("binary_id", binary, ZERO_IS_NULL),
                                             COLUMN(code_addr, 0),
                                             COLUMN(code_offset, 0),
                                             COLUMN(shared_id, ZERO_IS_NULL),
                                             COLUMN(shared_addr, 0),
                                             COLUMN(bias, 0),
                                             COLUMN(start_addr, SINCE_2),
                                             COLUMN(end_addr, SINCE_2),
                                             COLUMN(file_offset, SINCE_2)};
#undef ROW_STRUCT

#define ROW_STRUCT sample_row
static const struct stored_column samples[] = {RENAMED("context_id", context, ZERO_IS_NULL | PACKED),
                                               COLUMN(time, PACKED),
                                               COLUMN(period, PACKED),
                                               RENAMED("code_id", code, ZERO_IS_NULL | PACKED),
                                               RENAMED("stack_id", stack, ZERO_IS_NULL | PACKED),
                                               RENAMED("interrupt_id", interrupt, ZERO_IS_NULL | PACKED),
                                               RENAMED("access_id", access, ZERO_IS_NULL | PACKED),
                                               COLUMN(latency, ZERO_IS_NULL | PACKED),
                                               RENAMED("area_id", area, ZERO_IS_NULL | PACKED),
                                               COLUMN(addr, ZERO_IS_NULL | PACKED),
                                               COLUMN(phys_addr, ZERO_IS_NULL | PACKED),
                                               COLUMN(latencies, ZERO_IS_NULL | PACKED),
                                               COLUMN(ibs_valid, PACKED),
                                               COLUMN(ibs_ctl, PACKED),
                                               COLUMN(ibs_data, PACKED),
                                               COLUMN(ibs_data2, PACKED),
                                               COLUMN(ibs_data3, PACKED),
                                               COLUMN(ibs_target, ZERO_IS_NULL | PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT fetch_row
static const struct stored_column fetches[] = {
    RENAMED("fetch_latency", latency, ZERO_IS_NULL | PACKED),
    COLUMN(completed, PACKED),
    COLUMN(ic_miss, PACKED),
    COLUMN(l2_miss, PACKED),
    COLUMN(l3_miss, PACKED),
    COLUMN(op_cache_miss, PACKED),
    COLUMN(l1_tlb_miss, PACKED),
    COLUMN(l2_tlb_miss, PACKED),
    RENAMED("itlb_refill_latency", refill_latency, ZERO_IS_NULL | PACKED),
    COLUMN(page_size, ZERO_IS_NULL),
    COLUMN(addr, ZERO_IS_NULL),
    COLUMN(phys_addr, ZERO_IS_NULL | PACKED),
    RENAMED("fetch_ctl", ctl, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT edge_row
static const struct stored_column edges[] = {RENAMED("event_id", event, 0),
                                             RENAMED("from_id", from, 0),
                                             RENAMED("to_id", to, 0),
                                             COLUMN(mispredicted, 0),
                                             COLUMN(type, 0),
                                             COLUMN(speculation, 0),
                                             COLUMN(in_transaction, 0),
                                             COLUMN(aborted, 0),
                                             COLUMN(count, 0),
                                             COLUMN(timed_count, 0),
                                             COLUMN(cycles_sum, ZERO_IS_NULL)};
#undef ROW_STRUCT

#define ROW_STRUCT stored_branch_stack
static const struct stored_column branch_stacks[] = {COLUMN(hw_index, 0),
                                                     COLUMN_OF("counters", counters, CELL_SPAN_TEXT, 0),
                                                     COLUMN_OF("entries", entries, CELL_SPAN_TEXT, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT name_row
static const struct stored_column names[] = {COLUMN(name, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT source_row
static const struct stored_column sources[] = {RENAMED("symbol_id", symbol, ZERO_IS_NULL | PACKED),
                                               COLUMN(dso_addr, PACKED),
                                               RENAMED("file_id", file, ZERO_IS_NULL | PACKED),
                                               COLUMN(line, ZERO_IS_NULL | PACKED),
                                               RENAMED("outer_file_id", outer_file, ZERO_IS_NULL | PACKED),
                                               COLUMN(outer_line, ZERO_IS_NULL | PACKED),
                                               COLUMN(symbol_offset, PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT inline_row
static const struct stored_column inlines[] = {COLUMN(level, 0), RENAMED("symbol_id", symbol, ZERO_IS_NULL),
                                               RENAMED("file_id", file, ZERO_IS_NULL),
                                               COLUMN(line, ZERO_IS_NULL)};
#undef ROW_STRUCT

#define ROW_STRUCT extent_row
static const struct stored_column variables[] = {COLUMN(start, 0),
                                                 COLUMN(size, 0),
                                                 COLUMN(name, 0),
                                                 RENAMED("type_id", type, ZERO_IS_NULL),
                                                 RENAMED("data_type_id", data_type, ZERO_IS_NULL | SINCE_2),
                                                 COLUMN(stride, ZERO_IS_NULL | SINCE_2)};
#undef ROW_STRUCT

#define ROW_STRUCT extent_row
static const struct stored_column fields[] = {COLUMN(start, 0),
                                              COLUMN(size, 0),
                                              COLUMN(stride, ZERO_IS_NULL),
                                              COLUMN(name, 0),
                                              RENAMED("inner_type_id", type, ZERO_IS_NULL),
                                              COLUMN(first_index, ZERO_IS_NULL | SINCE_3),
                                              COLUMN(is_column, ZERO_IS_NULL | SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT alias_row
static const struct stored_column aliases[] = {COLUMN(alias, 0), RENAMED("symbol_id", symbol, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT type_row
static const struct stored_column types[] = {COLUMN(name, 0),
                                             COLUMN(size, 0),
                                             COLUMN(shape, 0),
                                             COLUMN(identity, ZERO_IS_NULL | SINCE_3),
                                             COLUMN(source, SINCE_3),
                                             COLUMN(typedefs, SINCE_3),
                                             COLUMN(freedom, ZERO_IS_NULL | SINCE_3),
                                             COLUMN(front, SINCE_3),
                                             COLUMN(most_front, SINCE_3),
                                             COLUMN(alignment, SINCE_3),
                                             COLUMN(most_alignment, SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT member_row
static const struct stored_column members[] = {
    COLUMN(number, 0),    COLUMN(name, 0), COLUMN(role, 0),      COLUMN(is_bits, 0),
    COLUMN(first_bit, 0), COLUMN(bits, 0), COLUMN(alignment, 0), COLUMN(most_alignment, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT use_row
static const struct stored_column uses[] = {COLUMN(number, 0), RENAMED("type_id", type, 0), COLUMN(offset, 0),
                                            COLUMN(size, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT leaf_row
static const struct stored_column leaves[] = {COLUMN(number, 0),
                                              COLUMN(path, 0),
                                              COLUMN(type_name, 0),
                                              COLUMN(member, 0),
                                              COLUMN(offset, 0),
                                              COLUMN(size, 0),
                                              COLUMN(stride, ZERO_IS_NULL),
                                              COLUMN(count, ZERO_IS_NULL),
                                              COLUMN(element_size, ZERO_IS_NULL),
                                              COLUMN(element_offset, ZERO_IS_NULL),
                                              COLUMN(own_length, SINCE_3),
                                              COLUMN(is_bits, ZERO_IS_NULL | SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT target_row
static const struct stored_column targets[] = {RENAMED("type_id", type, ZERO_IS_NULL),
                                               RENAMED("member_id", member, ZERO_IS_NULL),
                                               COLUMN(offset, 0),
                                               COLUMN(size, ZERO_IS_NULL),
                                               RENAMED("region_id", region, ZERO_IS_NULL | SINCE_3),
                                               COLUMN(is_merged, ZERO_IS_NULL | SINCE_3),
                                               COLUMN(naming, ZERO_IS_NULL | SINCE_3),
                                               COLUMN(wrappers, ZERO_IS_NULL | SINCE_3),
                                               PATTERN_COLUMNS};
#undef ROW_STRUCT

#define ROW_STRUCT origin_row
static const struct stored_column origins[] = {RENAMED("stack_id", stack, 0), COLUMN(is_pool, 0),
                                               COLUMN(blocks, 0), COLUMN(bytes, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT block_kind_row
static const struct stored_column block_kinds[] = {RENAMED("origin_id", origin, 0), COLUMN(size, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT allocation_row
static const struct stored_column allocations[] = {RENAMED("process_id", process, 0),
                                                   RENAMED("kind_id", kind, 0),
                                                   COLUMN(tid, 0),
                                                   COLUMN(addr, 0),
                                                   COLUMN(start_time, 0),
                                                   COLUMN(end_time, ZERO_IS_NULL)};
#undef ROW_STRUCT

#define ROW_STRUCT block_use_row
static const struct stored_column block_uses[] = {RENAMED("allocation_id", allocation, ZERO_IS_NULL | PACKED),
                                                  RENAMED("kind_id", kind, ZERO_IS_NULL | PACKED),
                                                  COLUMN(offset, PACKED)};
#undef ROW_STRUCT

#define ROW_STRUCT name_row
static const struct stored_column sites[] = {COLUMN(name, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT block_type_row
static const struct stored_column block_types[] = {
    RENAMED("type_id", type, 0), COLUMN(is_array, 0), COLUMN(start, 0),
    RENAMED("rest_id", rest, ZERO_IS_NULL | SINCE_3), COLUMN(rest_start, ZERO_IS_NULL | SINCE_3)};
#undef ROW_STRUCT

#define ROW_STRUCT function_row
static const struct stored_column functions[] = {RENAMED("binary_id", binary, 0),
                                                 RENAMED("symbol_id", symbol, 0), COLUMN(address, 0),
                                                 COLUMN(offset, 0), COLUMN(machine, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT stored_code
static const struct stored_column function_code[] = {COLUMN_OF("data", data, CELL_SPAN_BYTES, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT label_row
static const struct stored_column labels[] = {COLUMN(key, 0), COLUMN(value, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT switch_row
static const struct stored_column switches[] = {
    COLUMN(time, 0),   COLUMN(cpu, 0),       COLUMN(pid, 0),       COLUMN(tid, 0),
    COLUMN(is_out, 0), COLUMN(preempted, 0), COLUMN(other_pid, 0), COLUMN(other_tid, 0)};
#undef ROW_STRUCT

/* Waits end in another order than they begin, so they cannot be packed as they come. */
#define ROW_STRUCT wait_row
static const struct stored_column waits[] = {COLUMN(off_cpu, ZERO_IS_NULL), COLUMN(preempted, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT payload_row
static const struct stored_column payloads[] = {COLUMN(fields, 0)};
#undef ROW_STRUCT

#define ROW_STRUCT stored_chunk
static const struct stored_column chunks[] = {COLUMN(min, 0), COLUMN(max, 0),
                                              COLUMN_OF("data", data, CELL_SPAN_BYTES, 0)};
#undef ROW_STRUCT

#define TABLE(table, row)                                                                                    \
    .name = "_" #table, .row_size = sizeof(struct row), .columns = (table), .column_count = LENGTH(table)

const struct stored_table *stored_table(enum table table)
{
    static const struct stored_table tables[TABLE_COUNT] = {
        [TABLE_RECORDINGS] = {TABLE(recordings, recording_row)},
        [TABLE_DIAGNOSTICS] = {TABLE(diagnostics, diagnostic_row)},
        [TABLE_EVENTS] = {TABLE(events, event_row)},
        [TABLE_PROCESSES] = {TABLE(processes, process_row)},
        [TABLE_MAPPINGS] = {TABLE(mappings, mapping_row)},
        [TABLE_UNMAPPINGS] = {TABLE(unmappings, unmapping_row), .owner = "mapping_id"},
        [TABLE_BINARIES] = {TABLE(binaries, binary_row)},
        [TABLE_CODE] = {TABLE(code, code_row)},
        [TABLE_LOCATIONS] = {TABLE(locations, location_row)},
        [TABLE_CALLERS] = {TABLE(callers, frames_row)},
        [TABLE_STACKS] = {TABLE(stacks, frames_row)},
        [TABLE_CONTEXTS] = {TABLE(contexts, context_row)},
        [TABLE_ACCESSES] = {TABLE(accesses, access_row)},
        [TABLE_AREAS] = {TABLE(areas, area_row)},
        [TABLE_SAMPLES] = {TABLE(samples, sample_row)},
        [TABLE_FETCHES] = {TABLE(fetches, fetch_row)},
        [TABLE_EDGES] = {TABLE(edges, edge_row)},
        [TABLE_BRANCH_STACKS] = {TABLE(branch_stacks, stored_branch_stack)},
        [TABLE_NAMES] = {TABLE(names, name_row)},
        [TABLE_SOURCES] = {TABLE(sources, source_row), .flags = PACKED_LATE},
        [TABLE_INLINES] = {TABLE(inlines, inline_row), .owner = "code_id"},
        [TABLE_VARIABLES] = {TABLE(variables, extent_row), .owner = "binary_id"},
        [TABLE_FIELDS] = {TABLE(fields, extent_row), .owner = "type_id"},
        [TABLE_ALIASES] = {TABLE(aliases, alias_row), .owner = "binary_id", .flags = SINCE_2},
        [TABLE_CHUNKS] = {TABLE(chunks, stored_chunk), .flags = SINCE_2},
        [TABLE_TYPES] = {TABLE(types, type_row), .flags = SINCE_2},
        [TABLE_LEAVES] = {TABLE(leaves, leaf_row), .owner = "type_id", .flags = SINCE_2},
        [TABLE_TARGETS] = {TABLE(targets, target_row), .flags = SINCE_2},
        [TABLE_ORIGINS] = {TABLE(origins, origin_row), .flags = SINCE_2},
        [TABLE_BLOCK_KINDS] = {TABLE(block_kinds, block_kind_row), .flags = SINCE_2},
        [TABLE_ALLOCATIONS] = {TABLE(allocations, allocation_row), .flags = SINCE_2},
        [TABLE_BLOCK_USES] = {TABLE(block_uses, block_use_row), .flags = SINCE_2},
        [TABLE_SITES] = {TABLE(sites, name_row), .flags = SINCE_2},
        [TABLE_BLOCK_TYPES] = {TABLE(block_types, block_type_row), .flags = SINCE_2},
        [TABLE_FUNCTIONS] = {TABLE(functions, function_row), .flags = SINCE_2},
        [TABLE_FUNCTION_CODE] = {TABLE(function_code, stored_code), .flags = SINCE_2},
        [TABLE_LABELS] = {TABLE(labels, label_row), .flags = SINCE_2},
        [TABLE_SWITCHES] = {TABLE(switches, switch_row), .flags = SINCE_2},
        [TABLE_WAITS] = {TABLE(waits, wait_row), .flags = SINCE_2},
        [TABLE_PAYLOADS] = {TABLE(payloads, payload_row), .flags = SINCE_2},
        [TABLE_MEMBERS] = {TABLE(members, member_row), .owner = "type_id", .flags = SINCE_3},
        [TABLE_USES] = {TABLE(uses, use_row), .owner = "region_id", .flags = SINCE_3},
    };
    return &tables[table];
}

static const char *declared_type(const struct stored_column *column)
{
    static const char *const by_cell[] = {[CELL_INTEGER] = "INTEGER",
                                          [CELL_TEXT] = "TEXT",
                                          [CELL_RAW_TEXT] = "BLOB",
                                          [CELL_SPAN_TEXT] = "TEXT",
                                          [CELL_SPAN_BYTES] = "BLOB"};
    return by_cell[column->type];
}

struct error *schema_create_table(struct database *database, const struct stored_table *table, size_t count)
{
    AUTO_TEXT sql = {0};
    text_format(&sql, "CREATE TABLE %s (%s INTEGER%s", table->name, key_column(table),
                table->owner ? "" : " PRIMARY KEY");
    for (size_t i = 0; i < count; i++)
        text_format(&sql, ", %s %s", table->columns[i].name, declared_type(&table->columns[i]));
    if (table->owner)
        text_format(&sql, ", PRIMARY KEY (%s, %s)", table->owner, table->columns[0].name);
    text_add(&sql, table->owner ? ") WITHOUT ROWID" : ")");
    return database_run(database, text_string(&sql));
}

struct error *schema_has_column(struct database *database, const char *table, const char *column, bool *has)
{
    int status =
        sqlite3_table_column_metadata(database->sqlite, "main", table, column, NULL, NULL, NULL, NULL, NULL);
    *has = status == SQLITE_OK;
    return *has || status == SQLITE_ERROR ? NULL : database_error(database);
}

/* By name, since a user may have added columns too. */
struct error *schema_widen_table(struct database *database, const struct stored_table *table, size_t count)
{
    for (const struct stored_column *column = table->columns; column < table->columns + count; column++) {
        bool has;
        TRY(schema_has_column(database, table->name, column->name, &has));
        if (!has)
            TRY(database_runf(database, "ALTER TABLE %s ADD COLUMN %s %s", table->name, column->name,
                              declared_type(column)));
    }
    return NULL;
}
