#include "source/polled.h"

#include "source/clock_source.h"
#include "source/os_source.h"
#include "source/process_source.h"
#include "source/published_source.h"

static PmonSource *(*const constructors[])(const PmonMachine *machine) = {
    [PMON_SOURCE_OS] = pmon_os_source_new,
    [PMON_SOURCE_PUBLISHED] = pmon_published_source_new,
    [PMON_SOURCE_PROCESS] = pmon_process_source_new,
    [PMON_SOURCE_CLOCK] = pmon_clock_source_new,
};

PmonSource *pmon_polled_source_new(PmonSourceKind kind, const PmonMachine *machine)
{
    return constructors[kind](machine);
}
