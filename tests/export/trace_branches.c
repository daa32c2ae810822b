/*
 * Usage: trace-branches PROGRAM OUTPUT
 *
 * An LBR in software, for x86-64. It steps through PROGRAM between its two SIGSTOPs, and writes every taken
 * branch once, in stacks of 32. The branches are real; their cycles and mispredictions are made up.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "export/process_maps.h"
#include "support/hardware.h"

enum { DEPTH = 32, PID = 4100, CANNOT_TRACE = 77, LONGEST_INSTRUCTION = 15 };

struct lbr {
    struct gen_branch entries[DEPTH]; /* filled from the end, so that the newest is first */
    size_t count;
    uint64_t seen;
};

static uint64_t current_ip(pid_t child)
{
#ifdef __x86_64__
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, child, NULL, &registers) == 0)
        return registers.rip;
#endif
    errx(CANNOT_TRACE, "cannot read the registers of process %d", (int)child);
}

/* `code` holds the instruction's first bytes, and `step` is how far it moved the IP. */
static bool is_taken_branch(uint64_t code, uint64_t step)
{
    uint8_t opcode = (uint8_t)code;
    if ((opcode & 0xf0) == 0x70)
        return step != 2;
    if ((code & 0xf0ff) == 0x800f)
        return step != 6;
    return opcode == 0xeb || opcode == 0xe9 || opcode == 0xe8 || opcode == 0xc3 || step > LONGEST_INSTRUCTION;
}

static void take_sample(struct gen *g, struct lbr *lbr)
{
    const struct gen_branch *newest = lbr->entries + DEPTH - lbr->count;
    if (lbr->count)
        gen_sample(g, .pid = PID, .ip = newest->to, .branches = {newest, lbr->count});
    lbr->count = 0;
}

static void add_branch(struct gen *g, struct lbr *lbr, uint64_t from, uint64_t to)
{
    bool mispredicted = ++lbr->seen % 11 == 0;
    lbr->entries[DEPTH - ++lbr->count] = (struct gen_branch){
        .from = from,
        .to = to,
        .mispredicted = mispredicted,
        .predicted = !mispredicted,
        .cycles = mispredicted ? 19 : 3,
    };
    if (lbr->count == DEPTH)
        take_sample(g, lbr);
}

static bool stops_with(pid_t child, int signal)
{
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFSTOPPED(status) && WSTOPSIG(status) == signal;
}

static pid_t run_to_first_stop(const char *program)
{
    pid_t child = fork();
    if (!child) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execl(program, program, NULL);
        err(EXIT_FAILURE, "%s", program);
    }
    if (!stops_with(child, SIGTRAP) || ptrace(PTRACE_CONT, child, NULL, NULL) != 0 ||
        !stops_with(child, SIGSTOP))
        errx(CANNOT_TRACE, "cannot trace %s", program);
    return child;
}

static void trace(struct gen *g, pid_t child)
{
    struct lbr lbr = {0};
    uint64_t from = current_ip(child);
    while (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 && stops_with(child, SIGTRAP)) {
        uint64_t to = current_ip(child);
        if (is_taken_branch((uint64_t)ptrace(PTRACE_PEEKTEXT, child, from, NULL), to - from))
            add_branch(g, &lbr, from, to);
        from = to;
    }
    take_sample(g, &lbr);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: trace-branches PROGRAM OUTPUT");
    pid_t child = run_to_first_stop(argv[1]);
    struct gen *g = gen_open(argv[2], .cmdline = "trace-branches");
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = BRANCH_ANY);
    gen_comm(g, .pid = PID, .name = base_name(argv[1]), .exec = true);
    gen_process_maps(g, child, PID, false);
    trace(g, child);
    gen_close(g);
    kill(child, SIGKILL);
    return 0;
}
