-- The views, as perfdb creates them. scripts/schema-docs writes this file; to change a view, edit its
-- columns in src/model/ or its source in src/store/sql/views.sql.in.

CREATE VIEW recordings AS
SELECT
    id AS recording_id,
    name,
    path,
    digest,
    hostname,
    os_release,
    perf_version,
    arch,
    cpu_desc,
    cpuid,
    nr_cpus,
    cmdline,
    cache_line_size,
    first_time,
    last_time,
    wall_clock_offset,
    samples,
    complete,
    import_order,
    elf_machine,
    l1_size,
    l2_size,
    l3_size,
    nr_nodes
FROM _recordings;

CREATE VIEW labels AS
SELECT
    (id >> 32) + 1 AS recording_id,
    key,
    value
FROM _labels;

CREATE VIEW diagnostics AS
SELECT
    (id >> 32) + 1 AS recording_id,
    code,
    count,
    message
FROM _diagnostics;

CREATE VIEW events AS
SELECT
    id AS event_id,
    (id >> 32) + 1 AS recording_id,
    name,
    pmu,
    mechanism,
    period_unit,
    precise_ip,
    precise_distribution,
    ldlat,
    l3_miss_only,
    branch_mode,
    samples,
    period_sum,
    lost,
    call_graph,
    fetchlat,
    streaming_stores_only
FROM _events;

CREATE VIEW processes AS
SELECT
    id AS process_id,
    (id >> 32) + 1 AS recording_id,
    pid,
    comm,
    start_time,
    end_time
FROM _processes;

CREATE VIEW mappings AS
WITH RECURSIVE
    forks AS MATERIALIZED (
        SELECT id, (id >> 32 << 32) + parent_id AS parent, last_mapping_id, start_time
        FROM _processes WHERE parent_id IS NOT NULL),
    held (process, mapping, since) AS (
        SELECT (id >> 32 << 32) + process_id, id, start_time FROM _mappings
        UNION ALL
        SELECT forks.id, mapping, forks.start_time
        FROM held JOIN forks ON forks.parent = held.process
        WHERE mapping & 0xffffffff <= forks.last_mapping_id AND NOT EXISTS (
            SELECT 1 FROM _unmappings u
            WHERE u.mapping_id = mapping AND u.process_id = process & 0xffffffff
                AND u.last_mapping_id < forks.last_mapping_id)),
    typed AS MATERIALIZED (SELECT CAST(process AS INTEGER) AS process, mapping, since FROM held)
SELECT
    process AS process_id,
    (m.id >> 32) + 1 AS recording_id,
    start_addr,
    end_addr,
    file_offset,
    dso,
    since AS start_time,
    coalesce( (SELECT time FROM _unmappings u WHERE u.mapping_id = m.id AND u.process_id = ifnull(process & 0xffffffff, 0)), (SELECT end_time FROM _processes WHERE id = process)) AS end_time
FROM typed JOIN _mappings m ON m.id = typed.mapping;

CREATE VIEW binaries AS
SELECT
    (id >> 32) + 1 AS recording_id,
    dso,
    build_id,
    symbols_from,
    samples,
    problem,
    id AS binary_id
FROM _binaries;

CREATE VIEW _code_rows AS
SELECT c.id,
    (SELECT dso FROM _binaries WHERE id = (c.id >> 32 << 32) + c.binary_id) AS dso,
    (SELECT build_id FROM _binaries WHERE id = (c.id >> 32 << 32) + c.binary_id) AS build_id,
    CASE WHEN c.binary_id THEN c.offset END AS dso_offset
FROM _code c;

CREATE VIEW _source_rows AS
SELECT o.id, o.dso_addr, o.line, o.outer_line,
    (SELECT name FROM _names WHERE id = (o.id >> 32 << 32) + o.symbol_id) AS symbol,
    (SELECT name FROM _names WHERE id = (o.id >> 32 << 32) + o.file_id) AS file,
    (SELECT name FROM _names WHERE id = (o.id >> 32 << 32) + o.outer_file_id) AS outer_file
FROM _sources o;

CREATE VIEW _location_rows AS
SELECT l.id, l.ip,
    (SELECT dso FROM _code_rows WHERE id = (l.id >> 32 << 32) + l.code_id) AS dso,
    (SELECT dso_offset FROM _code_rows WHERE id = (l.id >> 32 << 32) + l.code_id) AS dso_offset,
    (SELECT symbol FROM _source_rows WHERE id = (l.id >> 32 << 32) + l.code_id) AS symbol
FROM _locations l;

