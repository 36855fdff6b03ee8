/* What passes over the helper's standard input, a Unix socket of type SOCK_SEQPACKET.
 *
 *   helper:  HELLO, once
 *   caller:  a request, with the group leader's descriptor attached if it has one
 *   helper:  COUNTER with the new descriptor attached, if it opened; then always DONE
 *
 * For a cgroup, the caller first sends IN_CGROUP with the descriptor of its folder attached, and
 * the helper answers DONE. That holds for the next request alone, whose pid must be -1.
 *
 * DONE is a message of its own because the helper closes its copies before it. From then on the
 * caller's close() frees the counter at once. An empty message ends the helper, as closing does. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#define PMON_HELPER_NAME "perfmonitor-helper"
#define PMON_HELPER_VERSION 1

/* The helper's one argument, by which polkit picks the action. */
#define PMON_HELPER_COUNTING "counting"
#define PMON_HELPER_SAMPLING "sampling"
#define PMON_HELPER_STACKS "stacks"
#define PMON_HELPER_CGROUPS "cgroups"

/* Set to "peer" by the service that is started for a connection. pkexec lets no such variable in.
 */
#define PMON_HELPER_CALLER "PERFMONITOR_CALLER"

/* The most that one sample may copy of a stack. */
#define PMON_HELPER_MAX_STACK_BYTES (32 << 10)

typedef struct {
    int32_t pid; /* a thread, or -1; never 0, which would be the helper */
    int32_t cpu;
    struct perf_event_attr attr;
} PmonHelperRequest;

enum {
    PMON_HELPER_HELLO = 0x706d6f6e,
    PMON_HELPER_COUNTER,
    PMON_HELPER_DONE,
    PMON_HELPER_IN_CGROUP, /* as a uint32_t, the whole message */
};

/* With HELLO, the value is the version. With DONE it is 0, the kernel's errno, or the helper's:
 *   EBADMSG  not a request, or IN_CGROUP in a mode that has no cgroups
 *   EPERM    more than this mode allows
 *   EACCES   not the caller's own process, or one whose memory is not theirs to read
 *   ESRCH    no such process
 *   EBADF    not the folder of a cgroup */
typedef struct {
    uint32_t kind;
    int32_t value;
} PmonHelperReply;
