#include "query/reports.h"

const struct report *report_at(size_t index)
{
    static const struct report *const reports[] = {NULL};
    return index < LENGTH(reports) ? reports[index] : NULL;
}
