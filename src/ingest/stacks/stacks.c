#include "ingest/stacks/stacks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ingest/stacks/stitch.h"

/* The kernel's default for kernel.perf_event_max_stack. */
enum { DEFAULT_MAX_STACK = 127 };
/* A deferred chain fills a page instead, whatever that limit is. */
enum { MAX_DEFERRED_STACK = 510 };

/* A chain starts with a marker and the sampled address. The callers next to those vary the most. */
enum { FIRST_CALLER = 2, PREFETCHED_CALLERS = 2 };

/* Steps through a call chain's addresses, following its markers. */
struct chain_walk {
    struct words words, deferred;
    size_t next, addresses;
    enum cpu_mode mode;
    bool saw_user_marker;
    uint64_t ip;
    bool starts_context; /* where the CPU was, rather than a return address */
};

struct building {
    struct stacks *stacks;
    const struct stack_source *source;
    struct sample_stack result;
    bool leaf_replaces_next;
    struct frames *frames;
};

static enum cpu_mode mode_of_marker(uint64_t marker)
{
    switch (marker) {
    case CONTEXT_KERNEL:
        return MODE_KERNEL;
    case CONTEXT_USER:
    case CONTEXT_USER_DEFERRED:
        return MODE_USER;
    case CONTEXT_HYPERVISOR:
        return MODE_HYPERVISOR;
    case CONTEXT_GUEST_KERNEL:
        return MODE_GUEST_KERNEL;
    case CONTEXT_GUEST_USER:
        return MODE_GUEST_USER;
    default:
        return MODE_UNKNOWN;
    }
}

static inline bool walk_next(struct chain_walk *walk)
{
    walk->starts_context = walk->next == 0;
    while (walk->next < walk->words.count) {
        walk->ip = word_at(walk->words, walk->next++);
        if (walk->ip < CONTEXT_FIRST) {
            walk->addresses++;
            return true;
        }
        walk->mode = mode_of_marker(walk->ip);
        walk->saw_user_marker |= walk->mode == MODE_USER;
        walk->starts_context = true;
        if (walk->ip == CONTEXT_USER_DEFERRED) { /* what follows the marker is a cookie */
            walk->words = walk->deferred;
            walk->deferred.count = 0;
            walk->next = 0;
        }
    }
    return false;
}

static inline const struct space *space_in(const struct stacks *stacks, const struct stack_source *source,
                                           enum cpu_mode mode)
{
    return space_of_mode(stacks->locations->spaces, source->space, mode);
}

static inline struct location locate_in(const struct building *b, enum cpu_mode mode, uint64_t ip,
                                        unsigned role)
{
    return locate(b->stacks->locations, space_in(b->stacks, b->source, mode), ip, role);
}

static inline void add_caller(struct building *b, enum cpu_mode mode, uint64_t ip, unsigned role)
{
    uint32_t location = locate_in(b, mode, ip, role).id;
    vec_push(b->frames, location);
}

static inline void add_return(struct building *b, enum cpu_mode mode, uint64_t ip)
{
    uint64_t frame = frame_of_return(b->stacks->locations, space_in(b->stacks, b->source, mode), ip);
    vec_push(b->frames, frame);
}

/*
 * The sample's IP replaces the chain's first address of its own mode. What precedes that address is
 * where the CPU went after a precise sample, and goes. A kernel IP on a chain of user code goes on top.
 */
static inline void add_chain_address(struct building *b, const struct chain_walk *walk)
{
    enum cpu_mode mode = b->source->sample->mode;
    if (b->leaf_replaces_next && mode == MODE_USER && walk->mode != MODE_USER)
        return;
    bool replaced = b->leaf_replaces_next && (walk->mode == mode || walk->mode != MODE_USER);
    b->leaf_replaces_next = false;
    if (replaced)
        return;
    if (walk->starts_context)
        add_caller(b, walk->mode, walk->ip, ORIGIN_CALLCHAIN);
    else
        add_return(b, walk->mode, walk->ip);
}

