#include "symbols/supplement.h"

#include "symbols/debuginfod.h"
#include "symbols/elf_file.h"
#include "symbols/folder_index.h"

struct supplement_link supplement_link_of(const struct elf_file *file)
{
    struct cursor section = elf_file_content(file, ".gnu_debugaltlink", NULL);
    struct span path = cursor_string(&section);
    struct supplement_link link = {.path = path.text,
                                   .id.size = (uint8_t)MIN(cursor_left(&section), BUILD_ID_MAX)};
    if (!link.id.size)
        return (struct supplement_link){0};
    memcpy(link.id.bytes, section.at, link.id.size);
    return link;
}

bool has_standard_link(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_sup", NULL);
}

/* Takes over `path`, which may be NULL. */
static void try_supplement(const struct finder *finder, struct elf_file *described,
                           const struct supplement_link *link, char *path)
{
    struct elf_file *file =
        !described->supplement && may_open(finder->options, path) ? elf_file_open(path) : NULL;
    if (file && build_id_matches(&link->id, file->build_id.bytes, file->build_id.size))
        described->supplement = file;
    else
        elf_file_close(file);
    free(path);
}

bool find_supplement(const struct finder *finder, struct elf_file *described, const char *recorded_path)
{
    struct supplement_link link = supplement_link_of(described);
    if (!link.path)
        return true;
    const char *symfs = finder->options->symfs;
    AUTO_FREE char *real_path = realpath(described->path, NULL);
    AUTO_FREE char *here = folder_of(real_path ? real_path : described->path);
    AUTO_FREE char *recorded = folder_of(recorded_path);
    AUTO_FREE char *whole = link.path[0] == '/' ? xstrdup(link.path) : xformat("%s/%s", recorded, link.path);
    char *paths[] = {xformat("%s/%s", here, link.path[0] == '/' ? base_name(link.path) : link.path),
                     symfs ? xformat("%s%s", symfs, whole) : NULL, xstrdup(whole),
                     path_by_build_id(symfs, "/usr/lib/debug", &link.id, ".debug"),
                     path_by_build_id("", "/usr/lib/debug", &link.id, ".debug")};
    for (size_t i = 0; i < LENGTH(paths); i++)
        try_supplement(finder, described, &link, paths[i]);
    struct folder_index *indexes[] = {finder->index, finder->beside};
    for (size_t i = 0; i < LENGTH(indexes) && !described->supplement; i++)
        try_supplement(finder, described, &link,
                       xstrdup(folder_index_next(indexes[i], &link.id, &(size_t){0})));
    if (!described->supplement && finder->options->debuginfod)
        try_supplement(finder, described, &link, debuginfod_fetch(&link.id, DEBUGINFOD_DEBUG_INFO));
    return described->supplement;
}
