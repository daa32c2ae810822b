/* The list of views, and the columns of those that are no samples. */
#include "model/declaring.h"

#define RECORDING_ID INTEGER_COLUMN("recording_id", NULL, "its recording")
#define RECORDING_OF_ID RECORDING_ID, .sql = "(id >> 32) + 1"
#define ANY_RECORDING_ID(field) RECORDING_ID, COMPUTED(recording_ids, FIELD_BIT(field), 0)

static const struct column_info recordings[] = {
    {INTEGER_COLUMN("recording_id", NULL, "the recording"), .sql = "id"},
    {TEXT_COLUMN("name", "the file's, unless `import --name` gave another")},
    {TEXT_COLUMN("path", "of the file")},
    {TEXT_COLUMN("digest", "a hash of the content, by which a repeated import is known")},
    {TEXT_COLUMN("hostname", "from the file's header")},
    {TEXT_COLUMN("os_release", "from the file's header")},
    {TEXT_COLUMN("perf_version", "from the file's header")},
    {TEXT_COLUMN("arch", "from the file's header")},
    {TEXT_COLUMN("cpu_desc", "from the file's header")},
    {TEXT_COLUMN("cpuid", "from the file's header")},
    {INTEGER_COLUMN("nr_cpus", NULL, "from the file's header")},
    {TEXT_COLUMN("cmdline", "of `perf record`")},
    {INTEGER_COLUMN("cache_line_size", "bytes", "from the file's header")},
    {INTEGER_COLUMN("first_time", "nanoseconds", "of the first sample")},
    {INTEGER_COLUMN("last_time", "nanoseconds", "of the last")},
    {INTEGER_COLUMN("wall_clock_offset", "nanoseconds",
                    "add it to `time` for Unix time; NULL without `perf record -k`")},
    {INTEGER_COLUMN("samples", NULL, "how many it has")},
    {INTEGER_COLUMN("complete", NULL, "0 if damage may have cost samples")},
    {INTEGER_COLUMN("import_order", NULL, "the newest recording has the largest; `import --force` keeps it")},
    {INTEGER_COLUMN("elf_machine", NULL,
                    "the recorded programs' `e_machine`, which perf tells from Linux 7.0")},
    {INTEGER_COLUMN("l1_size", "bytes", "of the first CPU's cache of data, from the file's header")},
    {INTEGER_COLUMN("l2_size", "bytes", "the same")},
    {INTEGER_COLUMN("l3_size", "bytes", "the same")},
    {INTEGER_COLUMN("nr_nodes", NULL, "NUMA nodes that have CPUs, from the file's header")},
};

static const struct column_info events[] = {
    {INTEGER_COLUMN("event_id", NULL, "the event; a hybrid CPU has one for each core type"), .sql = "id"},
    {RECORDING_OF_ID},
    {TEXT_COLUMN("name", "as perf spells it")},
    {TEXT_COLUMN("pmu", "the unit that counted it")},
    {TEXT_COLUMN("mechanism",
                 "`ibs_op`, `ibs_fetch`, `pebs`, `counter`, `software`, `tracepoint` or `other`")},
    {TEXT_COLUMN("period_unit", "what a period counts: `cycles`, `instructions`, `loads`, `stores`, `ops`, "
                                "`fetches`, `nanoseconds` and so on; `events` if unknown")},
    {INTEGER_COLUMN("precise_ip", NULL, "the precision asked for, 0-3")},
    {INTEGER_COLUMN("precise_distribution", NULL,
                    "whether PDIR or PDist was in use; NULL where the file cannot tell")},
    {INTEGER_COLUMN("ldlat", "cycles", "faster loads were not sampled")},
    {INTEGER_COLUMN("l3_miss_only", NULL, "only L3 misses were sampled")},
    {TEXT_COLUMN("branch_mode", "`branches`, `call_stack` or NULL")},
    {INTEGER_COLUMN("samples", NULL, "how many it has")},
    {INTEGER_COLUMN("period_sum", NULL, "of its samples; NULL if that is unknown, or past 2^63")},
    {INTEGER_COLUMN("lost", NULL, "samples that were dropped while recording")},
    {TEXT_COLUMN("call_graph", "`fp`, `lbr`, `dwarf` or NULL")},
    {INTEGER_COLUMN("fetchlat", "cycles", "faster fetches were not sampled")},
    {INTEGER_COLUMN("streaming_stores_only", NULL, "only streaming stores were sampled")},
};

