#include "decode/features.h"

#include <elf.h>

#include "base/limits.h"
#include "base/parse.h"
#include "base/text.h"

/* A string that is past the limit counts as damage. */
static struct span read_span(struct cursor *section)
{
    struct span text = cursor_text(section, cursor_u32(section));
    section->overrun |= text.length > LIMIT_STRING_BYTES;
    return section->overrun ? span_of("") : text;
}

static const char *read_string(struct features *features, struct cursor *section)
{
    struct span text = read_span(section);
    return text.length ? arena_text(&features->arena, text) : NULL;
}

/* Counts down a list's entries, and stops at damage whatever the count claims. */
static bool more(uint32_t *count, const struct cursor *section)
{
    return !section->overrun && (*count)-- > 0;
}

static void decode_cmdline(struct features *features, struct cursor *section)
{
    AUTO_TEXT line = {0};
    for (uint32_t count = cursor_u32(section); more(&count, section);) {
        struct span argument = read_span(section);
        if (line.count)
            text_add(&line, " ");
        text_add_bytes(&line, argument.text, argument.length);
    }
    if (!section->overrun && line.count)
        features->cmdline = arena_text(&features->arena, (struct span){line.items, line.count});
}

static void decode_event_descriptions(struct features *features, struct cursor *section)
{
    uint32_t count = cursor_u32(section);
    uint32_t attr_size = cursor_u32(section);
    while (more(&count, section) && features->events.count < LIMIT_EVENTS) {
        struct event_description event;
        section->overrun |= !decode_attr(cursor_part(section, attr_size), &event.attr);
        uint32_t id_count = cursor_u32(section);
        event.name = read_string(features, section);
        event.first_id = word_at(cursor_words(section, id_count), 0);
        if (!section->overrun)
            vec_push(&features->events, event);
    }
}

static void decode_groups(struct features *features, struct cursor *section)
{
    for (uint32_t count = cursor_u32(section);
         more(&count, section) && features->groups.count < LIMIT_EVENTS;) {
        read_span(section); /* its name */
        struct event_group group = {.leader = cursor_u32(section)};
        group.size = cursor_u32(section);
        if (!section->overrun)
            vec_push(&features->groups, group);
    }
}

static void decode_numa(struct features *features, struct cursor *section)
{
    for (uint32_t count = cursor_u32(section); more(&count, section);) {
        uint32_t node = cursor_u32(section);
        cursor_take(section, 16); /* total and free memory */
        struct span cpus = read_span(section);
        struct span item;
        uint64_t first;
        uint64_t last;
        while (span_split(&cpus, ',', &item) && features->numa.count < LIMIT_CPUS)
            if (parse_range(item, &first, &last) && last < LIMIT_CPUS)
                vec_push(&features->numa, (struct numa_range){node, (uint32_t)first, (uint32_t)last});
    }
}

static void decode_pmus(struct features *features, struct cursor *section)
{
    for (uint32_t count = cursor_u32(section); more(&count, section);) {
        struct pmu pmu = {.type = cursor_u32(section)};
        pmu.name = read_string(features, section);
        if (pmu.name)
            vec_push(&features->pmus, pmu);
    }
}

static bool is_line_size(uint32_t size)
{
    return size >= 16 && size <= 1024 && !(size & (size - 1));
}

static void decode_line_size(struct features *features, struct cursor *section)
{
    uint32_t size = cursor_u32(section);
    if (is_line_size(size))
        features->cache_line_size = size;
}

/* The section that names the architecture comes earlier, and stands. */
static void decode_elf_machine(struct features *features, struct cursor *section)
{
    features->elf_machine = cursor_u32(section);
    if (!features->arch && features->elf_machine == EM_X86_64)
        features->arch = "x86_64";
    else if (!features->arch && features->elf_machine == EM_AARCH64)
        features->arch = "aarch64";
}

/* As in "48K"; 0 for anything else. */
static uint64_t read_kibibytes(struct span text)
{
    uint64_t count;
    return span_ends_with(text, "K") && parse_unsigned((struct span){text.text, text.length - 1}, &count) &&
                   count < INT32_MAX
               ? count << 10
               : 0;
}

static void decode_caches(struct features *features, struct cursor *section)
{
    if (cursor_u32(section) != 1) /* the section's version */
        return;
    for (uint32_t count = cursor_u32(section); more(&count, section);) {
        uint32_t level = cursor_u32(section);
        uint32_t line_size = cursor_u32(section);
        cursor_take(section, 8); /* sets, ways */
        struct span type = read_span(section);
        uint64_t size = read_kibibytes(read_span(section));
        read_span(section); /* CPUs */
        if (section->overrun || span_is(type, "Instruction"))
            continue;
        if (!features->cache_line_size && is_line_size(line_size))
            features->cache_line_size = line_size;
        if (level - 1 < LENGTH(features->cache_sizes) && !features->cache_sizes[level - 1])
            features->cache_sizes[level - 1] = size;
    }
}

static void decode_clock(struct features *features, struct cursor *section)
{
    uint32_t version = cursor_u32(section);
    cursor_take(section, 4); /* which clock */
    uint64_t wall = cursor_u64(section);
    uint64_t recorded = cursor_u64(section);
    features->has_wall_clock = version == 1 && !section->overrun;
    features->wall_clock_offset = (int64_t)(wall - recorded);
}

