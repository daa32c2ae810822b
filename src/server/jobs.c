#include "server/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/monitor.h"

/* Deadlines and the sizes of answers are checked this often. */
enum { TICK_MS = 50 };
enum { LIFELINE = STDERR_FILENO + 1 };

static void lower_limit(unsigned resource, uint64_t bytes)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(limit.rlim_cur, bytes);
    setrlimit(resource, &limit);
}

/* What the process has before it starts on a request does not count against that. */
static uint64_t private_bytes(void)
{
    AUTO_TEXT status = {0};
    const char *line = read_whole_file("/proc/self/status", 1 << 20, &status)
                           ? strstr(text_string(&status), "VmData:")
                           : NULL;
    return line ? strtoull(line + strlen("VmData:"), NULL, 10) << 10 : 0;
}

static void become_worker(const struct jobs *jobs, const struct job *job, int lifeline)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(job->answer, STDOUT_FILENO);
    dup2(lifeline, LIFELINE);
    closefrom(LIFELINE + 1); /* a client's socket must close when the server closes it */
    lower_limit(RLIMIT_DATA, private_bytes() + (jobs->mib << 20));
    lower_limit(RLIMIT_FSIZE, (uint64_t)MOST_TEMPORARY_GIB << 30);
    jobs->worker(jobs->context, &job->task, job->outcome);
}

static bool start_worker(const struct jobs *jobs, struct job *job)
{
    int ends[2];
    job->answer = memfd_create("answer", 0);
    if (job->answer < 0 || pipe(ends) != 0)
        return false;
    AUTO_CLOSE int held_by_worker = ends[1];
    job->lifeline = ends[0];
    job->pid = fork();
    if (job->pid == 0)
        become_worker(jobs, job, held_by_worker);
    return job->pid > 0;
}

static enum job_state start(const struct jobs *jobs, struct job *job)
{
    void *shared =
        mmap(NULL, sizeof *job->outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return JOB_OUT_OF_MEMORY;
    job->outcome = shared;
    job->outcome->state = JOB_CRASHED; /* until the worker says otherwise */
    job->lifeline = -1;
    if (start_worker(jobs, job))
        return JOB_RUNNING;
    snprintf(job->outcome->message, sizeof job->outcome->message,
             "the server cannot start a process: %s. Try again later", strerror(errno));
    return JOB_UNAVAILABLE;
}

static bool has_hung_up(int descriptor)
{
    return poll(&(struct pollfd){descriptor, POLLRDHUP, 0}, 1, 0) > 0;
}

/*
 * A client that has only closed its sending side looks like one that has left, until something is sent to it.
 * An urgent byte is no part of the stream, so the first never sees it, and the second resets the connection.
 */
static bool has_left(struct job *job)
{
    if (!job->has_sent_all && has_hung_up(job->client)) {
        job->has_sent_all = true;
        send(job->client, "", 1, MSG_OOB | MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    return poll(&(struct pollfd){job->client, 0, 0}, 1, 0) > 0;
}

static uint64_t answer_size(const struct job *job)
{
    struct stat status;
    return fstat(job->answer, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* An answer lies in memory until its client has read it. A small one always passes, and so does the only one.
 */
static enum job_state hold_answer(struct jobs *jobs, struct job *job)
{
    enum { SMALL_BYTES = 1 << 16, ANSWERS_PER_LIMIT = 4 };
    uint64_t size = answer_size(job);
    if (size > SMALL_BYTES && jobs->held_bytes &&
        jobs->held_bytes + size > MIN(ANSWERS_PER_LIMIT * jobs->mib, MOST_HELD_MIB) << 20) {
        close_descriptor(&job->answer);
        job->answer = -1;
        return JOB_CROWDED_OUT;
    }
    job->held_bytes = size > SMALL_BYTES ? size : 0;
    jobs->held_bytes += job->held_bytes;
    return JOB_ANSWERED;
}

static enum job_state next_state(struct jobs *jobs, struct job *job, size_t running)
{
    bool has_ended = job->state == JOB_RUNNING && has_hung_up(job->lifeline);
    if (job->state == JOB_RUNNING && answer_size(job) > (uint64_t)MOST_ANSWER_MIB << 20)
        return JOB_TOO_LARGE;
    if (has_ended)
        return job->outcome->state == JOB_ANSWERED ? hold_answer(jobs, job) : job->outcome->state;
    if (has_left(job))
        return JOB_ABANDONED;
    if (now_ms() >= job->deadline_ms)
        return JOB_OUT_OF_TIME;
    return job->state == JOB_WAITING && running < MOST_RUNNING_JOBS ? start(jobs, job) : job->state;
}

static void end(const struct jobs *jobs, struct job *job)
{
    if (job->pid > 0) {
        kill(job->pid, SIGKILL);
        waitpid(job->pid, NULL, 0);
    }
    jobs->ended(job);
}

bool jobs_add(struct jobs *jobs, struct job *job)
{
    if (jobs->queue.count >= MOST_JOBS)
        return false;
    job->deadline_ms = now_ms() + (int64_t)jobs->seconds * 1000;
    vec_push(&jobs->queue, job);
    return true;
}

int jobs_watch(const struct jobs *jobs, struct watched *watched)
{
    size_t running = 0;
    vec_each (job, &jobs->queue) {
        vec_push(watched, (struct pollfd){(*job)->client, (*job)->has_sent_all ? 0 : POLLRDHUP, 0});
        if ((*job)->state == JOB_RUNNING)
            vec_push(watched, (struct pollfd){(*job)->lifeline, 0, 0});
        running += (*job)->state == JOB_RUNNING;
    }
    return running < MIN(jobs->queue.count, MOST_RUNNING_JOBS) ? 0 : running ? TICK_MS : -1;
}

/* Jobs start in their order, so all that run come before all that wait. */
void jobs_advance(struct jobs *jobs)
{
    size_t kept = 0;
    vec_each (job, &jobs->queue) {
        (*job)->state = next_state(jobs, *job, kept);
        if ((*job)->state <= JOB_RUNNING)
            jobs->queue.items[kept++] = *job;
        else
            end(jobs, *job);
    }
    jobs->queue.count = kept;
}

void jobs_abandon_all(struct jobs *jobs)
{
    vec_each (job, &jobs->queue) {
        (*job)->state = JOB_ABANDONED;
        end(jobs, *job);
    }
    vec_free(&jobs->queue);
}

void job_free(struct jobs *jobs, struct job *job)
{
    jobs->held_bytes -= job->held_bytes;
    task_free(&job->task);
    if (!job->outcome)
        return;
    munmap(job->outcome, sizeof *job->outcome);
    close_descriptor(&job->answer);
    close_descriptor(&job->lifeline);
}
