-- Gives DuckDB the views of an exported folder. First: SET VARIABLE fleet = '/mnt/fleet';
-- A host may be called 2024, so the types of `host` and `recording` are not left to a guess.

CREATE OR REPLACE TEMPORARY MACRO fleet_view(name) AS TABLE
SELECT * FROM read_parquet(getvariable('fleet') || '/' || name || '/*/*/*.parquet',
    hive_partitioning = true, hive_types_autocast = false);

CREATE OR REPLACE TEMPORARY VIEW recordings AS SELECT * FROM fleet_view('recordings');
CREATE OR REPLACE TEMPORARY VIEW events AS SELECT * FROM fleet_view('events');
CREATE OR REPLACE TEMPORARY VIEW processes AS SELECT * FROM fleet_view('processes');
CREATE OR REPLACE TEMPORARY VIEW mappings AS SELECT * FROM fleet_view('mappings');
CREATE OR REPLACE TEMPORARY VIEW binaries AS SELECT * FROM fleet_view('binaries');
CREATE OR REPLACE TEMPORARY VIEW diagnostics AS SELECT * FROM fleet_view('diagnostics');
CREATE OR REPLACE TEMPORARY VIEW samples AS SELECT * FROM fleet_view('samples');
CREATE OR REPLACE TEMPORARY VIEW mem_samples AS SELECT * FROM fleet_view('mem_samples');
CREATE OR REPLACE TEMPORARY VIEW inferred_accesses AS SELECT * FROM fleet_view('inferred_accesses');
CREATE OR REPLACE TEMPORARY VIEW ibs_op_samples AS SELECT * FROM fleet_view('ibs_op_samples');
CREATE OR REPLACE TEMPORARY VIEW ibs_fetch_samples AS SELECT * FROM fleet_view('ibs_fetch_samples');
CREATE OR REPLACE TEMPORARY VIEW stacks AS SELECT * FROM fleet_view('stacks');
CREATE OR REPLACE TEMPORARY VIEW stack_frames AS SELECT * FROM fleet_view('stack_frames');
CREATE OR REPLACE TEMPORARY VIEW branches AS SELECT * FROM fleet_view('branches');
CREATE OR REPLACE TEMPORARY VIEW branch_edges AS SELECT * FROM fleet_view('branch_edges');
CREATE OR REPLACE TEMPORARY VIEW type_fields AS SELECT * FROM fleet_view('type_fields');
CREATE OR REPLACE TEMPORARY VIEW allocations AS SELECT * FROM fleet_view('allocations');
CREATE OR REPLACE TEMPORARY VIEW alloc_sites AS SELECT * FROM fleet_view('alloc_sites');
CREATE OR REPLACE TEMPORARY VIEW labels AS SELECT * FROM fleet_view('labels');
CREATE OR REPLACE TEMPORARY VIEW trace_samples AS SELECT * FROM fleet_view('trace_samples');
CREATE OR REPLACE TEMPORARY VIEW switches AS SELECT * FROM fleet_view('switches');
