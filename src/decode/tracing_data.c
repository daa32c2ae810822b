#include "decode/tracing_data.h"

#include "base/text.h"

static void add_formats(struct cursor *section, struct span system, struct arena *arena,
                        struct trace_formats *formats)
{
    static const char id_line[] = "\nID: ";
    const char *system_name = arena_text(arena, system);
    for (uint32_t left = cursor_u32(section); left && !section->overrun; left--) {
        const char *text = arena_text(arena, cursor_text(section, cursor_u64(section)));
        const char *id = strstr(text, id_line);
        if (id)
            vec_push(formats,
                     (struct trace_format){strtoull(id + strlen(id_line), NULL, 10), system_name, text});
    }
}

bool decode_tracing_data(struct cursor section, struct arena *arena, struct trace_formats *formats)
{
    static const char magic[] = "\x17\x08"
                                "Dtracing";
    if (!span_is(cursor_text(&section, strlen(magic)), magic))
        return false;
    cursor_string(&section); /* the version */
    section.big_endian = cursor_u8(&section);
    cursor_take(&section, 5);                    /* the sizes of a long and of a page */
    for (int header = 0; header < 2; header++) { /* of the ring buffer's pages, and of its events */
        cursor_string(&section);
        cursor_take(&section, cursor_u64(&section));
    }
    add_formats(&section, span_of("ftrace"), arena, formats);
    for (uint32_t left = cursor_u32(&section); left && !section.overrun; left--)
        add_formats(&section, cursor_string(&section), arena, formats);
    return !section.overrun;
}
