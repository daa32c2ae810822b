#include "symbolize/seen_calls.h"

#include "model/sites.h"

/* Wrappers seldom nest deeper. */
enum { MOST_ROWS_OF_WRAPPERS = 4 };

struct placed_code {
    struct data_names *data; /* NULL: it cannot be analysed */
    uint64_t address;
    uint32_t last_caller; /* one more than its id */
    bool is_return, is_allocating, is_allocator;
};

struct seeing {
    VEC(struct placed_code) code;
    VEC(struct location_row) locations;
    VEC(struct frames_row) callers, stacks;
    VEC(struct origin_row) origins;
    struct interner pairs;
};

static uint32_t code_of(const struct seeing *s, uint64_t frame)
{
    uint32_t code = vec_at(&s->locations, frame)->code;
    return code < s->code.count ? code : 0;
}

static void add_call(struct seeing *s, uint32_t inner, uint32_t outer)
{
    struct placed_code *callee = &s->code.items[inner];
    const struct placed_code *caller = &s->code.items[outer];
    if (!callee->data || !callee->data->queries.count || callee->last_caller == outer + 1)
        return;
    bool is_new;
    callee->last_caller = outer + 1;
    intern(&s->pairs, uint64_t, &(uint64_t){(uint64_t)inner << 32 | outer}, &is_new);
    if (is_new)
        vec_push(&callee->data->calls,
                 (struct call_seen){callee->address - callee->is_return,
                                    caller->data == callee->data && caller->is_return ? caller->address : 0});
}

static void add_allocating(struct seeing *s, const struct frames_row *row)
{
    for (int rows = 0; rows < MOST_ROWS_OF_WRAPPERS; rows++, row = vec_at(&s->callers, row->caller)) {
        for (size_t i = 0; i < FRAMES_PER_ROW; i++) {
            uint32_t id = code_of(s, row->frames[i]);
            struct placed_code *code = &s->code.items[id];
            if (code->data && code->is_return && !code->is_allocating)
                vec_push(&code->data->allocating, (struct wrapped_call){code->address, id, 0});
            code->is_allocating = true;
        }
    }
}

static void add_row(struct seeing *s, const struct frames_row *row)
{
    for (size_t i = 0; i < FRAMES_PER_ROW && row->frames[i]; i++) {
        uint64_t next = i + 1 < FRAMES_PER_ROW ? row->frames[i + 1] : 0;
        uint32_t code = code_of(s, row->frames[i]);
        add_call(s, code, code_of(s, next ?: vec_at(&s->callers, row->caller)->frames[0]));
        if (s->code.items[code].is_allocator)
            add_allocating(s, row);
    }
}

static void place_code(struct seeing *s, struct stored_binary *binary)
{
    const struct resolution *r = &binary->resolution;
    AUTO_FREE bool *is_allocator = xcalloc((size_t)r->names.table.count + 1, sizeof *is_allocator);
    for (uint32_t id = 1; id <= r->names.table.count; id++)
        is_allocator[id] = enters_allocator(string_pool_text(&r->names, id));
    vec_each (code, &r->code) {
        vec_extend(&s->code, (size_t)code->id + 1);
        s->code.items[code->id] = (struct placed_code){
            r->rank >= RANK_TYPES && code->is_placed ? &binary->data : NULL, code->address,
            .is_return = code->is_return, .is_allocator = is_allocator[code->name]};
    }
}

static void seeing_free(struct seeing *s)
{
    vec_free(&s->code);
    vec_free(&s->locations);
    vec_free(&s->callers);
    vec_free(&s->stacks);
    vec_free(&s->origins);
    interner_free(&s->pairs);
}

struct error *list_seen_calls(struct table_source source, struct stored_binaries *binaries,
                              const bool *stackless, size_t count)
{
    CLEANUP(seeing_free) struct seeing s = {0};
    bool has_queries = false;
    vec_extend(&s.code, MAX(count, 1));
    vec_each (binary, binaries)
        has_queries |= binary->data.queries.count;
    TRY(store_load(source, TABLE_ORIGINS, &s.origins));
    if (!has_queries && s.origins.count <= 1)
        return NULL;
    TRY(store_load(source, TABLE_LOCATIONS, &s.locations));
    TRY(store_load(source, TABLE_CALLERS, &s.callers));
    TRY(store_load(source, TABLE_STACKS, &s.stacks));
    vec_each (binary, binaries)
        place_code(&s, binary);
    vec_each (origin, &s.origins)
        add_allocating(&s, vec_at(&s.stacks, origin->stack));
    vec_each (row, &s.callers)
        add_row(&s, row);
    vec_each (row, &s.stacks)
        add_row(&s, row);
    for (uint32_t id = 1; id < count; id++)
        if (stackless[id])
            add_call(&s, id, 0);
    return NULL;
}