CREATE VIEW _sample_rows AS
SELECT
    s.id AS sample_id,
    r.id AS recording_id,
    (SELECT CAST(r.base + event_id AS INTEGER) FROM _contexts WHERE id = r.base + s.context_id) AS event_id,
    (SELECT e.name FROM _contexts c JOIN _events e ON e.id = r.base + c.event_id WHERE c.id = r.base + s.context_id) AS event,
    time,
    (SELECT cpu FROM _contexts WHERE id = base + context_id) AS cpu,
    (SELECT CAST(r.base + process_id AS INTEGER) FROM _contexts WHERE id = r.base + s.context_id) AS process_id,
    (SELECT pid FROM _contexts WHERE id = base + context_id) AS pid,
    (SELECT tid FROM _contexts WHERE id = base + context_id) AS tid,
    (SELECT comm FROM _contexts WHERE id = base + context_id) AS comm,
    (SELECT mode FROM _contexts WHERE id = base + context_id) AS mode,
    (SELECT l.ip FROM _stacks k JOIN _locations l ON l.id = r.base + k.location_id WHERE k.id = r.base + s.stack_id) AS ip,
    (SELECT exact_ip FROM _contexts WHERE id = base + context_id) AS exact_ip,
    (SELECT ip FROM _locations WHERE id = base + interrupt_id) AS interrupt_ip,
    period,
    (SELECT dso FROM _code_rows WHERE id = r.base + s.code_id) AS dso,
    (SELECT build_id FROM _code_rows WHERE id = r.base + s.code_id) AS build_id,
    (SELECT dso_offset FROM _code_rows WHERE id = r.base + s.code_id) AS dso_offset,
    (SELECT dso_addr FROM _sources WHERE id = r.base + s.code_id) AS dso_addr,
    (SELECT symbol FROM _source_rows WHERE id = r.base + s.code_id) AS symbol,
    (SELECT file FROM _source_rows WHERE id = r.base + s.code_id) AS file,
    (SELECT line FROM _sources WHERE id = r.base + s.code_id) AS line,
    CAST(r.base + s.stack_id AS INTEGER) AS stack_id,
    (SELECT symbol FROM _location_rows WHERE id = base + interrupt_id) AS interrupt_symbol,
    (SELECT CAST(r.base + binary_id AS INTEGER) FROM _code WHERE id = r.base + s.code_id) AS binary_id,
    (s.time - r.first_time) / 1e9 AS seconds,
    (SELECT cgroup FROM _contexts WHERE id = base + context_id) AS cgroup,
    (SELECT off_cpu FROM _waits WHERE id = s.id) AS off_cpu,
    (SELECT preempted FROM _waits WHERE id = s.id) AS preempted,
    r.base, r.line_mask, r.has_inferred,
    s.context_id, s.code_id, s.interrupt_id, s.access_id, s.latency, s.area_id, s.addr, s.phys_addr,
    s.latencies, s.ibs_valid, s.ibs_ctl, s.ibs_data, s.ibs_data2, s.ibs_data3, s.ibs_target
FROM _recordings r JOIN _samples s ON s.id BETWEEN r.base AND r.base + 0xffffffff AND r.id = (s.id >> 32) + 1;

CREATE VIEW samples AS
SELECT
    sample_id,
    recording_id,
    event_id,
    event,
    time,
    cpu,
    process_id,
    pid,
    tid,
    comm,
    mode,
    ip,
    exact_ip,
    interrupt_ip,
    period,
    dso,
    build_id,
    dso_offset,
    dso_addr,
    symbol,
    file,
    line,
    stack_id,
    interrupt_symbol,
    binary_id,
    seconds,
    cgroup,
    off_cpu,
    preempted
FROM _sample_rows;

CREATE VIEW _kind_rows AS
SELECT k.id, k.size,
    (SELECT name FROM _sites WHERE id = (k.id >> 32 << 32) + k.origin_id) AS site,
    (SELECT CAST((k.id >> 32 << 32) + stack_id AS INTEGER) FROM _origins WHERE id = (k.id >> 32 << 32) + k.origin_id)
        AS stack
FROM _block_kinds k;

CREATE VIEW _typed_uses AS
SELECT id, iif(at NOT NULL, type_id, NULL) AS type_id, at, iif(at NOT NULL, NULL, rest_id) AS rest_id,
    CASE WHEN at IS NULL THEN (SELECT name FROM _names n WHERE n.id = base + rest_id AND is_past_header)
    ELSE (SELECT member FROM _leaves l WHERE l.type_id = type AND member NOT NULL AND l.offset <= at
        AND ifnull((at - l.offset) % stride, at - l.offset) < l.size
        AND (stride IS NULL OR (at - l.offset) / stride < count)) END AS member
FROM (SELECT u.id, u.id >> 32 << 32 AS base, b.type_id, t.id AS type, b.rest_id,
        u.offset >= ifnull(b.rest_start, 0) AS is_past_header,
        CASE WHEN u.offset >= b.start AND (b.is_array OR u.offset - b.start < t.size)
            THEN (u.offset - b.start) % t.size END AS at
    FROM _block_uses u JOIN _block_types b ON b.id = (u.id >> 32 << 32) + u.kind_id
    LEFT JOIN _types t ON t.id = (u.id >> 32 << 32) + b.type_id);

