#include "symbolize/type_naming.h"

#include <xxhash.h>

#include "store/reader.h"
#include "store/recordings.h"

/* What a name was given to. The earlier kinds are the better evidence that a type is that one. */
enum claimant { BY_IDENTITY, BY_OLD_SHAPE, BY_SOURCE, BY_BINARY };

struct claim {
    uint64_t key;
    const char *name;
};

/* `name` is as in the source, but with BY_BINARY it has its number. */
static uint64_t key_of(enum claimant by, const struct type_row *type, struct span name)
{
    const char *source = type->source ? type->source : "";
    uint64_t seed = by == BY_IDENTITY ? type->identity
                    : by == BY_OLD_SHAPE
                        ? type->shape
                        : XXH3_64bits(source, by == BY_SOURCE ? strlen(source) : strcspn(source, "/"));
    return XXH3_64bits_withSeed(name.text, name.length, hash_mix(seed, by));
}

static void add_claims(void *context, uint32_t id, const void *stored)
{
    (void)id;
    struct type_naming *naming = context;
    const struct type_row *type = stored;
    const char *number = type->name ? strrchr(type->name, '#') : NULL;
    bool is_numbered = number && !number[1 + strspn(number + 1, "0123456789")];
    for (enum claimant by = BY_IDENTITY; type->name && by <= BY_BINARY; by++) {
        struct span name = {type->name, is_numbered && by != BY_BINARY ? (size_t)(number - type->name)
                                                                       : strlen(type->name)};
        if ((by == BY_OLD_SHAPE) == !type->identity)
            intern_item(&naming->claims, struct claim, &(uint64_t){key_of(by, type, name)}, NULL)->name =
                type->name;
    }
}

struct error *type_naming_start(struct type_naming *naming, struct database *database, uint32_t recording_id)
{
    AUTO_VEC struct recordings recordings = {0};
    TRY(recordings_load(database, &naming->texts, &recordings));
    vec_each (recording, &recordings)
        if (recording->id != recording_id)
            TRY(store_visit((struct table_source){database, recording->id, &naming->texts}, TABLE_TYPES,
                            add_claims, naming));
    return NULL;
}

void take_type_name(struct type_naming *naming, const char *name)
{
    string_pool_id(&naming->taken, name);
}

static const char *claimed(const struct type_naming *naming, enum claimant by, const struct type_row *type,
                           const char *name)
{
    uint32_t id = intern_find(&naming->claims, struct claim, &(uint64_t){key_of(by, type, span_of(name))});
    return id ? interned(&naming->claims, struct claim, id)->name : NULL;
}

/* NULL if it is taken. */
static const char *take_if_free(struct type_naming *naming, const char *name)
{
    uint32_t count = naming->taken.table.count;
    uint32_t id = string_pool_id(&naming->taken, name);
    return id > count ? string_pool_text(&naming->taken, id) : NULL;
}

const char *choose_type_name(struct type_naming *naming, const struct type_row *type)
{
    AUTO_TEXT name = {0};
    text_add_repaired(&name, span_of(type->name));
    const char *chosen = NULL;
    for (enum claimant by = BY_IDENTITY; !chosen && by < BY_BINARY; by++)
        chosen = take_if_free(naming, claimed(naming, by, type, text_string(&name)));
    size_t length = name.count;
    for (uint32_t number = 2; !chosen; number++) {
        if (!claimed(naming, BY_BINARY, type, text_string(&name)))
            chosen = take_if_free(naming, text_string(&name));
        name.count = length;
        text_format(&name, "#%u", number);
    }
    return chosen;
}

void type_naming_free(struct type_naming *naming)
{
    string_pool_free(&naming->texts);
    string_pool_free(&naming->taken);
    interner_free(&naming->claims);
}
