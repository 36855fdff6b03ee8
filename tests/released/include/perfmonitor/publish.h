/* Publishes an application's own counters and gauges, which PerfMonitor shows as
 * app.PROGRAM.COUNTER. Link with `pkg-config --libs perfmonitor-publish`.
 *
 * Any thread may call any function. One that fails returns NULL and sets errno, and every function
 * takes that NULL in turn, so a program need not check. */
#ifndef PERFMONITOR_PUBLISH_H
#define PERFMONITOR_PUBLISH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmon_publisher pmon_publisher;
typedef struct pmon_counter pmon_counter;
typedef struct pmon_gauge pmon_gauge;

/* @program has 1 to 63 ASCII letters, digits, '-' and '_'. */
pmon_publisher *pmon_publisher_open(const char *program);
/* Optional before exit. Frees the counters and gauges too, so no thread may still use them. */
void pmon_publisher_close(pmon_publisher *publisher);

/* @name is like a program's, and may also have dots. @unit (up to 23 bytes) and @description (up to
 * 255) are UTF-8 or NULL. The same declaration again gives the same handle. */
pmon_counter *pmon_counter_declare(pmon_publisher *publisher, const char *name, const char *unit,
                                   const char *description);
pmon_gauge *pmon_gauge_declare(pmon_publisher *publisher, const char *name, const char *unit,
                               const char *description);

/* Each is one relaxed atomic operation, and is safe in a signal handler. */
void pmon_counter_add(pmon_counter *counter, uint64_t amount);
void pmon_gauge_set(pmon_gauge *gauge, int64_t level);
void pmon_gauge_add(pmon_gauge *gauge, int64_t change);

#ifdef __cplusplus
}
#endif

#endif