CREATE VIEW _access_rows AS
SELECT *,
    CASE WHEN in_binary THEN (WITH RECURSIVE walk (type, at, path, tail, step) AS (
        SELECT type_id, at, name, '', 0 FROM (
            SELECT v.type_id, addr - a.bias - v.start AS at, v.name, v.size
            FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias
            WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1)
        WHERE at < size AND type_id IS NOT NULL
        UNION ALL
        SELECT f.inner_type_id, ifnull(at % f.stride, at - f.start), iif(f.is_column, path, path || tail),
            ifnull('[' || (at / f.stride + ifnull(f.first_index, 0)) || ']', f.name) || iif(f.is_column, tail, ''),
            step + 1
        FROM walk JOIN _fields f ON f.type_id = base + type AND f.start <= at AND at < f.start + f.size)
    SELECT path || tail FROM walk ORDER BY step DESC LIMIT 1) END AS variable_member,
    CASE WHEN in_binary THEN (WITH RECURSIVE walk (type, at, path, step) AS (
        SELECT type_id, at, name, 0 FROM (
            SELECT v.type_id, addr - a.bias - v.start AS at, v.name, v.size
            FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias
            WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1)
        WHERE at < size AND type_id IS NOT NULL
        UNION ALL
        SELECT f.inner_type_id, ifnull(at % f.stride, at - f.start),
            path || iif(f.stride, '[*]', f.name), step + 1
        FROM walk JOIN _fields f ON f.type_id = base + type AND f.start <= at AND at < f.start + f.size)
    SELECT path FROM walk ORDER BY step DESC LIMIT 1) END AS variable_field,
    (SELECT CASE WHEN addr - a.bias - v.start < v.size AND v.type_id THEN ifnull(v.data_type_id, 0) END
        FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias
        WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1) AS variable_type,
    (SELECT CASE WHEN v.data_type_id THEN ifnull((addr - a.bias - v.start) % v.stride, addr - a.bias - v.start) END
        FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias
        WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1) AS variable_offset,
    CASE WHEN EXISTS (SELECT 1 FROM _targets) THEN (SELECT id FROM _targets WHERE id = base + access_code AND member_id
        AND is_exact AND dso IS NOT (SELECT mapping FROM _areas WHERE id = base + area_id)
        AND (naming IS NOT 2 OR NOT EXISTS (SELECT 1 FROM _typed_uses u
            WHERE u.id = sample_id AND member NOT NULL AND rest_id IS NOT member_id))) END AS target
FROM (SELECT *, ifnull(blamed, code_id) AS access_code,
        exact_ip IS 1 OR blamed NOT NULL OR (SELECT period_unit GLOB '*_faults' FROM _events WHERE id = event_id)
            AS is_exact,
        (SELECT binary_id FROM _areas WHERE id = base + area_id) AS in_binary
    FROM (SELECT *, CASE WHEN has_inferred THEN (SELECT code_id FROM _accesses WHERE id = base + access_id) END AS blamed
        FROM _sample_rows WHERE access_id IS NOT NULL));

CREATE VIEW _member_rows AS
SELECT *,
    CASE WHEN EXISTS (SELECT 1 FROM _targets)
        THEN (SELECT n.name FROM _targets t JOIN _names n ON n.id = base + t.member_id WHERE t.id = target)
        END AS target_member,
    CASE WHEN EXISTS (SELECT 1 FROM _block_types) THEN (SELECT member FROM _typed_uses WHERE id = sample_id)
        END AS block_member
FROM _access_rows;

