#include "cli/options.h"

#include <getopt.h>

#define FLAG(name, letter, group, field, help)                                                               \
    {                                                                                                        \
        name, NULL, group, OPTION_FLAG, letter, offsetof(struct arguments, field), help                      \
    }
#define TEXT(name, letter, value, group, field, help)                                                        \
    {                                                                                                        \
        name, value, group, OPTION_TEXT, letter, offsetof(struct arguments, field), help                     \
    }

static const struct option_info table[] = {
    TEXT("name", 0, "NAME", NULL, name, "name the recording (default: after the file)"),
    {"label", "KEY=VALUE", NULL, OPTION_LIST, 0, offsetof(struct arguments, labels),
     "label the recording, so that -r and diff can pick several (repeatable)"},
    FLAG("force", 0, NULL, force, "replace the recording that has the same content"),
    FLAG("strict", 0, NULL, strict, "fail on a damaged file, and import none of it"),
    FLAG("stitch-lbr", 0, NULL, stitch_lbr, "extend LBR call stacks from the thread's previous sample"),
    TEXT("allocations", 0, "DIR", NULL, allocations,
         "where the logs of `perfdb track` lie now, if they were moved"),
    TEXT("min-size", 0, "BYTES", NULL, min_size, "leave smaller blocks out"),
    TEXT("symfs", 0, "DIR", "symbols", symbols.symfs, "look for binaries under this root"),
    {"binaries", "DIR", "symbols", OPTION_LIST, 0, offsetof(struct arguments, symbols.binary_folders),
     "search this folder by build id (repeatable)"},
    TEXT("kallsyms", 0, "FILE", "symbols", symbols.kallsyms,
         "a copy of the recorded kernel's /proc/kallsyms"),
    TEXT("vmlinux", 0, "FILE", "symbols", symbols.vmlinux, "the recorded kernel's image"),
    FLAG("no-source", 0, "symbols", symbols.no_source, "skip lines and inlined functions"),
    FLAG("debuginfod", 0, "symbols", symbols.debuginfod,
         "fetch missing files from the servers in DEBUGINFOD_URLS"),
    TEXT("port", 0, "N", "server", port, "listen on this port (default: 8742; 0: a free one)"),
    TEXT("listen", 0, "ADDRESS", "server", listen, "listen on this address (default: 127.0.0.1)"),
    {"allow-host", "NAME", "server", OPTION_LIST, 0, offsetof(struct arguments, allowed_hosts),
     "also answer to this name, as behind a proxy (repeatable)"},
    TEXT("time-limit", 0, "SECONDS", "server", time_limit, "stop a request after this long (default: 30)"),
    TEXT("memory-limit", 0, "MIB", "server", memory_limit, "stop a request that takes more (default: 1024)"),
    TEXT("file", 'f', "FILE", NULL, file, "read the SQL from FILE"),
    TEXT("output", 'o', "PATH", NULL, output, "the file or folder to write to"),
    TEXT("by", 0, "KEY[,KEY]", NULL, request.by, "group by these keys"),
    TEXT("weight", 0, "WHAT", NULL, request.weight,
         "count period (default), samples, latency, cost, hitm or off_cpu"),
    TEXT("sort", 0, "WHAT", NULL, request.sort, "rank by self (default) or total"),
    {"ratio", "A/B", NULL, OPTION_LIST, 0, offsetof(struct arguments, request.ratios),
     "add a column of event A divided by event B (repeatable)"},
    TEXT("bucket", 0, "TIME", NULL, request.bucket, "the length of a time bucket, such as 0.5 or 100ms"),
    FLAG("histogram", 0, NULL, request.histogram, "show the distribution of latency"),
    TEXT("line", 0, "ADDR|NAME", NULL, request.line,
         "show who reads and writes this cache line, or the contended ones of a variable or a type"),
    FLAG("per-verdict", 0, NULL, request.per_verdict,
         "count the lines of each verdict, and apply --limit to each"),
    TEXT("rank", 0, "N", NULL, rank, "of the functions that match, show the Nth costliest (default: 1)"),
    FLAG("advice", 0, NULL, request.advice, "show only the advice; in JSON and CSV, as rows"),
    FLAG("fetch", 0, NULL, request.fetch, "report on instruction fetches, not on ops"),
    TEXT("callers", 0, "FUNCTION", NULL, request.callers, "show the paths that lead to FUNCTION"),
    TEXT("callees", 0, "FUNCTION", NULL, request.callees, "show what FUNCTION calls"),
    FLAG("inverted", 0, NULL, request.inverted,
         "start from the sampled functions, and go up to their callers"),
    FLAG("inline", 0, NULL, request.inlines, "show inlined functions as frames"),
    FLAG("alloc-stacks", 0, NULL, request.alloc_stacks,
         "use the stack that allocated the data, and not the one that touched it"),
    FLAG("lines", 0, NULL, request.lines, "tell a function's calls apart by their line"),
    TEXT("own", 0, "GLOB", NULL, request.own,
         "charge each sample to the nearest frame in these files or binaries, such as 'src/*'"),
    TEXT("hide", 0, "NAME", "own", request.hide,
         "leave out the frames of these functions or binaries, and charge their callers"),
    FLAG("short-names", 0, "own", request.short_names,
         "drop the arguments of templates and generics from functions' names"),
    FLAG("fold-recursion", 0, "lines", request.folds_recursion,
         "show a function once in a stack, however often it calls itself"),
    TEXT("source", 0, "DIR", NULL, request.source, "look for source files under DIR"),
    TEXT("min-share", 0, "PERCENT", NULL, request.min_share,
         "leave out smaller nodes (default: 0.5 in a table, else 0)"),
    FLAG("blame", 0, NULL, request.blame, "list the functions that an imprecise profile would misjudge"),
    TEXT("fail-above", 0, "PERCENT", NULL, request.fail_above,
         "fail if a row grew significantly, and by more than this"),
    TEXT("fail-status", 0, "N", NULL, fail_status,
         "the exit status of --fail-above (default: 1, as for an error)"),
    FLAG("inclusive", 0, NULL, request.inclusive, "count what a function called too"),
    FLAG("relative", 0, NULL, request.relative,
         "compare shares, for recordings of different amounts of work"),
    TEXT("format", 0, "FORMAT", "rows", format, "table (default), json, jsonl or csv"),
    TEXT("limit", 'n', "N", "rows", limit, "show at most N rows (0: all)"),
    TEXT("recording", 'r', "NAME|ID|all", NULL, request.filters.recording,
         "which recording, or those with the labels KEY=VALUE; a report's default is the newest"),
    TEXT("event", 'e', "NAME", "filters", request.filters.event, "only these events"),
    TEXT("pid", 0, "N", "filters", request.filters.pid, "only these processes"),
    TEXT("tid", 0, "N", "filters", request.filters.tid, "only these threads"),
    TEXT("comm", 0, "NAME", "filters", request.filters.comm, "only threads of these names"),
    TEXT("cpu", 0, "N", "filters", request.filters.cpu, "only these CPUs, such as 0,4-7"),
    TEXT("dso", 0, "NAME", "filters", request.filters.dso,
         "only code in these binaries, by path or file name"),
    TEXT("symbol", 0, "NAME", "filters", request.filters.symbol,
         "only code in these functions; * matches anything"),
    TEXT("frame", 0, "NAME", "filters", request.filters.frame,
         "only samples that have one of these functions or binaries on their stack"),
    TEXT("without-frame", 0, "NAME", "filters", request.filters.without_frame,
         "only samples that have none of them there"),
    {"call-path", "FUNCTION", "filters", OPTION_LIST, 0,
     offsetof(struct arguments, request.filters.call_path),
     "only samples whose stack starts with this function; repeat it for each step from the root"},
    TEXT("cgroup", 0, "PATH", "filters", request.filters.cgroup, "only threads in these cgroups"),
    TEXT("time", 0, "FROM,TO", "filters", request.filters.time,
         "only these seconds, counted from the first sample"),
    FLAG("exact", 0, "filters", request.filters.exact, "only samples with an exact IP"),
    TEXT("level", 0, "LEVEL", "filters", request.filters.level,
         "only accesses served by these levels, such as L3,RAM"),
    TEXT("op", 0, "OP", "filters", request.filters.op, "only these accesses: load, store, prefetch or exec"),
    FLAG("remote", 0, "filters", request.filters.remote, "only accesses served by another NUMA node"),
    {"filter", "KEY=VALUES", "filters", OPTION_LIST, 0, offsetof(struct arguments, request.filters.on_keys),
     "only samples whose key has one of these values, such as snoop=hitm or latency=200- (repeatable)"},
    {"is", "KEY=VALUE", "filters", OPTION_LIST, 0, offsetof(struct arguments, request.filters.exactly),
     "only samples whose key has exactly this value, with no patterns or lists; KEY= means NULL "
     "(repeatable)"},
    TEXT("where", 0, "SQL", "filters", request.filters.where, "only samples that meet this condition"),
    TEXT("db", 'd', "PATH", "always", database, "the database (default: perf.db)"),
    FLAG("quiet", 'q', "always", quiet, "print only results, warnings and errors"),
    FLAG("help", 'h', "always", help, "show this help"),
    FLAG("version", 'V', "always", version, "show the version"),
};

