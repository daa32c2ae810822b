/* `export parquet`: the public views, as DIR/VIEW/host=HOST/recording=DIGEST/data.parquet. */
#include "export/exports.h"
#include "export/parquet/view_file.h"

enum { GROUP_ROWS = 1 << 17 };

/* The export of one recording. */
struct job {
    struct selection selection;
    char *partition; /* host=HOST/recording=DIGEST */
    VEC(struct draft) drafts;
};

/* A view with no rows gets a file too: it tells engines the columns, and replaces any earlier rows. */
static struct error *draft_view(struct job *job, const char *root, enum view view)
{
    AUTO_FREE char *folder = xformat("%s/%s/%s", root, view_name(view), job->partition);
    vec_push(&job->drafts, (struct draft){.descriptor = -1});
    TRY(draft_begin(vec_last(&job->drafts), folder,
                    database_path(job->selection.question->session->database)));
    TRY(write_view_file(&job->selection, view, vec_last(&job->drafts), GROUP_ROWS));
    dataset_unload(job->selection.recordings.items->dataset);
    return NULL;
}

static void job_free(struct job *job)
{
    vec_each (draft, &job->drafts)
        draft_end(draft);
    vec_free(&job->drafts);
    free(job->partition);
}

/* Nothing is replaced until every view is on disk, so a failure leaves an earlier export as it was. */
static struct error *export_recording(const struct selection *selection,
                                      const struct selected_recording *recording, const char *root)
{
    const struct monitor *monitor = selection->question->monitor;
    AUTO_FREE char *host = partition_label(recording->row->hostname);
    AUTO_FREE char *digest = partition_label(recording->row->digest);
    CLEANUP(job_free)
    struct job job = {selection_of_one(selection, recording),
                      .partition = xformat("host=%s/recording=%s", host, digest)};
    /* A recording's own row comes last, so a reader that sees it finds all the rest. */
    for (int view = VIEW_COUNT - 1; view >= 0; view--)
        TRY(view == VIEW_SAMPLE_FRAMES ? NULL : draft_view(&job, root, (enum view)view));
    vec_each (draft, &job.drafts)
        TRY(draft_seal(draft));
    TRY(monitor_check(monitor));
    vec_each (draft, &job.drafts)
        TRY(draft_publish(draft));
    monitor_tell(
        monitor,
        NOTE("exported", NAMED("recording", recording->row->name), NAMED("partition", job.partition)),
        "Exported %s to %s/*/%s", recording->row->name, root, job.partition);
    return NULL;
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    const char *root = output_of(sink)->folder;
    AUTO_SELECTION selection = {0};
    TRY(select_samples(question, SUBJECT_ALL_EVENTS, &selection));
    vec_each (recording, &selection.recordings) {
        AUTO_FREE char *context = xformat("recording %s", recording->row->name);
        TRY(error_prefix(export_recording(&selection, recording, root), context));
    }
    return NULL;
}

const struct export_format parquet_export = {
    .report = {{"parquet", "", "The views as a folder of Parquet files, for DuckDB and Spark",
                "output recording",
                "Each view becomes DIR/VIEW/host=HOST/recording=DIGEST/data.parquet. Many hosts may write "
                "into one DIR at once, and exporting a recording again replaces it. Recordings are written "
                "whole, so the filters and --weight are refused.\n\n"
                "Examples:\n"
                "  perfdb export parquet -o /mnt/fleet\n"
                "  perfdb export parquet -r all -o fleet\n",
                .is_export = true},
               .finish = finish},
    .is_folder = true};
