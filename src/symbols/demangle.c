#include "symbols/demangle.h"

#include "base/parse.h"
#include "base/text.h"
#include "symbols/iberty.h"

/* libiberty gives D's parameters, and what qualifies `this` after them, whatever it is asked. */
static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');
    if (!at || at[1] == '.')
        return;
    for (int depth = 0; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = 0;
            return;
        }
    }
}

static void add_character(struct text *text, uint32_t code)
{
    static const uint8_t first_bytes[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80;
    vec_push(text, (char)(first_bytes[more] | code >> 6 * more));
    while (more--)
        vec_push(text, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* What stands between two dollar signs in one of Rust's older names; 0 if it is no escape. */
static uint32_t escaped_character(struct span escape)
{
    static const char *const names[] = {"@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (span_is(escape, names[i] + 1))
            return (uint8_t)names[i][0];
    uint64_t code;
    bool is_number =
        span_starts_with(escape, "u") && parse_hex((struct span){escape.text + 1, escape.length - 1}, &code);
    return is_number && code >= ' ' && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? (uint32_t)code
                                                                                            : 0;
}

/* libiberty knows only the escapes of ASCII, and leaves the rest of a name's part as it is after any other.
 */
static char *without_escapes(const char *name)
{
    AUTO_TEXT plain = {0};
    for (const char *at = name; *at; at++) {
        const char *end = *at == '$' ? strchr(at + 1, '$') : NULL;
        uint32_t code = end ? escaped_character((struct span){at + 1, (size_t)(end - at - 1)}) : 0;
        if (code) {
            add_character(&plain, code);
            at = end;
        } else if (starts_with(at, "..")) {
            text_add(&plain, "::");
            at++;
        } else {
            vec_push(&plain, *at);
        }
    }
    return xstrdup(text_string(&plain));
}

char *demangle(const char *name)
{
    if (name[0] != '_' || !name[1] || !strchr("ZRD", name[1]))
        return xstrdup(name);
    const char *suffix = ends_with(name, "@plt") ? "@plt" : "";
    AUTO_FREE char *mangled = xstrndup(name, strlen(name) - strlen(suffix));
    AUTO_FREE char *plain = iberty_demangle(mangled);
    if (plain && name[1] == 'D')
        drop_parameters(plain);
    bool has_escapes = plain && starts_with(name, "_ZN") && strstr(name, "17h") && strstr(plain, "$u");
    AUTO_FREE char *unescaped = has_escapes ? without_escapes(plain) : NULL;
    return xformat("%s%s", unescaped ? unescaped : plain ? plain : mangled, suffix);
}
