#include "cli/compare_limits.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/printable.h"
#include "model/quantity.h"
#include "model/text.h"

static void limit_clear(gpointer data)
{
    PmonLimit *limit = data;
    g_free(limit->text);
    g_free(limit->name);
    g_free(limit->finding);
}

static gboolean add_limit(GArray *limits, const char *text, GError **error)
{
    const char *sign = text + strlen(text);
    while (sign > text && *sign != '<' && *sign != '>')
        sign--;
    g_autofree char *number = g_strstrip(g_strdup(sign + (*sign != '\0')));
    PmonLimit limit = {.is_upper = *sign == '>'};
    const char *digits = number + (*number == '+' || *number == '-');
    if (sign == text || !g_str_has_suffix(number, "%") ||
        !(g_ascii_isdigit(*digits) || *digits == '.') ||
        !pmon_parse_value(digits, "%", &limit.percent, NULL))
        return pmon_fail_usage(error,
                               _("--fail-if takes a column and a change in per cent, as in "
                                 "'instructions>+2%%' or 'ipc<-2%%', and not “%s”."),
                               text);
    if (!limit.is_upper && digits == number && limit.percent)
        return pmon_fail_usage(error, _("Give “%s” a sign: <-2%% limits a fall."), text);
    limit.percent *= *number == '-' ? -1 : 1;
    limit.text = pmon_printable(text);
    limit.name = g_strstrip(g_strndup(text, sign - text));
    g_array_append_val(limits, limit);
    return TRUE;
}

GArray *pmon_limits_parse(char *const *texts, GError **error)
{
    g_autoptr(GArray) limits = g_array_new(FALSE, FALSE, sizeof(PmonLimit));
    g_array_set_clear_func(limits, limit_clear);
    for (; texts && *texts; texts++) {
        if (!add_limit(limits, *texts, error))
            return NULL;
    }
    return g_steal_pointer(&limits);
}

/* How well @name fits: by the figure's own name, by its spec or without ":u", or not at all. */
static int fit_of(const PmonFigure *figure, const char *name, const char *ending)
{
    g_autofree char *own = g_strconcat(figure->name, ending, NULL);
    g_autofree char *spec = g_strconcat(figure->spec, ending, NULL);
    int length = (int)strlen(figure->name) - (g_str_has_suffix(figure->name, ":u") ? 2 : 0);
    g_autofree char *bare = g_strdup_printf("%.*s%s", length, figure->name, ending);
    return pmon_text_equal(own, name) ? 2
                                      : pmon_text_equal(spec, name) || pmon_text_equal(bare, name);
}

static void leave_undecided(PmonLimit *limit, const char *why)
{
    g_free(limit->finding);
    limit->result = PMON_LIMIT_UNDECIDED;
    limit->finding = g_strdup_printf(_("undecided: %s"), why);
}

static void check_pair(PmonLimit *limit, const PmonPair *pair)
{
    PmonLimitResult result =
        pmon_change_check(pair->runs_before, pair->runs_after, limit->percent, limit->is_upper);
    if (limit->finding && result <= limit->result)
        return;
    if (result == PMON_LIMIT_UNDECIDED) {
        g_autofree char *state = pmon_pair_describe(pair);
        leave_undecided(limit, pair->change.kind <= PMON_CHANGE_UNTESTED
                                   ? state
                                   : _("the limit lies within the noise; more runs may tell"));
        return;
    }
    g_free(limit->finding);
    limit->result = result;
    limit->finding = g_strdup(result == PMON_LIMIT_KEPT ? _("kept") : _("exceeded"));
}

/* A name may stand for several figures, such as one for each CPU, and then holds for all. */
static gboolean check_figures(PmonLimit *limit, const GArray *pairs, gboolean are_totals,
                              const char *ending)
{
    for (int fit = 2; fit > 0 && !limit->finding; fit--) {
        for (guint i = 0; i < pairs->len; i++) {
            const PmonPair *pair = &g_array_index(pairs, PmonPair, i);
            const PmonFigure *figure = pmon_pair_figure(pair);
            if ((figure->kind == PMON_FIGURE_TOTAL) == are_totals &&
                fit_of(figure, limit->name, ending) == fit)
                check_pair(limit, pair);
        }
    }
    return limit->finding != NULL;
}

static void check_limit(PmonLimit *limit, const PmonComparison *comparison)
{
    const GArray *pairs = comparison->pairs;
    PmonLimit of_total = *limit;
    if (check_figures(limit, pairs, FALSE, "")) {
        /* A slower program does more in all, and less in each second. */
        if (check_figures(&of_total, pairs, TRUE, "") && of_total.result != limit->result &&
            limit->result != PMON_LIMIT_UNDECIDED)
            leave_undecided(limit, _("the rate and the total disagree; add “total” or “rate” to "
                                     "the column's name"));
        g_free(of_total.finding);
    } else if (!check_figures(limit, pairs, TRUE, " total") &&
               !check_figures(limit, pairs, FALSE, " rate")) {
        leave_undecided(limit, _("neither side has this column"));
    }
    if (limit->result == PMON_LIMIT_KEPT && comparison->has_broken_run)
        leave_undecided(limit, _("the command failed"));
}

PmonLimitResult pmon_limits_check(GArray *limits, const PmonComparison *comparison)
{
    PmonLimitResult gravest = PMON_LIMIT_KEPT;
    for (guint i = 0; i < limits->len; i++) {
        PmonLimit *limit = &g_array_index(limits, PmonLimit, i);
        check_limit(limit, comparison);
        gravest = MAX(gravest, limit->result);
    }
    return gravest;
}
