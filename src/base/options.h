/*
 * Options, from the words that a user gave to typed members of a struct.
 *
 * The command line and the server both hand on a list of settings: names with their values, as text. Whatever
 * takes options declares a struct for them and a table, and the member's type says how its text is read:
 *
 *     struct options { bool inverted; double min_share; };
 *     static const struct option_info options[] = {
 *         {"inverted", NULL, INTO(struct options, inverted), "start from the sampled functions"},
 *         {"min-share", "PERCENT", INTO(struct options, min_share), "leave out smaller nodes"}};
 *     ... OPTIONS(options, struct options, .min_share = 0.5)
 *
 * Help, the man page, completion and the server's routes follow from the same table.
 */
#pragma once

#include "base/text.h"

struct setting {
    const char *name;
    const char *value; /* NULL for a flag */
};

struct settings {
    struct setting *items;
    size_t count, capacity;
};

/* The last setting of this name, or NULL. */
const struct setting *find_setting(const struct settings *settings, const char *name);
/* Adds " --NAME VALUE". `for_shell` quotes the value. */
void text_add_setting(struct text *text, struct setting setting, bool for_shell);

struct option_info;
typedef struct error *option_reader(const struct option_info *option, const char *typed, void *member);

struct option_info {
    const char *name;
    const char *value; /* its name in help; NULL for a flag */
    option_reader *read;
    size_t offset; /* of its member */
    const char *help;
    const char *group; /* a word by which a command takes several shared options at once */
    char letter;
    bool repeats;    /* each value counts; true of every member that is a list */
    bool names_file; /* so the server does not take it */
    /* For a number. */
    uint64_t least, most; /* `most` 0: no limit */
    const char *takes;    /* what an error says that it takes; NULL: a whole number in that range */
};

option_reader read_flag, read_text, read_list, read_number, read_percent;

#define READ_INTO(reader, type, member) .read = (reader), offsetof(type, member)
#define INTO(type, member)                                                                                   \
    READ_INTO(_Generic(((type *)0)->member, bool: read_flag, const char *: read_text, struct strings: read_list, uint64_t: read_number, double: read_percent), type, member)

/* The default of a percentage that has none. */
#define NO_PERCENT (-1.0)

/* All zeros has no options. */
struct option_table {
    const struct option_info *items;
    size_t count;
    size_t size;          /* of the struct */
    const void *defaults; /* NULL: zeros */
};

/* The arguments after the type set the members that do not start as zeros. */
#define OPTIONS(table, type, ...)                                                                            \
    {                                                                                                        \
        table, LENGTH(table), .size = sizeof(type), &(const type)                                            \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

/* NULL if the table has none of this name. */
const struct option_info *find_option(const struct option_table *table, const char *name);
bool option_repeats(const struct option_info *option);
/* Whether a list of words has the option's name or its group. */
bool is_listed_option(const struct option_info *option, const char *words);

/* A struct with the defaults. */
NEVER_NULL void *options_create(const struct option_table *table);
/* Reads the settings that the table has, and passes over the others. Text is borrowed from them. */
MUST_USE struct error *options_read(const struct option_table *table, const struct settings *settings,
                                    void *options);
/* NULL is allowed. */
void options_destroy(const struct option_table *table, void *options);
