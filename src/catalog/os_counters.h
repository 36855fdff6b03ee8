/* The counters that the kernel publishes in text files, which need no privilege. */
#pragma once

#include "host/os_table.h"
#include "model/column.h"

/* How a file is laid out. Fields are split at white space, ":" and "=", except within a device's
 * name, and numbered from 0. */
typedef enum {
    PMON_OS_KEYED,       /* the line that starts with key */
    PMON_OS_HEADED,      /* two lines start with key: names, then values */
    PMON_OS_CPU_LINES,   /* the line "cpuN" */
    PMON_OS_CPU_COLUMNS, /* the column "CPUN", of one line or of all */
    PMON_OS_CPU_FILE,    /* one number in a file whose path has "cpuN" for "cpu*" */
    PMON_OS_NUMBER,      /* the one in its file */
    PMON_OS_QUOTA,       /* "QUOTA PERIOD", as millionths of a CPU; or "max PERIOD" for none */
    PMON_OS_INTERFACES,  /* a line for each interface, under two lines of headings */
    PMON_OS_DISKS,       /* a line for each disk or partition, named in field 2 */
    PMON_OS_TABLE_SUM,   /* added over all lines under one line of headings */
    PMON_OS_LINE_COUNT,  /* lines whose field 1 is, or is not, "->" */
} PmonOsLayout;

#define PMON_OS_TICK_MS 10

/* The fields of a CPU's line in /proc/stat. The time of guests follows, but is in the first two. */
typedef enum {
    PMON_CPU_USER = 1,
    PMON_CPU_NICE,
    PMON_CPU_SYSTEM,
    PMON_CPU_IDLE,
    PMON_CPU_IOWAIT,
    PMON_CPU_IRQ,
    PMON_CPU_SOFTIRQ,
    PMON_CPU_STEAL,
    PMON_CPU_FIELDS,
} PmonCpuField;

#define PMON_CPU_IN_PROGRAMS (1U << PMON_CPU_USER | 1U << PMON_CPU_NICE)
#define PMON_CPU_IN_KERNEL (1U << PMON_CPU_SYSTEM | 1U << PMON_CPU_IRQ | 1U << PMON_CPU_SOFTIRQ)
#define PMON_CPU_BUSY (PMON_CPU_IN_PROGRAMS | PMON_CPU_IN_KERNEL)
#define PMON_CPU_ALL ((1U << PMON_CPU_FIELDS) - (1U << PMON_CPU_USER))

enum {
    PMON_OS_LEVEL = 1,
    PMON_OS_COARSE = 2, /* moves in ticks of PMON_OS_TICK_MS */
    PMON_OS_FEATURED = 4,
    PMON_OS_IOWAIT = 8,      /* the kernel may move time between this and idle time */
    PMON_OS_OF_CGROUP = 16,  /* its file is in the watched cgroup's folder */
    PMON_OS_OF_PROCESS = 32, /* or in the watched process's */
};

typedef struct {
    const char *name;
    const char *title; /* untranslated */
    const char *unit;
    double scale;
    guint flags;
    const char *file;
    PmonOsLayout layout;
    guint fields; /* a bit for each field that is added */
    const char *key, *heading;
} PmonOsCounter;

/* Ends with a NULL name. */
extern const PmonOsCounter pmon_os_counters[];

/* Anything but PMON_LINES_PLAIN means that the counter takes a device. */
PmonLineKind pmon_os_counter_line_kind(const PmonOsCounter *counter);
/* The counter that @spec names, before any "@"; or NULL. */
const PmonOsCounter *pmon_os_counter_find(const char *spec);
/* Translated. @device is as a spec has it, or NULL. */
char *pmon_os_counter_title(const PmonOsCounter *counter, const char *device);
/* Both translated. */
char *pmon_os_counter_explanation(const PmonOsCounter *counter);
const char *pmon_os_counter_family(const PmonOsCounter *counter);
PmonScope pmon_os_counter_scope(const PmonOsCounter *counter);

static inline gboolean pmon_os_counter_is_per_cpu(const PmonOsCounter *counter)
{
    return counter->layout >= PMON_OS_CPU_LINES && counter->layout <= PMON_OS_CPU_FILE;
}