CREATE VIEW mem_samples AS
SELECT
    sample_id,
    recording_id,
    event_id,
    event,
    time,
    cpu,
    process_id,
    pid,
    tid,
    comm,
    mode,
    ip,
    exact_ip,
    interrupt_ip,
    period,
    dso,
    build_id,
    dso_offset,
    dso_addr,
    symbol,
    file,
    line,
    stack_id,
    interrupt_symbol,
    addr,
    phys_addr,
    (SELECT page_size FROM _accesses WHERE id = base + access_id) AS page_size,
    (SELECT access_size FROM _accesses WHERE id = base + access_id) AS access_size,
    (SELECT cpu_node FROM _contexts WHERE id = base + context_id) AS cpu_node,
    addr & ~line_mask AS cache_line,
    addr & line_mask AS line_offset,
    latency,
    nullif(latencies & 0xffff, 0) AS instr_latency,
    nullif(latencies >> 16 & 0xffffffffffff, 0) AS retire_latency,
    (SELECT data_src FROM _accesses WHERE id = base + access_id) AS data_src,
    (SELECT op FROM _accesses WHERE id = base + access_id) AS op,
    (SELECT level FROM _accesses WHERE id = base + access_id) AS level,
    (SELECT missed_level FROM _accesses WHERE id = base + access_id) AS missed_level,
    (SELECT remote FROM _accesses WHERE id = base + access_id) AS remote,
    (SELECT region FROM _accesses WHERE id = base + access_id) AS region,
    (SELECT snoop FROM _accesses WHERE id = base + access_id) AS snoop,
    (SELECT tlb FROM _accesses WHERE id = base + access_id) AS tlb,
    (SELECT locked FROM _accesses WHERE id = base + access_id) AS locked,
    (SELECT blocked_by_data FROM _accesses WHERE id = base + access_id) AS blocked_by_data,
    (SELECT blocked_by_address FROM _accesses WHERE id = base + access_id) AS blocked_by_address,
    (SELECT mapping FROM _areas WHERE id = base + area_id) AS data_mapping,
    (SELECT CASE WHEN addr - a.bias - v.start < v.size THEN v.name END FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1) AS data_symbol,
    (SELECT CASE WHEN addr - a.bias - v.start < v.size THEN addr - a.bias - v.start END FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1) AS data_offset,
    coalesce(variable_member, target_member, block_member) AS data_member,
    (SELECT start_addr FROM _areas WHERE id = base + area_id) AS mapping_start_addr,
    (SELECT end_addr FROM _areas WHERE id = base + area_id) AS mapping_end_addr,
    (SELECT file_offset FROM _areas WHERE id = base + area_id) AS mapping_file_offset,
    coalesce(variable_field, target_member, block_member) AS data_field,
    (SELECT name FROM _types WHERE id = base + coalesce(variable_type, (SELECT type_id FROM _targets WHERE id = target), (SELECT type_id FROM _typed_uses WHERE id = sample_id AND member NOT NULL))) AS data_type,
    CASE WHEN variable_type IS NOT NULL THEN variable_offset ELSE ifnull((SELECT iif(type_id, offset, NULL) FROM _targets WHERE id = target), (SELECT at FROM _typed_uses WHERE id = sample_id AND member NOT NULL)) END AS type_offset,
    CASE WHEN variable_type IS NOT NULL THEN 'variable' WHEN target IS NOT NULL THEN 'instruction' WHEN block_member IS NOT NULL THEN 'allocation' END AS type_source,
    CASE WHEN variable_type IS NOT NULL OR target IS NOT NULL OR block_member IS NOT NULL THEN NULL WHEN NOT is_exact THEN 'inexact_ip' ELSE coalesce( (SELECT iif(is_merged, 'merged_code', 'no_struct') FROM _targets WHERE id = base + access_code AND member_id IS NULL AND (offset NOT NULL OR is_merged)), (SELECT ifnull(field_problem, 'not_symbolized') FROM _binaries WHERE id = binary_id), 'no_debug_info') END AS field_problem,
    (SELECT CAST(base + allocation_id AS INTEGER) FROM _block_uses WHERE id = sample_id) AS allocation_id,
    (SELECT offset FROM _block_uses WHERE id = sample_id) AS alloc_offset,
    (SELECT k.size FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = sample_id) AS alloc_size,
    (SELECT k.site FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = sample_id) AS alloc_site,
    (SELECT k.stack FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = sample_id) AS alloc_stack_id,
    (SELECT iif(remote = 1, 'remote ', '') || ifnull(level, 'missed ' || missed_level) || iif(snoop = 'hitm', ' HITM', '') FROM _accesses WHERE id = base + access_id) AS served_by,
    addr & ~((SELECT max(ifnull(page_size, 0) / 4096, 1) FROM _accesses WHERE id = base + access_id) * 4096 - 1) AS page_addr,
    CASE WHEN ifnull(period, 1) BETWEEN 0 AND 9223372036854775807 / latency THEN latency * ifnull(period, 1) END AS cost,
    binary_id,
    seconds,
    cgroup,
    off_cpu,
    preempted,
    CASE iif(blamed, (SELECT pattern FROM _accesses WHERE id = base + access_id), (SELECT pattern FROM _targets WHERE id = base + access_code AND is_exact)) WHEN 1 THEN 'fixed' WHEN 2 THEN 'spinning' WHEN 3 THEN 'sequential' WHEN 4 THEN 'strided' WHEN 5 THEN 'chasing' WHEN 6 THEN 'scattered' WHEN 7 THEN 'strided' END AS access_pattern,
    iif(blamed, (SELECT step FROM _accesses WHERE id = base + access_id), (SELECT step FROM _targets WHERE id = base + access_code AND is_exact)) AS access_step,
    (SELECT offset FROM _code WHERE id = base + access_code) - iif(blamed, (SELECT iif(loop_length, ifnull(loop_before, 0), NULL) FROM _accesses WHERE id = base + access_id), (SELECT iif(loop_length, ifnull(loop_before, 0), NULL) FROM _targets WHERE id = base + access_code AND is_exact)) AS loop_offset,
    (SELECT CASE WHEN a.remote = 0 THEN c.cpu_node WHEN a.remote = 1 AND c.cpu_node IN (0, 1) AND (SELECT nr_nodes FROM _recordings WHERE id = recording_id) = 2 THEN 1 - c.cpu_node END FROM _accesses a JOIN _contexts c ON c.id = base + context_id WHERE a.id = base + access_id AND a.level = 'RAM') AS data_node
FROM _member_rows WHERE has_inferred IS NULL OR blamed IS NULL;

