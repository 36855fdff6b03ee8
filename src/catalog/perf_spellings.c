#include "catalog/perf_spellings.h"

#include <glib/gi18n-lib.h>

#include "model/text.h"

#define LETTERS "ukhIGHpPSDWebR"

const char *pmon_perf_modifiers_find(const char *spec)
{
    const char *letters = spec + strlen(spec);
    while (letters > spec && strchr(LETTERS, letters[-1]))
        letters--;
    gboolean is_set_off = letters > spec + 1 && strchr(":/", letters[-1]);
    return is_set_off && letters[strspn(letters, "uk")] ? letters : NULL;
}

static const char *object_to_letter(char letter, const char *letters)
{
    switch (letter) {
    case 'h':
        return strchr(letters, 'u') && strchr(letters, 'k')
                   ? NULL
                   : N_("The hypervisor's mode is not counted apart. Use :u, :k or neither.");
    case 'I':
        return N_("Idle time cannot be left out. Leave out the I, or watch a program.");
    case 'G':
    case 'H':
        return N_("Guests are not counted apart. Watch the virtual machine's process with -p, or "
                  "its cgroup with -G.");
    case 'e':
        return N_("Counters are never held exclusively, but without --share they count all the "
                  "time. Leave out the e.");
    case 'b':
        return N_("BPF is not used. Leave out the b.");
    case 'R':
        return N_("A retire latency cannot be counted. The vendors' metrics take it from Intel's "
                  "retire_latency.json: see --event-list.");
    default: /* S, D and W ask for what happens anyway. */
        return NULL;
    }
}

void pmon_perf_modifiers_apply(const char *letters, PmonMeasure *measure)
{
    guint precise = 0;
    for (const char *letter = letters; *letter; letter++) {
        const char *objection = object_to_letter(*letter, letters);
        if (objection)
            pmon_measure_refuse(measure, pmon_verdict_invalid("%s", _(objection)));
        precise += *letter == 'P' ? PMON_MOST_PRECISE : *letter == 'p';
    }
    char modes[3] = "";
    g_strlcat(modes, strchr(letters, 'u') ? "u" : "", sizeof modes);
    g_strlcat(modes, strchr(letters, 'k') ? "k" : "", sizeof modes);
    if (*modes)
        pmon_measure_set_modes(measure, modes);
    if (precise)
        measure->precise = MIN(precise, PMON_MOST_PRECISE);
}

static const char *object_to_term(const char *name)
{
    static const char *const stacks = N_("for call stacks, use “pmon profile -g”.");
    static const char *const needless = N_("only “perf record” needs this term. Leave it out.");
    const char *const objections[][2] = {
        {"freq", N_("give the rate of samples with “pmon profile -F”.")},
        {"percore", N_("for the sum of a core's threads, use --core or “pmon stat --per-core”.")},
        {"cpu", N_("choose CPUs with -C.")},
        {"no-inherit", N_("to leave out children, watch threads with -t.")},
        {"call-graph", stacks},
        {"stack-size", stacks},
        {"max-stack", stacks},
        {"inherit", needless},
        {"time", needless},
        {"nr", needless},
        {"overwrite", needless},
        {"no-overwrite", needless},
        {"branch_type", needless},
        {"aux-output", needless},
        {"aux-sample-size", needless},
    };
    for (guint i = 0; i < G_N_ELEMENTS(objections); i++) {
        if (pmon_text_equal(name, objections[i][0]))
            return _(objections[i][1]);
    }
    return NULL;
}

gboolean pmon_perf_term_apply(const char *name, const char *value, PmonMeasure *measure,
                              const char **objection)
{
    *objection = object_to_term(name);
    if (value && *value && pmon_text_equal(name, "name")) {
        gsize length = strlen(value);
        gboolean is_quoted = length > 2 && *value == '\'' && value[length - 1] == '\'';
        g_free(measure->column.name);
        measure->column.name = g_strndup(value + is_quoted, length - 2 * (gsize)is_quoted);
        pmon_measure_describe(measure, measure->column.name, NULL, NULL);
        return TRUE;
    }
    if (!pmon_text_equal(name, "period"))
        return *objection || pmon_text_equal(name, "metric-id");
    if (!value || !pmon_text_number(value, &measure->period) || measure->period > G_MAXINT64)
        *objection = _("period takes a number of events.");
    return TRUE;
}
