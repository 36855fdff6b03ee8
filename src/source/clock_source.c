#include "source/clock_source.h"

static void clock_read(PmonSource *source, PmonReading *reading)
{
    *reading = (PmonReading){0};
    for (guint i = 0; i < source->n_slots; i++)
        *pmon_polled_slot(reading, i) = (PmonPolledSlot){.epoch = 1};
}

static int clock_add(PmonSource *source, const PmonEvent *event, PmonAttachPoint at,
                     PmonVerdict *refusal)
{
    return (int)source->n_slots++;
}

static PmonCell clock_between(const PmonSource *source, guint slot, const PmonPolledSlot *before,
                              const PmonPolledSlot *after, double seconds)
{
    return (PmonCell){.value = 1, .counted = 1};
}

static void clock_free(PmonSource *source)
{
    g_free(source);
}

PmonSource *pmon_clock_source_new(const PmonMachine *machine)
{
    static const PmonSourceOps ops = {
        .read = clock_read, .free = clock_free, .add = clock_add, .between = clock_between};
    return g_memdup2(&(PmonSource){.ops = &ops}, sizeof(PmonSource));
}
