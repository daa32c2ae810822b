/* The header's optional sections: facts about the machine that recorded. */
#pragma once

#include "base/arena.h"
#include "decode/attr.h"
#include "decode/cpu.h"
#include "decode/records.h"
#include "decode/tracing_data.h"

struct pmu {
    uint32_t type;
    const char *name;
};

struct pmu_capability {
    const char *pmu, *name, *value;
};

struct event_description {
    struct attr attr;
    const char *name;
    uint64_t first_id; /* 0: none */
};

/* Events that were opened together: the leader and those after it, by their place in the file. */
struct event_group {
    uint32_t leader, size;
};

struct numa_range {
    uint32_t node, first_cpu, last_cpu;
};

/* All zeros knows nothing. Text lives in `arena`, and is NULL where unknown. */
struct features {
    struct arena arena;
    const char *hostname, *os_release, *perf_version, *arch, *cpu_desc, *cpuid, *cmdline;
    struct cpu_model cpu;
    uint32_t cpu_count, online_cpu_count, cache_line_size, elf_machine;
    uint64_t cache_sizes[3]; /* of data, by level */
    bool has_wall_clock;
    int64_t wall_clock_offset;
    bool from_perf_stat, directory;
    VEC(struct pmu) pmus;
    VEC(struct pmu_capability) capabilities;
    VEC(struct event_description) events;
    VEC(struct event_group) groups;
    VEC(struct numa_range) numa;
    VEC(struct build_id_record) build_ids;
    struct trace_formats trace_formats;
};

/* Adds one section's facts. Fails if it is damaged; entries before the damage are kept. */
bool decode_feature(struct features *features, uint64_t feature, struct cursor section);
/* Adds one entry of the build-id table, which pipe mode sends as a record. */
bool features_add_build_id(struct features *features, struct record record);
void features_free(struct features *features);

/* Of the NUMA nodes that have CPUs. */
uint32_t features_node_count(const struct features *features);
const char *features_pmu_name(const struct features *features, uint32_t type);
/* A numeric capability of a PMU, or 0. */
uint64_t features_capability(const struct features *features, const char *pmu, const char *name);
/* -1 if unknown. */
int64_t features_node_of_cpu(const struct features *features, uint32_t cpu);