static const struct column_info labels[] = {
    {RECORDING_OF_ID},
    {TEXT_COLUMN("key", "of `import --label KEY=VALUE`; a recording has each once")},
    {TEXT_COLUMN("value", "of the same")},
};

static const struct column_info switches[] = {
    {RECORDING_ID, .sql = "r.id"},
    {INTEGER_COLUMN("time", "nanoseconds", "as in `samples`"), .sql = "w.time"},
    {INTEGER_COLUMN("cpu", NULL, "NULL unless the samples have theirs"), .sql = "w.cpu"},
    {INTEGER_COLUMN("pid", NULL, "the process"), .sql = "w.pid"},
    {INTEGER_COLUMN("tid", NULL, "the thread that came or went"), .sql = "w.tid"},
    {TEXT_COLUMN("direction", "`in` or `out`"), .sql = "iif(w.is_out, 'out', 'in')"},
    {INTEGER_COLUMN("preempted", NULL,
                    "for `out`: whether it could have run on. Before Linux 4.17 it is always 0"),
     .sql = "iif(w.is_out, w.preempted, NULL)"},
    {INTEGER_COLUMN("other_pid", NULL,
                    "of the thread that ran before or after it; only with `perf record -a` or `-C`"),
     .sql = "w.other_pid"},
    {INTEGER_COLUMN("other_tid", NULL, "that thread"), .sql = "w.other_tid"},
    {REAL_COLUMN("seconds", "seconds", "as in `samples`"), .sql = "(w.time - r.first_time) / 1e9"},
};

static const struct column_info of_tracepoints[] = {
    {TEXT_COLUMN("fields",
                 "the tracepoint's fields, as a JSON object; NULL if the recording does not describe them"),
     .sql = "(SELECT fields FROM _payloads WHERE id = sample_id)"},
};

static const struct column_info processes[] = {
    {INTEGER_COLUMN("process_id", NULL, "the address space"), .sql = "id"},
    {RECORDING_OF_ID},
    {INTEGER_COLUMN("pid", NULL, "its process")},
    {TEXT_COLUMN("comm", "its main thread's last name")},
    {INTEGER_COLUMN("start_time", "nanoseconds", "NULL if it lies outside the recording")},
    {INTEGER_COLUMN("end_time", "nanoseconds", "NULL if it lies outside the recording")},
};

static const struct column_info binaries[] = {
    {RECORDING_OF_ID},
    {TEXT_COLUMN("dso", "its path as recorded")},
    {TEXT_COLUMN("build_id", "as recorded")},
    {TEXT_COLUMN("symbols_from", "the file that gave the names; NULL if none was found")},
    {INTEGER_COLUMN("samples", NULL, "how many lie in it")},
    {TEXT_COLUMN("problem", "why no names were found, or which of them were lost")},
    {INTEGER_COLUMN("binary_id", NULL, "the binary"), .sql = "id"},
};

static const struct column_info diagnostics[] = {
    {RECORDING_OF_ID},
    {TEXT_COLUMN("code", "what was lost, skipped or guessed")},
    {INTEGER_COLUMN("count", NULL, "how many")},
    {TEXT_COLUMN("message", "the same for a person, to be read after the count")},
};

static const struct column_info type_fields[] = {
    {RECORDING_ID, .sql = "(t.id >> 32) + 1"},
    {TEXT_COLUMN("data_type", "as in `mem_samples`"), .sql = "t.name"},
    {INTEGER_COLUMN("type_size", "bytes", "of that type"), .sql = "t.size"},
    {TEXT_COLUMN("member", "the path from the type to the field, such as `placed.hour` or `items[*].price`"),
     .sql = "l.path"},
    {TEXT_COLUMN("member_type", "as the source spells it"), .sql = "l.type_name"},
    {INTEGER_COLUMN("type_offset", "bytes",
                    "where the field starts; in an array of structs, in the first element"),
     .sql = "l.offset"},
    {INTEGER_COLUMN("size", "bytes", "of the field; for a bit-field, of the bytes that its bits lie in"),
     .sql = "l.size"},
    {INTEGER_COLUMN("stride", "bytes", "from one element to the next, in an array of structs"),
     .sql = "l.stride"},
    {INTEGER_COLUMN("elements", NULL, "how many that array has; NULL if it is open"), .sql = "l.count"},
};

