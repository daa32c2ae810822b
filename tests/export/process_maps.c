#include "export/process_maps.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

/* A line reads "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void add_mapping(struct gen *g, int32_t pid, char *line, bool with_data)
{
    uint64_t start = strtoull(line, &line, 16);
    uint64_t end = strtoull(line + 1, &line, 16);
    bool executable = line[strlen(" rw")] == 'x';
    uint64_t offset = strtoull(line + strlen(" rwxp"), &line, 16);
    line[strcspn(line, "\n")] = '\0';
    const char *path = line + strcspn(line, "/[");
    if (executable || with_data)
        gen_mmap(g, .pid = pid, .start = start, .length = end - start, .offset = offset,
                 .path = *path ? path : "//anon", .data = !executable);
}

void gen_process_maps(struct gen *g, int live, int32_t pid, bool with_data)
{
    AUTO_FREE char *path = xformat("/proc/%d/maps", live);
    FILE *maps = fopen(path, "re");
    if (!maps)
        err(EXIT_FAILURE, "%s", path);
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;)
        add_mapping(g, pid, line, with_data);
    fclose(maps);
}
