#include "catalog/measure.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"

static void event_free(gpointer data)
{
    PmonEvent *event = data;
    g_free(event->name);
    g_free(event->instance);
    g_free(event->program);
    g_array_unref(event->codes);
    g_free(event);
}

PmonMeasure *pmon_measure_new(const char *spec)
{
    PmonMeasure *measure = g_new0(PmonMeasure, 1);
    measure->column.spec = g_strdup(spec);
    measure->column.name = g_strdup(spec);
    pmon_measure_describe(measure, spec, "", "");
    measure->events = g_ptr_array_new_with_free_func(event_free);
    measure->steps = g_array_new(FALSE, FALSE, sizeof(PmonStep));
    return measure;
}

void pmon_measure_free(PmonMeasure *measure)
{
    pmon_column_clear(&measure->column);
    g_ptr_array_unref(measure->events);
    g_array_unref(measure->steps);
    g_free(measure->sample_spec);
    g_free(measure);
}

static void set_text(char **field, const char *text)
{
    if (!text)
        return;
    char *copy = pmon_printable(text);
    g_free(*field);
    *field = copy;
}

void pmon_measure_describe(PmonMeasure *measure, const char *title, const char *unit,
                           const char *explanation)
{
    set_text(&measure->column.title, title);
    set_text(&measure->column.unit, unit);
    set_text(&measure->column.explanation, explanation);
}

void pmon_measure_respell(PmonMeasure *measure, const char *spec)
{
    PmonColumn *column = &measure->column;
    set_text(&column->title, g_str_equal(column->title, column->spec) ? spec : NULL);
    set_text(&column->name, g_str_equal(column->name, column->spec) ? spec : NULL);
    g_free(column->spec);
    column->spec = g_strdup(spec);
}

void pmon_measure_add_step(PmonMeasure *measure, PmonStep step)
{
    g_array_append_val(measure->steps, step);
}

PmonEvent *pmon_measure_add_event(PmonMeasure *measure, PmonSourceKind source)
{
    PmonEvent *event = g_new(PmonEvent, 1);
    *event = (PmonEvent){
        .source = source,
        .name = g_strdup(measure->column.spec),
        .scale = 1,
        .codes = g_array_new(FALSE, FALSE, sizeof(PmonCode)),
    };
    pmon_measure_add_step(measure, (PmonStep){PMON_STEP_EVENT, measure->events->len});
    g_ptr_array_add(measure->events, event);
    pmon_measure_describe(measure, NULL, "1/s", NULL);
    measure->column.is_count = TRUE;
    return event;
}

static gboolean same_code(const PmonCode *left, const PmonCode *right)
{
    return left->pmu == right->pmu && left->type == right->type &&
           !memcmp(left->config, right->config, sizeof left->config) &&
           left->exclude_user == right->exclude_user &&
           left->exclude_kernel == right->exclude_kernel;
}

static gboolean same_event(gconstpointer one, gconstpointer other)
{
    const PmonEvent *left = one, *right = other;
    return g_str_equal(left->name, right->name) && left->source == right->source &&
           left->scope == right->scope && left->is_mean == right->is_mean &&
           left->codes->len == right->codes->len &&
           (!left->codes->len || same_code(pmon_event_code(left, 0), pmon_event_code(right, 0)));
}

void pmon_measure_splice(PmonMeasure *measure, PmonMeasure *part)
{
    g_autofree guint *places = g_new(guint, part->events->len);
    for (guint i = 0; part->events->len; i++) {
        PmonEvent *event = g_ptr_array_steal_index(part->events, 0);
        if (g_ptr_array_find_with_equal_func(measure->events, event, same_event, &places[i])) {
            event_free(event);
            continue;
        }
        places[i] = measure->events->len;
        g_ptr_array_add(measure->events, event);
    }
    for (guint i = 0; i < part->steps->len; i++) {
        PmonStep step = g_array_index(part->steps, PmonStep, i);
        if (step.kind == PMON_STEP_EVENT)
            step.event = places[step.event];
        pmon_measure_add_step(measure, step);
    }
    measure->n_written += MAX(part->n_written, 1);
    measure->blames_file |= part->blames_file;
    if (part->is_foreign)
        pmon_measure_refuse_foreign(measure, part->verdict);
    else if (part->verdict.status != PMON_STATUS_OK)
        pmon_measure_refuse(measure, part->verdict);
}

gboolean pmon_measure_refuse(PmonMeasure *measure, PmonVerdict verdict)
{
    PmonStatus status = measure->verdict.status;
    if (status == PMON_STATUS_OK || measure->is_foreign ||
        (verdict.status == PMON_STATUS_INVALID && status != PMON_STATUS_INVALID))
        measure->verdict = verdict;
    measure->is_foreign = FALSE;
    return TRUE;
}

gboolean pmon_measure_refuse_foreign(PmonMeasure *measure, PmonVerdict verdict)
{
    if (measure->verdict.status == PMON_STATUS_OK) {
        measure->verdict = verdict;
        measure->is_foreign = TRUE;
    }
    return TRUE;
}

gboolean pmon_measure_same_shape(const PmonMeasure *left, const PmonMeasure *right)
{
    if (left->steps->len != right->steps->len ||
        !g_str_equal(left->column.title, right->column.title))
        return FALSE;
    for (guint i = 0; i < left->steps->len; i++) {
        const PmonStep *a = &g_array_index(left->steps, PmonStep, i);
        const PmonStep *b = &g_array_index(right->steps, PmonStep, i);
        if (a->kind != b->kind || a->event != b->event || a->number != b->number)
            return FALSE;
    }
    return TRUE;
}

