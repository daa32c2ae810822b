#include "query/source_files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/parse.h"

enum { TAB_WIDTH = 4, MOST_NAMED = 3 };

struct source_file {
    const char *path;
    struct text content;
    VEC(struct span) lines;
    bool is_found;
    bool is_short; /* it lacks a line that the code has */
};

struct error *check_source_folder(const struct request *request)
{
    struct stat status;
    return !request->source || (stat(request->source, &status) == 0 && S_ISDIR(status.st_mode))
               ? NULL
               : failure("%s: there is no such folder. Give --source the one that holds the source",
                         request->source);
}

static void add_name(struct text *names, const char *path)
{
    size_t count = names->count > 0;
    for (const char *at = text_string(names); (at = strstr(at, ", ")); at++)
        count++;
    if (count <= MOST_NAMED)
        text_add_item(names, ", ", count < MOST_NAMED ? path : "...");
}

static bool read_from(struct source_files *sources, struct source_file *file, const char *path)
{
    struct stat status;
    file->content.count = 0;
    if (same_file(path, database_path(sources->request->session->database)) ||
        !read_whole_file(path, LIMIT_SOURCE_BYTES, &file->content))
        return false;
    if (stat(path, &status) == 0 && (uint64_t)status.st_mtime > sources->recorded_at)
        add_name(&sources->changed, path);
    return true;
}

/* Under --source, the longest ending of the recorded path that is there is taken. */
static bool find_file(struct source_files *sources, struct source_file *file)
{
    const char *folder = sources->request->source;
    for (const char *ending = file->path; folder && *ending; ending = strchrnul(ending + 1, '/')) {
        AUTO_FREE char *path = xformat("%s/%s", folder, ending + (*ending == '/'));
        if (read_from(sources, file, path))
            return true;
    }
    return read_from(sources, file, file->path);
}

/* Compilers end a line at a line feed, a carriage return, or both. */
static void split_lines(struct source_file *file)
{
    struct span rest = {text_string(&file->content), file->content.count};
    const char *end = rest.text + rest.length;
    for (const char *at = rest.text + (span_starts_with(rest, "\xef\xbb\xbf") ? 3 : 0); at < end;) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        vec_push(&file->lines, (struct span){at, (size_t)(stop - at)});
        at = stop + 1 + (stop < end && stop[0] == '\r' && stop[1] == '\n');
    }
}

bool read_source_line(struct source_files *sources, const char *path, uint32_t line, struct text *text)
{
    bool is_new;
    struct source_file *file = intern_item(&sources->files, struct source_file, &path, &is_new);
    file->is_found |= is_new && find_file(sources, file);
    if (is_new && file->is_found)
        split_lines(file);
    else if (is_new)
        add_name(&sources->missing, path);
    if (file->is_found && line > file->lines.count && !file->is_short &&
        !strstr(text_string(&sources->changed), base_name(path)))
        add_name(&sources->changed, path);
    file->is_short |= line > file->lines.count;
    if (!line || line > file->lines.count)
        return false;
    struct span rest = file->lines.items[line - 1];
    for (struct span piece; span_split(&rest, '\t', &piece);) {
        text_add_repaired(text, piece);
        text_repeat(text, " ", rest.text ? TAB_WIDTH : 0);
    }
    return true;
}

void note_source_problems(const struct source_files *sources)
{
    const struct monitor *monitor = sources->request->monitor;
    if (sources->missing.count)
        monitor_notice(monitor, "No source was found for %.*s. Name its folder with --source DIR.",
                       (int)sources->missing.count, sources->missing.items);
    if (sources->changed.count)
        monitor_notice(monitor, "Changed or copied since the recording, so the lines may be others: %.*s.",
                       (int)sources->changed.count, sources->changed.items);
}

void source_files_free(struct source_files *sources)
{
    for (uint32_t id = 1; id <= sources->files.count; id++) {
        vec_free(&interned(&sources->files, struct source_file, id)->content);
        vec_free(&interned(&sources->files, struct source_file, id)->lines);
    }
    interner_free(&sources->files);
    vec_free(&sources->missing);
    vec_free(&sources->changed);
}
