/* `remote_memory`: loads that another NUMA node's RAM served, by the block or the mapping that they are in.
 */
#include "diagnose/findings.h"

static uint64_t home_key(const struct evidence *e, const struct observation *sample)
{
    const char *site = site_of_kind(e->tables, sample->touch.block_kind);
    return site ? (uintptr_t)site : (uint64_t)sample->touch.area + 1;
}

static uint64_t thread_key(const struct evidence *e, const struct observation *sample)
{
    return known_or(context_of(e, sample)->tid, 0);
}

/* The kernel puts a page on the node of the thread that faults it in. */
static void add_first_toucher(struct finding *finding, struct evidence *e, uint64_t home)
{
    AUTO_VEC struct picks faults = {0};
    vec_each (fault, &e->faults)
        if (home_key(e, fault) == home)
            vec_push(&faults, fault);
    const struct observation *first = heaviest_by(e, &faults, thread_key);
    if (!first)
        return;
    text_format(&finding->evidence, " Thread %lld touched most of it first, in ",
                (long long)thread_key(e, first));
    add_own_line(&finding->evidence, own_line_of(e, first));
    text_format(&finding->evidence, context_of(e, first)->cpu_node == UNKNOWN ? "." : ", on node %lld.",
                (long long)context_of(e, first)->cpu_node);
}

static void add_home(struct evidence *e, struct findings *findings, const struct group *home,
                     double local_latency)
{
    double latency = 0;
    pick_each (sample, &home->picks)
        latency += sample->latency / (double)home->picks.count;
    struct finding *finding = add_finding(findings, e, "remote_memory", &home->picks);
    claim_spots(finding, e, &home->picks);
    /* The loads stay loads from RAM. */
    double saved = local_latency > 0 && local_latency < latency ? 1 - local_latency / latency : 0.35;
    finding->least = 0.6 * saved;
    finding->most = 1.1 * saved;
    const char *name = finding->site ?: finding->data ?: vec_at(&e->tables->areas, heaviest_by(e, &home->picks, home_key)->touch.area)->mapping ?: "this data";
    text_format(&finding->evidence, "%s sampled loads of %s%s came from another node's RAM",
                with_commas((int64_t)home->picks.count).text, finding->site ? "the blocks of " : "", name);
    text_format(&finding->evidence,
                latency <= 0        ? "."
                : local_latency > 0 ? ", in %.0f cycles where its own takes %.0f."
                                    : ", in %.0f cycles.",
                latency, local_latency);
    add_first_toucher(finding, e, home->key);
    text_add(&finding->change,
             "Let each thread be the first to write the part that it will use, and keep it on its node. If "
             "all threads use all of it, spread it with `numactl --interleave=all`.");
    set_command(finding, e, "mem --by line,data_field,cpu_node,data_node --remote", NULL);
}

struct error *find_remote_memory(struct evidence *e, struct findings *findings)
{
    CLEANUP(groups_free) struct groups homes = {0};
    double local_sum = 0;
    double local_count = 0;
    vec_each (sample, &e->measured) {
        const struct access_row *access = access_of(e, sample);
        bool is_ram = same_text(access->level, "RAM");
        if (is_ram && access->remote == 1 && !sample->is_claimed)
            groups_add(&homes, home_key(e, sample), sample);
        local_sum += is_ram && !access->remote ? sample->latency : 0;
        local_count += is_ram && !access->remote && sample->latency;
    }
    group_each (home, &homes)
        if (home->picks.count >= FEWEST_SAMPLES)
            add_home(e, findings, home, local_count > 0 ? local_sum / local_count : 0);
    return NULL;
}
