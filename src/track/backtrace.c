#include "track/backtrace.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <unwind.h>

#include "base/allocation_log.h"
#include "track/frame_rule.h"

enum { INDEX_BITS = 15 };

/* The linker's name for where this library starts. Its variables lie after its code. */
extern const char own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* An entry is the upper bits of an address, then its rule. Being one word, it needs no lock. */
static uint64_t known_rules[1 << INDEX_BITS];
static uint64_t unloadings;
static uintptr_t unwinder_start, unwinder_size;

struct trace {
    uint64_t *frames;
    size_t count, most;
    uint64_t hash;
};

static inline void add_frame(struct trace *trace, uintptr_t address)
{
    if (address >= (uintptr_t)own_start && address < (uintptr_t)known_rules)
        return;
    trace->frames[trace->count++] = address;
    trace->hash = log_mix(trace->hash, address);
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct trace *trace = argument;
    int is_exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    if (address) /* where a signal came, the code of interest is not before the address but at it */
        add_frame(trace, address + (is_exact != 0));
    return trace->count < trace->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

#ifdef __x86_64__
static inline uint32_t rule_at(uintptr_t address)
{
    uint64_t *entry = &known_rules[address % (1 << INDEX_BITS)];
    uint64_t known = __atomic_load_n(entry, __ATOMIC_RELAXED);
    if (known >> 32 == address >> INDEX_BITS && (uint32_t)known)
        return (uint32_t)known;
    uint32_t rule = find_frame_rule(address);
    if (!(address >> (32 + INDEX_BITS)))
        __atomic_store_n(entry, address >> INDEX_BITS << 32 | rule, __ATOMIC_RELAXED);
    return rule;
}

/* Asking for its own frame's address gives this function a frame pointer, and so a known start. */
static __attribute__((noinline)) bool walk_by_rules(struct trace *given)
{
    struct trace trace = *given;
    const uintptr_t *own = __builtin_frame_address(0);
    const uintptr_t *base = *(const uintptr_t *const *)own;
    const uintptr_t *top = own + 2;
    while (trace.count < trace.most) {
        add_frame(&trace, top[-1]);
        uint32_t rule = rule_at(top[-1]);
        if (rule == RULE_UNUSUAL)
            return false;
        const uintptr_t *next = (rule & RULE_FROM_BASE ? base : top) + (rule >> RULE_SIZE_SHIFT);
        if (rule == RULE_LAST || next <= top || !next[-1])
            break;
        size_t saved_at = rule >> RULE_BASE_SHIFT & RULE_BASE_MASK;
        base = saved_at ? *(const uintptr_t *const *)(next - saved_at) : base;
        top = next;
    }
    *given = trace;
    return true;
}
#else
static bool walk_by_rules(struct trace *trace)
{
    return !trace;
}
#endif

static int visit_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (size_t i = 0; strstr(library->dlpi_name, "libgcc_s") && i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_X) {
            unwinder_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            unwinder_size = library->dlpi_phdr[i].p_memsz;
        }
    return unwinder_size != 0;
}

void locate_unwinder(void)
{
    dl_iterate_phdr(visit_library, NULL);
}

uint64_t take_backtrace(const void *caller, uint64_t *frames, size_t most, uint64_t *count)
{
    struct trace trace = {.most = most, .hash = __atomic_load_n(&unloadings, __ATOMIC_RELAXED)};
    trace.frames = frames;
    if ((uintptr_t)caller - unwinder_start < unwinder_size)
        add_frame(&trace, (uintptr_t)caller);
    else if (!walk_by_rules(&trace))
        _Unwind_Backtrace(visit_frame, &trace);
    *count = trace.count;
    return trace.hash;
}

void forget_unloaded_code(void)
{
    for (size_t i = 0; i < 1 << INDEX_BITS; i++)
        if (__atomic_load_n(&known_rules[i], __ATOMIC_RELAXED))
            __atomic_store_n(&known_rules[i], 0, __ATOMIC_RELAXED);
    __atomic_fetch_add(&unloadings, 1, __ATOMIC_RELAXED);
}
