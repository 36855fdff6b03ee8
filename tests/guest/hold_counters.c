/* hold_counters CPU COUNT: pins COUNT hardware counters in a background process, and prints its ID.
 * On SIGTERM that process says on standard error whether they counted all the time. */
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_COUNT 32

static int always_ran(int fd)
{
    uint64_t words[3];
    return read(fd, words, sizeof words) == sizeof words && words[1] == words[2];
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MAX_COUNT)
        return 2;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_HARDWARE,
        .config = PERF_COUNT_HW_INSTRUCTIONS,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = 1,
    };
    int fds[MAX_COUNT], cpu = strtol(argv[1], NULL, 10);
    for (long i = 0; i < count; i++) {
        fds[i] = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
        if (!always_ran(fds[i])) {
            fprintf(stderr, "hold_counters: got only %ld counters\n", i);
            return 1;
        }
    }
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    pid_t holder = fork();
    if (holder) {
        printf("%d\n", holder);
        return holder < 0;
    }
    close(STDOUT_FILENO);
    sigwaitinfo(&stop, NULL);
    int undisturbed = 1;
    for (long i = 0; i < count; i++)
        undisturbed &= always_ran(fds[i]);
    fputs(undisturbed ? "undisturbed\n" : "disturbed\n", stderr);
    return 0;
}
