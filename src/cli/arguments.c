#include "cli/arguments.h"

#include <getopt.h>

#include "cli/commands.h"

enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

static struct error *read_notes_format(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    *(bool *)member = same_text(typed, "json");
    return has_word("text json", typed) ? NULL : usage_error("--notes is text or json, not '%s'", typed);
}

#define GENERAL(member) INTO(struct general_options, member)

static const struct option_info options[] = {
    {"file", "FILE", GENERAL(file), "read the SQL from FILE", .letter = 'f', .names_file = true},
    {"output", "PATH", GENERAL(output), "the file or folder to write to", .letter = 'o', .names_file = true},
    {"format", "FORMAT", GENERAL(format), "table (default), json, jsonl, csv or markdown", "rows"},
    {"db", "PATH", GENERAL(database), "the database (default: perf.db)", "always", 'd', .names_file = true},
    {"notes", "FORMAT", READ_INTO(read_notes_format, struct general_options, has_json_notes),
     "text (default), or json for a line with a code for each note", "always"},
    {"quiet", NULL, GENERAL(quiet), "print only results, warnings and errors", "always", 'q'},
    {"help", NULL, GENERAL(help), "show this help", "always", 'h'},
    {"version", NULL, GENERAL(version), "show the version", "always", 'V'},
};

const struct option_table general_options = {options, .count = LENGTH(options)};

struct parser {
    int count;
    char **words;
    struct option_list known;
    VEC(struct option) long_options;
    struct text letters;
};

static void parser_free(struct parser *parser)
{
    vec_free(&parser->known);
    vec_free(&parser->long_options);
    vec_free(&parser->letters);
}

/* An abbreviation that works today could become ambiguous in a later release, so none is accepted. */
static bool is_abbreviated(char **words, const struct option_info *option)
{
    const char *word = words[optind - (optarg && optarg == words[optind - 1] ? 2 : 1)];
    return strcspn(word + 2, "=") != strlen(option->name);
}

static struct error *take_option(const struct parser *parser, int code, struct arguments *arguments)
{
    const struct option_info *option = NULL;
    vec_each (known, &parser->known)
        if (code == (*known)->letter || code == FIRST_LONG_OPTION + (known - parser->known.items))
            option = *known;
    if (code == OPERAND) {
        vec_push(&arguments->words, optarg);
        return NULL;
    }
    if (code == ':')
        return usage_error("%s needs a value", parser->words[optind - 1]);
    if (!option && optopt > 0 && optopt < FIRST_LONG_OPTION)
        return usage_error("there is no option -%c%s", optopt, optopt == 'i' ? IMPORT_FIRST : "");
    if (!option)
        return usage_error("there is no option %s", parser->words[optind - 1]);
    if (code >= FIRST_LONG_OPTION && is_abbreviated(parser->words, option))
        return usage_error("write --%s in full", option->name);
    if (optarg && !*optarg)
        return usage_error("--%s needs a value that is not empty", option->name);
    vec_push(&arguments->settings, (struct setting){option->name, optarg});
    return NULL;
}

/* SQL may open with a comment. Only the value of --NAME=VALUE could hold a line break otherwise. */
static bool is_commented_sql(const struct parser *parser, const char *word)
{
    if (!starts_with(word, "--") || !strchr(word, '\n'))
        return false;
    vec_each (known, &parser->known)
        if ((*known)->value && span_is((struct span){word + 2, strcspn(word + 2, "=")}, (*known)->name))
            return false;
    return true;
}

static int next_option(struct parser *parser)
{
    if (!optind || optind >= parser->count || !is_commented_sql(parser, parser->words[optind]))
        return getopt_long(parser->count, parser->words, text_string(&parser->letters),
                           parser->long_options.items, NULL);
    optarg = parser->words[optind++];
    return OPERAND;
}

/* The words after the name of a program to run are that program's, with or without `--` before it. */
static bool has_named_program(const struct arguments *arguments)
{
    return arguments->words.count > 1 && has_word("record track", arguments->words.items[0]);
}

struct error *parse_arguments(int count, char **words, struct arguments *arguments)
{
    CLEANUP(parser_free) struct parser parser = {count, .words = words};
    list_all_options(&parser.known);
    text_add(&parser.letters, "-:");
    for (size_t i = 0; i < parser.known.count; i++) {
        const struct option_info *option = parser.known.items[i];
        vec_push(&parser.long_options,
                 (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                 FIRST_LONG_OPTION + (int)i});
        if (option->letter)
            text_format(&parser.letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    vec_push(&parser.long_options, (struct option){0});
    arguments->general.database = DEFAULT_DATABASE;
    optind = opterr = 0;
    struct error *error = NULL; /* the rest is still read, since --notes says how to show the error */
    for (int code; !has_named_program(arguments) && (code = next_option(&parser)) != -1;)
        error = error_first(error, take_option(&parser, code, arguments));
    for (int i = optind; i < count; i++)
        vec_push(&arguments->words, words[i]);
    return error_first(error, options_read(&general_options, &arguments->settings, &arguments->general));
}

void arguments_free(struct arguments *arguments)
{
    vec_free(&arguments->words);
    vec_free(&arguments->settings);
}