CREATE VIEW inferred_accesses AS
SELECT
    sample_id,
    recording_id,
    event_id,
    event,
    time,
    cpu,
    process_id,
    pid,
    tid,
    comm,
    mode,
    ip,
    exact_ip,
    interrupt_ip,
    period,
    dso,
    build_id,
    dso_offset,
    dso_addr,
    symbol,
    file,
    line,
    stack_id,
    interrupt_symbol,
    ip - (SELECT ifnull(distance, 0) FROM _accesses WHERE id = base + access_id) AS access_ip,
    (SELECT file FROM _source_rows WHERE id = base + blamed) AS access_file,
    (SELECT line FROM _sources WHERE id = base + blamed) AS access_line,
    addr,
    (SELECT access_size FROM _accesses WHERE id = base + access_id) AS access_size,
    (SELECT cpu_node FROM _contexts WHERE id = base + context_id) AS cpu_node,
    addr & ~line_mask AS cache_line,
    addr & line_mask AS line_offset,
    (SELECT op FROM _accesses WHERE id = base + access_id) AS op,
    (SELECT locked FROM _accesses WHERE id = base + access_id) AS locked,
    (SELECT mapping FROM _areas WHERE id = base + area_id) AS data_mapping,
    (SELECT CASE WHEN addr - a.bias - v.start < v.size THEN v.name END FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1) AS data_symbol,
    (SELECT CASE WHEN addr - a.bias - v.start < v.size THEN addr - a.bias - v.start END FROM _areas a JOIN _variables v ON v.binary_id = base + a.binary_id AND v.start <= addr - a.bias WHERE a.id = base + area_id ORDER BY v.start DESC LIMIT 1) AS data_offset,
    coalesce(variable_member, target_member, block_member) AS data_member,
    (SELECT start_addr FROM _areas WHERE id = base + area_id) AS mapping_start_addr,
    (SELECT end_addr FROM _areas WHERE id = base + area_id) AS mapping_end_addr,
    (SELECT file_offset FROM _areas WHERE id = base + area_id) AS mapping_file_offset,
    coalesce(variable_field, target_member, block_member) AS data_field,
    (SELECT name FROM _types WHERE id = base + coalesce(variable_type, (SELECT type_id FROM _targets WHERE id = target), (SELECT type_id FROM _typed_uses WHERE id = sample_id AND member NOT NULL))) AS data_type,
    CASE WHEN variable_type IS NOT NULL THEN variable_offset ELSE ifnull((SELECT iif(type_id, offset, NULL) FROM _targets WHERE id = target), (SELECT at FROM _typed_uses WHERE id = sample_id AND member NOT NULL)) END AS type_offset,
    CASE WHEN variable_type IS NOT NULL THEN 'variable' WHEN target IS NOT NULL THEN 'instruction' WHEN block_member IS NOT NULL THEN 'allocation' END AS type_source,
    CASE WHEN variable_type IS NOT NULL OR target IS NOT NULL OR block_member IS NOT NULL THEN NULL WHEN NOT is_exact THEN 'inexact_ip' ELSE coalesce( (SELECT iif(is_merged, 'merged_code', 'no_struct') FROM _targets WHERE id = base + access_code AND member_id IS NULL AND (offset NOT NULL OR is_merged)), (SELECT ifnull(field_problem, 'not_symbolized') FROM _binaries WHERE id = binary_id), 'no_debug_info') END AS field_problem,
    (SELECT CAST(base + allocation_id AS INTEGER) FROM _block_uses WHERE id = sample_id) AS allocation_id,
    (SELECT offset FROM _block_uses WHERE id = sample_id) AS alloc_offset,
    (SELECT k.size FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = sample_id) AS alloc_size,
    (SELECT k.site FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = sample_id) AS alloc_site,
    (SELECT k.stack FROM _block_uses u JOIN _kind_rows k ON k.id = base + u.kind_id WHERE u.id = sample_id) AS alloc_stack_id,
    addr & ~((SELECT max(ifnull(page_size, 0) / 4096, 1) FROM _accesses WHERE id = base + access_id) * 4096 - 1) AS page_addr,
    binary_id,
    seconds,
    cgroup,
    off_cpu,
    preempted,
    CASE iif(blamed, (SELECT pattern FROM _accesses WHERE id = base + access_id), (SELECT pattern FROM _targets WHERE id = base + access_code AND is_exact)) WHEN 1 THEN 'fixed' WHEN 2 THEN 'spinning' WHEN 3 THEN 'sequential' WHEN 4 THEN 'strided' WHEN 5 THEN 'chasing' WHEN 6 THEN 'scattered' WHEN 7 THEN 'strided' END AS access_pattern,
    iif(blamed, (SELECT step FROM _accesses WHERE id = base + access_id), (SELECT step FROM _targets WHERE id = base + access_code AND is_exact)) AS access_step,
    (SELECT offset FROM _code WHERE id = base + access_code) - iif(blamed, (SELECT iif(loop_length, ifnull(loop_before, 0), NULL) FROM _accesses WHERE id = base + access_id), (SELECT iif(loop_length, ifnull(loop_before, 0), NULL) FROM _targets WHERE id = base + access_code AND is_exact)) AS loop_offset
