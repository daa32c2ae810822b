#include "ingest/processes/tasks.h"

/* How far back a late sample looks for the thread of its time. */
enum { MAX_STEPS_BACK = 64 };

struct by_pid {
    int32_t pid;
    struct process *process;
};

struct by_tid {
    int32_t tid;
    struct task *task;
};

static struct process **process_slot(struct tasks *tasks, int32_t pid)
{
    return &intern_item(&tasks->by_pid, struct by_pid, &pid, NULL)->process;
}

static struct task **task_slot(struct tasks *tasks, int32_t tid)
{
    return &intern_item(&tasks->by_tid, struct by_tid, &tid, NULL)->task;
}

/* A process that is still sampled has a thread that no record told of, and stays for another turn. */
static struct process **slot_for_ended(struct tasks *tasks)
{
    for (;;) {
        struct process **slot = &tasks->ended[tasks->ended_count++ % REMEMBERED_EXITS];
        if (!*slot || !(*slot)->still_sampled)
            return slot;
        (*slot)->still_sampled = false;
    }
}

static void end_process(struct tasks *tasks, struct process *process, uint64_t time)
{
    if (process->end_time || !time)
        return;
    process->end_time = time;
    struct process **slot = slot_for_ended(tasks);
    if (*slot && ((*slot)->replaced || !(*slot)->live_threads))
        space_release(&(*slot)->space);
    *slot = process;
}

static struct process *start_process(struct tasks *tasks, int32_t pid, uint64_t time)
{
    struct process **slot = process_slot(tasks, pid);
    if (*slot) {
        (*slot)->replaced = true;
        end_process(tasks, *slot, time);
    }
    struct process *process = *slot = arena_alloc(&tasks->arena, sizeof *process);
    vec_push(&tasks->processes, process);
    process->space.process_id = (uint32_t)tasks->processes.count;
    process->pid = pid;
    process->start_time = time;
    return process;
}

struct process *tasks_process(struct tasks *tasks, int32_t pid)
{
    struct process *process = *process_slot(tasks, pid);
    return process ? process : start_process(tasks, pid, 0);
}

struct process *tasks_known_process(struct tasks *tasks, int32_t pid)
{
    return *process_slot(tasks, pid);
}

static void retire(struct task *task)
{
    if (task && !task->exited) {
        task->exited = true;
        task->process->live_threads--;
    }
}

static struct task *start_task(struct tasks *tasks, struct process *process, int32_t tid, uint32_t comm,
                               uint64_t time)
{
    struct task **slot = task_slot(tasks, tid);
    struct task *task = arena_alloc(&tasks->arena, sizeof *task);
    *task = (struct task){++tasks->task_count, comm, tid, false, time, process, *slot};
    retire(*slot);
    process->live_threads++;
    if (comm && (tid == process->pid || !process->comm))
        process->comm = comm;
    return *slot = task;
}

static inline struct task *find_or_add(struct tasks *tasks, int32_t pid, int32_t tid, uint64_t time)
{
    struct task *task = *task_slot(tasks, tid);
    for (int step = 0; task && task->earlier && time < task->since && step < MAX_STEPS_BACK; step++)
        task = task->earlier;
    if (task && task->process->pid == pid && (!task->process->replaced || time < task->process->end_time))
        return task;
    uint32_t comm = pid == 0 ? string_pool_id(&tasks->names, "swapper") : 0;
    struct process *process = tasks_process(tasks, pid);
    task = start_task(tasks, process, tid, comm, task ? time : 0);
    if (process->end_time) /* the last moments of a thread that has exited */
        retire(task);
    return task;
}

struct task *tasks_find(struct tasks *tasks, int32_t pid, int32_t tid, uint64_t time)
{
    struct task *task = find_or_add(tasks, pid, tid, time);
    task->process->still_sampled = task->process->end_time;
    return task;
}

void tasks_apply_comm(struct tasks *tasks, const struct comm_record *comm, uint64_t time)
{
    struct process *process =
        comm->exec ? start_process(tasks, comm->pid, time) : tasks_process(tasks, comm->pid);
    uint32_t name = string_pool_add(&tasks->names, comm->pid ? comm->name : span_of("swapper"));
    start_task(tasks, process, comm->tid, name, time);
}

static struct process *fork_process(struct tasks *tasks, const struct task_record *fork, uint64_t time)
{
    const struct process *parent = *process_slot(tasks, fork->parent_pid);
    struct process *child = start_process(tasks, fork->pid, time);
    if (parent && parent->space.mappings) {
        space_inherit(&child->space, &parent->space);
        child->parent_id = parent->space.process_id;
        child->last_mapping_id = tasks->spaces->mapping_count;
    }
    return child;
}

void tasks_apply_fork(struct tasks *tasks, const struct task_record *fork, bool synthesized, uint64_t time)
{
    bool new_process = !synthesized && fork->pid == fork->tid && fork->pid != fork->parent_pid;
    const struct task *parent = *task_slot(tasks, fork->parent_tid);
    const struct task *known = *task_slot(tasks, fork->tid);
    struct process *process = new_process ? fork_process(tasks, fork, time) : tasks_process(tasks, fork->pid);
    if (synthesized && fork->pid != fork->parent_pid)
        process->earlier_parent = *process_slot(tasks, fork->parent_pid);
    if (synthesized && known && known->process == process)
        return;
    bool named = parent && parent->process->pid == fork->parent_pid;
    start_task(tasks, process, fork->tid, named ? parent->comm : 0, time);
}

void tasks_apply_exit(struct tasks *tasks, const struct task_record *exit, uint64_t time)
{
    struct task *task = *task_slot(tasks, exit->tid);
    if (!task || task->process->pid != exit->pid)
        return;
    retire(task);
    if (!task->process->live_threads)
        end_process(tasks, task->process, time);
}

struct cgroup {
    uint64_t id, path;
};

bool tasks_apply_cgroup(struct tasks *tasks, struct record record)
{
    uint64_t id = cursor_u64(&record.body);
    struct span path = cursor_string(&record.body);
    if (!record.body.overrun)
        intern_item(&tasks->cgroups, struct cgroup, &id, NULL)->path = string_pool_add(&tasks->names, path);
    return !record.body.overrun;
}

uint32_t tasks_cgroup(const struct tasks *tasks, uint64_t id)
{
    uint32_t known = intern_find(&tasks->cgroups, struct cgroup, &id);
    return known ? (uint32_t)interned(&tasks->cgroups, struct cgroup, known)->path : 0;
}

void tasks_write(const struct tasks *tasks, struct writer *writer)
{
    vec_each (item, &tasks->processes) {
        const struct process *process = *item;
        store_row(writer, TABLE_PROCESSES, process->space.process_id,
                  &(struct process_row){.pid = (uint64_t)process->pid,
                                        .comm = string_pool_text(&tasks->names, process->comm),
                                        .start_time = process->start_time,
                                        .end_time = process->end_time,
                                        .parent = process->parent_id,
                                        .last_mapping = process->last_mapping_id});
    }
}

void tasks_free(struct tasks *tasks)
{
    vec_each (process, &tasks->processes)
        space_release(&(*process)->space);
    vec_free(&tasks->processes);
    arena_free(&tasks->arena);
    string_pool_free(&tasks->names);
    interner_free(&tasks->by_pid);
    interner_free(&tasks->by_tid);
    interner_free(&tasks->cgroups);
}
