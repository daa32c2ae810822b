#include "query/reports/annotate/source_files.h"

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

struct error *check_source_folder(const char *folder)
{
    struct stat status;
    return !folder || (stat(folder, &status) == 0 && S_ISDIR(status.st_mode))
               ? NULL
               : failure("%s: there is no such folder. Give --source the one that holds the source", folder);
}

static void add_name(struct text *names, const char *path)
{
    size_t count = names->count > 0;
    for (const char *at = text_string(names); (at = strstr(at, ", ")); at++)
        count++;
    if (count <= MOST_NAMED)
        text_add_item(names, ", ", count < MOST_NAMED ? path : "...");
}

static bool read_from(const struct source_files *sources, const char *path, struct text *content)
{
    content->count = 0;
    return !same_file(path, database_path(sources->question->session->database)) &&
           read_whole_file(path, LIMIT_SOURCE_BYTES, content);
}

static bool has_changed(const struct source_files *sources, const char *path)
{
    return modified_at(path) > sources->built_by;
}

/* Neither `..` in a recorded path nor a link may lead out of the folder. */
static bool lies_within(const char *folder, const char *path)
{
    AUTO_FREE char *outer = realpath(folder, NULL);
    AUTO_FREE char *inner = realpath(path, NULL);
    return outer && inner && starts_with(inner, outer) && (inner[strlen(outer)] == '/' || !outer[1]);
}

/* The file under --source at the longest ending of the recorded path, or NULL. The caller frees it. */
static char *read_from_folder(const struct source_files *sources, struct source_file *file,
                              const char **ending)
{
    for (*ending = file->path; sources->folder && **ending; *ending = strchrnul(*ending + 1, '/')) {
        char *path = xformat("%s/%s", sources->folder, *ending + (**ending == '/'));
        if ((!sources->is_confined || lies_within(sources->folder, path)) &&
            read_from(sources, path, &file->content))
            return path;
        free(path);
    }
    return NULL;
}

/* The recorded file is the right one if it is as it was built. Under --source, one of its name may be any
 * other. */
static bool find_file(struct source_files *sources, struct source_file *file)
{
    const char *ending;
    AUTO_FREE char *other = read_from_folder(sources, file, &ending);
    AUTO_TEXT recorded = {0};
    bool is_in_place = read_from(sources, file->path, &recorded);
    bool is_as_built = is_in_place && !has_changed(sources, file->path);
    bool is_alike = other && is_in_place && recorded.count == file->content.count &&
                    memcmp(text_string(&recorded), text_string(&file->content), recorded.count) == 0;
    if (other && (is_alike || !is_as_built)) {
        if (!is_as_built && has_changed(sources, other))
            add_name(&sources->changed, other);
        else if (!is_alike && ending != file->path && !strchr(ending + 1, '/'))
            add_name(&sources->guessed, other);
        return true;
    }
    if (!is_in_place || sources->is_confined)
        return false;
    if (!is_as_built)
        add_name(&sources->changed, file->path);
    return read_from(sources, file->path, &file->content);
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

void note_source_problems(struct source_files *sources)
{
    const struct monitor *monitor = sources->question->monitor;
    if (sources->missing.count)
        monitor_tell(monitor, NOTE("source_missing", NAMED("files", text_string(&sources->missing))),
                     "No source was found for %.*s. Name its folder with --source DIR.",
                     (int)sources->missing.count, sources->missing.items);
    if (sources->changed.count)
        monitor_tell(monitor, NOTE("source_changed", NAMED("files", text_string(&sources->changed))),
                     "Changed or copied since the build, so the lines may be others: %.*s.",
                     (int)sources->changed.count, sources->changed.items);
    if (sources->guessed.count)
        monitor_tell(monitor, NOTE("source_guessed", NAMED("files", text_string(&sources->guessed))),
                     "Matched by the file's name alone, so it may be another: %.*s.",
                     (int)sources->guessed.count, sources->guessed.items);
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
    vec_free(&sources->guessed);
}