FROM _member_rows WHERE has_inferred AND blamed IS NOT NULL;

CREATE VIEW allocations AS
SELECT
    a.id AS allocation_id,
    r.id AS recording_id,
    CAST(r.base + a.process_id AS INTEGER) AS process_id,
    a.tid AS tid,
    a.addr AS addr,
    (SELECT size FROM _block_kinds WHERE id = r.base + a.kind_id) AS size,
    a.start_time AS start_time,
    a.end_time AS end_time,
    (SELECT site FROM _kind_rows WHERE id = r.base + a.kind_id) AS alloc_site,
    (SELECT stack FROM _kind_rows WHERE id = r.base + a.kind_id) AS alloc_stack_id
FROM _recordings r JOIN _allocations a ON a.id BETWEEN r.base AND r.base + 0xffffffff AND r.id = (a.id >> 32) + 1;

CREATE VIEW alloc_sites AS
SELECT
    (id >> 32) + 1 AS recording_id,
    name AS alloc_site,
    sum(blocks) AS blocks,
    sum(bytes) AS bytes
FROM _origins JOIN _sites USING (id) GROUP BY 1, 2;

CREATE VIEW type_fields AS
SELECT
    (t.id >> 32) + 1 AS recording_id,
    t.name AS data_type,
    t.size AS type_size,
    l.path AS member,
    l.type_name AS member_type,
    l.offset AS type_offset,
    l.size AS size,
    l.stride AS stride,
    l.count AS elements
FROM _types t JOIN _leaves l ON l.type_id = t.id;

CREATE VIEW ibs_op_samples AS
SELECT
    sample_id,
    recording_id,
    event_id,
    event,
    time,
    cpu,
    process_id,
    pid,
    tid,
    comm,
    mode,
    ip,
    exact_ip,
    interrupt_ip,
    period,
    dso,
    build_id,
    dso_offset,
    dso_addr,
    symbol,
    file,
    line,
    stack_id,
    interrupt_symbol,
    ibs_data >> 38 & 0x1 AS rip_invalid,
    ibs_data >> 16 & 0xffff AS tag_to_ret,
    ibs_data & 0xffff AS comp_to_ret,
    ibs_data >> 37 & 0x1 AS is_branch,
    CASE WHEN ibs_valid & 1 THEN ibs_data >> 35 & 0x1 END AS branch_taken,
    CASE WHEN ibs_valid & 1 THEN ibs_data >> 36 & 0x1 END AS branch_mispredicted,
    CASE WHEN ibs_valid & 1 THEN ibs_data >> 34 & 0x1 END AS is_return,
    ibs_target AS branch_target_ip,
    ibs_data >> 40 & 0x1 AS microcode,
    ibs_data3 & 0x1 AS is_load,
    ibs_data3 >> 1 & 0x1 AS is_store,
    CASE WHEN ibs_valid & 2 THEN ibs_data3 >> 21 & 0x1 END AS sw_prefetch,
    (SELECT access_size FROM _accesses WHERE id = base + access_id) AS access_size,
    CASE WHEN ibs_valid & 4 THEN ibs_data3 >> 7 & 0x1 END AS dc_miss,
    CASE WHEN ibs_valid & 8 THEN ibs_data3 >> 20 & 0x1 END AS l2_miss,
    CASE WHEN ibs_valid & 16 THEN nullif(ibs_data3 >> 32 & 0xffff, 0) END AS dc_miss_latency,
    CASE WHEN ibs_valid & 512 THEN ibs_data3 >> 26 & 0x3f END AS open_mem_reqs,
    CASE WHEN ibs_valid & 4 THEN ibs_data3 >> 16 & 0x1 END AS no_mab_alloc,
    CASE WHEN ibs_valid & 32 THEN ibs_data3 >> 2 & 0x1 END AS l1_tlb_miss,
    CASE WHEN ibs_valid & 32 THEN ibs_data3 >> 3 & 0x1 END AS l2_tlb_miss,
    CASE WHEN ibs_valid & 64 THEN nullif(ibs_data3 >> 48 & 0xffff, 0) END AS tlb_refill_latency,
    CASE WHEN ibs_valid & 2 THEN ibs_data3 >> 8 & 0x1 END AS misaligned,
    CASE WHEN ibs_valid & 2 THEN ibs_data3 >> 15 & 0x1 END AS locked,
    CASE WHEN ibs_valid & 2 THEN ibs_data3 >> 14 & 0x1 END AS uncacheable,
    CASE WHEN ibs_valid & 2 THEN ibs_data3 >> 13 & 0x1 END AS write_combining,
    CASE ibs_valid & 384 WHEN 128 THEN ibs_data2 & 7 WHEN 384 THEN (ibs_data2 & 7) + (ibs_data2 >> 3 & 24) END AS source_code,
    CASE WHEN ibs_valid & 128 THEN ibs_data2 >> 4 & 0x1 END AS remote_node,
    addr,
    phys_addr,
    ibs_ctl AS op_ctl,
    ibs_data AS op_data,
    ibs_data2 AS op_data2,
    ibs_data3 AS op_data3,
    CASE WHEN ibs_valid & 1024 THEN ibs_data2 >> 8 & 0x1 END AS streaming_store,
    CASE WHEN ibs_valid & 2048 THEN ibs_data2 >> 9 & 0x1 END AS remote_socket,
    binary_id,
    seconds,
    cgroup,
    off_cpu,
    preempted
