/* Event attributes and the header's sections. */
#include "support/recording_parts.h"

enum { FEATURE_GROUPS = 17, FEATURE_CLOCK_ID = 23, FEATURE_COMPRESSION = 27 };

static uint64_t attr_flags(const struct packet *out, const struct gen_event *event)
{
    return bit_field_of(out, event->inherit, 1, 1) | bit_field_of(out, event->user_only, 5, 1) |
           bit_field_of(out, event->frequency, 10, 1) | bit_field_of(out, event->precise_ip, 15, 2) |
           bit_field_of(out, !event->no_sample_id, 18, 1) | bit_field_of(out, event->monotonic, 25, 1);
}

void put_attr(struct packet *packet, const struct gen *g, uint32_t event)
{
    const struct gen_event *e = &g->events.items[event];
    size_t end = packet->bytes.count + g->options.attr_size;
    put_u32(packet, e->type);
    put_u32(packet, g->options.attr_size);
    put_list(packet, LIST(e->config, e->period, e->fields, e->read_format, attr_flags(packet, e), 0,
                          e->config1, 0, e->branch_type, e->user_registers));
    put_u32(packet, e->stack_size);
    put_u32(packet, e->monotonic); /* the clock's id */
    put_u64(packet, e->interrupt_registers);
    put_u32(packet, 0); /* AUX watermark */
    put_number(packet, e->max_stack, 2);
    put_zeros(packet, g->options.attr_size);
    packet->bytes.count = end;
}

void put_event_ids(struct packet *packet, uint32_t event)
{
    for (uint32_t stream = 0; stream < GEN_STREAMS; stream++)
        put_u64(packet, gen_event_id(event, stream));
}

void gen_feature(struct gen *g, unsigned feature, const void *bytes, size_t size)
{
    gen_require(!g->started && feature < GEN_FEATURES, "sections come before records, and are below 64");
    struct gen_section *section = &g->sections[feature];
    section->given = true;
    section->present = bytes;
    if (bytes)
        text_add_bytes(&section->content.bytes, bytes, size);
}

void gen_build_id(struct gen *g, const char *path, const char *hex)
{
    gen_require(!g->started, "build ids come before records");
    struct packet *out = &g->sections[FEATURE_BUILD_ID].content;
    bool kernel = (path[0] == '[' && strcmp(path, "[vdso]") != 0) || strstr(path, ".ko");
    g->sections[FEATURE_BUILD_ID].present = true;
    put_record_header(out, RECORD_BUILD_ID, MISC_BUILD_ID_SIZE | (kernel ? MODE_KERNEL : MODE_USER),
                      28 + (strlen(path) / 8 + 1) * 8);
    put_u32(out, UINT32_MAX); /* the host's pid */
    size_t size = put_build_id(out, hex);
    put_number(out, size, 1);
    put_zeros(out, 3);
    put_padded_text(out, path);
}

static void put_string(struct packet *out, const char *text)
{
    put_u32(out, (strlen(text) / 8 + 1) * 8);
    put_padded_text(out, text);
}

/* Writes how many space-separated words there are, and then each through `put_word`, which may change it. */
static void put_words(struct packet *out, const char *words, void (*put_word)(struct packet *, char *))
{
    AUTO_FREE char *copy = xstrdup(words);
    size_t count = 1;
    for (const char *at = words; *at; at++)
        count += *at == ' ';
    put_u32(out, count);
    for (char *rest = copy; rest;)
        put_word(out, strsep(&rest, " "));
}

static char *split_at(char *word, const char *separator)
{
    strsep(&word, separator);
    gen_require(word, "a list in the options lacks a separator");
    return word;
}

static void put_argument(struct packet *out, char *word)
{
    put_string(out, word);
}

static void put_pmu(struct packet *out, char *word)
{
    put_u32(out, strtoul(split_at(word, "="), NULL, 10));
    put_string(out, word);
}

static void put_capability(struct packet *out, char *word)
{
    const char *value = split_at(word, "=");
    put_string(out, word);
    put_string(out, value);
}

static void put_pmu_capability(struct packet *out, char *word)
{
    put_words(out, split_at(word, ":"), put_capability);
    put_string(out, word);
}

static void put_event_names(struct packet *out, const struct gen *g)
{
    put_u32(out, g->events.count);
    put_u32(out, g->options.attr_size);
    for (uint32_t event = 0; event < g->events.count; event++) {
        put_attr(out, g, event);
        put_u32(out, GEN_STREAMS);
        put_string(out, g->events.items[event].name ?: "");
        put_event_ids(out, event);
    }
}

