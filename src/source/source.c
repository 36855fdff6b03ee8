#include "source/source.h"

#include "source/perf_timer.h"

static PmonSource *(*const constructors[])(const PmonMachine *machine) = {
    [PMON_SOURCE_OS] = pmon_os_source_new,
    [PMON_SOURCE_PUBLISHED] = pmon_published_source_new,
};

PmonSource *pmon_polled_source_new(PmonSourceKind kind, const PmonMachine *machine)
{
    return constructors[kind](machine);
}

gsize pmon_source_reading_size(const PmonSource *source)
{
    if (pmon_source_is_polled(source))
        return sizeof(PmonReading) + source->n_slots * sizeof(PmonPolledSlot);
    return sizeof(PmonReading) + (source->n_slots + PMON_TIMER_MEMBERS) * sizeof(guint64);
}
