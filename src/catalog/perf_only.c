/* Events that perf has and that count nothing here. */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "model/text.h"

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const char *advice =
        pmon_text_starts(spec, "mem:")
            ? _("Hardware breakpoints are not counted. Publish a counter from the program, or use "
                "a debugger's watchpoint.")
        : *spec == '%' || pmon_text_starts(spec, "sdt_")
            ? _("Add this probe with “perf probe” first; it is then a tracepoint like any other.")
        : pmon_text_equal(spec, "dummy") || pmon_text_equal(spec, "bpf-output")
            ? _("This event of perf's counts nothing. For the time alone, use duration_time.")
        : pmon_text_starts(spec, "Topdown") && pmon_text_starts(spec + strlen("Topdown"), "L")
            ? _("For perf's top-down groups, use “pmon topdown --level N”.")
            : NULL;
    return advice && pmon_measure_refuse(measure, pmon_verdict_invalid("%s", advice));
}

const PmonSpecKind pmon_kind_perf_only = {resolve};