FROM _sample_rows WHERE ibs_valid IS NOT NULL;

CREATE VIEW ibs_fetch_samples AS
SELECT
    sample_id,
    recording_id,
    event_id,
    event,
    time,
    cpu,
    process_id,
    pid,
    tid,
    comm,
    mode,
    ip,
    exact_ip,
    interrupt_ip,
    period,
    dso,
    build_id,
    dso_offset,
    dso_addr,
    symbol,
    file,
    line,
    stack_id,
    interrupt_symbol,
    fetch_latency,
    completed,
    ic_miss,
    l2_miss,
    l3_miss,
    op_cache_miss,
    l1_tlb_miss,
    l2_tlb_miss,
    itlb_refill_latency,
    page_size,
    addr,
    phys_addr,
    fetch_ctl,
    binary_id,
    seconds,
    cgroup,
    off_cpu,
    preempted
FROM _fetches f JOIN samples s ON s.sample_id = f.id;

CREATE VIEW trace_samples AS
SELECT
    sample_id,
    recording_id,
    event_id,
    event,
    time,
    cpu,
    process_id,
    pid,
    tid,
    comm,
    mode,
    ip,
    exact_ip,
    interrupt_ip,
    period,
    dso,
    build_id,
    dso_offset,
    dso_addr,
    symbol,
    file,
    line,
    stack_id,
    interrupt_symbol,
    (SELECT fields FROM _payloads WHERE id = sample_id) AS fields,
    binary_id,
    seconds,
    cgroup,
    off_cpu,
    preempted
FROM samples
WHERE recording_id IN (SELECT (id >> 32) + 1 FROM _events WHERE mechanism = 'tracepoint')
    AND event_id IN (SELECT id FROM _events WHERE mechanism = 'tracepoint');

CREATE VIEW switches AS
SELECT
    r.id AS recording_id,
    w.time AS time,
    w.cpu AS cpu,
    w.pid AS pid,
    w.tid AS tid,
    iif(w.is_out, 'out', 'in') AS direction,
    iif(w.is_out, w.preempted, NULL) AS preempted,
    w.other_pid AS other_pid,
    w.other_tid AS other_tid,
    (w.time - r.first_time) / 1e9 AS seconds
FROM _recordings r JOIN _switches w ON w.id BETWEEN r.base AND r.base + 0xffffffff AND r.id = (w.id >> 32) + 1;

CREATE VIEW stacks AS
SELECT
    k.id AS stack_id,
    r.id AS recording_id,
    k.truncated AS truncated
FROM _recordings r JOIN _stacks k ON k.id BETWEEN r.base AND r.base + 0xffffffff AND r.id = (k.id >> 32) + 1;

CREATE VIEW stack_frames AS
SELECT
    k.id AS stack_id,
    r.id AS recording_id,
    f.key AS depth,
    CASE f.type WHEN 'text' THEN CAST(substr(f.value, 2) AS INTEGER) ELSE l.ip END AS ip,
    (SELECT dso FROM _code_rows WHERE id = r.base + l.code_id) AS dso,
    (SELECT dso_offset FROM _code_rows WHERE id = r.base + l.code_id) AS dso_offset,
    (SELECT dso_addr FROM _sources WHERE id = r.base + l.code_id) AS dso_addr,
    CASE WHEN f.value & 1023 THEN (SELECT name FROM _inlines i JOIN _names n ON n.id = r.base + i.symbol_id WHERE i.code_id = r.base + l.code_id AND i.level = f.value & 1023) ELSE (SELECT symbol FROM _source_rows WHERE id = r.base + l.code_id) END AS symbol,
    CASE WHEN f.value & 1023 THEN (SELECT name FROM _inlines i JOIN _names n ON n.id = r.base + i.file_id WHERE i.code_id = r.base + l.code_id AND i.level = f.value & 1023) ELSE (SELECT outer_file FROM _source_rows WHERE id = r.base + l.code_id) END AS file,
    CASE WHEN f.value & 1023 THEN (SELECT line FROM _inlines WHERE code_id = r.base + l.code_id AND level = f.value & 1023) ELSE (SELECT outer_line FROM _sources WHERE id = r.base + l.code_id) END AS line,
    f.value & 1023 > 0 AS inlined,
    CASE ifnull(l.origin, 1) WHEN 0 THEN 'sample' WHEN 1 THEN 'callchain' WHEN 2 THEN 'lbr' WHEN 3 THEN 'lbr_stitched' WHEN 4 THEN 'dwarf' END AS origin
