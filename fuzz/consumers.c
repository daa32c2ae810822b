#include "fuzz.h"

#include "export/exports.h"
#include "export/text/formats.h"

static size_t report_count(void)
{
    size_t count = 0;
    while (report_at(count))
        count++;
    return count;
}

const struct manual *consumer_at(size_t index)
{
    if (index < report_count())
        return &report_at(index)->manual;
    const struct export_format *format = export_at(index - report_count());
    return format ? &format->manual : NULL;
}

size_t consumer_count(void)
{
    size_t count = 0;
    while (consumer_at(count))
        count++;
    return count;
}

static struct error *write_report(const struct report *report, const struct request *request,
                                  const char *format, struct output *output)
{
    struct row_writer *writer = NULL;
    TRY(row_writer_create(format, output, (struct terminal){.width = 80, .unicode = true}, &writer));
    struct error *error = report_run(report, request, &writer->sink);
    row_writer_destroy(writer, !error);
    return error;
}

static struct error *write_export(const struct export_format *format, const struct request *request,
                                  struct output *output)
{
    AUTO_FREE char *folder = scratch_path("export");
    return format->write_file ? format->write_file(request, output) : format->write_folder(request, folder);
}

void consumer_run(size_t index, struct session *session, const struct arguments *arguments)
{
    struct request request = arguments->request;
    AUTO_OUTPUT output = {0};
    request.monitor = database_monitor(session->database);
    request.session = session;
    require_success(output_open(&output, "/dev/null"));
    struct error *error = index < report_count()
                              ? write_report(report_at(index), &request, arguments->format, &output)
                              : write_export(export_at(index - report_count()), &request, &output);
    error_free(output_finish(&output, error));
}
