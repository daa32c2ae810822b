/* Processes and threads over time. */
#pragma once

#include "ingest/processes/spaces.h"

/* One address space: a fork or an exec starts another. */
struct process {
    struct space space;
    int32_t pid;
    uint32_t comm, parent_id, last_mapping_id;
    uint64_t start_time, end_time;        /* 0: outside the recording */
    const struct process *earlier_parent; /* that forked it before the recording began; or NULL */
    uint32_t live_threads;
    bool replaced;      /* its pid now means another process */
    bool still_sampled; /* after what seemed to be its end */
};

/* A thread for as long as its name and its process stay the same. */
struct task {
    uint32_t id, comm;
    int32_t tid;
    bool exited;
    uint64_t since;
    struct process *process;
    struct task *earlier; /* with the same tid */
};

enum { REMEMBERED_EXITS = 4096 };

/* All zeros but `spaces` is empty. */
struct tasks {
    struct spaces *spaces;
    struct arena arena;
    struct string_pool names;
    struct interner by_pid, by_tid, cgroups;
    VEC(struct process *) processes;
    uint32_t task_count;
    /* Samples trail an exit, so the mappings of the latest processes to end are kept. */
    struct process *ended[REMEMBERED_EXITS];
    size_t ended_count;
};

/* The thread as it was at `time`. One that no record introduced is added. */
struct task *tasks_find(struct tasks *tasks, int32_t pid, int32_t tid, uint64_t time);
struct process *tasks_process(struct tasks *tasks, int32_t pid);
/* The same, but NULL if no record has told of it. */
struct process *tasks_known_process(struct tasks *tasks, int32_t pid);
void tasks_apply_comm(struct tasks *tasks, const struct comm_record *comm, uint64_t time);
void tasks_apply_fork(struct tasks *tasks, const struct task_record *fork, bool synthesized, uint64_t time);
void tasks_apply_exit(struct tasks *tasks, const struct task_record *exit, uint64_t time);
/* Fails if the record is malformed. */
bool tasks_apply_cgroup(struct tasks *tasks, struct record record);
/* The cgroup's path, as an id in `names`; 0 if no record has told it. */
uint32_t tasks_cgroup(const struct tasks *tasks, uint64_t id);
void tasks_write(const struct tasks *tasks, struct writer *writer);
void tasks_free(struct tasks *tasks);