/* Returns whether the chain gave the place in user code. With `only_to_user`, it stops there. */
static inline bool add_chain(struct building *b, struct chain_walk *walk, bool only_to_user)
{
    while (walk_next(walk)) {
        if (walk->addresses == 1 && b->source->event->kind.precise && walk->ip)
            b->result.interrupt = locate_in(b, walk->mode, walk->ip, ORIGIN_SAMPLE).id;
        add_chain_address(b, walk);
        if (only_to_user && walk->mode == MODE_USER)
            return true;
    }
    uint16_t limit = b->source->event->attr.max_stack;
    size_t deferred = b->source->deferred.count;
    b->result.truncated |=
        deferred >= MAX_DEFERRED_STACK ||
        walk->addresses - MIN(deferred, walk->addresses) == (limit ? limit : DEFAULT_MAX_STACK);
    return false;
}

static void add_stitched(struct building *b)
{
    const struct stack_source *source = b->source;
    const struct stitch_history *history = stitch_lbr(&b->stacks->stitch_histories, source->space->process_id,
                                                      source->sample, source->event->kind.lbr_depth);
    for (size_t i = history->lost_callers.count; i > 0; i--)
        add_caller(b, MODE_USER, history->lost_callers.items[i - 1], ORIGIN_LBR_STITCHED);
    diagnose(b->stacks->diagnostics, DIAGNOSTIC_STACK_STITCHED, history->lost_callers.count > 0);
    b->result.truncated &= !history->lost_callers.count;
}

static bool has_lbr_calls(const struct stack_source *source)
{
    return event_has_lbr_stack(source->event) && decode_branch(source->sample->branches, 0).from;
}

static void add_lbr_stack(struct building *b, struct chain_walk *walk)
{
    const struct sample *sample = b->source->sample;
    const struct event *event = b->source->event;
    bool has_user_ip = add_chain(b, walk, true) || sample->mode == MODE_USER;
    if (!has_user_ip && !walk->saw_user_marker) /* a kernel thread: the LBR holds some other task's calls */
        return;
    if (!has_user_ip)
        add_caller(b, MODE_USER, decode_branch(sample->branches, 0).to, ORIGIN_LBR);
    size_t calls = 0;
    for (size_t i = 0; i < branch_count(sample); i++) {
        uint64_t from = decode_branch(sample->branches, i).from;
        if (from)
            add_caller(b, MODE_USER, from, ORIGIN_LBR);
        calls += from != 0;
    }
    b->result.truncated = event->kind.lbr_depth ? calls >= event->kind.lbr_depth : calls == 16 || calls == 32;
    if (b->stacks->stitch_lbr && event->attr.branch_sample_type & BRANCH_HW_INDEX && event->kind.lbr_depth)
        add_stitched(b);
}

/* The chain, which then has only the kernel's part, goes first. */
static bool add_dwarf_stack(struct building *b, struct chain_walk *walk)
{
    const struct stack_source *source = b->source;
    struct unwind_state state;
    bool has_user_state = event_has_dwarf_stack(source->event) && source->sample->registers.count;
    if (!has_user_state || !dwarf_stacks_start(&b->stacks->dwarf, source->event, source->sample, &state))
        return false;
    bool has_user_ip = add_chain(b, walk, true) || source->sample->mode == MODE_USER;
    b->result.truncated |=
        !dwarf_stacks_unwind(&b->stacks->dwarf, &state, source->space, has_user_ip, b->frames);
    return true;
}

static void build(struct stacks *stacks, struct stack_request *request)
{
    const struct stack_source *source = &request->source;
    const struct sample *sample = source->sample;
    bool has_ip = sample->fields & SAMPLE_IP;
    struct building b = {
        stacks, source, {.truncated = source->deferred_is_missing}, has_ip, &request->frames};
    struct chain_walk walk = {.words = sample->chain, .deferred = source->deferred, .mode = sample->mode};

    b.result.leaf =
        has_ip ? locate_in(&b, sample->mode, sample->ip, ORIGIN_SAMPLE) : locate_unknown(stacks->locations);
    request->frames.count = 0;
    vec_push(&request->frames, b.result.leaf.id);
    if (has_lbr_calls(source))
        add_lbr_stack(&b, &walk);
    else if (!add_dwarf_stack(&b, &walk))
        add_chain(&b, &walk, false);
    request->stack = b.result;
    request->fingerprint = stack_tree_prepare(&stacks->tree, &request->frames, b.result.truncated);
}

