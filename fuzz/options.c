/*
 * A command line, and the report or export that it asks for, on a database of recordings from tests/data.
 * The first byte chooses the command, and words with a NUL between them follow. A word's first byte, if it is
 * not ASCII, stands for an option's name, so that mutation soon reaches the values.
 */
#include "fuzz.h"

#include <errno.h>
#include <math.h>

#include "base/arena.h"
#include "base/parse.h"

enum { MAX_WORDS = 32, FIRST_OPTION_BYTE = 0x80 };

/* A --where condition can be an endless query. That is the user's to interrupt, and no finding. */
enum { CHECKS_BEFORE_INTERRUPT = 200 };

static int has_run_long(void *checks)
{
    return ++*(int *)checks > CHECKS_BEFORE_INTERRUPT;
}

static void try_numbers(struct span text)
{
    AUTO_FREE char *exact = xmemdup(text.text, text.length); /* no terminator to lean on */
    AUTO_FREE char *terminated = xstrndup(text.text, text.length);
    uint64_t first;
    uint64_t last;
    double fraction;
    int64_t nanoseconds;
    text.text = exact;
    errno = 0;
    if (parse_hex(text, &first))
        REQUIRE(first == strtoull(terminated, NULL, 16) && !errno);
    if (parse_unsigned(text, &first))
        REQUIRE(first == strtoull(terminated, NULL, strpbrk(terminated, "xX") ? 16 : 10) && !errno);
    REQUIRE(!parse_range(text, &first, &last) || first <= last);
    REQUIRE(!parse_fraction(text, &fraction) || (isfinite(fraction) && fraction >= 0));
    REQUIRE(!parse_duration(text, &nanoseconds) || nanoseconds >= 0);
}

static char *spell_out(struct arena *arena, struct span word)
{
    AUTO_TEXT spelled = {0};
    uint8_t byte = word.length ? (uint8_t)word.text[0] : 0;
    AUTO_VEC struct option_list options = {0};
    list_all_options(&options);
    size_t place = (size_t)byte - FIRST_OPTION_BYTE;
    const struct option_info *option = place < options.count ? options.items[place] : NULL;
    if (option) {
        text_format(&spelled, "--%s%s", option->name, option->value ? "=" : "");
        word = (struct span){word.text + 1, word.length - 1};
    }
    try_numbers(word);
    text_add_bytes(&spelled, word.text, word.length);
    return arena_text(arena, span_of(text_string(&spelled)));
}

static struct error *run(size_t consumer, int count, char **words, struct arguments *arguments)
{
    const struct manual *manual = consumer_at(consumer).manual;
    TRY(parse_arguments(count, words, arguments));
    if (!manual)
        return NULL;
    vec_each (setting, &arguments->settings)
        if (!manual_option(manual, &shared_options, setting->name) && !same_text(setting->name, "format"))
            return NULL;
    AUTO_FREE char *database_path = scratch_path("seeded.db");
    int checks = 0;
    struct monitor monitor = {.cancelled = find_setting(&arguments->settings, "where") ? has_run_long : NULL,
                              .context = &checks};
    AUTO_SESSION session = {0};
    require_success(session_open(&session, database_path, &monitor));
    consumer_run(consumer, &session, arguments);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct arena arena = {0};
    char *words[MAX_WORDS + 1] = {arena_text(&arena, span_of("perfdb"))};
    int count = 1;
    struct span rest = {(const char *)data + 1, size - 1};
    for (struct span word; count < MAX_WORDS && span_split(&rest, '\0', &word);)
        words[count++] = spell_out(&arena, word);
    struct arguments arguments = {0};
    struct error *error = run(data[0] % (consumer_count() + 1), count, words, &arguments);
    REQUIRE(!error || error->kind == ERROR_USAGE);
    error_free(error);
    arguments_free(&arguments);
    arena_free(&arena);
    return 0;
}
