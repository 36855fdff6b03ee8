#include "monitor/plan.h"

#include <glib/gi18n-lib.h>

/* What one binding is being built from. */
typedef struct {
    PmonPlan *plan;
    PmonBinding *binding;
    guint column;
    const PmonCpus *cpus;
} Builder;

static gboolean follows_program(const PmonPlan *plan)
{
    return plan->target.kind != PMON_TARGET_CPUS;
}

static const PmonMeasure *measure_for(const PmonPlan *plan, guint column, guint type)
{
    return plan->measures->pdata[column * plan->machine->types->len + type];
}

static const PmonCore *core_at(const Builder *builder, guint index)
{
    return pmon_machine_core_of(builder->plan->machine, pmon_cpus_at(builder->cpus, index));
}

static const PmonEvent *event_for(const Builder *builder, guint type, guint event)
{
    return measure_for(builder->plan, builder->column, type)->events->pdata[event];
}

static char *group_key(const Builder *builder, const PmonEvent *event, const PmonCode *code,
                       int cpu)
{
    const PmonPlan *plan = builder->plan;
    if (!code)
        return g_strdup_printf("polled %d", event->source);
    /* A program's software events keep counting while its hardware ones have no counter. */
    gboolean one_group =
        cpu >= 0 || (plan->target.kind == PMON_TARGET_THREAD && plan->machine->types->len == 1);
    const char *pmu = code->pmu_class != PMON_PMU_OTHER && one_group ? "core" : code->pmu;
    int owner = plan->share && code->pmu_class != PMON_PMU_SOFTWARE ? (int)builder->column : -1;
    /* The kernel wants the same modes throughout a top-down group. */
    int slots = code->needs_slots ? 1 + code->exclude_user + 2 * code->exclude_kernel : 0;
    return g_strdup_printf("%s %d %d %d", pmu, cpu, owner, slots);
}

static void add_input(const Builder *builder, guint index, const PmonEvent *event,
                      const PmonCode *code, int cpu)
{
    g_autofree char *group = group_key(builder, event, code, cpu);
    g_autofree char *key =
        code ? g_strdup_printf("%s %u %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT
                               " %" G_GUINT64_FORMAT " %d%d %d",
                               group, code->type, code->config[0], code->config[1], code->config[2],
                               code->exclude_user, code->exclude_kernel, event->is_level)
             : g_strdup_printf("%s %d %s", group, cpu, event->name);
    PmonCounter *counter = g_hash_table_lookup(builder->plan->counters, key);
    if (!counter) {
        counter = g_new(PmonCounter, 1);
        *counter = (PmonCounter){event, code ? *code : (PmonCode){0}, cpu, g_steal_pointer(&group)};
        g_hash_table_insert(builder->plan->counters, g_steal_pointer(&key), counter);
    }
    PmonInput input = {counter, index, event->scale};
    g_array_append_val(builder->binding->inputs, input);
}

/* Whether two cores lie in one core, package or system. */
static gboolean same_domain(PmonScope scope, const PmonCore *left, const PmonCore *right)
{
    return scope == PMON_SCOPE_SYSTEM ||
           (scope == PMON_SCOPE_PACKAGE ? left->package == right->package : left == right);
}

static gboolean domain_among(const PmonMachine *machine, PmonScope scope, int cpu,
                             const PmonCpus *cpus, guint count)
{
    const PmonCore *core = pmon_machine_core_of(machine, cpu);
    for (guint i = 0; core && i < count; i++) {
        if (same_domain(scope, core, pmon_machine_core_of(machine, pmon_cpus_at(cpus, i))))
            return TRUE;
    }
    return FALSE;
}

static void add_uncore(const Builder *builder, guint index, const PmonEvent *event)
{
    for (guint box = 0; box < event->codes->len; box++) {
        const PmonCode *code = pmon_event_code(event, box);
        for (guint i = 0; i < code->domains->len; i++) {
            int cpu = pmon_cpus_at(code->domains, i);
            if (domain_among(builder->plan->machine, event->scope, cpu, builder->cpus,
                             builder->cpus->len))
                add_input(builder, index, event, code, cpu);
        }
    }
}

static void add_per_cpu(const Builder *builder, guint index, PmonScope scope)
{
    for (guint i = 0; i < builder->cpus->len; i++) {
        int cpu = pmon_cpus_at(builder->cpus, i);
        if (scope != PMON_SCOPE_THREAD &&
            domain_among(builder->plan->machine, scope, cpu, builder->cpus, i))
            continue;
        const PmonEvent *event = event_for(builder, core_at(builder, i)->type->index, index);
        if (!event->codes->len)
            add_input(builder, index, event, NULL, cpu);
        for (guint box = 0; box < event->codes->len; box++)
            add_input(builder, index, event, pmon_event_code(event, box), cpu);
    }
}

static gboolean is_programs_own(const PmonEvent *event)
{
    return event->codes->len && pmon_event_code(event, 0)->pmu_class != PMON_PMU_OTHER &&
           event->scope == PMON_SCOPE_THREAD;
}

