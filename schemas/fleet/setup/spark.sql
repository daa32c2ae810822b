-- Gives Spark the views of an exported folder. First: SET fleet = /mnt/fleet;
-- A host may be called 2024, so the types of `host` and `recording` are not left to a guess.

SET spark.sql.sources.partitionColumnTypeInference.enabled = false;

CREATE OR REPLACE TEMPORARY VIEW recordings USING parquet OPTIONS (path '${fleet}/recordings');
CREATE OR REPLACE TEMPORARY VIEW events USING parquet OPTIONS (path '${fleet}/events');
CREATE OR REPLACE TEMPORARY VIEW processes USING parquet OPTIONS (path '${fleet}/processes');
CREATE OR REPLACE TEMPORARY VIEW mappings USING parquet OPTIONS (path '${fleet}/mappings');
CREATE OR REPLACE TEMPORARY VIEW binaries USING parquet OPTIONS (path '${fleet}/binaries');
CREATE OR REPLACE TEMPORARY VIEW diagnostics USING parquet OPTIONS (path '${fleet}/diagnostics');
CREATE OR REPLACE TEMPORARY VIEW samples USING parquet OPTIONS (path '${fleet}/samples');
CREATE OR REPLACE TEMPORARY VIEW mem_samples USING parquet OPTIONS (path '${fleet}/mem_samples');
CREATE OR REPLACE TEMPORARY VIEW inferred_accesses USING parquet OPTIONS (path '${fleet}/inferred_accesses');
CREATE OR REPLACE TEMPORARY VIEW ibs_op_samples USING parquet OPTIONS (path '${fleet}/ibs_op_samples');
CREATE OR REPLACE TEMPORARY VIEW ibs_fetch_samples USING parquet OPTIONS (path '${fleet}/ibs_fetch_samples');
CREATE OR REPLACE TEMPORARY VIEW stacks USING parquet OPTIONS (path '${fleet}/stacks');
CREATE OR REPLACE TEMPORARY VIEW stack_frames USING parquet OPTIONS (path '${fleet}/stack_frames');
CREATE OR REPLACE TEMPORARY VIEW branches USING parquet OPTIONS (path '${fleet}/branches');
CREATE OR REPLACE TEMPORARY VIEW branch_edges USING parquet OPTIONS (path '${fleet}/branch_edges');
CREATE OR REPLACE TEMPORARY VIEW type_fields USING parquet OPTIONS (path '${fleet}/type_fields');
CREATE OR REPLACE TEMPORARY VIEW allocations USING parquet OPTIONS (path '${fleet}/allocations');
CREATE OR REPLACE TEMPORARY VIEW alloc_sites USING parquet OPTIONS (path '${fleet}/alloc_sites');
CREATE OR REPLACE TEMPORARY VIEW labels USING parquet OPTIONS (path '${fleet}/labels');
CREATE OR REPLACE TEMPORARY VIEW trace_samples USING parquet OPTIONS (path '${fleet}/trace_samples');
CREATE OR REPLACE TEMPORARY VIEW switches USING parquet OPTIONS (path '${fleet}/switches');
