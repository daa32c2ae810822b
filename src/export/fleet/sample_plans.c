/* The plans of the four views of samples. Where keys are few, a lookup asks the view itself. */
#include "export/fleet/plan.h"

#define OF_SAMPLE(view) " FROM " view " WHERE sample_id = :sample"

static const struct lookup_plan by_context = {
    "context_id",
    "SELECT event_id, event, cpu, process_id, pid, tid, comm, mode, exact_ip" OF_SAMPLE("samples")};

/* Nearly every sample may have its own key for these three, so they go straight to the tables. */
static const struct lookup_plan by_code = {
    "code_id",
    "SELECT b.dso, b.build_id, CASE WHEN c.binary_id THEN c.offset END AS dso_offset, o.dso_addr, "
    "n.name AS symbol, f.name AS file, o.line FROM _code c "
    "LEFT JOIN _binaries b ON b.id = :base + c.binary_id LEFT JOIN _sources o ON o.id = c.id "
    "LEFT JOIN _names n ON n.id = :base + o.symbol_id LEFT JOIN _names f ON f.id = :base + o.file_id "
    "WHERE c.id = :base + :key"};
static const struct lookup_plan by_interrupt = {
    "interrupt_id",
    "SELECT l.ip AS interrupt_ip, n.name AS interrupt_symbol FROM _locations l "
    "LEFT JOIN _sources o ON o.id = :base + l.code_id LEFT JOIN _names n ON n.id = :base + o.symbol_id "
    "WHERE l.id = :base + :key"};
static const struct lookup_plan by_stack = {
    "stack_id",
    "SELECT l.ip FROM _stacks k JOIN _locations l ON l.id = :base + k.location_id WHERE k.id = :key"};

#define SAMPLE_FIELDS                                                                                        \
    "SELECT s.id AS sample_id, time, period, :base + stack_id AS stack_id, context_id, code_id, "            \
    "interrupt_id"
#define SAMPLE_LOOKUPS &by_context, &by_code, &by_interrupt, &by_stack

static const struct lookup_plan *const sample_lookups[] = {SAMPLE_LOOKUPS, NULL};

const struct view_plan samples_plan = {
    .sql = SAMPLE_FIELDS " FROM _samples s WHERE id " IN_BASE,
    .lookups = sample_lookups,
};

const struct view_plan ibs_fetch_samples_plan = {
    .sql = SAMPLE_FIELDS ", fetch_latency, completed, ic_miss, l2_miss, l3_miss, op_cache_miss, l1_tlb_miss, "
                         "l2_tlb_miss, itlb_refill_latency, page_size, f.addr, f.phys_addr, fetch_ctl "
                         "FROM _fetches f CROSS JOIN _samples s ON s.id = f.id WHERE f.id " IN_BASE,
    .lookups = sample_lookups,
};

static const struct lookup_plan node_by_context = {"context_id", "SELECT cpu_node" OF_SAMPLE("mem_samples")};
static const struct lookup_plan by_access = {
    "access_id", "SELECT page_size, access_size, data_src, op, level, missed_level, remote, region, snoop, "
                 "tlb, locked, blocked_by_data, blocked_by_address" OF_SAMPLE("mem_samples")};
static const struct lookup_plan by_area = {"area_id", "SELECT data_mapping" OF_SAMPLE("mem_samples")};

static const struct lookup_plan *const memory_lookups[] = {SAMPLE_LOOKUPS, &node_by_context, &by_access,
                                                           &by_area, NULL};

static const struct bit_field memory_bits[] = {
    {"instr_latency", "latencies", 0, 16, 0, true},
    {"retire_latency", "latencies", 16, 48, 0, true},
    {0},
};

#define LINE_MASK "(SELECT line_mask FROM _recordings WHERE id = :recording)"

const struct view_plan mem_samples_plan = {
    .sql = SAMPLE_FIELDS ", access_id, area_id, addr, phys_addr, latency, latencies, "
                         "addr & ~" LINE_MASK " AS cache_line, addr & " LINE_MASK " AS line_offset "
                         "FROM _samples s WHERE access_id IS NOT NULL AND id " IN_BASE,
    .expander = &variable_namer,
    .lookups = memory_lookups,
    .bit_fields = memory_bits,
};

static const struct lookup_plan size_by_access = {"access_id",
                                                  "SELECT access_size" OF_SAMPLE("ibs_op_samples")};
static const struct lookup_plan by_source = {"source_bits",
                                             "SELECT source_code, remote_node" OF_SAMPLE("ibs_op_samples")};

static const struct lookup_plan *const op_lookups[] = {SAMPLE_LOOKUPS, &size_by_access, &by_source, NULL};

/* As in the view ibs_op_samples. */
static const struct bit_field op_bits[] = {
    {"comp_to_ret", "op_data", 0, 16, 0, false},
    {"tag_to_ret", "op_data", 16, 16, 0, false},
    {"is_return", "op_data", 34, 1, 1, false},
    {"branch_taken", "op_data", 35, 1, 1, false},
    {"branch_mispredicted", "op_data", 36, 1, 1, false},
    {"is_branch", "op_data", 37, 1, 0, false},
    {"rip_invalid", "op_data", 38, 1, 0, false},
    {"microcode", "op_data", 40, 1, 0, false},
    {"is_load", "op_data3", 0, 1, 0, false},
    {"is_store", "op_data3", 1, 1, 0, false},
    {"l1_tlb_miss", "op_data3", 2, 1, 32, false},
    {"l2_tlb_miss", "op_data3", 3, 1, 32, false},
    {"dc_miss", "op_data3", 7, 1, 4, false},
    {"misaligned", "op_data3", 8, 1, 2, false},
    {"write_combining", "op_data3", 13, 1, 2, false},
    {"uncacheable", "op_data3", 14, 1, 2, false},
    {"locked", "op_data3", 15, 1, 2, false},
    {"no_mab_alloc", "op_data3", 16, 1, 4, false},
    {"l2_miss", "op_data3", 20, 1, 8, false},
    {"sw_prefetch", "op_data3", 21, 1, 2, false},
    {"open_mem_reqs", "op_data3", 26, 6, 512, false},
    {"dc_miss_latency", "op_data3", 32, 16, 16, true},
    {"tlb_refill_latency", "op_data3", 48, 16, 64, true},
    {0},
};

const struct view_plan ibs_op_samples_plan = {
    .sql = SAMPLE_FIELDS ", access_id, addr, phys_addr, ibs_valid, ibs_target AS branch_target_ip, "
                         "ibs_ctl AS op_ctl, ibs_data AS op_data, ibs_data2 AS op_data2, "
                         "ibs_data3 AS op_data3, ibs_valid << 8 | (ibs_data2 & 0xff) AS source_bits "
                         "FROM _samples s WHERE ibs_valid IS NOT NULL AND id " IN_BASE,
    .lookups = op_lookups,
    .bit_fields = op_bits,
};
