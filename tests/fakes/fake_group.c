#include "fakes/fake_group.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "model/request.h"

#define MAX_RECORD_WORDS 300

static gboolean put(FakeGroup *group, guint32 type, const guint64 *body, guint n_words)
{
    guint64 *words = (guint64 *)((char *)group->ring + sysconf(_SC_PAGESIZE));
    guint64 head = group->ring->data_head;
    struct perf_event_header header = {.type = type, .size = (1 + n_words) * sizeof *words};
    if (head + header.size - __atomic_load_n(&group->ring->data_tail, __ATOMIC_ACQUIRE) >=
        group->ring_size)
        return FALSE;
    for (guint i = 0; i <= n_words; i++)
        memcpy(&words[(head % group->ring_size / sizeof *words + i) %
                      (group->ring_size / sizeof *words)],
               i ? (const void *)&body[i - 1] : &header, sizeof *words);
    __atomic_store_n(&group->ring->data_head, head + header.size, __ATOMIC_RELEASE);
    return TRUE;
}

/* As in Linux, a loss is only told with the next record that finds room. */
static void emit(FakeGroup *group, guint32 type, const guint64 *body, guint n_words)
{
    guint64 free_bytes = group->ring_size - group->ring->data_head +
                         __atomic_load_n(&group->ring->data_tail, __ATOMIC_ACQUIRE);
    if (group->lost && free_bytes > (4 + n_words) * sizeof *body &&
        put(group, PERF_RECORD_LOST, (guint64[]){0, group->lost}, 2))
        group->lost = 0;
    group->lost += group->lost || !put(group, type, body, n_words);
}

static guint append_counts(const FakeGroup *group, guint64 *words, guint count)
{
    for (guint i = 0; i < count; i++)
        words[i] = llround(fake_group_event(group, i)->count);
    return count;
}

static void count_until(FakeGroup *group, gint64 time_ns)
{
    gint64 passed_ns = time_ns - group->settled_ns;
    group->settled_ns = time_ns;
    if (!fake_group_event(group, 0)->is_enabled || group->is_frozen || group->is_evicted)
        return;
    group->enabled_ns += passed_ns;
    group->running_ns += passed_ns * group->share;
    for (guint i = 0; i < group->events->len && !group->is_throttled; i++) {
        FakeEvent *event = fake_group_event(group, i);
        event->count += event->per_second * group->share * passed_ns / PMON_NS_PER_S;
    }
}

static FakeEvent *next_sampler(const FakeGroup *group, gint64 until_ns)
{
    FakeEvent *next = NULL;
    for (guint i = 0; i < group->events->len; i++) {
        FakeEvent *event = fake_group_event(group, i);
        if (event->attr.sample_period && event->is_enabled && event->next_sample_ns <= until_ns &&
            (!next || event->next_sample_ns < next->next_sample_ns))
            next = event;
    }
    return next;
}

void fake_group_settle(FakeGroup *group, gint64 now_ns, guint allowance)
{
    for (FakeEvent *sampler; (sampler = next_sampler(group, now_ns));) {
        count_until(group, sampler->next_sample_ns);
        sampler->next_sample_ns += sampler->attr.sample_period;
        if (!group->share || group->is_frozen || group->is_throttled)
            continue;
        guint64 body[MAX_RECORD_WORDS] = {group->settled_ns, group->events->len};
        group->is_throttled = ++sampler->samples_since_tick >= allowance;
        if (group->is_throttled)
            emit(group, PERF_RECORD_THROTTLE, body, 3);
        emit(group, PERF_RECORD_SAMPLE, body,
             2 + append_counts(group, body + 2, group->events->len));
    }
    count_until(group, now_ns);
}

void fake_group_unthrottle(FakeGroup *group)
{
    if (group->is_throttled)
        emit(group, PERF_RECORD_UNTHROTTLE, (guint64[]){group->settled_ns, 0, 0}, 3);
    group->is_throttled = FALSE;
}

gssize fake_group_read(FakeGroup *group, guint64 *words, gsize size)
{
    if (group->is_evicted)
        return 0;
    /* A read takes time, even when the manual clock stands still. */
    if (fake_group_event(group, 0)->is_enabled && !group->is_frozen) {
        group->enabled_ns++;
        group->running_ns += group->share > 0;
    }
    guint count = group->is_frozen ? 1 : group->events->len;
    if (size < (3 + count) * sizeof *words)
        return -ENOSPC;
    words[0] = count;
    words[1] = group->enabled_ns;
    words[2] = group->running_ns;
    return (3 + append_counts(group, words + 3, count)) * sizeof *words;
}
