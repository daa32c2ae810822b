#include "query/question.h"

#include "base/parse.h"
#include "query/engine/keys.h"
#include "query/reports.h"

static struct error *read_weight(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    if ((*(const struct weight_info **)member = find_weight(span_trim(span_of(typed)))))
        return NULL;
    AUTO_TEXT names = {0};
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
        text_add_item(&names, weight == WEIGHT_COUNT - 1 ? " or " : ", ", weight_info(weight)->name);
    return usage_error("--weight is %s, not '%s'", text_string(&names), typed);
}

static struct error *read_bucket(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    return parse_duration(span_of(typed), member) && *(int64_t *)member > 0
               ? NULL
               : usage_error("--bucket takes a length of time, such as 0.5 or 100ms, and not '%s'", typed);
}

#define MEMBER_OF_QUESTION(member) INTO(struct question, member)
#define READ_BY(reader, member) READ_INTO(reader, struct question, member)
#define ON_KEY READ_BY(read_key_option, conditions)

/* Commands are spelled in this order. */
static const struct option_info options[] = {
    {"by", "KEY[,KEY]", READ_BY(read_key_names, by), "group by these keys"},
    {"bucket", "TIME", READ_BY(read_bucket, bucket), "the length of a time bucket, such as 0.5 or 100ms"},
    {"inline", NULL, MEMBER_OF_QUESTION(inlines), "show inlined functions as frames"},
    {"alloc-stacks", NULL, MEMBER_OF_QUESTION(alloc_stacks),
     "use the stack that allocated the data, and not the one that touched it"},
    {"lines", NULL, MEMBER_OF_QUESTION(lines), "tell a function's calls apart by their line"},
    {"fold-recursion", NULL, MEMBER_OF_QUESTION(lens.folds_recursion),
     "show a function once in a stack, however often it calls itself", "lines"},
    {"limit", "N", MEMBER_OF_QUESTION(limit), "show at most N rows (0: all)", "rows", 'n',
     .takes = "a number of rows, or 0 for all"},
    {"order-by", "COLUMN", MEMBER_OF_QUESTION(arrangement.order_by),
     "order all rows by this column, the greatest first", "order"},
    {"ascending", NULL, MEMBER_OF_QUESTION(arrangement.ascends), "with --order-by, put the least first",
     "order"},
    {"match", "TEXT", MEMBER_OF_QUESTION(arrangement.match),
     "show only rows with this text in a name, in any case; shares stay", "order"},
    RECORDING_OPTION(struct question),
    {"event", "NAME", MEMBER_OF_QUESTION(event), "only these events", "filters", 'e'},
    {"pid", "N", ON_KEY, "only these processes", "filters", 'p'},
    {"tid", "N", ON_KEY, "only these threads", "filters"},
    {"comm", "NAME", ON_KEY, "only threads of these names", "filters"},
    {"cpu", "N", ON_KEY, "only these CPUs, such as 0,4-7", "filters"},
    {"dso", "NAME", ON_KEY, "only code in these binaries, by path or file name", "filters"},
    {"symbol", "NAME", ON_KEY, "only code in these functions; * matches anything", "filters"},
    {"frame", "NAME", MEMBER_OF_QUESTION(conditions.frame),
     "only samples that have one of these functions or binaries on their stack", "filters"},
    {"without-frame", "NAME", MEMBER_OF_QUESTION(conditions.without_frame),
     "only samples that have none of them there", "filters"},
    {"search", "TEXT", MEMBER_OF_QUESTION(conditions.search),
     "only samples with a function on their stack whose name holds this text, in any case", "filters"},
    {"cgroup", "PATH", ON_KEY, "only threads in these cgroups", "filters"},
    {"time", "FROM,TO", READ_BY(read_time_range, conditions),
     "only these seconds, counted from the first sample", "filters"},
    {"level", "LEVEL", ON_KEY, "only accesses served by these levels, such as L3,RAM", "filters"},
    {"op", "OP", ON_KEY, "only these accesses: load, store, prefetch or exec", "filters"},
    {"exact", NULL, ON_KEY, "only samples with an exact IP", "filters"},
    {"remote", NULL, ON_KEY, "only accesses served by another NUMA node", "filters"},
    {"where", "SQL", MEMBER_OF_QUESTION(conditions.where), "only samples that meet this condition",
     "filters"},
    {"filter", "KEY=VALUES", READ_BY(read_filter, conditions),
     "only samples whose key has one of these values, such as snoop=hitm or latency=200- (repeatable)",
     "filters", .repeats = true},
    {"is", "KEY=VALUE", READ_BY(read_exact_filter, conditions),
     "only samples whose key has exactly this value, with no patterns or lists; KEY= means NULL (repeatable)",
     "filters", .repeats = true},
    {"call-path", "FUNCTION", MEMBER_OF_QUESTION(conditions.call_path),
     "only samples whose stack starts with this function; repeat it for each step from the root", "filters"},
    {"own", "GLOB", MEMBER_OF_QUESTION(lens.own),
     "charge each sample to the nearest frame in these files or binaries, such as 'src/*'"},
    {"hide", "NAME", MEMBER_OF_QUESTION(lens.hidden),
     "leave out the frames of these functions or binaries, and charge their callers", "own"},
    {"short-names", NULL, MEMBER_OF_QUESTION(lens.shortens_names),
     "drop the arguments of templates and generics from functions' names", "own"},
    {"weight", "WHAT", READ_BY(read_weight, weight),
     "count period (default), samples, latency, cost, hitm or off_cpu"},
};

