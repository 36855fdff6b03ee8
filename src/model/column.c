#include "model/column.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"

void pmon_column_copy(PmonColumn *to, const PmonColumn *from)
{
    *to = *from;
    to->spec = g_strdup(from->spec);
    to->name = pmon_printable(from->name);
    to->title = pmon_printable(from->title);
    to->unit = pmon_printable(from->unit);
    to->explanation = pmon_printable(from->explanation);
    to->formula = pmon_printable(from->formula);
    to->codes = pmon_printable_lines(from->codes);
    to->core_types = pmon_printable_intern(from->core_types);
}

void pmon_column_init_bare(PmonColumn *column, const char *spec)
{
    *column = (PmonColumn){.spec = g_strdup(spec),
                           .name = pmon_printable(spec),
                           .title = pmon_printable(spec),
                           .unit = g_strdup(""),
                           .explanation = g_strdup("")};
}

void pmon_column_clear(PmonColumn *column)
{
    g_free(column->spec);
    g_free(column->name);
    g_free(column->title);
    g_free(column->unit);
    g_free(column->explanation);
    g_free(column->formula);
    g_free(column->codes);
    *column = (PmonColumn){0};
}

gboolean pmon_column_continues(const PmonColumn *column, const PmonColumn *earlier)
{
    return g_str_equal(column->spec, earlier->spec) && column->user_only == earlier->user_only &&
           column->core_types == earlier->core_types;
}

gboolean pmon_column_has_scale_of(const PmonColumn *column, const PmonColumn *earlier)
{
    return pmon_column_continues(column, earlier) && g_str_equal(column->unit, earlier->unit) &&
           column->axis == earlier->axis;
}

char *pmon_column_name_with_mode(const PmonColumn *column)
{
    return g_strconcat(column->name, column->user_only ? ":u" : "", NULL);
}

char *pmon_column_heading(const PmonColumn *column)
{
    g_autofree char *name = pmon_column_name_with_mode(column);
    return *column->unit ? g_strdup_printf("%s [%s]", name, column->unit) : g_steal_pointer(&name);
}

const char *pmon_column_scope_note(const PmonColumn *column)
{
    if (column->not_own)
        return column->of_cgroup ? _("whole machine, not this cgroup")
                                 : _("whole machine, not this program");
    if (column->may_lack_threads)
        return _("may lack threads, which started too fast while attaching");
    switch (column->scope) {
    case PMON_SCOPE_CORE:
        return _("core-wide");
    case PMON_SCOPE_PACKAGE:
        return _("package-wide");
    case PMON_SCOPE_SYSTEM:
        return _("system-wide");
    default:
        return NULL;
    }
}

gboolean pmon_column_is_estimate(const PmonColumn *column, double counted)
{
    return counted < 1 && (column->takes_turns || !column->core_types);
}

char *pmon_column_counted_note(const PmonColumn *column, double counted)
{
    if (!(counted < 1))
        return NULL;
    if (!column->core_types)
        return g_strdup_printf(_("estimate: counted %.0f%% of the time"), 100 * counted);
    return g_strdup_printf(
        column->takes_turns ? _("estimate for %s cores only: counted %.0f%% of the program's time")
                            : _("on %s cores only: %.0f%% of the program's time"),
        column->core_types, 100 * counted);
}

char *pmon_column_total_unit(const PmonColumn *column)
{
    if (g_str_equal(column->unit, "1/s") || !g_str_has_suffix(column->unit, "/s"))
        return g_strdup("");
    return g_strndup(column->unit, strlen(column->unit) - 2);
}

const char *pmon_averaging_name(PmonAveraging averaging)
{
    static const char *const names[] = {[PMON_AVERAGE_OVER_TIME] = "over-time",
                                        [PMON_AVERAGE_BY_WEIGHT] = "ratio-of-totals",
                                        [PMON_AVERAGE_OF_ROWS] = "mean-of-rows"};
    return names[averaging];
}

const char *pmon_scope_name(PmonScope scope)
{
    static const char *const names[] = {N_("thread"), N_("core"), N_("package"), N_("system")};
    return names[scope];
}
