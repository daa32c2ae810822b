-- The private tables. Their names start with an underscore; users rely on the views alone.
--
-- Each recording owns a range of 2^32 ids in every table, from its `base` up. A table's first column is
-- an id in that range. Every other id, in a `*_id` column or a frame, is counted from the base, which keeps
-- it as short in the twentieth recording as in the first. NULL means "none".

CREATE TABLE _recordings (
    id INTEGER PRIMARY KEY,
    base INTEGER NOT NULL, -- (id - 1) << 32
    name TEXT NOT NULL, path TEXT, digest TEXT NOT NULL,
    size INTEGER,          -- on disk, so that a file of another size need not be hashed twice
    recorded_at INTEGER,   -- Unix seconds; a binary that changed later is not the recorded one
    hostname TEXT, os_release TEXT, perf_version TEXT, arch TEXT, cpu_desc TEXT, cpuid TEXT,
    nr_cpus INTEGER, cmdline TEXT, cache_line_size INTEGER,
    line_mask INTEGER,     -- the cache-line size less one, or that of the architecture
    first_time INTEGER, last_time INTEGER, wall_clock_offset INTEGER, samples INTEGER, complete INTEGER,
    import_order INTEGER   -- a replacement has a new id, but keeps this
);

CREATE TABLE _diagnostics (id INTEGER PRIMARY KEY, code TEXT, count INTEGER, message TEXT);

CREATE TABLE _events (
    id INTEGER PRIMARY KEY, name TEXT, pmu TEXT, mechanism TEXT, period_unit TEXT, precise_ip INTEGER,
    precise_distribution INTEGER, ldlat INTEGER, l3_miss_only INTEGER, branch_mode TEXT,
    samples INTEGER, period_sum INTEGER, lost INTEGER,
    call_graph TEXT, auxiliary INTEGER, mem_samples INTEGER, latency_samples INTEGER, ibs_samples INTEGER,
    branches INTEGER, all_branches INTEGER, -- no filter on the kind of branch, so the code between two ran straight
    address_samples INTEGER
);

-- A forked process holds its parent's mappings up to `last_mapping_id` without rows of its own.
CREATE TABLE _processes (
    id INTEGER PRIMARY KEY, pid INTEGER, comm TEXT, start_time INTEGER, end_time INTEGER,
    parent_id INTEGER, last_mapping_id INTEGER
);
CREATE TABLE _mappings (
    id INTEGER PRIMARY KEY, process_id INTEGER, start_addr INTEGER, end_addr INTEGER, file_offset INTEGER,
    dso TEXT, start_time INTEGER
);
-- A mapping that one process lost, when `last_mapping_id` was the newest mapping.
CREATE TABLE _unmappings (
    mapping_id INTEGER, process_id INTEGER, last_mapping_id INTEGER, time INTEGER,
    PRIMARY KEY (mapping_id, process_id)
) WITHOUT ROWID;

CREATE TABLE _binaries (
    id INTEGER PRIMARY KEY, dso TEXT,
    short_name TEXT, -- the last part of `dso`
    path BLOB, -- `dso` before its UTF-8 was repaired
    kind INTEGER, build_id TEXT, build_id_padded INTEGER, inode INTEGER, inode_generation INTEGER,
    load_addr INTEGER, load_size INTEGER, reference_symbol TEXT, -- of the kernel and its modules
    code_offset INTEGER, -- of a file's first executable mapping, whose length is `load_size`
    samples INTEGER, symbols_from TEXT, unverified INTEGER,
    symbols_rank INTEGER, -- how good they are; `symbolize` never trades down
    problem TEXT,
    too_deep INTEGER      -- some inlined calls were past the limit
);

-- A place in a binary, free of ASLR. With no binary, `offset` is the address; but one row, with `offset` 0 and
-- `is_return`, stands for all such return addresses, and for the code of a sample that has no IP.
CREATE TABLE _code (id INTEGER PRIMARY KEY, binary_id INTEGER, offset INTEGER, is_return INTEGER);
-- Code at a run-time address, as a frame or a branch saw it.
CREATE TABLE _locations (id INTEGER PRIMARY KEY, ip INTEGER, code_id INTEGER, origin INTEGER);
-- Stacks are a tree, and a row's caller has a smaller id. A row holds three frames, innermost first, because rows
-- are dear. They are counted off from the root, and the stack's own row has the one to three that are left.
-- A frame from 1 to 2^32 - 1 is a location. Any other is a call chain's return address that lies in no mapping:
-- code without frame pointers yields such numbers by the million, and they seldom repeat.
CREATE TABLE _callers (id INTEGER PRIMARY KEY, frame1 INTEGER, frame2 INTEGER, frame3 INTEGER, caller_id INTEGER);
CREATE TABLE _stacks (
    id INTEGER PRIMARY KEY, location_id INTEGER, frame2 INTEGER, frame3 INTEGER, caller_id INTEGER, truncated INTEGER
);

