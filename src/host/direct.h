/* The real kernel's clock and read(), inline, for the one path on which a call's cost shows. */
#pragma once

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "model/request.h"

static inline gint64 pmon_direct_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * PMON_NS_PER_S + time.tv_nsec;
}

/* Negative on failure. */
static inline gssize pmon_direct_read(int fd, void *buffer, gsize size)
{
#if defined(__x86_64__) && defined(__LP64__)
    gssize result = SYS_read;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(fd), "S"(buffer), "d"(size)
                     : "rcx", "r11", "memory");
    return result;
#else
    return read(fd, buffer, size);
#endif
}