_Static_assert(LENGTH(table) <= 128, "arguments.given has a bit for each option");

enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

const struct option_info *option_at(size_t index)
{
    return index < LENGTH(table) ? &table[index] : NULL;
}

bool option_applies(const struct option_info *option, const char *options)
{
    return has_word(options, option->name) ||
           (option->group && (strcmp(option->group, "always") == 0 || has_word(options, option->group)));
}

static struct error *store(struct arguments *arguments, size_t index, const char *value)
{
    const struct option_info *option = &table[index];
    void *field = (char *)arguments + option->offset;
    if (value && !*value)
        return usage_error("--%s needs a value that is not empty", option->name);
    if (option->kind == OPTION_TEXT && arguments->given >> index & 1 && same_text(option->group, "filters"))
        return usage_error("--%s is given twice. Give it once, with %s", option->name,
                           strcmp(option->name, "where") == 0 ? "AND between the conditions"
                                                              : "commas between the values");
    arguments->given |= (sum_t)1 << index;
    if (option->kind == OPTION_FLAG)
        *(bool *)field = true;
    else if (option->kind == OPTION_TEXT)
        *(const char **)field = value;
    else
        vec_push((__typeof__(&arguments->symbols.binary_folders))field, value);
    return NULL;
}

static size_t index_of(int code)
{
    size_t index = 0;
    while (index < LENGTH(table) && code != table[index].letter && code != FIRST_LONG_OPTION + (int)index)
        index++;
    return index;
}

