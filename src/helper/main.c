/* Runs as root under pkexec or systemd, opens counters and hands them back over its standard input.
 * docs/permissions.md says what that gives away. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "helper/message.h"
#include "helper/open.h"

#define EXIT_USAGE 2

static bool parse_mode(const char *word, HelperMode *mode)
{
    static const char *const words[] = {[HELPER_COUNTING] = PMON_HELPER_COUNTING,
                                        [HELPER_SAMPLING] = PMON_HELPER_SAMPLING,
                                        [HELPER_STACKS] = PMON_HELPER_STACKS,
                                        [HELPER_CGROUPS] = PMON_HELPER_CGROUPS};
    for (*mode = HELPER_COUNTING; *mode <= HELPER_CGROUPS; ++*mode)
        if (strcmp(word, words[*mode]) == 0)
            return true;
    return false;
}

static bool parse_uid(const char *text, uid_t *uid)
{
    if (!text || *text < '0' || *text > '9')
        return false;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    *uid = (uid_t)number;
    return *end == '\0' && number < (uid_t)-1;
}

static bool input_has_option(int option, int expected)
{
    int value;
    socklen_t size = sizeof value;
    return getsockopt(STDIN_FILENO, SOL_SOCKET, option, &value, &size) == 0 && value == expected;
}

/* Under pkexec the socket is the caller's to choose, so its peer proves nothing there. */
static bool find_caller(uid_t *caller)
{
    const char *by_pkexec = getenv("PKEXEC_UID"), *by_service = getenv(PMON_HELPER_CALLER);
    if (by_pkexec || !by_service || strcmp(by_service, "peer") != 0)
        return parse_uid(by_pkexec, caller);
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof peer;
    getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    *caller = peer.uid;
    return peer.uid != (uid_t)-1;
}

static bool reply(uint32_t kind, int32_t value, int fd)
{
    PmonHelperReply message = {kind, value};
    return pmon_message_send(STDIN_FILENO, &message, sizeof message, fd, 0) == 0;
}

/* Takes @fd. */
static bool keep_cgroup(int fd, int *cgroup)
{
    if (fd >= 0 && helper_is_cgroup(fd))
        *cgroup = fd;
    else if (fd >= 0)
        close(fd);
    return reply(PMON_HELPER_DONE, *cgroup < 0 ? EBADF : 0, -1);
}

/* Returns false when the caller is gone. @cgroup is the one that was just announced, or -1. */
static bool serve_one(HelperMode mode, uid_t caller, int *cgroup)
{
    PmonHelperRequest message, request;
    int attached, announced = *cgroup;
    ssize_t size = pmon_message_receive(STDIN_FILENO, &message, sizeof message, &attached);
    if (size <= 0)
        return false;
    *cgroup = -1;
    if (announced < 0 && helper_is_cgroup_message(&message, size, mode))
        return keep_cgroup(attached, cgroup);

    int result = attached < -1
                     ? -EBADMSG
                     : helper_parse_request(&message, size, mode, helper_lookup_pmu, &request);
    if (result == 0)
        result = announced < 0 ? helper_open(&request, attached, caller)
                               : helper_open_in_cgroup(&request, announced, attached);
    if (attached >= 0)
        close(attached);
    if (announced >= 0)
        close(announced);
    if (result < 0)
        return reply(PMON_HELPER_DONE, -result, -1);

    bool sent = reply(PMON_HELPER_COUNTER, 0, result);
    close(result);
    return sent && reply(PMON_HELPER_DONE, 0, -1);
}

int main(int argc, char **argv)
{
    HelperMode mode;
    uid_t caller;
    if (argc != 2 || !parse_mode(argv[1], &mode) || !find_caller(&caller) ||
        !input_has_option(SO_DOMAIN, AF_UNIX) || !input_has_option(SO_TYPE, SOCK_SEQPACKET)) {
        fputs("PerfMonitor starts this program through pkexec. It is not for running by hand.\n",
              stderr);
        return EXIT_USAGE;
    }

    /* The socket alone decides how long we live: not the thread that started pkexec, and not a
     * Ctrl+C that is meant for the command being measured. */
    prctl(PR_SET_PDEATHSIG, 0L);
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);

    if (reply(PMON_HELPER_HELLO, PMON_HELPER_VERSION, -1))
        for (int cgroup = -1; serve_one(mode, caller, &cgroup);)
            continue;
    return EXIT_SUCCESS;
}