FROM _recordings r JOIN _stacks k ON k.id BETWEEN r.base AND r.base + 0xffffffff AND r.id = (k.id >> 32) + 1
CROSS JOIN json_each((
    WITH RECURSIVE chain (frame, second, third, caller) AS (
        SELECT k.location_id, k.frame2, k.frame3, k.caller_id
        UNION ALL
        SELECT second, third, NULL, caller FROM chain WHERE second IS NOT NULL
        UNION ALL
        SELECT c.frame1, c.frame2, c.frame3, c.caller_id
        FROM chain JOIN _callers c ON second IS NULL AND c.id = r.base + caller)
    SELECT '[' || group_concat(CASE WHEN frame >> 32 THEN '"@' || frame || '"' ELSE ifnull((
            SELECT group_concat(frame << 10 | i.level) || ','
            FROM _locations here JOIN _inlines i ON i.code_id = r.base + here.code_id
            WHERE here.id = r.base + frame), '') || (frame << 10) END) || ']'
    FROM chain)) f
LEFT JOIN _locations l ON l.id = r.base + (f.value >> 10);

CREATE VIEW sample_frames AS
SELECT
    sample_id,
    event_id,
    period,
    s.stack_id AS stack_id,
    s.recording_id AS recording_id,
    depth,
    f.ip AS ip,
    f.dso AS dso,
    f.dso_offset AS dso_offset,
    f.dso_addr AS dso_addr,
    f.symbol AS symbol,
    f.file AS file,
    f.line AS line,
    inlined,
    origin
FROM samples s CROSS JOIN stack_frames f ON f.stack_id = s.stack_id;

CREATE VIEW branches AS
SELECT
    b.id AS sample_id,
    r.id AS recording_id,
    CAST(r.base + e.event_id AS INTEGER) AS event_id,
    j.key AS position,
    (SELECT ip FROM _locations WHERE id = r.base + e.from_id) AS from_ip,
    (SELECT ip FROM _locations WHERE id = r.base + e.to_id) AS to_ip,
    (SELECT dso FROM _location_rows WHERE id = r.base + e.from_id) AS from_dso,
    (SELECT dso FROM _location_rows WHERE id = r.base + e.to_id) AS to_dso,
    (SELECT symbol FROM _location_rows WHERE id = r.base + e.from_id) AS from_symbol,
    (SELECT symbol FROM _location_rows WHERE id = r.base + e.to_id) AS to_symbol,
    e.mispredicted AS mispredicted,
    nullif(j.value & 0xffff, 0) AS cycles,
    e.type AS type,
    e.speculation AS speculation,
    e.in_transaction AS in_transaction,
    e.aborted AS aborted,
    (SELECT value FROM json_each(b.counters) WHERE key = j.key) AS counters,
    (SELECT dso_offset FROM _location_rows WHERE id = r.base + e.from_id) AS from_offset,
    (SELECT dso_offset FROM _location_rows WHERE id = r.base + e.to_id) AS to_offset,
    b.hw_index AS hw_index
FROM _recordings r JOIN _branch_stacks b ON b.id BETWEEN r.base AND r.base + 0xffffffff AND r.id = (b.id >> 32) + 1
CROSS JOIN json_each(b.entries) j
CROSS JOIN _edges e ON e.id = r.base + (j.value >> 16);

CREATE VIEW branch_edges AS
SELECT
    r.id AS recording_id,
    CAST(r.base + e.event_id AS INTEGER) AS event_id,
    (SELECT dso FROM _code_rows WHERE id = r.base + f.code_id) AS from_dso,
    (SELECT dso_offset FROM _code_rows WHERE id = r.base + f.code_id) AS from_offset,
    (SELECT symbol FROM _source_rows WHERE id = r.base + f.code_id) AS from_symbol,
    (SELECT dso FROM _code_rows WHERE id = r.base + t.code_id) AS to_dso,
    (SELECT dso_offset FROM _code_rows WHERE id = r.base + t.code_id) AS to_offset,
    (SELECT symbol FROM _source_rows WHERE id = r.base + t.code_id) AS to_symbol,
    sum(e.count) AS count,
    sum(e.count * e.mispredicted) AS mispredicted_count,
    sum(e.cycles_sum) AS cycles_sum,
    (SELECT build_id FROM _code_rows WHERE id = r.base + f.code_id) AS from_build_id,
    (SELECT build_id FROM _code_rows WHERE id = r.base + t.code_id) AS to_build_id
FROM _recordings r JOIN _edges e ON e.id BETWEEN r.base AND r.base + 0xffffffff
JOIN _locations f ON f.id = r.base + e.from_id
JOIN _locations t ON t.id = r.base + e.to_id
WHERE e.speculation IS NOT 'wrong_path'
GROUP BY r.id, e.event_id, f.code_id, t.code_id;
