#include "query/reports/sharing/verdict.h"

#include "base/memory.h"

enum {
    LONGEST_LINE = 1024,
    FEWEST_SAMPLES = 4,
    /* With fewer samples, a byte that all threads share may well look like one thread's own. */
    FEWEST_FOR_MIXED = 4,
    OWNER_PERCENT = 90,
};

struct byte_use {
    uint32_t thread; /* the latest */
    uint32_t threads;
    uint32_t busiest; /* thread */
    uint64_t samples, samples_of_latest, samples_of_busiest;
    bool written;
};

struct line_bytes {
    struct byte_use *items;
    size_t count, capacity;
};

static int by_thread(const void *a, const void *b)
{
    return COMPARE(((const struct line_use *)a)->thread, ((const struct line_use *)b)->thread);
}

static size_t end_of(const struct line_use *use)
{
    return MIN((size_t)use->offset + MAX(use->size, 1), LONGEST_LINE);
}

static void mark_bytes(struct line_bytes *bytes, const struct line_use *use)
{
    vec_extend(bytes, end_of(use));
    for (size_t at = use->offset; at < end_of(use); at++) {
        struct byte_use *byte = &bytes->items[at];
        bool is_new_thread = !byte->threads || byte->thread != use->thread;
        byte->threads += is_new_thread;
        byte->samples_of_latest = use->samples + (is_new_thread ? 0 : byte->samples_of_latest);
        if (byte->samples_of_latest > byte->samples_of_busiest) {
            byte->samples_of_busiest = byte->samples_of_latest;
            byte->busiest = use->thread;
        }
        byte->thread = use->thread;
        byte->samples += use->samples;
        byte->written |= use->writes;
    }
}

/* The most samples of any thread that touches no written byte, and so suffers for nothing. */
static uint64_t busiest_bystander(const struct line_bytes *bytes, const struct line_use *uses, size_t count)
{
    uint64_t most = 0;
    uint64_t samples = 0;
    bool involved = false;
    for (size_t i = 0; i < count; i++) {
        samples += uses[i].samples;
        for (size_t at = uses[i].offset; at < end_of(&uses[i]); at++)
            involved |= bytes->items[at].written;
        if (i + 1 == count || uses[i + 1].thread != uses[i].thread) {
            most = involved ? most : MAX(most, samples);
            samples = 0;
            involved = false;
        }
    }
    return most;
}

/*
 * Per-thread counters stay per-thread when another thread reads them now and then. Returns the verdict if two
 * threads each have written bytes nearly to themselves, and otherwise NULL.
 */
static const char *judge_by_owners(const struct line_bytes *bytes)
{
    const struct byte_use *first = NULL;
    bool two_owners = false;
    bool common_write = false;
    vec_each (byte, bytes) {
        bool owned = 100 * byte->samples_of_busiest >= OWNER_PERCENT * byte->samples;
        common_write |= byte->written && !owned;
        if (!byte->written || !owned || byte->samples < FEWEST_FOR_MIXED)
            continue;
        first = first ? first : byte;
        two_owners |= byte->busiest != first->busiest;
    }
    if (!two_owners)
        return NULL;
    return common_write ? "mixed" : "false_sharing";
}

const char *judge_line(struct line_use *uses, size_t count, uint32_t *threads)
{
    AUTO_VEC struct line_bytes bytes = {0};
    uint64_t samples = 0;
    *threads = 0;
    if (count)
        qsort(uses, count, sizeof *uses, by_thread);
    for (size_t i = 0; i < count; i++) {
        *threads += !i || uses[i].thread != uses[i - 1].thread;
        samples += uses[i].samples;
        mark_bytes(&bytes, &uses[i]);
    }
    if (*threads < 2 || samples < FEWEST_SAMPLES)
        return "unknown";
    const char *by_owners = judge_by_owners(&bytes);
    if (by_owners)
        return by_owners;
    bool any_write = false;
    bool any_shared = false;
    bool shared_write = false;
    uint64_t false_evidence = busiest_bystander(&bytes, uses, count);
    vec_each (byte, &bytes) {
        any_write |= byte->written;
        any_shared |= byte->threads > 1;
        shared_write |= byte->written && byte->threads > 1;
        if (byte->written && byte->threads == 1)
            false_evidence = MAX(false_evidence, byte->samples);
    }
    if (shared_write)
        return false_evidence >= FEWEST_FOR_MIXED ? "mixed" : "true_sharing";
    /* Where no store was sampled, a byte that several threads read may be the one that is written. */
    return any_write || !any_shared ? "false_sharing" : "unknown";
}

static const struct line_use *busiest_rival(const struct line_use *uses, size_t count,
                                            const struct line_use *of, bool of_same_bytes)
{
    const struct line_use *best = NULL;
    for (const struct line_use *use = uses; use < uses + count; use++) {
        bool overlaps = use->offset < end_of(of) && of->offset < end_of(use);
        if (use->thread != of->thread && overlaps == of_same_bytes && (!best || use->samples > best->samples))
            best = use;
    }
    return best;
}

bool find_clash(const struct line_use *uses, size_t count, bool of_same_bytes, const struct line_use *pair[2])
{
    enum { MOST_TRIES = 64 };
    bool has_writer = false;
    for (size_t i = 0; i < count; i++)
        has_writer |= uses[i].writes;
    uint64_t most = 0;
    /* Where no store was sampled, any use may be the one that writes. */
    for (size_t i = 0, tries = 0; i < count && tries < MOST_TRIES; i++) {
        if ((has_writer && !uses[i].writes) || uses[i].samples <= most)
            continue;
        const struct line_use *rival = busiest_rival(uses, count, &uses[i], of_same_bytes);
        tries++;
        if (!rival)
            continue;
        most = uses[i].samples;
        pair[rival->offset > uses[i].offset] = rival;
        pair[rival->offset <= uses[i].offset] = &uses[i];
    }
    return most;
}
