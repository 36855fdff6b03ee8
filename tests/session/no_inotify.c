/* ThreadSanitizer cannot follow GFileMonitor's thread. Without inotify, a played file is polled. */
#include <errno.h>

#define WRAPPER(name) __wrap_##name

int WRAPPER(inotify_init1)(int flags);

int WRAPPER(inotify_init1)(int flags)
{
    errno = EMFILE;
    return -1;
}
