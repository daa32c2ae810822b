#include "query/reports/layout/field_clashes.h"

#include "query/reports/sharing/contention.h"

struct clash {
    uint32_t written, used; /* indexes of fields */
};

/* One thread, or several. */
struct threads {
    uint32_t first;
    unsigned count; /* at most 2 */
};

struct field_in_line {
    uint64_t object;
    uint32_t field;
    struct threads writers, users;
};

static void add_thread(struct threads *threads, uint32_t thread)
{
    if (!threads->count)
        *threads = (struct threads){thread, 1};
    threads->count = threads->first == thread ? threads->count : 2;
}

/* An instruction does not tell an index, and so not where the object around an array starts. */
static bool may_be_one_object(const struct type_usage *usage, const struct field_in_line *a,
                              const struct field_in_line *b)
{
    const struct leaf_row *leaves[] = {&usage->fields.items[a->field].leaf,
                                       &usage->fields.items[b->field].leaf};
    return a->object == b->object || leaves[0]->element_size || leaves[0]->stride ||
           leaves[1]->element_size || leaves[1]->stride;
}

static void add_line(void *context, const struct contended_line *line, const struct line_use *uses,
                     const struct party *parties, size_t count)
{
    struct type_usage *usage = context;
    AUTO_VEC VEC(struct field_in_line) fields = {0};
    for (size_t i = 0; i < count; i++) {
        const struct field_use *field =
            usage_field(usage, line->address + parties[i].offset - parties[i].object, parties[i].field);
        if (!field || !field->leaf.type) /* an overlap is no one field */
            continue;
        struct field_in_line key = {parties[i].object, (uint32_t)(field - usage->fields.items), .users = {0}};
        size_t at = 0;
        while (at < fields.count &&
               (fields.items[at].object != key.object || fields.items[at].field != key.field))
            at++;
        if (at == fields.count)
            vec_push(&fields, key);
        add_thread(&fields.items[at].users, uses[i].thread);
        if (uses[i].writes)
            add_thread(&fields.items[at].writers, uses[i].thread);
    }
    vec_each (written, &fields)
        vec_each (used, &fields)
            if (written->writers.count && written->field != used->field &&
                may_be_one_object(usage, written, used) &&
                (written->writers.count + used->users.count > 2 ||
                 written->writers.first != used->users.first))
                intern(&usage->clashes, struct clash, (&(struct clash){written->field, used->field}), NULL);
}

static bool may_clash(const struct type_usage *usage)
{
    struct threads threads = {0};
    bool is_written = false;
    bool has_transfers = !usage->tells_transfers;
    vec_each (field, &usage->fields) {
        is_written |= field->counts.writes != 0;
        has_transfers |= field->counts.hitm || field->counts.peer;
        vec_each (use, &field->threads)
            add_thread(&threads, (uint32_t)use->thread);
    }
    return is_written && has_transfers && threads.count > 1;
}

struct error *find_field_clashes(struct type_usage *usage, const struct selection *selection)
{
    if (!may_clash(usage))
        return NULL;
    CLEANUP(contention_free)
    struct contention contention = {.visit = add_line, .context = usage, .is_quiet = true};
    AUTO_SCAN scan = {0};
    struct error *error = contention_plan(&contention, selection, false, &scan);
    if (error && error->kind == ERROR_INAPPLICABLE) { /* without addresses there is no evidence */
        error_free(error);
        return NULL;
    }
    TRY(error);
    TRY(scan_run(&scan));
    return contention_finish(&contention);
}

bool fields_clash(const struct type_usage *usage, const struct field_use *written,
                  const struct field_use *used)
{
    struct clash clash = {(uint32_t)(written - usage->fields.items), (uint32_t)(used - usage->fields.items)};
    return intern_find(&usage->clashes, struct clash, &clash);
}
