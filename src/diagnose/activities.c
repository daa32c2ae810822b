/* Walks each sample's stack from its leaf to the user's own code, and notes what the frames on the way are
 * for. */
#include "diagnose/evidence.h"

#include "base/parse.h"
#include "model/sites.h"
#include "model/toolchains.h"
#include "query/stacks/forest.h"
#include "symbols/identity.h"

static const struct {
    enum activity activity;
    const char *functions; /* patterns, with commas between them */
} known_functions[] = {
    {FAULTING,
     "asm_exc_page_fault,exc_page_fault,page_fault,do_page_fault,handle_mm_fault,do_mem_abort,clear_page_*"},
    {ON_HUGE_PAGE, "do_huge_pmd_anonymous_page,hugetlb_fault"},
    {MAPPING, "ksys_mmap_pgoff,vm_mmap_pgoff,do_brk_flags"},
    {UNMAPPING, "*_sys_munmap,__vm_munmap,do_vmi_munmap,do_munmap,__do_munmap,do_vmi_align_munmap,*_sys_"
                "madvise,do_madvise*"},
    {ALLOCATING, "_int_malloc,_int_realloc,malloc_consolidate,__libc_malloc,__libc_calloc,__libc_realloc"},
    {ALLOCATING, "std::make_shared*,std::*::_M_realloc_insert*,std::*::_M_realloc_append*"},
    {ALLOCATING, "std::*basic_string*::_M_create,std::*basic_string*::_M_mutate"},
    {ALLOCATING, "__rdl_alloc*,__rdl_realloc,*__rust_alloc*,*__rust_realloc,alloc::raw_vec::*grow*"},
    {FREEING, "free,cfree,__libc_free,_int_free*,je_free*,je_sdallocx*,sdallocx,mi_free*,tc_free*"},
    {FREEING, "operator delete*,tc_delete*,std::_Sp_counted*::_M_destroy,*__rust_dealloc"},
    {LOCKING, "*pthread_mutex_*lock*,*pthread_spin_*lock,*pthread_rwlock_*lock*,__lll_lock_wait*,mtx_lock,"
              "GOMP_critical_*,omp_set_lock,"
              "std::*mutex::*lock*,std::sy*Mutex*::*lock*,std::sy*RwLock*::read*,std::sy*RwLock*::write*,"
              "parking_lot::raw_*,"
              "absl::*Mutex::*ock*,sync.(*Mutex).*ock*"},
    {UNLOCKING, "*pthread_*_unlock*,__lll_lock_wake*,mtx_unlock,GOMP_critical_end,omp_unset_lock,std::*utex*:"
                ":unlock*,std::sy*Mutex::wake,"
                "*MutexGuard*::drop,absl::*Mutex::Unlock*,sync.(*Mutex).Unlock"},
    {WAITING,
     "__lll_lock_wa*,do_futex,futex_wa*,*_contended,*::lock_slow,*::LockSlow*,sync.(*Mutex).lockSlow"},
    {COUNTING_REFERENCES, "std::_Sp_counted_base*,std::__shared_*count*,*alloc::sync::Arc*"},
    {IN_TREE, "std::_Rb_tree*,std::__1::__tree*"},
    {IN_HASH_TABLE, "std::_Hashtable*,std::__detail::_Map_base*,std::__1::__hash_table*"},
    {IN_LIST,
     "std::_List_*,std::_Fwd_list_*,std::__cxx11::list<*,std::__cxx11::_List_base*,std::__1::__list_*,"
     "*alloc::collections::linked_list::*"},
};

#define OF_KERNEL (FAULTING | ON_HUGE_PAGE | MAPPING | UNMAPPING)

/* What the frames of one piece of code tell. */
struct verdict {
    bool is_known, has_own;
    unsigned activity;     /* of those within the first own one */
    struct own_line own;   /* the first that is the user's */
    struct own_line outer; /* the first of those that is no wrapper of an allocator; its symbol is NULL if
                              there is none */
};

struct placing {
    struct evidence *evidence;
    struct forest forest;
    struct frame_judge *judge;
    VEC(struct verdict) of_code;
    struct id_map activity_of_name; /* one more than it */
};

static unsigned activity_of(struct placing *p, uint32_t symbol)
{
    const char *name = name_at(p->evidence->tables, symbol);
    vec_extend(&p->activity_of_name, p->evidence->tables->names.count);
    if (!name || p->activity_of_name.items[symbol])
        return name ? p->activity_of_name.items[symbol] - 1 : 0;
    unsigned activity = enters_allocator(name) ? ALLOCATING : 0;
    for (size_t i = 0; i < LENGTH(known_functions); i++) {
        struct span rest = span_of(known_functions[i].functions);
        for (struct span pattern; span_split(&rest, ',', &pattern);)
            activity |= matches_pattern(pattern, name) ? known_functions[i].activity : 0;
    }
    p->activity_of_name.items[symbol] = activity + 1;
    return activity;
}