const struct option_table shared_options = {options, .count = LENGTH(options)};

static const char *copy_text(struct question *question, const char *text)
{
    return text ? arena_text(&question->texts, span_of(text)) : NULL;
}

static struct error *add_setting(struct question *question, struct setting setting)
{
    bool is_own = find_option(&question->report->manual.options, setting.name);
    const struct option_info *shared = is_own ? NULL : find_option(&shared_options, setting.name);
    if (!is_own && !shared)
        return NULL;
    /* Otherwise the last would win, as with other options, and the user might think that both count. */
    if (shared && setting.value && same_text(shared->group, "filters") && !option_repeats(shared) &&
        find_setting(&question->settings, setting.name))
        return usage_error("--%s is given twice. Give it once, with %s", setting.name,
                           same_text(setting.name, "where") ? "AND between the conditions"
                                                            : "commas between the values");
    setting = (struct setting){copy_text(question, setting.name), copy_text(question, setting.value)};
    vec_push(&question->settings, setting);
    return shared ? shared->read(shared, setting.value, (char *)question + shared->offset) : NULL;
}

void question_set_operands(struct question *question, struct strings operands)
{
    question->operands = xrealloc(question->operands, (operands.count + 1) * sizeof *question->operands);
    question->operand_count = 0;
    vec_each (operand, &operands)
        question->operands[question->operand_count++] = copy_text(question, *operand);
}

struct error *question_read(struct question *question, const struct report *report,
                            const struct settings *settings, struct strings operands)
{
    question->report = report;
    question->options = options_create(&report->manual.options);
    question_set_operands(question, operands);
    vec_each (setting, settings)
        TRY(add_setting(question, *setting));
    if (question->arrangement.ascends && !question->arrangement.order_by)
        return usage_error("--ascending needs --order-by COLUMN");
    question->limit_is_default = !find_setting(settings, "limit");
    /* A call tree can show inlined functions by itself, which is faster, unless a lens is used anyway. */
    question->lens.shows_inlines =
        question->inlines && (report->ranks_inlined || lens_is_used(question->lens));
    question->lens.joins_clones = report->compares_builds;
    return options_read(&report->manual.options, &question->settings, question->options);
}

struct error *question_derive(struct question *question, const struct report *report,
                              const struct question *parent, const char *inherited,
                              const struct setting *more)
{
    AUTO_VEC struct settings settings = {0};
    AUTO_VEC struct settings replacing = {0};
    for (; more && more->name; more++)
        vec_push(&replacing, *more);
    vec_each (setting, &replacing)
        vec_push(&settings, *setting);
    /* A question without the parent's weight is still about the samples that this picks. */
    if (weight_asked(parent)->filter && !has_word(inherited, "weight"))
        vec_push(&settings, (struct setting){"filter", weight_asked(parent)->filter});
    vec_each (setting, &parent->settings) {
        const struct option_info *shared = find_option(&shared_options, setting->name);
        if (shared ? is_listed_option(shared, inherited) &&
                         (option_repeats(shared) || !find_setting(&replacing, setting->name))
                   : has_word(inherited, setting->name))
            vec_push(&settings, *setting);
    }
    return question_read(question, report, &settings, (struct strings){0});
}

void question_free(struct question *question)
{
    if (question->report)
        options_destroy(&question->report->manual.options, question->options);
    free(question->operands);
    conditions_free(&question->conditions);
    vec_free(&question->by);
    vec_free(&question->settings);
    arena_free(&question->texts);
    *question = (struct question){0};
}
