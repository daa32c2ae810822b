/* A recording's tracing data. Its last bytes serve as each tracepoint's payload too. */
#include "fuzz.h"

#include <jansson.h>

#include "decode/trace_fields.h"
#include "decode/tracing_data.h"

enum { PAYLOAD_SIZE = 64 };

/* libtraceevent 1.7 loses a token when it gives up on a malformed format. */
const char *known_leaks(void) __asm__("__lsan_default_suppressions");
const char *known_leaks(void)
{
    return "leak:libtraceevent.so\n";
}

static void try_format(const char *format, struct cursor payload)
{
    CLEANUP(trace_layout_free) struct trace_layout layout = {0};
    AUTO_TEXT fields = {0};
    if (!trace_layout_parse(&layout, format))
        return;
    add_trace_fields(&fields, &layout, payload);
    json_t *parsed = json_loads(text_string(&fields), 0, NULL);
    REQUIRE(json_is_object(parsed));
    json_decref(parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(arena_free) struct arena arena = {0};
    AUTO_VEC struct trace_formats formats = {0};
    struct cursor all = cursor_over(data, size, false);
    decode_tracing_data(all, &arena, &formats);
    vec_each (format, &formats)
        try_format(format->text, cursor_from(all, size - MIN(size, PAYLOAD_SIZE)));
    return 0;
}
