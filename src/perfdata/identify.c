#include "perfdata/identify.h"

#include "base/memory.h"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

enum { APPLICATION_ID_OFFSET = 68, TAR_MAGIC_OFFSET = 257, TEXT_PROBE = 512 };

static bool holds(struct cursor start, size_t offset, const char *magic, size_t size)
{
    cursor_take(&start, offset);
    const uint8_t *bytes = cursor_take(&start, size);
    return bytes && memcmp(bytes, magic, size) == 0;
}

static bool looks_like_text(struct cursor start)
{
    for (size_t i = 0; i < MIN(cursor_left(&start), TEXT_PROBE); i++)
        if (start.at[i] < ' ' && (!start.at[i] || !strchr("\t\n\r\033", start.at[i])))
            return false;
    return true;
}

static const char *describe(struct cursor start)
{
    static const struct {
        size_t offset;
        const char *magic;
        size_t size;
        const char *description;
    } kinds[] = {
        {APPLICATION_ID_OFFSET, MAGIC("pfdb"),
         "a perfdb database. Use it with --db, as in `perfdb info --db FILE`"},
        {0, MAGIC("SQLite format 3"), "an SQLite database. Give the file that `perf record` wrote"},
        {0, MAGIC("\3757zXZ"), "packed with xz. Use `xz -dc FILE | perfdb import -`"},
        {0, MAGIC("BZh"), "packed with bzip2. Use `bzip2 -dc FILE | perfdb import -`"},
        {0, MAGIC("\004\042\115\030"), "packed with lz4. Use `lz4 -dc FILE | perfdb import -`"},
        {0, MAGIC("PK\003\004"), "a zip archive. Unpack it with unzip"},
        {0, MAGIC("7z\274\257"), "a 7-Zip archive. Unpack it with 7z"},
        {TAR_MAGIC_OFFSET, MAGIC("ustar"), "a tar archive. Unpack it with tar"},
        {0, MAGIC("\177ELF"),
         "an ELF binary. Record it with `perf record PROGRAM`, and import the perf.data"},
        {0, MAGIC("PERFFILE"),
         "in perf's first format, from before Linux 3.4. Convert it with `perf inject`"},
    };
    if (!cursor_left(&start))
        return "empty. Check that `perf record` ran, and record again";
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (holds(start, kinds[i].offset, kinds[i].magic, kinds[i].size))
            return kinds[i].description;
    if (cursor_left(&start) < sizeof "PERFILE2" && memcmp(start.at, "PERFILE2", cursor_left(&start)) == 0)
        return "only the first bytes of one. Check what `perf record` said, and record again";
    if (looks_like_text(start))
        return "text, such as `perf script` prints. Give the binary file that `perf record` wrote";
    return "of an unknown kind. Give the file that `perf record` wrote";
}

struct error *not_a_recording(struct cursor start)
{
    return failure("not a perf.data recording: it is %s", describe(start));
}

struct error *made_by_perf_stat(void)
{
    return failure("it was written by `perf stat record`, and holds counts but no samples. "
                   "Read it with `perf stat report`, or sample with `perf record`");
}

struct error *cut_before_events(void)
{
    return failure("it is a piped perf.data recording (`perf record -o -`) that ends before any event is "
                   "described. Check what `perf record` said, and record again");
}
