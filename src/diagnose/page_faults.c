/* `page_faults`: memory that is given back and faulted in again and again. One first touch cannot be avoided.
 */
#include "diagnose/findings.h"

/* A vector that doubles gives back a few large blocks too. */
enum { FEWEST_ROUNDS = 8, PAGE = 4096 };

#define CHANGE "Keep the buffer and use it again, rather than allocate a new one each time."

/* The line that touches fresh pages also waits for their bytes. If that is much, it has a cause of its own.
 */
static void claim_first_touches(struct finding *finding, struct evidence *e, uint32_t own)
{
    AUTO_VEC struct picks touches = {0};
    vec_each (sample, &e->timed)
        if (sample->own == own && !sample->is_claimed && !(sample->activity & IN_KERNEL))
            vec_push(&touches, sample);
    if (4 * weight_of_picks(&touches) > finding->share)
        return;
    pick_each (sample, &touches)
        claim(finding, sample);
}

static void find_in_time(struct evidence *e, struct findings *findings)
{
    size_t rounds = count_alternations(e, FAULTING, UNMAPPING);
    AUTO_VEC struct picks faults = {0};
    AUTO_VEC struct picks unmappings = {0};
    AUTO_VEC struct picks pending = {0};
    vec_each (sample, &e->timed) {
        if (sample->activity & UNMAPPING) {
            pick_each (fault, &pending)
                vec_push(&faults, fault);
            pending.count = 0;
            vec_push(&unmappings, sample);
        } else if (sample->activity & (FAULTING | MAPPING) && unmappings.count) {
            vec_push(&pending, sample);
        }
    }
    if (rounds < FEWEST_ROUNDS || !faults.count)
        return;
    struct finding *finding = add_finding(findings, e, "page_faults", &faults);
    pick_each (sample, &faults)
        claim(finding, sample);
    pick_each (sample, &unmappings)
        claim(finding, sample);
    claim_first_touches(finding, e, heaviest_by(e, &faults, own_line_key)->own);
    finding->is_measured = true;
    finding->least = 0.8;
    finding->most = 1.1;
    text_format(&finding->evidence,
                "The kernel takes %.0f%% of the time to fault pages in, and %.0f%% to unmap them again, in "
                "%zu rounds or more. They are given back in ",
                100 * weight_of_picks(&faults), 100 * weight_of_picks(&unmappings), rounds);
    add_own_line(&finding->evidence, own_line_of(e, heaviest_by(e, &unmappings, own_line_key)));
    text_add(&finding->evidence, ".");
    text_add(&finding->change, CHANGE " With glibc, raising M_MMAP_THRESHOLD and M_TRIM_THRESHOLD by "
                                      "mallopt() does the like for blocks of up to 32 MiB.");
    set_command(finding, e, "stacks --lines", "--frame ", "handle_mm_fault,*munmap,*madvise,*sys_brk", NULL);
}

/* Where faults were counted, and time was not, a page that faults again tells. */
static void find_in_faults(struct evidence *e, struct findings *findings)
{
    CLEANUP(interner_free) struct interner pages = {0};
    AUTO_VEC struct picks again = {0};
    vec_each (sample, &e->faults) {
        bool is_new = true;
        if (sample->touch.addr)
            intern(&pages, uint64_t,
                   &(uint64_t){hash_mix(context_of(e, sample)->process, sample->touch.addr / PAGE)}, &is_new);
        if (!is_new)
            vec_push(&again, sample);
    }
    if (2 * again.count <= e->faults.count)
        return;
    struct finding *finding = add_finding(findings, e, "page_faults", &again);
    pick_each (sample, &again)
        claim(finding, sample);
    finding->is_measured = true;
    text_format(&finding->evidence, "%.0f%% of the page faults are on a page that had faulted before.",
                100 * finding->share);
    text_add(&finding->change, CHANGE);
    set_command(finding, e, "mem --by line,data_mapping", NULL);
}

struct error *find_page_faults(struct evidence *evidence, struct findings *findings)
{
    (evidence->weighed == &evidence->faults ? find_in_faults : find_in_time)(evidence, findings);
    return NULL;
}