/* Returns the index of the first capability added. */
static size_t decode_capabilities(struct features *features, struct cursor *section)
{
    size_t first = features->capabilities.count;
    for (uint32_t count = cursor_u32(section); more(&count, section);) {
        struct pmu_capability capability = {.pmu = "cpu", .name = read_string(features, section)};
        capability.value = read_string(features, section);
        if (capability.name && capability.value)
            vec_push(&features->capabilities, capability);
    }
    return first;
}

static void decode_pmu_capabilities(struct features *features, struct cursor *section)
{
    for (uint32_t count = cursor_u32(section); more(&count, section);) {
        size_t first = decode_capabilities(features, section);
        const char *pmu = read_string(features, section);
        for (size_t i = first; i < features->capabilities.count; i++)
            features->capabilities.items[i].pmu = pmu;
    }
}

bool features_add_build_id(struct features *features, struct record record)
{
    struct build_id_record entry;
    if (!decode_build_id(record, &entry))
        return false;
    entry.path.text = arena_text(&features->arena, entry.path);
    if (!entry.guest && entry.build_id.size)
        vec_push(&features->build_ids, entry);
    return true;
}

static void decode_build_ids(struct features *features, struct cursor *section)
{
    struct record record;
    while (cursor_left(section) && !section->overrun)
        if (!decode_record(section, &record) || !features_add_build_id(features, record))
            section->overrun = true;
}

static const char **string_feature(struct features *features, uint64_t feature)
{
    const char **strings[] = {
        [FEATURE_HOSTNAME] = &features->hostname,    [FEATURE_OS_RELEASE] = &features->os_release,
        [FEATURE_VERSION] = &features->perf_version, [FEATURE_ARCH] = &features->arch,
        [FEATURE_CPU_DESC] = &features->cpu_desc,    [FEATURE_CPUID] = &features->cpuid,
    };
    return feature < LENGTH(strings) ? strings[feature] : NULL;
}

/* Old versions of perf wrote the two the other way round. */
static void decode_cpu_counts(struct features *features, struct cursor *section)
{
    features->cpu_count = cursor_u32(section);
    uint32_t second = cursor_left(section) ? cursor_u32(section) : features->cpu_count;
    features->online_cpu_count = MIN(features->cpu_count, second);
}

bool decode_feature(struct features *features, uint64_t feature, struct cursor section)
{
    static void (*const decoders[])(struct features *, struct cursor *) = {
        [FEATURE_BUILD_ID] = decode_build_ids,
        [FEATURE_CMDLINE] = decode_cmdline,
        [FEATURE_EVENT_DESC] = decode_event_descriptions,
        [FEATURE_NUMA_TOPOLOGY] = decode_numa,
        [FEATURE_PMU_MAPPINGS] = decode_pmus,
        [FEATURE_GROUP_DESC] = decode_groups,
        [FEATURE_CACHE] = decode_caches,
        [FEATURE_CLOCK_DATA] = decode_clock,
        [FEATURE_PMU_CAPS] = decode_pmu_capabilities,
        [FEATURE_ELF_MACHINE] = decode_elf_machine,
        [FEATURE_CACHE_LINE_SIZE] = decode_line_size,
    };
    features->from_perf_stat |= feature == FEATURE_STAT;
    features->directory |= feature == FEATURE_DIR_FORMAT;
    if (!cursor_left(&section)) /* perf leaves a section empty when it has nothing to say */
        return true;
    const char **string = string_feature(features, feature);
    if (string)
        *string = read_string(features, &section);
    else if (feature == FEATURE_TRACING_DATA)
        return decode_tracing_data(section, &features->arena, &features->trace_formats);
    else if (feature == FEATURE_NR_CPUS)
        decode_cpu_counts(features, &section);
    else if (feature == FEATURE_CPU_PMU_CAPS)
        decode_capabilities(features, &section);
    else if (feature < LENGTH(decoders) && decoders[feature])
        decoders[feature](features, &section);
    if (feature == FEATURE_CPUID)
        features->cpu = decode_cpuid(features->cpuid);
    return !section.overrun;
}

void features_free(struct features *features)
{
    arena_free(&features->arena);
    vec_free(&features->pmus);
    vec_free(&features->capabilities);
    vec_free(&features->events);
    vec_free(&features->groups);
    vec_free(&features->numa);
    vec_free(&features->build_ids);
    vec_free(&features->trace_formats);
}

uint32_t features_node_count(const struct features *features)
{
    uint32_t count = 0;
    vec_each (range, &features->numa)
        count += range == features->numa.items || range->node != range[-1].node;
    return count;
}

const char *features_pmu_name(const struct features *features, uint32_t type)
{
    vec_each (pmu, &features->pmus)
        if (pmu->type == type)
            return pmu->name;
    return NULL;
}

uint64_t features_capability(const struct features *features, const char *pmu, const char *name)
{
    uint64_t value;
    vec_each (capability, &features->capabilities)
        if (same_text(capability->pmu, pmu) && same_text(capability->name, name) &&
            parse_unsigned(span_of(capability->value), &value))
            return value;
    return 0;
}

int64_t features_node_of_cpu(const struct features *features, uint32_t cpu)
{
    vec_each (range, &features->numa)
        if (cpu >= range->first_cpu && cpu <= range->last_cpu)
            return range->node;
    return -1;
}
