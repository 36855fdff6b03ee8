/* count PROGRAM: uses all of release 0.1.0's pmon.h, and writes a recording to standard output.
 * It counts what it publishes itself, which needs no permission and gives exact values. */
#include <math.h>
#include <perfmonitor/pmon.h>
#include <perfmonitor/publish.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

enum { SENT, QUEUE, RATIO, ABSENT, N_EVENTS };

/* A compiled program holds these numbers. */
static void check_constants(void)
{
    CHECK(PMON_THIS_THREAD == 0 && PMON_THIS_PROCESS == 1 && PMON_CORE == 2 && PMON_PACKAGE == 3 &&
          PMON_MACHINE == 4);
    CHECK(PMON_OK == 0 && PMON_NO_COUNTER == 1 && PMON_UNSUPPORTED == 2 && PMON_DENIED == 3 &&
          PMON_OFFLINE == 4 && PMON_INVALID == 5 && PMON_GAP == 6);
    CHECK(PMON_SHARE == 1 && PMON_EVENT_TOTAL == 1 && PMON_EVENT_USER_ONLY == 2 &&
          PMON_EVENT_NOT_OWN == 4);
    const char *names[] = {"ok",      "no-counter", "unsupported", "denied",
                           "offline", "invalid",    "gap"};
    for (int status = PMON_OK; status <= PMON_GAP; status++)
        CHECK(strcmp(pmon_status_text((pmon_status)status), names[status]) == 0);
    CHECK(strchr(pmon_version(), '.'));
}

static void check_targets(void)
{
    const char *specs[] = {"os.tcp.retransmits", NULL};
    for (int target = PMON_THIS_THREAD; target <= PMON_MACHINE; target++) {
        pmon_set *set = pmon_open(specs, (pmon_target)target, 0, PMON_SHARE);
        CHECK(pmon_event_count(set) == 1);
        CHECK(pmon_event_flags(set, 0) ==
              (PMON_EVENT_TOTAL | (target <= PMON_THIS_PROCESS ? PMON_EVENT_NOT_OWN : 0)));
        pmon_close(set);
    }
    specs[0] = "no-such-event";
    CHECK(!pmon_open(specs, PMON_THIS_THREAD, 0, 0) && strstr(pmon_last_error(), specs[0]));
}

static pmon_set *open_set(const char *program)
{
    char sent[100], queue[100], ratio[200], absent[100];
    snprintf(sent, sizeof sent, "app.%s.sent", program);
    snprintf(queue, sizeof queue, "app.%s.queue", program);
    snprintf(ratio, sizeof ratio, "size={%s}/{app.%s.requests}", sent, program);
    snprintf(absent, sizeof absent, "app.%s-absent.requests", program);
    const char *specs[] = {sent, queue, ratio, absent, NULL};
    pmon_set *set = pmon_open(specs, PMON_THIS_THREAD, 0, 0);
    CHECK(pmon_event_count(set) == N_EVENTS);
    CHECK(strcmp(pmon_event_name(set, SENT), sent) == 0);
    CHECK(strcmp(pmon_event_name(set, RATIO), "size") == 0);
    CHECK(strcmp(pmon_event_unit(set, SENT), "B") == 0);
    CHECK(strcmp(pmon_event_unit(set, QUEUE), "jobs") == 0);
    CHECK(pmon_event_flags(set, SENT) == PMON_EVENT_TOTAL && pmon_event_flags(set, QUEUE) == 0);
    return set;
}

static void check_period(const pmon_snapshot *from, const pmon_snapshot *to, int n_requests)
{
    const char *reason = NULL;
    CHECK(pmon_seconds(from, to) > 0);
    CHECK(pmon_value(from, to, SENT) == 512 * n_requests && pmon_counted(from, to, SENT) == 1);
    CHECK(pmon_value(from, to, QUEUE) == -n_requests);
    CHECK(pmon_value_status(from, to, SENT, &reason) == PMON_OK && !*reason);
    CHECK(pmon_value_status(from, to, RATIO, NULL) == (n_requests ? PMON_OK : PMON_GAP));
    CHECK(!n_requests || fabs(pmon_value(from, to, RATIO) - 512) < 1e-6);
    CHECK(isnan(pmon_value(from, to, ABSENT)));
    CHECK(pmon_value_status(from, to, ABSENT, &reason) == PMON_OFFLINE && *reason);
    CHECK(pmon_value_status(to, from, SENT, NULL) == PMON_INVALID);
}

int main(int argc, char **argv)
{
    check_constants();
    check_targets();
    pmon_publisher *publisher = pmon_publisher_open(argv[1]);
    pmon_counter *sent = pmon_counter_declare(publisher, "sent", "B", NULL);
    pmon_counter *requests = pmon_counter_declare(publisher, "requests", NULL, NULL);
    pmon_gauge *queue = pmon_gauge_declare(publisher, "queue", "jobs", NULL);
    pmon_set *set = open_set(argv[1]);
    pmon_csv *csv = pmon_csv_new(set, STDOUT_FILENO);
    pmon_snapshot *from = pmon_snapshot_new(set), *to = pmon_snapshot_new(set);
    for (int n_requests = 0; n_requests < 3; n_requests++) {
        /* The time between two periods becomes an empty row. */
        usleep(5000);
        CHECK(pmon_snapshot_take(from) == 0);
        pmon_counter_add(requests, n_requests);
        pmon_counter_add(sent, (uint64_t)512 * n_requests);
        pmon_gauge_set(queue, -n_requests);
        usleep(10000);
        CHECK(pmon_snapshot_take(to) == 0);
        check_period(from, to, n_requests);
        CHECK(pmon_csv_write(csv, from, to) == 0);
    }
    pmon_csv_free(csv);
    pmon_snapshot_free(from);
    pmon_snapshot_free(to);
    pmon_close(set);
    pmon_publisher_close(publisher);
    return 0;
}
