#include "symbols/supplement.h"

static struct supplement_link make_link(struct span path, struct cursor id)
{
    struct supplement_link link = {.path = path.text,
                                   .id.size = (uint8_t)MIN(cursor_left(&id), BUILD_ID_MAX)};
    if (id.overrun || !link.id.size)
        return (struct supplement_link){0};
    memcpy(link.id.bytes, id.at, link.id.size);
    return link;
}

/* The supplement has the section too, with a flag set and the same checksum. */
static struct supplement_link read_standard_link(const struct elf_file *file, bool of_supplement)
{
    struct cursor section = cursor_from(elf_file_content(file, ".debug_sup", NULL), 2);
    if (cursor_u8(&section) != of_supplement)
        return (struct supplement_link){0};
    struct span path = cursor_string(&section);
    return make_link(path, cursor_part(&section, cursor_leb128(&section, false)));
}

struct supplement_link supplement_link_of(const struct elf_file *file)
{
    struct cursor section = elf_file_content(file, ".gnu_debugaltlink", NULL);
    struct span path = cursor_string(&section);
    return path.length ? make_link(path, section) : read_standard_link(file, false);
}

bool is_supplement(const struct elf_file *file, const struct supplement_link *link)
{
    struct build_id id = file->build_id.size ? file->build_id : read_standard_link(file, true).id;
    return build_id_matches(&link->id, id.bytes, id.size);
}