/* If every event doubled, a term would grow by 2 to the power of its degree. */
typedef struct {
    int degree;
    gboolean has_events;
} Term;

static PmonPooling exact_pooling(const PmonMeasure *measure)
{
    Term terms[PMON_MAX_STACK + 1] = {0};
    guint depth = 0, n_divisions = 0, division = 0;
    for (guint i = 0; i < measure->steps->len; i++) {
        PmonStepKind kind = g_array_index(measure->steps, PmonStep, i).kind;
        if (kind == PMON_STEP_NUMBER || kind == PMON_STEP_EVENT)
            terms[depth++] = (Term){kind == PMON_STEP_EVENT, kind == PMON_STEP_EVENT};
        /* A node's bound only mends rounding, as that of any percentage does. */
        if (measure->is_share_of_divisor && kind == PMON_STEP_MAX && depth >= 2 &&
            !terms[depth - 1].has_events) {
            depth--;
            continue;
        }
        if (kind > PMON_STEP_DIVIDE)
            return (PmonPooling){PMON_POOL_NEVER};
        if (kind < PMON_STEP_ADD || depth < 2)
            continue;
        Term right = terms[--depth], *left = &terms[depth - 1];
        /* The totals of a product are not the product of the totals. */
        if (kind == PMON_STEP_MULTIPLY && left->has_events && right.has_events)
            return (PmonPooling){PMON_POOL_NEVER};
        if (kind == PMON_STEP_MULTIPLY)
            left->degree += right.degree;
        else if (kind == PMON_STEP_DIVIDE)
            left->degree -= right.degree;
        else if (left->degree != right.degree)
            return (PmonPooling){PMON_POOL_NEVER};
        left->has_events |= right.has_events;
        if (kind == PMON_STEP_DIVIDE && right.has_events) {
            n_divisions++;
            division = i;
        }
    }
    if (n_divisions == 1 && terms[0].degree == 0)
        return (PmonPooling){PMON_POOL_BY_DIVISOR, division};
    return (PmonPooling){!n_divisions && terms[0].degree == 1 ? PMON_POOL_BY_ADDING
                                                              : PMON_POOL_NEVER};
}

PmonPooling pmon_measure_pooling(const PmonMeasure *measure)
{
    PmonPooling pooling = exact_pooling(measure);
    if (pooling.kind != PMON_POOL_NEVER || !measure->is_share_of_divisor)
        return pooling;
    guint last = measure->steps->len - 1;
    while (last && g_array_index(measure->steps, PmonStep, last).kind != PMON_STEP_DIVIDE)
        last--;
    return (PmonPooling){.kind = PMON_POOL_BY_DIVISOR, .division = last, .is_inexact = TRUE};
}

static void append_event(GString *text, const PmonEvent *event)
{
    g_string_append_printf(text, "%s", event->name);
    if (event->os)
        g_string_append_printf(text, ": %s", event->os->file);
    if (!event->codes->len)
        return;
    const PmonCode *code = pmon_event_code(event, 0);
    g_string_append_printf(text, ": %s", code->pmu);
    if (event->codes->len > 1)
        g_string_append_printf(text, " … %s", pmon_event_code(event, event->codes->len - 1)->pmu);
    g_string_append_printf(text, ", config=0x%" G_GINT64_MODIFIER "x", code->config[0]);
    for (guint i = 1; i < G_N_ELEMENTS(code->config); i++) {
        if (code->config[i])
            g_string_append_printf(text, ", config%u=0x%" G_GINT64_MODIFIER "x", i,
                                   code->config[i]);
    }
    if (code->exclude_user || code->exclude_kernel)
        g_string_append(text, code->exclude_user ? ", exclude_user" : ", exclude_kernel");
}

char *pmon_measure_format_codes(const PmonMeasure *measure)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        if (!g_hash_table_add(seen, event->name))
            continue;
        g_string_append(text, text->len ? "\n" : "");
        append_event(text, event);
    }
    return g_string_free(text, FALSE);
}

void pmon_measure_blame(PmonMeasure *measure, guint offset, const char *cause)
{
    pmon_measure_refuse(measure,
                        pmon_verdict_invalid(_("At character %ld: %s"), (long)offset + 1, cause));
}

gboolean pmon_is_mode_letters(const char *text)
{
    return *text && strlen(text) <= 2 && !text[strspn(text, "ukUK")];
}

void pmon_measure_set_modes(PmonMeasure *measure, const char *letters)
{
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        if (!event->codes->len || pmon_event_code(event, 0)->pmu_class == PMON_PMU_OTHER) {
            pmon_measure_refuse(
                measure,
                pmon_verdict_invalid(_("%s cannot tell user mode from kernel mode."), event->name));
            return;
        }
        if (pmon_event_code(event, 0)->kernel_only && !strpbrk(letters, "kK"))
            pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_KERNEL_MODE_ONLY, event->name));
        pmon_event_code(event, 0)->exclude_user = !strpbrk(letters, "uU");
        pmon_event_code(event, 0)->exclude_kernel = !strpbrk(letters, "kK");
    }
}

gboolean pmon_measure_is_cgroups_own(const PmonMeasure *measure)
{
    for (guint i = 0; i < measure->events->len; i++) {
        if (!pmon_event_is_cgroups_own(measure->events->pdata[i]))
            return FALSE;
    }
    return measure->events->len > 0;
}
