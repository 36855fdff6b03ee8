#include "source/user_reads.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/counter_registers.h"

/* In config1. Older processors cannot give both, and would refuse the event. */
#define ARM_LONG_COUNTER (1 << 0)
#define ARM_USER_ACCESS (1 << 1)
#define MAX_TRIES 3

typedef const volatile struct perf_event_mmap_page Page;

struct PmonUserReads {
    /* The counted thread's number, on a page that is wiped in a child. A child lacks the events'
     * pages, and may have been forked without the C library's knowledge. */
    guint64 *owner;
    gboolean is_hybrid;
    guint count;
    void *pages[];
};

/* Unlike its ID, it never passes on to another thread. */
static guint64 number_of_this_thread(void)
{
    static atomic_ullong last;
    static _Thread_local guint64 own;
    return own ? own : (own = ++last);
}

void pmon_user_reads_request(const PmonCode *code, struct perf_event_attr *attr)
{
    if (code->pmu_class == PMON_PMU_CORE && code->pmu && g_str_has_prefix(code->pmu, "armv") &&
        !(attr->config1 & ARM_LONG_COUNTER))
        attr->config1 |= ARM_USER_ACCESS;
}

/* Without the clock, the times are those of the last context switch, and could hide a pause. */
static gboolean is_readable(Page *page)
{
    return page->cap_user_rdpmc && page->cap_user_time;
}

static gboolean map_pages(PmonUserReads *reads, const int *fds, guint count)
{
    if (madvise(reads->owner, getpagesize(), MADV_WIPEONFORK) != 0)
        return FALSE;
    while (reads->count < count) {
        void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fds[reads->count], 0);
        if (page == MAP_FAILED)
            return FALSE;
        reads->pages[reads->count++] = page;
        if (!is_readable(page))
            return FALSE;
    }
    return TRUE;
}

PmonUserReads *pmon_user_reads_new(const int *fds, const PmonCode *codes, guint count,
                                   gboolean is_hybrid)
{
    /* Top-down shares come packed into one register, which only read() turns into counts. */
    for (guint i = 0; i < count; i++) {
        if (!PMON_HAS_COUNTER_REGISTERS || codes[i].pmu_class != PMON_PMU_CORE ||
            codes[i].needs_slots)
            return NULL;
    }
    guint64 *owner =
        mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (owner == MAP_FAILED)
        return NULL;
    *owner = number_of_this_thread();
    PmonUserReads *reads = g_malloc0(sizeof *reads + count * sizeof(void *));
    reads->owner = owner;
    reads->is_hybrid = is_hybrid;
    if (!map_pages(reads, fds, count))
        g_clear_pointer(&reads, pmon_user_reads_free);
    return reads;
}

void pmon_user_reads_free(PmonUserReads *reads)
{
    /* In a child, something else may be at those addresses by now. */
    for (guint i = 0; *reads->owner && i < reads->count; i++)
        munmap(reads->pages[i], getpagesize());
    munmap(reads->owner, getpagesize());
    g_free(reads);
}

static gboolean read_count(const PmonUserReads *reads, Page *page, guint64 *count)
{
    guint32 version = page->lock, index = page->index, unused_bits = 64 - page->pmc_width;
    if (!index || !is_readable(page) || unused_bits >= 64 ||
        !pmon_register_is_safe(index - 1, reads->is_hybrid))
        return FALSE;
    /* The register is negative: it counts up to its overflow. */
    *count = page->offset + ((gint64)(pmon_register_read(index - 1) << unused_bits) >> unused_bits);
    return page->lock == version && (gint64)*count >= 0;
}

static guint64 ns_since_update(Page *page)
{
    guint64 ticks = pmon_register_clock();
    if (page->cap_user_time_short)
        ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
    guint shift = page->time_shift;
    guint64 fraction = ticks & ((G_GUINT64_CONSTANT(1) << shift) - 1);
    return page->time_offset + (ticks >> shift) * page->time_mult +
           (fraction * page->time_mult >> shift);
}

/* The leader's page changes whenever the group leaves the counters. */
static gboolean try_to_take(const PmonUserReads *reads, PmonReading *reading)
{
    Page *leader = reads->pages[0];
    guint32 version = leader->lock;
    for (guint i = 0; i < reads->count; i++) {
        if (!read_count(reads, reads->pages[i], &reading->words[i]))
            return FALSE;
    }
    guint64 passed_ns = ns_since_update(leader);
    reading->enabled_ns = leader->time_enabled + passed_ns;
    reading->running_ns = leader->time_running + passed_ns;
    return leader->lock == version;
}

gboolean pmon_user_reads_take(const PmonUserReads *reads, PmonReading *reading)
{
    for (int tries = 0; tries < MAX_TRIES && *reads->owner == number_of_this_thread(); tries++) {
        if (try_to_take(reads, reading))
            return TRUE;
    }
    return FALSE;
}