static void put_groups(struct packet *out, const struct gen *g)
{
    size_t count = 0;
    vec_each (event, &g->events)
        count += event->group_size > 0;
    if (count)
        put_u32(out, count);
    for (size_t i = 0; i < g->events.count; i++) {
        if (!g->events.items[i].group_size)
            continue;
        put_string(out, "{anon_group}");
        put_u32(out, i);
        put_u32(out, g->events.items[i].group_size);
    }
}

static void put_nodes(struct packet *out, uint32_t cpus, uint32_t nodes)
{
    put_u32(out, nodes);
    for (uint32_t node = 0; node < nodes; node++) {
        AUTO_FREE char *range = xformat("%u-%u", node * cpus / nodes, (node + 1) * cpus / nodes - 1);
        put_u32(out, node);
        put_list(out, LIST(64 << 20, 32 << 20)); /* total and free KiB */
        put_string(out, range);
    }
}

static void put_cache(struct packet *out, uint32_t line_size)
{
    const uint32_t version_count_level_line_sets_ways[] = {1, 1, 1, line_size, 64, 8};
    for (size_t i = 0; i < LENGTH(version_count_level_line_sets_ways); i++)
        put_u32(out, version_count_level_line_sets_ways[i]);
    put_string(out, "Data");
    put_string(out, "32K");
    put_string(out, "0");
}

static void put_machine(struct packet *out, const struct gen_options *o)
{
    const char *cpuid = o->cpuid ?: CPUID_SKYLAKE;
    uint32_t cpus = o->cpus ?: 4;
    const char *pmus = starts_with(cpuid, "AuthenticAMD")
                           ? "cpu=4 software=1 tracepoint=2 ibs_fetch=10 ibs_op=11"
                           : "cpu=4 software=1 tracepoint=2";
    put_string(&out[FEATURE_HOSTNAME], o->hostname ?: "generated");
    put_string(&out[FEATURE_OS_RELEASE], o->os_release ?: "6.12.0-generated");
    put_string(&out[FEATURE_ARCH], o->arch ?: "x86_64");
    put_u32(&out[FEATURE_NR_CPUS], cpus); /* available */
    put_u32(&out[FEATURE_NR_CPUS], cpus); /* online */
    put_string(&out[FEATURE_CPU_DESC], o->cpu_desc ?: "Generated CPU");
    put_string(&out[FEATURE_CPUID], cpuid);
    put_nodes(&out[FEATURE_NUMA_TOPOLOGY], cpus, o->nodes ?: 1);
    put_words(&out[FEATURE_PMU_MAPPINGS], o->pmus ?: pmus, put_pmu);
    if (o->cache_line_size)
        put_cache(&out[FEATURE_CACHE], o->cache_line_size);
    if (o->cpu_caps)
        put_words(&out[FEATURE_CPU_PMU_CAPS], o->cpu_caps, put_capability);
    if (o->pmu_caps)
        put_words(&out[FEATURE_PMU_CAPS], o->pmu_caps, put_pmu_capability);
}

static void put_session(struct packet *out, const struct gen *g)
{
    const struct gen_options *o = &g->options;
    const uint32_t version_type_level_ratio_buffer[] = {0, 1, 1, 1, 1 << 20};
    put_string(&out[FEATURE_VERSION], "6.12.0");
    put_words(&out[FEATURE_CMDLINE], o->cmdline ?: "perf record", put_argument);
    if (g->events.items[0].name)
        put_event_names(&out[FEATURE_EVENT_DESC], g);
    put_groups(&out[FEATURE_GROUPS], g);
    if (o->thread_files)
        put_u64(&out[FEATURE_DIR_FORMAT], 1);
    for (size_t i = 0; o->compress && i < LENGTH(version_type_level_ratio_buffer); i++)
        put_u32(&out[FEATURE_COMPRESSION], version_type_level_ratio_buffer[i]);
    if (o->wall_clock) {
        put_u64(&out[FEATURE_CLOCK_ID], 1);   /* the resolution */
        put_u32(&out[FEATURE_CLOCK_DATA], 1); /* the version */
        put_u32(&out[FEATURE_CLOCK_DATA], 1); /* CLOCK_MONOTONIC */
        put_list(&out[FEATURE_CLOCK_DATA], LIST(o->wall_clock + 1000, 1000));
    }
}

void gen_fill_sections(struct gen *g)
{
    struct packet usual[GEN_FEATURES];
    for (size_t i = 0; i < GEN_FEATURES; i++)
        usual[i] = (struct packet){.big_endian = g->options.big_endian};
    put_machine(usual, &g->options);
    put_session(usual, g);
    for (size_t i = 0; i < GEN_FEATURES; i++) {
        if (usual[i].bytes.count && !g->sections[i].given)
            g->sections[i] = (struct gen_section){.content = usual[i], .present = true};
        else
            vec_free(&usual[i].bytes);
    }
}
