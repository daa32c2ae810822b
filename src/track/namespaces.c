#include "track/namespaces.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct link_text {
    char text[64];
};

static struct link_text read_link(const char *path)
{
    struct link_text link = {0};
    syscall(SYS_readlinkat, AT_FDCWD, path, link.text, sizeof link.text - 1);
    return link;
}

/* The file tells of the namespace that children get, which is the process's own unless it has made another.
 */
void read_clock_offset(uint64_t *nanoseconds)
{
    static const char clock[] = "monotonic";
    if (strcmp(read_link("/proc/self/ns/time").text, read_link("/proc/self/ns/time_for_children").text) != 0)
        return;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char text[256] = {0};
    syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    char *at = strstr(text, clock);
    if (at) {
        uint64_t seconds = (uint64_t)strtoll(at + strlen(clock), &at, 10);
        *nanoseconds = seconds * 1000000000 + strtoull(at, NULL, 10);
    }
}

/* The kernel gives the first namespace this number everywhere. */
bool may_have_own_pids(void)
{
    return strcmp(read_link("/proc/self/ns/pid").text, "pid:[4026531836]") != 0;
}
