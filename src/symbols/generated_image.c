/* Opens the image of code that a runtime generated. */
#include <errno.h>

#include "base/limits.h"
#include "symbols/image.h"
#include "symbols/side_files.h"

/* Reads the list that was at `recorded`. */
static void read_list(struct image *image, const struct finder *finder, const char *recorded,
                      struct text *list)
{
    AUTO_FREE char *path = find_side_file(finder->options, finder->origin.path, recorded);
    if (!path)
        return;
    if (!read_whole_file(path, LIMIT_SYMBOL_LIST_BYTES, list)) {
        list->count = 0;
        image->files.problem = errno == EFBIG ? "its list of functions is past perfdb's limit of 1 GiB"
                                              : "its list of functions is not readable by this user";
        return;
    }
    free(image->source);
    image->source = xstrdup(path);
}

void open_from_jit_lists(struct image *image, const struct finder *finder,
                         const struct binary_identity *identity)
{
    AUTO_TEXT list = {0};
    AUTO_TEXT inherited = {0};
    AUTO_FREE char *parents = identity->parent_pid ? jit_list_path(identity->parent_pid) : NULL;
    AUTO_FREE char *own = identity->pid ? jit_list_path(identity->pid) : xstrdup(identity->path);
    image->files.problem =
        "generated code, whose list of functions was not found; have the runtime write one";
    if (parents)
        read_list(image, finder, parents, &inherited);
    read_list(image, finder, own, &list);
    if (!image->source)
        return;
    parse_jit_maps((struct span){text_string(&list), list.count},
                   (struct span){text_string(&inherited), inherited.count}, &image->symbols.functions,
                   &image->reused);
    image->files.problem = NULL;
    image->rank = RANK_SYMBOLS;
}

void open_from_jitdump(struct image *image, const struct finder *finder,
                       const struct binary_identity *identity)
{
    AUTO_FREE char *path = find_side_file(finder->options, finder->origin.path, identity->path);
    image->jitdump_file = path ? map_whole_file(path) : (struct span){0};
    if (!jitdump_open(&image->jitdump, image->jitdump_file) ||
        image->jitdump.created != identity->inode_generation) {
        image->files.problem =
            path ? "the jitdump file here is that of another process" : "no such file here";
        return;
    }
    add_jitdump_functions(image->jitdump, &image->symbols.functions);
    image->source = xstrdup(path);
    image->rank = RANK_SYMBOLS;
    image->lines = finder->options->no_source ? LINES_NONE : LINES_FROM_JITDUMP;
}
