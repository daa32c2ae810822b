/* Errors as values. A function that can fail returns NULL, or an error that the caller owns. */
#pragma once

enum error_kind {
    ERROR_FAILED,
    ERROR_USAGE,        /* the command line is wrong */
    ERROR_SQL,          /* a user's SQL is wrong */
    ERROR_DAMAGED,      /* the input is malformed from here on; what came before is good */
    ERROR_CANCELLED,    /* a signal asked us to stop */
    ERROR_CLOSED,       /* the reader of our output has gone */
    ERROR_INAPPLICABLE, /* the recording lacks what the report needs */
    ERROR_THRESHOLD,    /* the result is whole, but past a limit that the user set */
    ERROR_UNJUDGED,     /* the result is whole, but cannot be held to that limit */
    ERROR_NO_MEMORY,    /* SQLite ran out of it; see base/memory.h for the rest of the program */
};

struct error {
    enum error_kind kind;
    char *message;
    int exit_status; /* for ERROR_THRESHOLD: the one that the user asked for */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define MUST_USE __attribute__((warn_unused_result))

MUST_USE __attribute__((returns_nonnull))
PRINTF_LIKE(2) struct error *error_new(enum error_kind kind, const char *format, ...);
/* Puts "`context`: " before the message. NULL passes through. */
MUST_USE struct error *error_prefix(struct error *error, const char *context);
/* Returns the first that is not NULL, and frees the other. */
MUST_USE struct error *error_first(struct error *first, struct error *second);
void error_free(struct error *error);

#define failure(...) error_new(ERROR_FAILED, __VA_ARGS__)
#define usage_error(...) error_new(ERROR_USAGE, __VA_ARGS__)
#define inapplicable(...) error_new(ERROR_INAPPLICABLE, "this does not apply: " __VA_ARGS__)
#define damage(...) error_new(ERROR_DAMAGED, __VA_ARGS__)

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        struct error *tried_ = (call);                                                                       \
        if (tried_)                                                                                          \
            return tried_;                                                                                   \
    } while (0)
