/* Questions, the runner and its answers. */
#include "query/runner.h"

#include "cli/commands.h"
#include "support/harness.h"

static const struct monitor no_monitor;

static void open_examples(struct session *session)
{
    import("--binaries", data_file(""), data_file("pebs-padded.data"), data_file("pebs.data"));
    ck_assert_ptr_null(session_open(session, "perf.db", &no_monitor));
}

/* Neighbours differ in their lens, their --where, their weight and their recordings. */
static const struct {
    const char *report;
    struct setting settings[3];
} asked[] = {
    {"top", {{"by", "symbol"}}},
    {"top", {{"hide", "count_hit"}}},
    {"top", {{"where", "latency > 100"}}},
    {"top", {{"where", "latency < 100"}, {"weight", "cost"}}},
    {"diff", {{"weight", "hitm"}}},
    {"stacks", {{"callees", "table_lookup"}, {"inline", NULL}}},
    {"mem", {{"by", "tid"}, {"recording", "all"}}},
    {"top", {{"inline", NULL}}},
    {"sharing", {{"line", "stats"}}},
};

TEST_EACH(questions_in_any_order_get_the_rows_of_their_commands, 3)
{
    AUTO_SESSION session = {0};
    AUTO_RUNNER runner = {&session, .monitor = &no_monitor};
    struct random random = {(uint64_t)_i};
    open_examples(&session);
    for (size_t i = 0; i < 12; i++) {
        size_t choice = random_below(&random, LENGTH(asked));
        ck_assert_ptr_null(runner_ask(&runner, find_report(asked[choice].report), &(struct question){0}, "",
                                      asked[choice].settings));
    }
    vec_each (run, &runner.runs) {
        AUTO_OUTPUT output = {0};
        ck_assert_ptr_null(output_open(&output, "rows.csv", "perf.db"));
        struct row_writer *writer = csv_writer_create(&output);
        ck_assert_ptr_null(runner_answer(&runner, *run, NULL));
        ck_assert(!(*run)->answer.error && (*run)->answer.rows);
        ck_assert_ptr_null(runner_answer(&runner, *run, &writer->sink));
        row_writer_destroy(writer, true);
        ck_assert_ptr_null(output_finish(&output, NULL));
        assert_text(read_file("rows.csv", NULL),
                    must(shell("%s --format csv", (char *)keep(command_of_question(&(*run)->question, "")))));
    }
}

TEST(a_question_that_fails_costs_only_its_own_answer)
{
    AUTO_SESSION session = {0};
    AUTO_RUNNER runner = {&session, .monitor = &no_monitor};
    open_examples(&session);
    ck_assert_ptr_null(runner_ask(&runner, find_report("branches"), &(struct question){0}, "", NULL));
    ck_assert_ptr_null(runner_ask(&runner, find_report("top"), &(struct question){0}, "",
                                  (struct setting[]){{"by", "event"}, {0}}));
    vec_each (run, &runner.runs)
        ck_assert_ptr_null(runner_answer(&runner, *run, NULL));
    ck_assert_int_eq(runner.runs.items[0]->answer.error->kind, ERROR_INAPPLICABLE);
    ck_assert_int_eq(answer_value(&runner.runs.items[1]->answer, 0, "samples").integer, 955);
    assert_text(runner.runs.items[1]->answer.notes.items->code, "selection");
}

/* The command line is taken apart before the command is known. */
TEST(options_of_one_name_have_one_form)
{
    AUTO_VEC struct option_list all = {0};
    list_all_options(&all);
    for (size_t i = 0; command_at(i).manual; i++) {
        AUTO_VEC struct option_list own = {0};
        list_options(command_at(i).manual, &own);
        vec_each (option, &own)
            vec_each (other, &all)
                if (same_text((*option)->name, (*other)->name))
                    ck_assert_msg(!(*option)->value == !(*other)->value &&
                                      (*option)->letter == (*other)->letter &&
                                      (*option)->names_file == (*other)->names_file,
                                  "%s", (*option)->name);
                else
                    ck_assert(!(*option)->letter || (*option)->letter != (*other)->letter);
    }
}

TEST(the_help_names_every_weight)
{
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
        assert_contains(find_option(&shared_options, "weight")->help, weight_info(weight)->name);
}
