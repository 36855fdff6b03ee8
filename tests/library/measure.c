/* measure TARGET ACTION SPEC...: prints each spec's status and value over the action, which is
 * "loop" (20 million instructions, on arm64) or a shell command. */
#include <perfmonitor/pmon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int act(const char *action)
{
#ifdef __aarch64__
    long turns = 10000000;
    if (!strcmp(action, "loop")) {
        __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
        return 0;
    }
#endif
    return system(action); // NOLINT(cert-env33-c)
}

int main(int argc, char **argv)
{
    static const char *const targets[] = {"thread", "process", "core", "package", "machine"};
    pmon_target target = PMON_THIS_THREAD;
    while (argc > 3 && target < PMON_MACHINE && strcmp(targets[target], argv[1]) != 0)
        target++;
    pmon_set *set = argc > 3 ? pmon_open((const char **)argv + 3, target, 0, 0) : NULL;
    pmon_snapshot *from = pmon_snapshot_new(set), *to = pmon_snapshot_new(set);
    if (pmon_snapshot_take(from) || act(argv[2]) || pmon_snapshot_take(to))
        return 1;
    for (int i = 0; i < pmon_event_count(set); i++)
        printf("%s %f\n", pmon_status_text(pmon_value_status(from, to, i, NULL)),
               pmon_value(from, to, i));
    pmon_close(set);
    return 0;
}
