#include "base/spill.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

static struct error *file_failure(const char *verb)
{
    return failure(
        "%s: cannot %s a temporary file: %s. Free some space there, or set TMPDIR to a folder with room",
        temporary_folder(), verb, strerror(errno));
}

struct error *spill_add(struct spill *spill, const struct text *bytes, struct spilled *place)
{
    HOLD_LOCK(&spill->lock);
    if (!spill->has_file && spill->size + bytes->count > spill->budget) {
        TRY(create_temporary_file(&spill->file));
        spill->has_file = true;
    }
    if (!spill->has_file)
        text_add_bytes(&spill->kept, bytes->items, bytes->count);
    else if (!write_fully(spill->file, bytes->items, bytes->count))
        return file_failure("write");
    *place = (struct spilled){spill->size, bytes->count};
    spill->size += bytes->count;
    return NULL;
}

struct error *spill_read(const struct spill *spill, struct spilled place, struct text *bytes)
{
    bytes->count = 0;
    if (place.offset < spill->kept.count) {
        text_add_bytes(bytes, spill->kept.items + place.offset, place.size);
        return NULL;
    }
    vec_reserve(bytes, place.size);
    bytes->count = place.size;
    errno = EIO;
    return !place.size || pread(spill->file, bytes->items, place.size,
                                (off_t)(place.offset - spill->kept.count)) == (ssize_t)place.size
               ? NULL
               : file_failure("read");
}

void spill_free(struct spill *spill)
{
    if (spill->has_file)
        close(spill->file);
    vec_free(&spill->kept);
    *spill = (struct spill){.budget = spill->budget};
}
