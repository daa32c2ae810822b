#include "export/fleet/parquet_export.h"

#include <unistd.h>

#include "export/fleet/partition.h"
#include "export/fleet/view_reader.h"
#include "export/parquet/writer.h"
#include "query/selection.h"

static const struct reader_limits limits = {.group_rows = 1 << 17, .cached_keys = 1 << 19};

/* The export of one recording. */
struct job {
    const struct request *request;
    int64_t recording_id;
    char *partition; /* host=HOST/recording=DIGEST */
    VEC(struct draft) drafts;
};

static struct error *name_partition(struct job *job)
{
    struct select rows =
        select_rows(job->request->database, "SELECT hostname, digest FROM _recordings WHERE id = %lld",
                    (long long)job->recording_id);
    if (select_next(&rows)) {
        AUTO_FREE char *host = partition_label(select_text(&rows, 0));
        AUTO_FREE char *recording = partition_label(select_text(&rows, 1));
        job->partition = xformat("host=%s/recording=%s", host, recording);
    }
    return select_end(&rows);
}

static struct error *copy_groups(const struct job *job, const char *view, struct view_reader *reader,
                                 struct parquet_writer *writer)
{
    AUTO_FREE char *stage = xformat("Exporting %s", view);
    const struct draft *draft = vec_last(&job->drafts);
    for (;;) {
        TRY(monitor_progress(job->request->monitor, stage, (uint64_t)lseek(draft->descriptor, 0, SEEK_CUR),
                             0));
        TRY(view_reader_next(reader));
        if (!reader->rows)
            return parquet_write_footer(writer) ? NULL : draft_failure(draft);
        for (size_t column = 0; column < reader->columns.count; column++) {
            struct parquet_values values = view_reader_column(reader, column);
            if (!parquet_write_column(writer, &values))
                return draft_failure(draft);
        }
    }
}

/* A view with no rows gets a file too: it tells engines the columns, and replaces any earlier rows. */
static struct error *draft_view(struct job *job, const char *root, const struct exported_view *view)
{
    AUTO_FREE char *folder = xformat("%s/%s/%s", root, view->name, job->partition);
    vec_extend(&job->drafts, job->drafts.count + 1);
    struct draft *draft = vec_last(&job->drafts);
    TRY(draft_begin(draft, folder));
    CLEANUP(view_reader_close) struct view_reader reader = {0};
    TRY(view_reader_open(&reader, job->request->database, view, job->recording_id, limits));
    struct parquet_writer *writer =
        parquet_writer_create(draft->descriptor, reader.columns.items, reader.columns.count);
    struct error *error = copy_groups(job, view->name, &reader, writer);
    parquet_writer_destroy(writer);
    return error;
}

static void job_free(struct job *job)
{
    vec_each (draft, &job->drafts)
        draft_end(draft);
    vec_free(&job->drafts);
    free(job->partition);
}

/* Nothing is replaced until every view is on disk, so a failure leaves an earlier export as it was. */
static struct error *export_recording(const struct request *request, const char *root,
                                      const struct selected_recording *recording)
{
    CLEANUP(job_free) struct job job = {.request = request, .recording_id = recording->id};
    TRY(name_partition(&job));
    for (size_t i = 0; exported_view_at(i); i++)
        TRY(draft_view(&job, root, exported_view_at(i)));
    vec_each (draft, &job.drafts)
        TRY(draft_seal(draft));
    TRY(monitor_check(request->monitor));
    vec_each (draft, &job.drafts)
        TRY(draft_publish(draft));
    monitor_notice(request->monitor, "Exported %s to %s/*/%s", recording->name, root, job.partition);
    return NULL;
}

static struct error *write_folder(const struct request *request, const char *root)
{
    AUTO_SELECTION selection = {0};
    TRY(select_samples(request, SUBJECT_ALL_EVENTS, &selection));
    vec_each (recording, &selection.recordings) {
        AUTO_FREE char *context = xformat("recording %s", recording->name);
        TRY(error_prefix(export_recording(request, root, recording), context));
    }
    return NULL;
}

const struct export_format parquet_export = {
    .manual = {"parquet", "", "The views as a folder of Parquet files, for DuckDB and Spark", "",
               "Each view becomes DIR/VIEW/host=HOST/recording=DIGEST/data.parquet. Many hosts may write "
               "into one DIR at once, and exporting a recording again replaces it. Recordings are written "
               "whole, so the filters and --weight are refused.\n\n"
               "Examples:\n"
               "  perfdb export parquet -o /mnt/fleet\n"
               "  perfdb export parquet -r all -o fleet\n"},
    .write_folder = write_folder,
};