-- All that many samples share about who ran where.
CREATE TABLE _contexts (
    id INTEGER PRIMARY KEY, event_id INTEGER, process_id INTEGER, pid INTEGER, tid INTEGER, comm TEXT,
    cpu INTEGER, cpu_node INTEGER, mode TEXT, exact_ip INTEGER
);
CREATE TABLE _accesses (
    id INTEGER PRIMARY KEY, level TEXT, op TEXT, data_src INTEGER, page_size INTEGER, access_size INTEGER,
    missed_level TEXT, remote INTEGER, region INTEGER, snoop TEXT, tlb TEXT, locked INTEGER,
    blocked_by_data INTEGER, blocked_by_address INTEGER
);
-- Where data lies. Its variables, if any, are those of the binary whose code is mapped at `code_addr`.
CREATE TABLE _areas (
    id INTEGER PRIMARY KEY, mapping TEXT, binary_id INTEGER, code_addr INTEGER, code_offset INTEGER,
    shared_id INTEGER,   -- the same for all mappings of one shared object, and for all of the kernel
    shared_addr INTEGER, -- where that object's first byte would be
    bias INTEGER         -- a run-time address less its ELF address
);

CREATE TABLE _samples (
    id INTEGER PRIMARY KEY, context_id INTEGER, time INTEGER, period INTEGER, code_id INTEGER, stack_id INTEGER,
    interrupt_id INTEGER, -- a location
    access_id INTEGER,    -- set for the rows of mem_samples
    latency INTEGER, area_id INTEGER, addr INTEGER, phys_addr INTEGER,
    latencies INTEGER,    -- the instruction's in the low 16 bits, the retirement's above
    ibs_valid INTEGER,    -- enum ibs_validity; set for the rows of ibs_op_samples
    ibs_ctl INTEGER, ibs_data INTEGER, ibs_data2 INTEGER, ibs_data3 INTEGER, ibs_target INTEGER
);
CREATE TABLE _fetches (
    id INTEGER PRIMARY KEY, -- the sample's
    fetch_latency INTEGER, completed INTEGER, ic_miss INTEGER, l2_miss INTEGER, l3_miss INTEGER,
    op_cache_miss INTEGER, l1_tlb_miss INTEGER, l2_tlb_miss INTEGER, itlb_refill_latency INTEGER,
    page_size INTEGER, addr INTEGER, phys_addr INTEGER, fetch_ctl INTEGER
);

-- `from_id` and `to_id` are locations.
CREATE TABLE _edges (
    id INTEGER PRIMARY KEY, event_id INTEGER, from_id INTEGER, to_id INTEGER, mispredicted INTEGER, type TEXT,
    speculation TEXT, in_transaction INTEGER, aborted INTEGER, count INTEGER, timed_count INTEGER,
    cycles_sum INTEGER
);
CREATE TABLE _branch_stacks (
    id INTEGER PRIMARY KEY, -- the sample's
    hw_index INTEGER,
    counters TEXT,          -- a JSON array
    entries TEXT            -- a JSON array of edge_id << 16 | cycles, with 0 for an unfilled slot
);

-- What `symbolize` writes. It rewrites no sample.
CREATE TABLE _names (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE _sources (
    id INTEGER PRIMARY KEY, -- the code's
    symbol_id INTEGER, dso_addr INTEGER,
    file_id INTEGER, line INTEGER,             -- the innermost
    outer_file_id INTEGER, outer_line INTEGER, -- in the function that holds the code
    symbol_offset INTEGER
);
CREATE TABLE _inlines (
    code_id INTEGER, level INTEGER, -- 1 is the innermost
    symbol_id INTEGER, file_id INTEGER, line INTEGER,
    PRIMARY KEY (code_id, level)
) WITHOUT ROWID;
-- Only the variables that samples touched.
CREATE TABLE _variables (
    binary_id INTEGER, start INTEGER, size INTEGER, name TEXT, type_id INTEGER,
    PRIMARY KEY (binary_id, start)
) WITHOUT ROWID;
-- The parts of a type, which do not overlap. An array is one part, with a stride.
CREATE TABLE _fields (
    type_id INTEGER, start INTEGER, size INTEGER, stride INTEGER, name TEXT, inner_type_id INTEGER,
    PRIMARY KEY (type_id, start)
) WITHOUT ROWID;
