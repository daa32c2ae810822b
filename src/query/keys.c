#include "query/keys.h"

#include <ctype.h>

#include "query/filters.h"

#define OF_CODE(column, table) "(SELECT " column " FROM " table " WHERE id = c.id)"
#define SERVED_BY                                                                                            \
    "iif(remote, 'remote ', '') || ifnull(level, 'missed ' || missed_level) || iif(snoop = 'hitm', ' "       \
    "HITM', '')"

static const struct key keys[] = {
    {"symbol", "function sym", FROM_CODE, STYLE_PLAIN, CODE_LABEL, NULL, NULL},
    {"dso", "binary", FROM_CODE, STYLE_PATH, CODE_DSO, NULL, NULL},
    {"build_id", "", FROM_CODE, STYLE_PLAIN, OF_CODE("build_id", "_code_rows"), NULL, NULL},
    {"file", "", FROM_CODE, STYLE_PATH, OF_CODE("file", "_source_rows"), NULL, NULL},
    {"line", "srcline", FROM_CODE, STYLE_PLAIN, OF_CODE("line", "_sources"), "file", "symbol"},
    {"dso_offset", "offset", FROM_CODE, STYLE_OFFSET, "iif(binary_id, offset, NULL)", "dso", "symbol"},
    {"dso_addr", "", FROM_CODE, STYLE_ADDRESS, OF_CODE("dso_addr", "_sources"), "dso", "symbol"},
    {"ip", "", FROM_STACK, STYLE_ADDRESS, "(SELECT ip FROM _locations WHERE id = ?1 + c.location_id)", NULL,
     "symbol"},
    {"event", "", FROM_CONTEXT, STYLE_PLAIN, "(SELECT name FROM _events WHERE id = ?1 + c.event_id)", NULL,
     NULL},
    {"recording_id", "recording", FROM_CONTEXT, STYLE_PLAIN, "(c.id >> 32) + 1", NULL, NULL},
    {"process_id", "", FROM_CONTEXT, STYLE_PLAIN, "?1 + process_id", NULL, "pid"},
    {"pid", "process", FROM_CONTEXT, STYLE_PLAIN, "pid", NULL, NULL},
    {"tid", "thread", FROM_CONTEXT, STYLE_PLAIN, "tid", NULL, "comm"},
    {"comm", "", FROM_CONTEXT, STYLE_PLAIN, "comm", NULL, NULL},
    {"cpu", "", FROM_CONTEXT, STYLE_PLAIN, "cpu", NULL, NULL},
    {"cpu_node", "node", FROM_CONTEXT, STYLE_PLAIN, "cpu_node", NULL, NULL},
    {"mode", "", FROM_CONTEXT, STYLE_PLAIN, "mode", NULL, NULL},
    {"exact_ip", "", FROM_CONTEXT, STYLE_PLAIN, "exact_ip", NULL, NULL},
    {"time", "", FROM_TIME, STYLE_PLAIN, NULL, "seconds", NULL},
    {"seconds", "", FROM_SECONDS, STYLE_PLAIN, NULL, NULL, NULL},
    {"op", "", FROM_ACCESS, STYLE_PLAIN, "op", NULL, NULL},
    {"level", "", FROM_ACCESS, STYLE_PLAIN, "level", NULL, "missed_level"},
    {"served_by", "", FROM_ACCESS, STYLE_PLAIN, SERVED_BY, NULL, NULL},
    {"missed_level", "", FROM_ACCESS, STYLE_PLAIN, "missed_level", NULL, NULL},
    {"remote", "", FROM_ACCESS, STYLE_PLAIN, "remote", NULL, NULL},
    {"region", "", FROM_ACCESS, STYLE_PLAIN, "region", NULL, NULL},
    {"snoop", "", FROM_ACCESS, STYLE_PLAIN, "snoop", NULL, NULL},
    {"tlb", "", FROM_ACCESS, STYLE_PLAIN, "tlb", NULL, NULL},
    {"locked", "", FROM_ACCESS, STYLE_PLAIN, "locked", NULL, NULL},
    {"blocked_by_data", "", FROM_ACCESS, STYLE_PLAIN, "blocked_by_data", NULL, NULL},
    {"blocked_by_address", "", FROM_ACCESS, STYLE_PLAIN, "blocked_by_address", NULL, NULL},
    {"page_size", "", FROM_ACCESS, STYLE_PLAIN, "page_size", NULL, NULL},
    {"access_size", "", FROM_ACCESS, STYLE_PLAIN, "access_size", NULL, NULL},
    {"data_src", "", FROM_ACCESS, STYLE_ADDRESS, "data_src", NULL, NULL},
    {"data_mapping", "mapping", FROM_AREA, STYLE_PATH, "mapping", NULL, NULL},
    {"data_symbol", "variable", FROM_VARIABLE, STYLE_PLAIN, NULL, NULL, NULL},
    {"data_offset", "", FROM_VARIABLE_OFFSET, STYLE_PLAIN, NULL, "data_symbol", NULL},
    {"data_member", "field member", FROM_MEMBER, STYLE_PLAIN, NULL, NULL, NULL},
    {"addr", "", FROM_ADDRESS, STYLE_ADDRESS, NULL, NULL, "pid"},
    {"cache_line", "", FROM_CACHE_LINE, STYLE_ADDRESS, NULL, NULL, "pid"},
    {"page_addr", "page", FROM_PAGE, STYLE_ADDRESS, NULL, NULL, "pid"},
    {"line_offset", "", FROM_LINE_OFFSET, STYLE_PLAIN, NULL, NULL, NULL},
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
