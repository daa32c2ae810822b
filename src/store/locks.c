#include "store/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdarg.h>

static int lock_by_descriptor(int file, int command, struct flock *lock)
{
    lock->l_pid = 0;
    int status = fcntl(file, command == F_GETLK ? F_OFD_GETLK : F_OFD_SETLK, lock);
    return status != 0 && errno == EINVAL ? fcntl(file, command, lock) : status;
}

static int control_file(int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    int status = command == F_GETLK || command == F_SETLK
                     ? lock_by_descriptor(file, command, va_arg(arguments, struct flock *))
                     : fcntl(file, command, va_arg(arguments, void *));
    va_end(arguments);
    return status;
}

static void replace_system_call(void)
{
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (system && system->iVersion >= 3 && system->xSetSystemCall)
        system->xSetSystemCall(system, "fcntl", (sqlite3_syscall_ptr)control_file);
}

void use_descriptor_locks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, replace_system_call);
}
