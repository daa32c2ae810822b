#include "model/rows.h"

int compare_values(struct value a, struct value b)
{
    if (a.type != b.type)
        return a.type == VALUE_NULL ? 1 : b.type == VALUE_NULL ? -1 : COMPARE(a.type, b.type);
    if (a.type == VALUE_NULL)
        return 0;
    if (a.type == VALUE_INTEGER)
        return COMPARE(a.integer, b.integer);
    if (a.type == VALUE_REAL)
        return COMPARE(a.real, b.real);
    int order = memcmp(a.text.text, b.text.text, MIN(a.text.length, b.text.length));
    return order ? order : COMPARE(a.text.length, b.text.length);
}

bool is_address_column(const char *name)
{
    if (has_word("exact_ip precise_ip", name)) /* a flag and a level, in spite of their names */
        return false;
    return has_word("ip addr cache_line data_src op_ctl op_data op_data2 op_data3 fetch_ctl", name) ||
           ends_with(name, "_ip") || ends_with(name, "_addr");
}
