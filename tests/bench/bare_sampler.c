/* bare_sampler CPU: has the kernel read the benchmark's four events there every millisecond, into
 * a buffer that nobody looks at, until it is killed. No monitor at that rate can cost less. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(struct perf_event_attr attr, long cpu, int leader)
{
    attr.size = sizeof attr;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.read_format = PERF_FORMAT_GROUP;
    int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);
    if (fd < 0)
        exit(1);
    return fd;
}

int main(int argc, char **argv)
{
    static const int others[] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES,
                                 PERF_COUNT_SW_CPU_MIGRATIONS};
    long cpu = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    int leader =
        open_event((struct perf_event_attr){.config = PERF_COUNT_SW_CPU_CLOCK,
                                            .disabled = 1,
                                            .sample_period = 1000000,
                                            .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ},
                   cpu, -1);
    for (unsigned i = 0; i < sizeof others / sizeof *others; i++)
        open_event((struct perf_event_attr){.config = others[i]}, cpu, leader);
    /* Read-only, so the kernel writes round and round. */
    if (mmap(NULL, 17 * (size_t)getpagesize(), PROT_READ, MAP_SHARED, leader, 0) == MAP_FAILED ||
        ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
        return 1;
    return pause();
}