static const struct column_info allocations[] = {
    {INTEGER_COLUMN("allocation_id", NULL, "the block; one that a child inherited is another there"),
     .sql = "a.id"},
    {RECORDING_ID, .sql = "r.id"},
    {INTEGER_COLUMN("process_id", NULL, "the address space in which it was touched"),
     .sql = "CAST(r.base + a.process_id AS INTEGER)"},
    {INTEGER_COLUMN("tid", NULL, "the thread that allocated it"), .sql = "a.tid"},
    {INTEGER_COLUMN("addr", NULL, "its first byte"), .sql = "a.addr"},
    {INTEGER_COLUMN("size", "bytes", "as it was asked for"),
     .sql = "(SELECT size FROM _block_kinds WHERE id = r.base + a.kind_id)"},
    {INTEGER_COLUMN("start_time", "nanoseconds", "when the allocator returned it"), .sql = "a.start_time"},
    {INTEGER_COLUMN("end_time", "nanoseconds", "when it was given back; NULL if that was not seen"),
     .sql = "a.end_time"},
    {TEXT_COLUMN("alloc_site", "as in `mem_samples`"),
     .sql = "(SELECT site FROM _kind_rows WHERE id = r.base + a.kind_id)"},
    {INTEGER_COLUMN("alloc_stack_id", NULL, "as in `mem_samples`"),
     .sql = "(SELECT stack FROM _kind_rows WHERE id = r.base + a.kind_id)"},
};

static const struct column_info alloc_sites[] = {
    {RECORDING_OF_ID},
    {TEXT_COLUMN("alloc_site", "as in `mem_samples`"), .sql = "name"},
    {INTEGER_COLUMN("blocks", NULL, "how many it allocated, sampled or not"), .sql = "sum(blocks)"},
    {INTEGER_COLUMN("bytes", "bytes", "their sum"), .sql = "sum(bytes)"},
};

static const struct column_info stacks[] = {
    {INTEGER_COLUMN("stack_id", NULL, "the stack"), .sql = "k.id"},
    {RECORDING_ID, .sql = "r.id"},
    {INTEGER_COLUMN("truncated", NULL, "1 if the outer callers are missing"), .sql = "k.truncated"},
};

static const struct column_info branch_edges[] = {
    {RECORDING_ID, .sql = "r.id"},
    {INTEGER_COLUMN("event_id", NULL, "its event"), .sql = "CAST(r.base + e.event_id AS INTEGER)"},
    {TEXT_COLUMN("from_dso", "the branch's binary"),
     .sql = "(SELECT dso FROM _code_rows WHERE id = r.base + f.code_id)"},
    {INTEGER_COLUMN("from_offset", NULL, "its `dso_offset`"),
     .sql = "(SELECT dso_offset FROM _code_rows WHERE id = r.base + f.code_id)"},
    {TEXT_COLUMN("from_symbol", "its function"),
     .sql = "(SELECT symbol FROM _source_rows WHERE id = r.base + f.code_id)"},
    {TEXT_COLUMN("to_dso", "the target's binary"),
     .sql = "(SELECT dso FROM _code_rows WHERE id = r.base + t.code_id)"},
    {INTEGER_COLUMN("to_offset", NULL, "its `dso_offset`"),
     .sql = "(SELECT dso_offset FROM _code_rows WHERE id = r.base + t.code_id)"},
    {TEXT_COLUMN("to_symbol", "its function"),
     .sql = "(SELECT symbol FROM _source_rows WHERE id = r.base + t.code_id)"},
    {INTEGER_COLUMN("count", NULL, "how often it was taken"), .sql = "sum(e.count)"},
    {INTEGER_COLUMN("mispredicted_count", NULL, "how often it was mispredicted"),
     .sql = "sum(e.count * e.mispredicted)"},
    {INTEGER_COLUMN("cycles_sum", "cycles", "of those that were timed"), .sql = "sum(e.cycles_sum)"},
    {TEXT_COLUMN("from_build_id", "of the branch's binary"),
     .sql = "(SELECT build_id FROM _code_rows WHERE id = r.base + f.code_id)"},
    {TEXT_COLUMN("to_build_id", "of the target's"),
     .sql = "(SELECT build_id FROM _code_rows WHERE id = r.base + t.code_id)"},
};

