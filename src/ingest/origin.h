/* What the search for binaries needs to know about the machine that recorded. */
#pragma once

#include "perfdata/reader.h"
#include "symbols/identity.h"

static inline struct recording_origin origin_of(const struct reader *reader)
{
    const struct features *features = &reader->header.features;
    return (struct recording_origin){.path = reader->real_path,
                                     .hostname = features->hostname,
                                     .os_release = features->os_release,
                                     .cpuid = features->cpuid,
                                     .recorded_at = reader_recorded_at(reader)};
}
