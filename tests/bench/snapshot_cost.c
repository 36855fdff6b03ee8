/* The cost of a snapshot, a raw group read and PAPI_read on the same events, as JSON. The three
 * take turns in short batches, so that a change in the machine's speed hits all alike. */
#include <linux/perf_event.h>
#include <math.h>
#include <papi.h>
#include <perfmonitor/pmon.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define N_EVENTS 4
#define ROUNDS 1001
#define BATCH 200

enum { SNAPSHOT, RAW, PAPI, N_WAYS };

/* Software events, which every machine has. */
static const char *const specs[] = {"task-clock:u", "page-faults:u", "minor-faults:u",
                                    "major-faults:u", NULL};
static const char *const papi_names[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS",
                                         "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS"};
static const int configs[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                              PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_PAGE_FAULTS_MAJ};

static pmon_snapshot *snapshot;
static int group = -1, papi_set = PAPI_NULL;
static volatile long allocations;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    allocations++;
    return __libc_realloc(ptr, size);
}

static void require(int is_true, const char *what, const char *why)
{
    if (is_true)
        return;
    fprintf(stderr, "snapshot_cost: %s: %s\n", what, why);
    exit(1);
}

static void open_others(void)
{
    require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                PAPI_create_eventset(&papi_set) == PAPI_OK,
            "PAPI", "it does not start");
    for (int i = 0; i < N_EVENTS; i++) {
        int result = PAPI_add_named_event(papi_set, papi_names[i]);
        require(result == PAPI_OK, papi_names[i], PAPI_strerror(result));
        struct perf_event_attr attr = {
            .size = sizeof attr,
            .type = PERF_TYPE_SOFTWARE,
            .config = configs[i],
            .disabled = i == 0,
            .exclude_kernel = 1,
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        };
        int fd = syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);
        require(fd >= 0, specs[i], "the kernel refuses it");
        group = i ? group : fd;
    }
    require(!ioctl(group, PERF_EVENT_IOC_ENABLE, 0), "the raw group", "it does not start");
    require(PAPI_start(papi_set) == PAPI_OK, "PAPI", "it does not count");
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static double time_batch(int way)
{
    long long values[3 + N_EVENTS];
    int failures = 0;
    double start = now_ns();
    for (int i = 0; way == SNAPSHOT && i < BATCH; i++)
        failures += pmon_snapshot_take(snapshot) != 0;
    for (int i = 0; way == RAW && i < BATCH; i++)
        failures += read(group, values, sizeof values) != sizeof values;
    for (int i = 0; way == PAPI && i < BATCH; i++)
        failures += PAPI_read(papi_set, values) != PAPI_OK;
    double each = (now_ns() - start) / BATCH;
    require(!failures, "a read", "it failed");
    return each;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

int main(void)
{
    static double times[N_WAYS][ROUNDS], to_raw[ROUNDS], to_papi[ROUNDS];
    long at_start = allocations, in_snapshots = 0;
    pmon_set *set = pmon_open(specs, PMON_THIS_THREAD, 0, 0);
    require(set != NULL, "pmon_open", pmon_last_error());
    require(allocations > at_start, "malloc", "its calls are not seen");
    pmon_snapshot *first = pmon_snapshot_new(set);
    snapshot = pmon_snapshot_new(set);
    open_others();
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < N_WAYS; turn++) {
            int way = (round + turn) % N_WAYS;
            long before = allocations;
            times[way][round] = time_batch(way);
            in_snapshots += way == SNAPSHOT ? allocations - before : 0;
        }
        to_raw[round] = times[SNAPSHOT][round] / times[RAW][round];
        to_papi[round] = times[SNAPSHOT][round] / times[PAPI][round];
    }
    for (int i = 0; i < N_EVENTS; i++)
        require(!isnan(pmon_value(first, snapshot, i)), specs[i], pmon_last_error());
    printf("{\"events\": %d, \"calls\": %d, \"snapshot_ns\": %.1f, \"raw_read_ns\": %.1f, "
           "\"papi_read_ns\": %.1f, \"snapshot_to_raw\": %.3f, \"snapshot_to_papi\": %.3f, "
           "\"allocations\": %ld}\n",
           N_EVENTS, ROUNDS * BATCH, median(times[SNAPSHOT]), median(times[RAW]),
           median(times[PAPI]), median(to_raw), median(to_papi), in_snapshots);
    pmon_close(set);
    return 0;
}