static const struct column_info sample_frames[] = {
    {INTEGER_COLUMN("sample_id", NULL, "as in `samples`")},
    {INTEGER_COLUMN("event_id", NULL, "as in `samples`")},
    {INTEGER_COLUMN("period", NULL, "as in `samples`")},
    {INTEGER_COLUMN("stack_id", NULL, "as in `samples`"), .sql = "s.stack_id"},
    {INTEGER_COLUMN("recording_id", NULL, "as in `samples`"), .sql = "s.recording_id"},
    {INTEGER_COLUMN("depth", NULL, "as in `stack_frames`")},
    {INTEGER_COLUMN("ip", NULL, "as in `stack_frames`"), .sql = "f.ip"},
    {TEXT_COLUMN("dso", "as in `stack_frames`"), .sql = "f.dso"},
    {INTEGER_COLUMN("dso_offset", NULL, "as in `stack_frames`"), .sql = "f.dso_offset"},
    {INTEGER_COLUMN("dso_addr", NULL, "as in `stack_frames`"), .sql = "f.dso_addr"},
    {TEXT_COLUMN("symbol", "as in `stack_frames`"), .sql = "f.symbol"},
    {TEXT_COLUMN("file", "as in `stack_frames`"), .sql = "f.file"},
    {INTEGER_COLUMN("line", NULL, "as in `stack_frames`"), .sql = "f.line"},
    {INTEGER_COLUMN("inlined", NULL, "as in `stack_frames`")},
    {TEXT_COLUMN("origin", "as in `stack_frames`")},
};

static void recording_ids(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = tables->recording->id;
}

static void process_ids(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = known_if(batch->fields[FIELD_PROCESS][row],
                               public_id(tables->recording, batch->fields[FIELD_PROCESS][row]));
}

#define OF_MAPPING(member) LOOKED_UP_MEMBER(FIELD_MAPPING, TABLE_MAPPINGS, mapping_row, member)

static const struct column_info mappings[] = {
    {INTEGER_COLUMN("process_id", NULL, "NULL for the kernel"),
     COMPUTED(process_ids, FIELD_BIT(FIELD_PROCESS), 0), .sql = "process"},
    {ANY_RECORDING_ID(FIELD_MAPPING), .sql = "(m.id >> 32) + 1"},
    {INTEGER_COLUMN("start_addr", NULL, "its first byte"), OF_MAPPING(start_addr)},
    {INTEGER_COLUMN("end_addr", NULL, "the first byte after it"), OF_MAPPING(end_addr)},
    {INTEGER_COLUMN("file_offset", NULL, "of its first byte"), OF_MAPPING(file_offset)},
    {TEXT_COLUMN("dso", "what is mapped"), OF_MAPPING(dso)},
    {INTEGER_COLUMN("start_time", "nanoseconds", "NULL if it lies before the recording"), STORED(FIELD(time)),
     OR_NULL, .sql = "since"},
    {INTEGER_COLUMN("end_time", "nanoseconds", "NULL if it lies after the recording"), STORED(FIELD_END_TIME),
     .sql = "coalesce( (SELECT time FROM _unmappings u WHERE u.mapping_id = m.id AND u.process_id = "
            "ifnull(process & 0xffffffff, 0)), (SELECT end_time FROM _processes WHERE id = process))"},
};

static uint64_t dso_of_location(const struct tables *tables, uint64_t location)
{
    return dso_of_code(tables, vec_at(&tables->locations, location)->code);
}

static uint64_t offset_of_location(const struct tables *tables, uint64_t location)
{
    return offset_of_code(tables, vec_at(&tables->locations, location)->code);
}

static uint64_t dso_addr_of_location(const struct tables *tables, uint64_t location)
{
    return vec_at(&tables->sources, vec_at(&tables->locations, location)->code)->dso_addr;
}

/* A stray frame is no location, and comes from a call chain. */
static uint64_t origin_of_location(const struct tables *tables, uint64_t location)
{
    static const char *const names[] = {"sample", "callchain", "lbr", "lbr_stitched", "dwarf"};
    uint32_t origin = location ? vec_at(&tables->locations, location)->origin : ORIGIN_CALLCHAIN;
    return text_word(tables->texts, origin < LENGTH(names) ? names[origin] : NULL);
}

