/* publish PROGRAM: uses all of release 0.1.0's publish.h. It says "ready" with 1000 requests, 4096
 * bytes and a queue of -3, and closes at the end of its input. */
#include <errno.h>
#include <perfmonitor/publish.h>

#include "check.h"

int main(int argc, char **argv)
{
    CHECK(!pmon_publisher_open("no spaces") && errno == EINVAL);
    pmon_publisher *publisher = pmon_publisher_open(argv[1]);
    pmon_counter *requests = pmon_counter_declare(publisher, "requests", NULL, "Requests served");
    pmon_counter *sent = pmon_counter_declare(publisher, "net.sent", "B", "Größe der Antworten");
    pmon_gauge *queue = pmon_gauge_declare(publisher, "queue", "jobs", "Jobs that wait");
    CHECK(publisher && requests && sent && queue);
    CHECK(pmon_counter_declare(publisher, "requests", NULL, "Requests served") == requests);
    CHECK(!pmon_gauge_declare(publisher, "requests", NULL, NULL) && errno == EEXIST);

    pmon_counter_add(requests, 1000);
    pmon_counter_add(sent, 4096);
    pmon_gauge_set(queue, 7);
    pmon_gauge_add(queue, -10);
    pmon_counter_add(NULL, 1);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    pmon_publisher_close(publisher);
    return 0;
}