static void add_event(const Builder *builder, guint index)
{
    const PmonPlan *plan = builder->plan;
    const PmonEvent *event = builder->binding->measure->events->pdata[index];
    const PmonCode *code = event->codes->len ? pmon_event_code(event, 0) : NULL;
    guint first = builder->binding->inputs->len, units = 1;
    if (code && follows_program(plan) && is_programs_own(event)) {
        /* Each type's counter runs while the program is on a core of that type. */
        guint n_types = code->pmu_class == PMON_PMU_CORE ? plan->machine->types->len : 1;
        for (guint type = 0; type < n_types; type++)
            add_input(builder, index, event_for(builder, type, index),
                      pmon_event_code(event_for(builder, type, index), 0), -1);
    } else if (code && code->domains) {
        add_uncore(builder, index, event);
    } else if (!code && event->scope == PMON_SCOPE_SYSTEM) {
        add_input(builder, index, event, NULL, -1);
    } else {
        add_per_cpu(builder, index, event->scope);
        units = builder->binding->inputs->len - first;
    }
    if (builder->binding->inputs->len == first)
        builder->binding->verdict =
            pmon_verdict(PMON_STATUS_UNSUPPORTED,
                         _("%s has no counter in this part of the machine."), event->name);
    for (guint i = first; event->is_mean && i < builder->binding->inputs->len; i++)
        pmon_binding_input(builder->binding, i)->weight /= units;
}

static PmonVerdict check_measures(const Builder *builder)
{
    const PmonMeasure *first = builder->binding->measure;
    for (guint i = 0; i < builder->cpus->len; i++) {
        const PmonMeasure *measure =
            measure_for(builder->plan, builder->column, core_at(builder, i)->type->index);
        if (measure->verdict.status != PMON_STATUS_OK)
            return measure->verdict;
        if (measure != first && !pmon_measure_same_shape(first, measure))
            return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                                _("The core types measure this in different ways. Watch cores of "
                                  "one type, or each CPU apart."));
    }
    for (guint i = 0; builder->plan->machine->is_foreign && i < first->events->len; i++) {
        const PmonEvent *event = first->events->pdata[i];
        guint32 type = event->codes->len ? pmon_event_code(event, 0)->type : PERF_TYPE_SOFTWARE;
        /* On a hybrid processor, even a generic event names its PMU. */
        gboolean is_generic = (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) &&
                              builder->plan->machine->types->len == 1;
        if (type != PERF_TYPE_SOFTWARE && !is_generic)
            return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                                _("The described machine is not this one, where the same code "
                                  "would count another event."));
    }
    return PMON_VERDICT_OK;
}

/* With a row for each CPU, what a whole core or package counts stands in its first row only. */
static gboolean stands_in_earlier_row(const Builder *builder)
{
    const PmonMeasure *measure = builder->binding->measure;
    PmonScope narrowest = measure->column.scope;
    for (guint i = 0; i < measure->events->len; i++)
        narrowest = MIN(narrowest, ((PmonEvent *)measure->events->pdata[i])->scope);
    const PmonCpus *all = builder->plan->target.cpus;
    int cpu = pmon_cpus_at(builder->cpus, 0);
    guint earlier = 0;
    while (narrowest != PMON_SCOPE_THREAD && pmon_cpus_at(all, earlier) != cpu)
        earlier++;
    return domain_among(builder->plan->machine, narrowest, cpu, all, earlier);
}

static void bind_cell(PmonPlan *plan, guint row, guint column, PmonSplit split)
{
    PmonBinding *binding = pmon_plan_binding(plan, row, column);
    Builder builder = {plan, binding, column, plan->row_cpus->pdata[row]};
    binding->inputs = g_array_new(FALSE, FALSE, sizeof(PmonInput));
    binding->measure = measure_for(plan, column, core_at(&builder, 0)->type->index);
    binding->verdict = check_measures(&builder);
    if (binding->verdict.status == PMON_STATUS_OK && split == PMON_SPLIT_PER_CPU &&
        stands_in_earlier_row(&builder))
        binding->verdict.reason = _("It counts once, in the row of its first CPU.");
    for (guint i = 0; !binding->verdict.reason && i < binding->measure->events->len; i++)
        add_event(&builder, i);
    binding->is_settled = binding->verdict.reason != NULL;
}

static void split_rows(PmonPlan *plan, PmonSplit split)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plan->target.cpus->len; i++) {
        int cpu = pmon_cpus_at(plan->target.cpus, i);
        int key = split == PMON_SPLIT_PER_CPU ? cpu
                  : split == PMON_SPLIT_PER_CORE
                      ? (int)pmon_machine_core_of(plan->machine, cpu)->index
                      : 0;
        PmonCpus *row = g_hash_table_lookup(rows, GINT_TO_POINTER(key));
        if (!row) {
            row = pmon_cpus_new();
            g_hash_table_insert(rows, GINT_TO_POINTER(key), row);
            g_ptr_array_add(plan->row_cpus, row);
        }
        pmon_cpus_add(row, cpu);
    }
    plan->n_rows = plan->row_cpus->len;
}