/* An abbreviation that works today could become ambiguous in a later release, so none is accepted. */
static bool is_abbreviated(char **words, int code, size_t index)
{
    const char *word = words[optind - (optarg && optarg == words[optind - 1] ? 2 : 1)];
    return code >= FIRST_LONG_OPTION && strcspn(word + 2, "=") != strlen(table[index].name);
}

static struct error *take_option(struct arguments *arguments, char **words, int code)
{
    size_t index = index_of(code);
    if (code == OPERAND) {
        vec_push(&arguments->words, optarg);
        return NULL;
    }
    if (code == ':')
        return usage_error("%s needs a value", words[optind - 1]);
    if (index == LENGTH(table) && optopt > 0 && optopt < FIRST_LONG_OPTION)
        return usage_error("there is no option -%c%s", optopt, optopt == 'i' ? IMPORT_FIRST : "");
    if (index == LENGTH(table))
        return usage_error("there is no option %s", words[optind - 1]);
    if (is_abbreviated(words, code, index))
        return usage_error("write --%s in full", table[index].name);
    return store(arguments, index, optarg);
}

/* SQL may open with a comment. Only the value of --NAME=VALUE could hold a line break otherwise. */
static bool is_commented_sql(const char *word)
{
    if (!starts_with(word, "--") || !strchr(word, '\n'))
        return false;
    for (size_t i = 0; i < LENGTH(table); i++)
        if (table[i].value && span_is((struct span){word + 2, strcspn(word + 2, "=")}, table[i].name))
            return false;
    return true;
}

static int next_option(int count, char **words, const char *letters, const struct option *long_options)
{
    if (!optind || optind >= count || !is_commented_sql(words[optind]))
        return getopt_long(count, words, letters, long_options, NULL);
    optarg = words[optind++];
    return OPERAND;
}

/* The words after the name of a program to run are that program's, with or without `--` before it. */
static bool has_named_program(const struct arguments *arguments)
{
    return arguments->words.count > 1 && strcmp(arguments->words.items[0], "track") == 0;
}

struct error *parse_arguments(int count, char **words, struct arguments *arguments)
{
    struct option long_options[LENGTH(table) + 1] = {0};
    AUTO_TEXT letters = {0};
    text_add(&letters, "-:");
    for (size_t i = 0; i < LENGTH(table); i++) {
        long_options[i] = (struct option){table[i].name, table[i].value ? required_argument : no_argument,
                                          NULL, FIRST_LONG_OPTION + (int)i};
        if (table[i].letter)
            text_format(&letters, "%c%s", table[i].letter, table[i].value ? ":" : "");
    }
    *arguments = (struct arguments){.database = DEFAULT_DATABASE};
    optind = 0;
    for (int code; !has_named_program(arguments) &&
                   (code = next_option(count, words, text_string(&letters), long_options)) != -1;)
        TRY(take_option(arguments, words, code));
    for (int i = optind; i < count; i++)
        vec_push(&arguments->words, words[i]);
    return NULL;
}

struct error *check_options(const struct arguments *arguments, const char *command, const char *options)
{
    for (size_t i = 0; i < LENGTH(table); i++)
        if (arguments->given >> i & 1 && !option_applies(&table[i], options))
            return usage_error("`%s` does not take --%s", command, table[i].name);
    return NULL;
}

void arguments_free(struct arguments *arguments)
{
    vec_free(&arguments->words);
    for (size_t i = 0; i < LENGTH(table); i++)
        if (table[i].kind == OPTION_LIST)
            vec_free((char *)arguments + table[i].offset);
}