/* At 128 bits the hash stands for the chain and for all else that its stack depends on. */
struct known_stack {
    struct fingerprint key;
    struct sample_stack stack;
};

static struct fingerprint fingerprint(const struct stacks *stacks, const struct stack_source *source)
{
    const struct sample *sample = source->sample;
    struct {
        XXH128_hash_t chain;
        uint64_t ip;
        uint32_t stamp, kernel_stamp, event, mode;
    } facts = {XXH3_128bits(sample->chain.bytes, sample->chain.count * sizeof(uint64_t)),
               sample->ip,
               source->space->stamp,
               stacks->locations->spaces->kernel.stamp,
               source->event->id,
               sample->mode};
    XXH128_hash_t hash = XXH3_128bits(&facts, sizeof facts);
    return (struct fingerprint){hash.low64, hash.high64};
}

static bool is_plain_chain(const struct stack_source *source)
{
    return source->sample->chain.count && !event_has_lbr_stack(source->event) &&
           !event_has_dwarf_stack(source->event) && !source->deferred.count && !source->deferred_is_missing;
}

static void expect_frames(const struct stacks *stacks, const struct stack_source *source)
{
    const struct sample *sample = source->sample;
    const struct space *space = space_in(stacks, source, sample->mode);
    expect_location(stacks->locations, space, sample->ip, ORIGIN_SAMPLE);
    for (size_t i = FIRST_CALLER; i < MIN(sample->chain.count, FIRST_CALLER + PREFETCHED_CALLERS); i++)
        expect_location(stacks->locations, space, word_at(sample->chain, i),
                        ORIGIN_CALLCHAIN | RETURN_ADDRESS);
}

/* Most chains have been seen before, and then one look-up replaces one for each frame. */
static void recall(struct stacks *stacks, struct stack_request *requests, size_t count)
{
    memo_reserve(&stacks->known, struct known_stack, count);
    for (struct stack_request *request = requests; request < requests + count; request++) {
        if (!is_plain_chain(&request->source))
            continue;
        request->fingerprint = fingerprint(stacks, &request->source);
        memo_prefetch(&stacks->known, struct known_stack, &request->fingerprint);
    }
    for (struct stack_request *request = requests; request < requests + count; request++) {
        request->known = is_plain_chain(&request->source)
                             ? &memo_entry(&stacks->known, struct known_stack, &request->fingerprint)->stack
                             : NULL;
        request->stack = request->known ? *request->known : (struct sample_stack){0};
        if (!request->stack.stack_id)
            expect_frames(stacks, &request->source);
    }
}

/* Each step runs over all requests and prefetches for the next. */
void stacks_add(struct stacks *stacks, struct stack_request *requests, size_t count)
{
    recall(stacks, requests, count);
    for (struct stack_request *request = requests; request < requests + count; request++)
        if (!request->stack.stack_id)
            build(stacks, request);
    for (struct stack_request *request = requests; request < requests + count; request++) {
        if (request->stack.stack_id)
            continue;
        request->stack.stack_id =
            stack_tree_add(&stacks->tree, request->fingerprint, &request->frames, request->stack.truncated,
                           (uint32_t)request->source.sample->tid);
        if (request->known)
            *request->known = request->stack;
    }
}

void stacks_free(struct stacks *stacks)
{
    stack_tree_free(&stacks->tree);
    dwarf_stacks_free(&stacks->dwarf);
    stitch_free(&stacks->stitch_histories);

    memo_free(&stacks->known);
}
