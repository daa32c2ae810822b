#include "query/keys.h"

#include <ctype.h>

#include "query/filters.h"

#define OF_CODE(column, table) "(SELECT " column " FROM " table " WHERE id = c.id)"
#define SERVED_BY                                                                                            \
    "iif(remote, 'remote ', '') || ifnull(level, 'missed ' || missed_level) || iif(snoop = 'hitm', ' "       \
    "HITM', '')"

static const struct key keys[] = {
    {"symbol", "function sym", FROM_CODE, CODE_LABEL, STYLE_PLAIN, NULL, NULL},
    {"dso", "binary", FROM_CODE, CODE_DSO, STYLE_PATH, NULL, NULL},
    {"build_id", "", FROM_CODE, OF_CODE("build_id", "_code_rows"), STYLE_PLAIN, NULL, NULL},
    {"file", "", FROM_CODE, OF_CODE("file", "_source_rows"), STYLE_PATH, NULL, NULL},
    {"line", "srcline", FROM_CODE, OF_CODE("line", "_sources"), STYLE_PLAIN, "file", "symbol"},
    {"dso_offset", "offset", FROM_CODE, "iif(binary_id, offset, NULL)", STYLE_OFFSET, "dso", "symbol"},
    {"dso_addr", "", FROM_CODE, OF_CODE("dso_addr", "_sources"), STYLE_ADDRESS, "dso", "symbol"},
    {"ip", "", FROM_STACK, "(SELECT ip FROM _locations WHERE id = ?1 + c.location_id)", STYLE_ADDRESS, NULL,
     "symbol"},
    {"event", "", FROM_CONTEXT, "(SELECT name FROM _events WHERE id = ?1 + c.event_id)", STYLE_PLAIN, NULL,
     NULL},
    {"recording_id", "recording", FROM_CONTEXT, "(c.id >> 32) + 1", STYLE_PLAIN, NULL, NULL},
    {"process_id", "", FROM_CONTEXT, "?1 + process_id", STYLE_PLAIN, NULL, "pid"},
    {"pid", "process", FROM_CONTEXT, "pid", STYLE_PLAIN, NULL, NULL},
    {"tid", "thread", FROM_CONTEXT, "tid", STYLE_PLAIN, NULL, "comm"},
    {"comm", "", FROM_CONTEXT, "comm", STYLE_PLAIN, NULL, NULL},
    {"cpu", "", FROM_CONTEXT, "cpu", STYLE_PLAIN, NULL, NULL},
    {"cpu_node", "node", FROM_CONTEXT, "cpu_node", STYLE_PLAIN, NULL, NULL},
    {"mode", "", FROM_CONTEXT, "mode", STYLE_PLAIN, NULL, NULL},
    {"exact_ip", "", FROM_CONTEXT, "exact_ip", STYLE_PLAIN, NULL, NULL},
    {"time", "", FROM_TIME, NULL, STYLE_PLAIN, "seconds", NULL},
    {"seconds", "", FROM_SECONDS, NULL, STYLE_PLAIN, NULL, NULL},
    {"op", "", FROM_ACCESS, "op", STYLE_PLAIN, NULL, NULL},
    {"level", "", FROM_ACCESS, "level", STYLE_PLAIN, NULL, "missed_level"},
    {"served_by", "", FROM_ACCESS, SERVED_BY, STYLE_PLAIN, NULL, NULL},
    {"missed_level", "", FROM_ACCESS, "missed_level", STYLE_PLAIN, NULL, NULL},
    {"remote", "", FROM_ACCESS, "remote", STYLE_PLAIN, NULL, NULL},
    {"region", "", FROM_ACCESS, "region", STYLE_PLAIN, NULL, NULL},
    {"snoop", "", FROM_ACCESS, "snoop", STYLE_PLAIN, NULL, NULL},
    {"tlb", "", FROM_ACCESS, "tlb", STYLE_PLAIN, NULL, NULL},
    {"locked", "", FROM_ACCESS, "locked", STYLE_PLAIN, NULL, NULL},
    {"blocked_by_data", "", FROM_ACCESS, "blocked_by_data", STYLE_PLAIN, NULL, NULL},
    {"blocked_by_address", "", FROM_ACCESS, "blocked_by_address", STYLE_PLAIN, NULL, NULL},
    {"page_size", "", FROM_ACCESS, "page_size", STYLE_PLAIN, NULL, NULL},
    {"access_size", "", FROM_ACCESS, "access_size", STYLE_PLAIN, NULL, NULL},
    {"data_src", "", FROM_ACCESS, "data_src", STYLE_ADDRESS, NULL, NULL},
    {"data_mapping", "mapping", FROM_AREA, "mapping", STYLE_PATH, NULL, NULL},
    {"data_symbol", "variable", FROM_VARIABLE, NULL, STYLE_PLAIN, NULL, NULL},
    {"data_offset", "", FROM_VARIABLE_OFFSET, NULL, STYLE_PLAIN, "data_symbol", NULL},
    {"data_member", "field member", FROM_MEMBER, NULL, STYLE_PLAIN, NULL, NULL},
    {"addr", "", FROM_ADDRESS, NULL, STYLE_ADDRESS, NULL, "pid"},
    {"cache_line", "", FROM_CACHE_LINE, NULL, STYLE_ADDRESS, NULL, "pid"},
    {"page_addr", "page", FROM_PAGE, NULL, STYLE_ADDRESS, NULL, "pid"},
    {"line_offset", "", FROM_LINE_OFFSET, NULL, STYLE_PLAIN, NULL, NULL},
};

const struct key *find_key(struct span name)
{
    AUTO_FREE char *word = xstrndup(name.text, name.length);
    for (char *letter = word; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : tolower((unsigned char)*letter));
    for (size_t i = 0; *word && i < LENGTH(keys); i++)
        if (strcmp(keys[i].name, word) == 0 || has_word(keys[i].aliases, word))
            return &keys[i];
    return NULL;
}

bool key_is_about_memory(const struct key *key)
{
    return key->source >= FROM_ACCESS && key->source <= FROM_LINE_OFFSET;
}

void add_key_names(struct text *names)
{
    for (size_t i = 0; i < LENGTH(keys); i++)
        text_add_item(names, ", ", keys[i].name);
}