static void frame_ips(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    const uint64_t *frames = batch->fields[FIELD_FRAME];
    batch_each (row, batch)
        values[row] = is_stray_frame(frames[row]) ? frames[row] : vec_at(&tables->locations, frames[row])->ip;
}

/* The function of a frame, inlined or not, and its place in the source. */
static struct inline_row function_of_frame(const struct tables *tables, const struct batch *batch, size_t row)
{
    uint64_t inlined = batch->fields[FIELD_INLINE][row];
    const struct source_row *source =
        vec_at(&tables->sources, vec_at(&tables->locations, batch->fields[FIELD_FRAME][row])->code);
    return inlined ? tables->inlines.items[inlined - 1]
                   : (struct inline_row){
                         .symbol = source->symbol, .file = source->outer_file, .line = source->outer_line};
}

static void frame_symbols(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = pooled_word(name_at(tables, function_of_frame(tables, batch, row).symbol));
}

static void frame_files(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = pooled_word(name_at(tables, function_of_frame(tables, batch, row).file));
}

static void frame_lines(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    batch_each (row, batch)
        values[row] = function_of_frame(tables, batch, row).line;
}

static void inlined_flags(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    (void)tables;
    batch_each (row, batch)
        values[row] = batch->fields[FIELD_INLINE][row] != 0;
}

#define BY_LOCATION(field, function) LOOKED_UP(field, TABLE_LOCATIONS, function, CODE_TABLES)
#define BY_FRAME(function)                                                                                   \
    COMPUTED(function, FIELD_BIT(FIELD_FRAME) | FIELD_BIT(FIELD_INLINE),                                     \
             CODE_TABLES | TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_INLINES))

static const struct column_info stack_frames[] = {
    {INTEGER_COLUMN("stack_id", NULL, "its stack"), COMPUTED(public_stack_ids, NEEDS(stack), 0),
     .sql = "k.id"},
    {ANY_RECORDING_ID(FIELD_FRAME), .sql = "r.id"},
    {INTEGER_COLUMN("depth", NULL, "0 is the leaf"), STORED(FIELD_POSITION), .sql = "f.key"},
    {INTEGER_COLUMN("ip", NULL, "the frame's address; a return address is named by the byte before it"),
     BY_FRAME(frame_ips),
     .sql = "CASE f.type WHEN 'text' THEN CAST(substr(f.value, 2) AS INTEGER) ELSE l.ip END"},
    {TEXT_COLUMN("dso", "its binary"), BY_LOCATION(FIELD_FRAME, dso_of_location),
     .sql = "(SELECT dso FROM _code_rows WHERE id = r.base + l.code_id)"},
    {INTEGER_COLUMN("dso_offset", NULL, "as in `samples`"), BY_LOCATION(FIELD_FRAME, offset_of_location),
     .sql = "(SELECT dso_offset FROM _code_rows WHERE id = r.base + l.code_id)"},
    {INTEGER_COLUMN("dso_addr", NULL, "as in `samples`"), BY_LOCATION(FIELD_FRAME, dso_addr_of_location),
     .sql = "(SELECT dso_addr FROM _sources WHERE id = r.base + l.code_id)"},
    {TEXT_COLUMN("symbol", "the function"), BY_FRAME(frame_symbols),
     .sql = "CASE WHEN f.value & 1023 THEN (SELECT name FROM _inlines i JOIN _names n ON n.id = r.base + "
            "i.symbol_id WHERE i.code_id = r.base + l.code_id AND i.level = f.value & 1023) ELSE (SELECT "
            "symbol FROM _source_rows WHERE id = r.base + l.code_id) END"},
    {TEXT_COLUMN("file", "of `line`"), BY_FRAME(frame_files),
     .sql = "CASE WHEN f.value & 1023 THEN (SELECT name FROM _inlines i JOIN _names n ON n.id = r.base + "
            "i.file_id WHERE i.code_id = r.base + l.code_id AND i.level = f.value & 1023) ELSE (SELECT "
            "outer_file FROM _source_rows WHERE id = r.base + l.code_id) END"},
    {INTEGER_COLUMN("line", NULL, "where the function was"), BY_FRAME(frame_lines), OR_NULL,
     .sql = "CASE WHEN f.value & 1023 THEN (SELECT line FROM _inlines WHERE code_id = r.base + l.code_id "
            "AND level = f.value & 1023) ELSE (SELECT outer_line FROM _sources WHERE id = r.base + "
            "l.code_id) END"},
    {INTEGER_COLUMN("inlined", NULL,
                    "an inlined function is a row of its own, before the function that holds it"),
     BY_FRAME(inlined_flags), .sql = "f.value & 1023 > 0"},
    {TEXT_COLUMN("origin", "`sample`, `callchain`, `lbr`, `lbr_stitched` or `dwarf`"),
     BY_LOCATION(FIELD_FRAME, origin_of_location),
     .sql = "CASE ifnull(l.origin, 1) WHEN 0 THEN 'sample' WHEN 1 THEN 'callchain' WHEN 2 THEN 'lbr' WHEN "
            "3 THEN 'lbr_stitched' WHEN 4 THEN 'dwarf' END"},
};

