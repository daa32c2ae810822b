#include "fuzz.h"

#include "query/runner.h"

/* SQL is left out, since it has a session of its own. */
struct command consumer_at(size_t index)
{
    struct command command;
    for (size_t i = 0; (command = command_at(i)).manual; i++)
        if (command.report && !command.report->runs_sql && !index--)
            break;
    return command;
}

size_t consumer_count(void)
{
    size_t count = 0;
    while (consumer_at(count).manual)
        count++;
    return count;
}

void consumer_run(size_t index, struct session *session, const struct arguments *arguments)
{
    struct command command = consumer_at(index);
    struct strings operands = arguments->words;
    operands.count = MIN(operands.count, command.manual->max_operands);
    AUTO_FREE char *folder = scratch_path("export");
    AUTO_OUTPUT output = {0};
    struct row_writer *writer = NULL;
    require_success(output_open(&output, "/dev/null", NULL));
    output.folder = folder;
    struct error *error = row_writer_create(command.format ? "json" : arguments->general.format, &output,
                                            (struct terminal){.width = 80, .unicode = true}, &writer);
    AUTO_RUNNER runner = {session, database_monitor(session->database),
                          .for_people = writer && writer->sink.for_people};
    struct run *run = runner_add(&runner);
    error = error ?: question_read(&run->question, command.report, &arguments->settings, operands);
    error = error ?: runner_answer(&runner, run, &writer->sink);
    row_writer_destroy(writer, !error);
    error_free(output_finish(&output, error));
}
