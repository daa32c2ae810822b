/*
 * Runs each request in a process of its own.
 *
 * So a request's memory and time have hard limits, it can be stopped at any point, and all that it held, its
 * lock on the database too, is gone when it ends. The server has one thread, which makes fork() safe.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "server/routes.h"

enum {
    MOST_RUNNING_JOBS = 8,
    MOST_JOBS = 128,
    MOST_ANSWER_MIB = 256,
    MOST_HELD_MIB = 1024,
    MOST_TEMPORARY_GIB = 4
};

enum job_state {
    JOB_WAITING,
    JOB_RUNNING,
    /* A worker tells one of these. */
    JOB_ANSWERED,
    JOB_MISUSED,
    JOB_FAILED,
    JOB_UNAVAILABLE, /* the database cannot be opened, or no process started */
    JOB_OUT_OF_MEMORY,
    /* The server finds these. */
    JOB_OUT_OF_TIME,
    JOB_TOO_LARGE,
    JOB_CROWDED_OUT, /* by the answers that other clients have yet to read */
    JOB_ABANDONED,
    JOB_CRASHED,
};

/* What a worker leaves for the server, in memory that they share. */
struct outcome_of_job {
    enum job_state state;
    bool is_past_threshold; /* the answer is whole, and `message` says why `diff` would fail */
    bool has_waited;        /* for another command */
    bool has_more_notes;    /* than fit */
    const char *code;       /* of the message; a literal, which both processes have at one address */
    char message[4000];
    char notes[6000]; /* JSON objects, with commas between them */
};

/* It runs in the new process, with the answer as its standard output, and ends it. */
typedef void (*job_worker)(void *context, const struct task *task, struct outcome_of_job *outcome);

struct job {
    struct task task;
    int client; /* its socket */
    void *owner;
    /* The rest starts as zeros. */
    enum job_state state;
    struct outcome_of_job *outcome; /* NULL until it runs */
    int answer, lifeline;           /* open along with `outcome`; the pipe hangs up when the worker ends */
    pid_t pid;
    int64_t deadline_ms;
    uint64_t held_bytes; /* of its answer, once that waits for the client */
    bool has_sent_all;   /* the client has closed its sending side, or all of its socket */
};

struct jobs {
    job_worker worker;
    void *context;
    void (*ended)(struct job *job);
    uint64_t seconds, mib;   /* for each */
    VEC(struct job *) queue; /* those that wait or run, oldest first */
    uint64_t held_bytes;
};

struct watched {
    struct pollfd *items;
    size_t count, capacity;
};

/* False if there are too many already. The job must not move until it has ended. */
bool jobs_add(struct jobs *jobs, struct job *job);
/* Adds what poll() is to wait on, and returns for how many milliseconds at most, or -1. */
int jobs_watch(const struct jobs *jobs, struct watched *watched);
/* Ends the jobs that are done, past a limit or without a client, and starts those that may. */
void jobs_advance(struct jobs *jobs);
void jobs_abandon_all(struct jobs *jobs);
/* Of a job that has ended, or was never added. */
void job_free(struct jobs *jobs, struct job *job);