static uint64_t event_id_of_edge(const struct tables *tables, uint64_t edge)
{
    return public_id(tables->recording, vec_at(&tables->edges, edge)->event);
}

#define OF_EDGE(member) LOOKED_UP_MEMBER(FIELD_EDGE, TABLE_EDGES, edge_row, member)

static const struct column_info branches[] = {
    {INTEGER_COLUMN("sample_id", NULL, "its sample"), COMPUTED(public_sample_ids, FIELD_BIT(FIELD_ID), 0),
     .sql = "b.id"},
    {ANY_RECORDING_ID(FIELD_EDGE), .sql = "r.id"},
    {INTEGER_COLUMN("event_id", NULL, "its event"), LOOKED_UP(FIELD_EDGE, TABLE_EDGES, event_id_of_edge, 0),
     .sql = "CAST(r.base + e.event_id AS INTEGER)"},
    {INTEGER_COLUMN("position", NULL, "0 is the newest"), STORED(FIELD_POSITION), .sql = "j.key"},
    {INTEGER_COLUMN("from_ip", NULL, "the branch"),
     LOOKED_UP_MEMBER(FIELD_FROM, TABLE_LOCATIONS, location_row, ip),
     .sql = "(SELECT ip FROM _locations WHERE id = r.base + e.from_id)"},
    {INTEGER_COLUMN("to_ip", NULL, "its target"),
     LOOKED_UP_MEMBER(FIELD_TO, TABLE_LOCATIONS, location_row, ip),
     .sql = "(SELECT ip FROM _locations WHERE id = r.base + e.to_id)"},
    {TEXT_COLUMN("from_dso", "the branch's binary"), BY_LOCATION(FIELD_FROM, dso_of_location),
     .sql = "(SELECT dso FROM _location_rows WHERE id = r.base + e.from_id)"},
    {TEXT_COLUMN("to_dso", "the target's"), BY_LOCATION(FIELD_TO, dso_of_location),
     .sql = "(SELECT dso FROM _location_rows WHERE id = r.base + e.to_id)"},
    {TEXT_COLUMN("from_symbol", "the branch's function"), BY_LOCATION(FIELD_FROM, symbol_of_location),
     .sql = "(SELECT symbol FROM _location_rows WHERE id = r.base + e.from_id)"},
    {TEXT_COLUMN("to_symbol", "the target's"), BY_LOCATION(FIELD_TO, symbol_of_location),
     .sql = "(SELECT symbol FROM _location_rows WHERE id = r.base + e.to_id)"},
    {INTEGER_COLUMN("mispredicted", NULL, "NULL if the outcome is unknown"), OF_EDGE(mispredicted),
     .sql = "e.mispredicted"},
    {INTEGER_COLUMN("cycles", "cycles", "since the branch before"), STORED(FIELD_CYCLES), OR_NULL,
     .sql = "nullif(j.value & 0xffff, 0)"},
    {TEXT_COLUMN(
         "type",
         "`cond`, `uncond`, `ind`, `call`, `ind_call`, `ret`, `syscall`, `sysret`, `cond_call`, `cond_ret`, "
         "`eret`, `irq`, `serror`, `no_tx`, `fault_algn`, `fault_data`, `fault_inst`, `arch_1` to `arch_5`"),
     OF_EDGE(type), .sql = "e.type"},
    {TEXT_COLUMN("speculation",
                 "`correct_path`, `non_spec_correct_path`, or `wrong_path` for a branch that never "
                 "ran and has no part in any sum"),
     OF_EDGE(speculation), .sql = "e.speculation"},
    {INTEGER_COLUMN("in_transaction", NULL, "it ran inside a hardware transaction"), OF_EDGE(in_transaction),
     .sql = "e.in_transaction"},
    {INTEGER_COLUMN("aborted", NULL, "it is the abort of one"), OF_EDGE(aborted), .sql = "e.aborted"},
    {INTEGER_COLUMN("counters", NULL, "the entry's raw word of event counts, with `-j counter`"),
     STORED(FIELD_COUNTERS), .sql = "(SELECT value FROM json_each(b.counters) WHERE key = j.key)"},
    {INTEGER_COLUMN("from_offset", NULL, "the branch's `dso_offset`"),
     BY_LOCATION(FIELD_FROM, offset_of_location),
     .sql = "(SELECT dso_offset FROM _location_rows WHERE id = r.base + e.from_id)"},
    {INTEGER_COLUMN("to_offset", NULL, "the target's"), BY_LOCATION(FIELD_TO, offset_of_location),
     .sql = "(SELECT dso_offset FROM _location_rows WHERE id = r.base + e.to_id)"},
    {INTEGER_COLUMN("hw_index", NULL, "the register that held the sample's newest entry"),
     STORED(FIELD_HW_INDEX), .sql = "b.hw_index"},
};