static bool is_own(struct placing *p, struct inline_row frame)
{
    const struct tables *tables = p->evidence->tables;
    const char *binary = binary_of_code(tables, frame.code)->dso;
    if (!binary || !judge_frame(p->judge, frame.code, frame.symbol, frame.file))
        return false;
    bool is_installed = (starts_with(binary, "/usr/lib") || starts_with(binary, "/lib") || *binary == '[') &&
                        (strstr(binary, ".so") || *binary == '[');
    return p->evidence->question->lens.own || !(is_installed || is_standard_frame(tables, frame) ||
                                                is_toolchain_file(name_at(tables, frame.file)));
}

static struct own_line line_of_frame(const struct tables *tables, struct inline_row frame)
{
    return (struct own_line){name_at(tables, frame.symbol) ?: binary_of_code(tables, frame.code)->short_name,
                             name_at(tables, frame.file), frame.line};
}

static struct verdict judge_code(struct placing *p, uint32_t code)
{
    const struct tables *tables = p->evidence->tables;
    const struct binary_row *binary = binary_of_code(tables, code);
    const struct source_row *source = vec_at(&tables->sources, code);
    bool is_kernel = binary->dso && (binary->kind == BINARY_KERNEL || binary->kind == BINARY_MODULE);
    struct verdict verdict = {true, .activity = is_kernel ? IN_KERNEL : 0};
    if (same_text(binary->short_name, "libperfdb-track.so"))
        return (struct verdict){true, .activity = TRACKING};
    size_t first;
    size_t count = inlines_of_code(tables, code, &first);
    for (size_t i = 0; i <= count && !verdict.outer.symbol; i++) {
        struct inline_row frame =
            i < count ? tables->inlines.items[first + i]
                      : (struct inline_row){code, 0, source->symbol, source->outer_file, source->outer_line};
        unsigned activity =
            activity_of(p, frame.symbol) & (is_kernel ? OF_KERNEL | WAITING : ~(unsigned)OF_KERNEL);
        verdict.activity |= verdict.has_own ? 0 : activity;
        if (is_kernel || activity || !is_own(p, frame))
            continue;
        verdict.own = verdict.has_own ? verdict.own : line_of_frame(tables, frame);
        verdict.has_own = true;
        verdict.outer =
            i < vec_at(&tables->targets, code)->wrappers ? verdict.outer : line_of_frame(tables, frame);
    }
    return verdict;
}

static const struct verdict *verdict_of(struct placing *p, uint32_t code)
{
    struct verdict *verdict = vec_at(&p->of_code, code);
    if (!verdict->is_known)
        *verdict = judge_code(p, (uint32_t)(verdict - p->of_code.items));
    return verdict;
}

/* A stack with no frame of the user's stays with its own function. An allocator that `track` calls is not
 * `track`. */
static void place(struct placing *p, struct observation *sample)
{
    struct evidence *e = p->evidence;
    /* A compiler gives no line to a load that it has moved, but does to the instruction that uses it. */
    uint32_t leaf = instruction_of(e, sample);
    leaf = vec_at(&e->tables->sources, leaf)->line ? leaf : sample->touch.code;
    const struct source_row *source = vec_at(&e->tables->sources, leaf);
    struct own_line own =
        line_of_frame(e->tables, (struct inline_row){leaf, 0, source->symbol, source->file, source->line});
    struct frame_walk walk = {id_map_get(&p->forest.row_of_stack, sample->stack), 0};
    next_frame(&p->forest, &walk);
    e->has_stacks |= next_frame(&p->forest, &(struct frame_walk){walk.row, walk.slot}) != 0;
    for (uint32_t code = leaf; code; code = next_frame(&p->forest, &walk)) {
        const struct verdict *verdict = verdict_of(p, code);
        bool is_in_allocator = sample->activity & (ALLOCATING | FREEING);
        sample->activity |= verdict->activity & (is_in_allocator ? ~(unsigned)TRACKING : ~0U);
        own = verdict->has_own ? verdict->own : own;
        if (verdict->has_own && (verdict->outer.symbol || !(sample->activity & ALLOCATING))) {
            own = sample->activity & ALLOCATING ? verdict->outer : own;
            break;
        }
    }
    sample->own = intern(&e->own_lines, struct own_line, &own, NULL);
    sample->spot = intern(&e->spots, uint64_t,
                          &(uint64_t){(uint64_t)sample->own << 32 | instruction_of(e, sample)}, NULL);
}

static void placing_free(struct placing *p)
{
    forest_free(&p->forest);
    frame_judge_free(&p->judge);
    vec_free(&p->of_code);
    vec_free(&p->activity_of_name);
}

struct error *place_observations(struct evidence *e)
{
    CLEANUP(placing_free) struct placing p = {e, .forest.ignores_lens = true};
    TRY(forest_add(&p.forest, e->dataset, NULL));
    p.judge = frame_judge_create(e->question->lens, &e->dataset->tables);
    vec_extend(&p.of_code, e->tables->code.count);
    struct observations *lists[] = {&e->timed, &e->measured, &e->faults, &e->waits};
    for (size_t i = 0; i < LENGTH(lists); i++)
        vec_each (sample, lists[i])
            place(&p, sample);
    return NULL;
}
