/* Finds a recording's binaries on this machine. No name is better than a wrong one, so a look-alike is
 * refused. */
#pragma once

#include "base/file.h"
#include "symbols/identity.h"

struct symbol_options {
    const char *symfs, *kallsyms, *vmlinux;
    struct strings binary_folders;
    const char *database_path; /* see may_open() */
    bool no_source, debuginfod;
};

/* Closing any descriptor of the database would drop this process's locks on it, and a recording may name any
 * path. */
static inline bool may_open(const struct symbol_options *options, const char *path)
{
    return path && !same_file(path, options->database_path);
}

struct elf_file;
struct folder_index;

/* Any number of threads may use one. */
struct finder {
    const struct symbol_options *options;
    struct recording_origin origin;
    struct folder_index *index, *beside; /* the --binaries folders, and the recording's own */
    char *cache;                         /* perf's ~/.debug; NULL if there is no home */
    bool same_host, same_release, same_boot;
};

struct found_files {
    struct elf_file *code;  /* has the program headers and the unwind tables */
    struct elf_file *debug; /* a separate debug file; either or both may be NULL */
    bool unverified;        /* no build id vouches for them */
    const char *problem;    /* why there is none */
    const char *loss;       /* what debug information there is that cannot be used, and what to do */
};

/* Fails if an option names something that is not there. */
MUST_USE struct error *check_symbol_options(const struct symbol_options *options);
/* The options and the origin's text outlive the finder. */
void finder_init(struct finder *finder, const struct symbol_options *options, struct recording_origin origin);
void finder_deinit(struct finder *finder);

struct found_files find_elf_files(const struct finder *finder, const struct binary_identity *identity);
void found_files_close(struct found_files *files);
/* The path of a file in perf's cache for this build id, or NULL. The caller frees it. */
char *finder_cache_path(const struct finder *finder, const struct build_id *id, const char *name);
/* The same for the .build-id tree in `folder` under `root`; NULL without a root. */
char *path_by_build_id(const char *root, const char *folder, const struct build_id *id, const char *suffix);