#define OWN(array)                                                                                           \
    {                                                                                                        \
#array, {&(const struct column_list)COLUMN_LIST(array) }, NULL                                       \
    }
#define OF_SAMPLES(name, ...)                                                                                \
    {                                                                                                        \
        name, {&sample_columns, __VA_ARGS__, &later_sample_columns}, NULL                                    \
    }

static const struct {
    const char *name;
    const struct column_list *lists[8];
    const char *left_out; /* columns of those lists, with spaces between them */
} views[VIEW_COUNT] = {
    [VIEW_RECORDINGS] = OWN(recordings),
    [VIEW_EVENTS] = OWN(events),
    [VIEW_PROCESSES] = OWN(processes),
    [VIEW_MAPPINGS] = OWN(mappings),
    [VIEW_BINARIES] = OWN(binaries),
    [VIEW_SAMPLES] = OF_SAMPLES("samples", NULL),
    [VIEW_MEM_SAMPLES] = {"mem_samples",
                          {&sample_columns, &memory_columns, &data_columns, &later_memory_columns,
                           &later_sample_columns, &pattern_columns},
                          NULL},
    [VIEW_INFERRED_ACCESSES] =
        {"inferred_accesses",
         {&sample_columns, &blame_columns, &memory_columns, &data_columns, &later_memory_columns,
          &later_sample_columns, &pattern_columns},
         "data_node phys_addr page_size latency instr_latency retire_latency data_src level "
         "missed_level remote region snoop tlb "
         "blocked_by_data blocked_by_address served_by cost"},
    [VIEW_IBS_OP_SAMPLES] = OF_SAMPLES("ibs_op_samples", &op_columns),
    [VIEW_IBS_FETCH_SAMPLES] = OF_SAMPLES("ibs_fetch_samples", &fetch_columns),
    [VIEW_TRACE_SAMPLES] =
        OF_SAMPLES("trace_samples", &(const struct column_list)COLUMN_LIST(of_tracepoints)),
    [VIEW_SWITCHES] = OWN(switches),
    [VIEW_LABELS] = OWN(labels),
    [VIEW_STACKS] = OWN(stacks),
    [VIEW_STACK_FRAMES] = OWN(stack_frames),
    [VIEW_SAMPLE_FRAMES] = OWN(sample_frames),
    [VIEW_BRANCHES] = OWN(branches),
    [VIEW_BRANCH_EDGES] = OWN(branch_edges),
    [VIEW_TYPE_FIELDS] = OWN(type_fields),
    [VIEW_ALLOCATIONS] = OWN(allocations),
    [VIEW_ALLOC_SITES] = OWN(alloc_sites),
    [VIEW_DIAGNOSTICS] = OWN(diagnostics),
};

const char *view_name(enum view view)
{
    return views[view].name;
}

const struct column_info *view_column(enum view view, size_t index)
{
    for (size_t i = 0; i < LENGTH(views[view].lists); i++) {
        const struct column_list *list = views[view].lists[i];
        for (size_t at = 0; list && at < list->count; at++)
            if (!(views[view].left_out && has_word(views[view].left_out, list->items[at].name)) && !index--)
                return &list->items[at];
    }
    return NULL;
}
