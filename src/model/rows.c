#include "model/rows.h"

bool is_address_column(const char *name)
{
    if (has_word("exact_ip precise_ip", name)) /* a flag and a level, in spite of their names */
        return false;
    return has_word("ip addr cache_line data_src op_ctl op_data op_data2 op_data3 fetch_ctl", name) ||
           ends_with(name, "_ip") || ends_with(name, "_addr");
}