static void resolve_column(PmonPlan *plan, PmonCatalog *catalog, guint column, const char *spec)
{
    for (guint i = 0; i < plan->target.cpus->len; i++) {
        const PmonCoreType *type =
            pmon_machine_core_of(plan->machine, pmon_cpus_at(plan->target.cpus, i))->type;
        gpointer *measure =
            &plan->measures->pdata[column * plan->machine->types->len + type->index];
        if (!*measure)
            *measure = pmon_catalog_resolve(catalog, type, spec);
    }
    const PmonMeasure *measure = pmon_plan_measure(plan, column);
    pmon_column_copy(&plan->columns[column], &measure->column);
    for (guint i = 0; follows_program(plan) && i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        plan->columns[column].not_own |=
            !is_programs_own(event) && event->source != PMON_SOURCE_PUBLISHED;
    }
}

static void measure_free(gpointer measure)
{
    if (measure)
        pmon_measure_free(measure);
}

static void counter_free(gpointer counter)
{
    g_free(((PmonCounter *)counter)->group_key);
    g_free(counter);
}

static void stream_free(gpointer data)
{
    PmonStream *stream = data;
    stream->source->ops->free(stream->source);
    g_ptr_array_unref(stream->counters);
    g_free(stream);
}

PmonPlan *pmon_plan_new(PmonCatalog *catalog, const PmonRequest *request)
{
    PmonPlan *plan = g_new(PmonPlan, 1);
    *plan = (PmonPlan){
        .machine = pmon_catalog_machine(catalog),
        .target = request->target,
        .share = request->share,
        .n_columns = g_strv_length((char **)request->specs),
        .row_cpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .measures = g_ptr_array_new_with_free_func(measure_free),
        .counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, counter_free),
        .streams = g_ptr_array_new_with_free_func(stream_free),
    };
    plan->target.cpus =
        g_array_copy(follows_program(plan) ? plan->machine->online : request->target.cpus);
    PmonSplit split = follows_program(plan) ? PMON_SPLIT_NONE : request->split;
    split_rows(plan, split);
    plan->columns = g_new0(PmonColumn, plan->n_columns);
    plan->bindings = g_new0(PmonBinding, plan->n_rows * plan->n_columns);
    g_ptr_array_set_size(plan->measures, plan->n_columns * plan->machine->types->len);
    for (guint column = 0; column < plan->n_columns; column++) {
        resolve_column(plan, catalog, column, request->specs[column]);
        for (guint row = 0; row < plan->n_rows; row++)
            bind_cell(plan, row, column, split);
    }
    return plan;
}

void pmon_plan_free(PmonPlan *plan)
{
    g_ptr_array_unref(plan->streams);
    g_hash_table_unref(plan->counters);
    for (guint i = 0; i < plan->n_rows * plan->n_columns; i++)
        g_array_unref(plan->bindings[i].inputs);
    for (guint i = 0; i < plan->n_columns; i++)
        pmon_column_clear(&plan->columns[i]);
    g_ptr_array_unref(plan->measures);
    g_ptr_array_unref(plan->row_cpus);
    g_array_unref(plan->target.cpus);
    g_free(plan->bindings);
    g_free(plan->columns);
    g_free(plan);
}

const PmonMeasure *pmon_plan_measure(const PmonPlan *plan, guint column)
{
    const PmonMeasure *best = NULL;
    for (guint type = 0; type < plan->machine->types->len; type++) {
        const PmonMeasure *measure = measure_for(plan, column, type);
        if (measure && (!best || measure->verdict.status < best->verdict.status))
            best = measure;
    }
    return best;
}

gboolean pmon_plan_learn_columns(PmonPlan *plan)
{
    gboolean changed = FALSE;
    for (guint i = 0; i < plan->n_columns; i++) {
        const PmonBinding *binding = pmon_plan_binding(plan, 0, i);
        if (plan->columns[i].formula || !binding->inputs->len)
            continue;
        const PmonCounter *counter = pmon_binding_input(binding, 0)->counter;
        PmonSource *source = counter->stream ? counter->stream->source : NULL;
        if (source && source->ops->describe)
            changed |= source->ops->describe(source, counter->slot, &plan->columns[i]);
    }
    return changed;
}

PmonVerdict pmon_plan_verdict(const PmonPlan *plan, guint column)
{
    PmonVerdict verdict = pmon_plan_binding(plan, 0, column)->verdict;
    for (guint row = 0; row < plan->n_rows; row++) {
        PmonVerdict own = pmon_plan_binding(plan, row, column)->verdict;
        if (!own.reason)
            return own;
        /* A name that one core type lacks is no mistake if another knows it. */
        if (verdict.status == PMON_STATUS_INVALID && own.status != PMON_STATUS_OK)
            verdict = own;
    }
    if (verdict.status == PMON_STATUS_INVALID &&
        pmon_plan_measure(plan, column)->verdict.status != PMON_STATUS_INVALID)
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("Only one of the core types has this event."));
    return verdict;
}
