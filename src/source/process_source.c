#include "source/process_source.h"

#include <errno.h>

#include "host/process.h"
#include "host/process_counts.h"
#include "host/resources.h"

typedef struct {
    const PmonOsCounter *counter;
    pid_t pid;
    PmonProcessFile *file;
} Slot;

typedef struct {
    PmonSource base;
    GArray *slots;
} ProcessSource;

/* Without a value, it holds the errno. */
static PmonPolledSlot read_slot(const Slot *slot)
{
    guint64 value = 0;
    int error = pmon_process_file_read(slot->file, slot->counter->key, &value);
    return error ? (PmonPolledSlot){.value = error} : (PmonPolledSlot){.value = value, .epoch = 1};
}

static void process_read(PmonSource *base, PmonReading *reading)
{
    *reading = (PmonReading){0};
    for (guint i = 0; i < base->n_slots; i++)
        *pmon_polled_slot(reading, i) =
            read_slot(&g_array_index(((ProcessSource *)base)->slots, Slot, i));
}

static PmonVerdict explain(const Slot *slot, int error)
{
    PmonVerdict shortage = pmon_resources_explain(error);
    if (shortage.reason)
        return shortage;
    if (error == ESRCH || (error == ENOENT && slot->pid && pmon_process_has_ended(slot->pid)))
        return pmon_verdict(PMON_REASON_PROCESS_ENDED, PMON_DECIMAL(slot->pid));
    g_autofree char *path = g_strdup_printf("%d/%s", slot->pid, slot->counter->file);
    return error == ENOENT    ? pmon_verdict(PMON_REASON_NO_SUCH_FILE, path)
           : error == ENODATA ? pmon_verdict(PMON_REASON_NOT_IN_FILE, path)
                              : pmon_verdict(PMON_REASON_CANNOT_READ, path, g_strerror(error));
}

static int process_add(PmonSource *base, const PmonEvent *event, PmonAttachPoint at,
                       PmonVerdict *refusal)
{
    Slot slot = {event->os, at.pid, pmon_process_file_open(at.pid, event->os->file)};
    PmonPolledSlot first = slot.file ? read_slot(&slot) : (PmonPolledSlot){.value = errno};
    if (!first.epoch) {
        *refusal = explain(&slot, (int)first.value);
        g_clear_pointer(&slot.file, pmon_process_file_free);
        return -1;
    }
    g_array_append_val(((ProcessSource *)base)->slots, slot);
    return (int)base->n_slots++;
}

static PmonCell process_between(const PmonSource *base, guint index, const PmonPolledSlot *before,
                                const PmonPolledSlot *after, double seconds)
{
    const Slot *slot = &g_array_index(((const ProcessSource *)base)->slots, Slot, index);
    if (!after->epoch)
        return pmon_cell_absent(explain(slot, (int)after->value));
    return slot->counter->flags & PMON_OS_LEVEL
               ? pmon_polled_level(after)
               : pmon_polled_rate(before, after, seconds, PMON_REASON_COUNTER_RESET);
}

static void process_free(PmonSource *base)
{
    GArray *slots = ((ProcessSource *)base)->slots;
    for (guint i = 0; i < slots->len; i++)
        pmon_process_file_free(g_array_index(slots, Slot, i).file);
    g_array_unref(slots);
    g_free(base);
}

PmonSource *pmon_process_source_new(const PmonMachine *machine)
{
    static const PmonSourceOps ops = {
        .read = process_read, .free = process_free, .add = process_add, .between = process_between};
    ProcessSource source = {.base = {&ops, .min_period_ns = PMON_FILE_PERIOD_NS},
                            .slots = g_array_new(FALSE, FALSE, sizeof(Slot))};
    return g_memdup2(&source, sizeof source);
}
