#include "monitor/binding.h"

/* The turn of counters that take none. */
#define ALWAYS G_MAXUINT

/* What one part is being built from. */
typedef struct {
    PmonPlan *plan;
    PmonPart *part;
    guint entity;
    const PmonCpus *cpus; /* of the whole entity */
} Builder;

gboolean pmon_event_follows_programs(const PmonEvent *event)
{
    return event->codes->len && pmon_event_code(event, 0)->pmu_class != PMON_PMU_OTHER &&
           event->scope == PMON_SCOPE_THREAD;
}

static const PmonCoreType *type_at(const PmonMachine *machine, const PmonCpus *cpus, guint index)
{
    return pmon_machine_core_of(machine, pmon_cpus_at(cpus, index))->type;
}

static char *group_key(const PmonPlan *plan, const PmonEvent *event, const PmonCode *code,
                       PmonAttachPoint at, guint turn)
{
    /* What is read in blocks has a stream of its own, so that the others keep their detail. */
    gboolean needs_blocks =
        plan->interval_ms && plan->interval_ms < PMON_TICKS_IN_BLOCK * event->tick_ms;
    if (!code)
        return g_strdup_printf("polled %d %d", event->source, needs_blocks);
    /* A program's software events keep counting while its hardware ones have no counter. */
    gboolean one_group = pmon_attach_has_cpu(at) ||
                         (at.kind == PMON_ATTACH_THREAD && plan->machine->types->len == 1);
    const char *pmu = code->pmu_class != PMON_PMU_OTHER && one_group ? "core" : code->pmu;
    /* The kernel wants the same modes throughout a top-down group. */
    int slots = code->needs_slots ? 1 + code->exclude_user + 2 * code->exclude_kernel : 0;
    g_autofree char *place = pmon_attach_key(at);
    return g_strdup_printf("%s %s %u %d", pmu, place, turn, slots);
}

static PmonCounter *find_counter(PmonPlan *plan, const PmonEvent *event, const PmonCode *code,
                                 PmonAttachPoint at, guint turn)
{
    g_autofree char *group = group_key(plan, event, code, at, turn);
    g_autofree char *place = pmon_attach_key(at);
    g_autofree char *key =
        code ? g_strdup_printf("%s %u %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT
                               " %" G_GUINT64_FORMAT " %d%d %d",
                               group, code->type, code->config[0], code->config[1], code->config[2],
                               code->exclude_user, code->exclude_kernel, event->is_level)
             : g_strdup_printf("%s %s %s", group, place, event->name);
    PmonCounter *counter = g_hash_table_lookup(plan->counters, key);
    if (!counter) {
        counter = g_new(PmonCounter, 1);
        *counter = (PmonCounter){
            .event = event,
            .code = code ? *code : (PmonCode){0},
            .at = at,
            .group_key = g_steal_pointer(&group),
            .is_pinned = pmon_attach_has_cpu(at) && turn == ALWAYS,
        };
        g_hash_table_insert(plan->counters, g_steal_pointer(&key), counter);
    }
    return counter;
}

void pmon_part_take_turn(PmonPlan *plan, PmonPart *part, guint event, guint turn)
{
    for (guint i = 0; i < part->inputs->len; i++) {
        PmonInput *input = pmon_part_input(part, i);
        const PmonCounter *old = input->counter;
        gboolean has_started = old->stream && g_ptr_array_find(plan->streams, old->stream, NULL);
        if (!pmon_counter_is_scarce(old) || has_started ||
            (event != PMON_ALL_EVENTS && input->event != event))
            continue;
        /* A program's may have been narrowed to user mode, and goes by what was asked for. */
        const PmonCode *code =
            pmon_attach_follows_program(old->at) ? pmon_event_code(old->event, 0) : &old->code;
        input->counter = find_counter(plan, old->event, code, old->at, turn);
    }
}

PmonCounter *pmon_plan_witness(PmonPlan *plan, const PmonCoreType *type)
{
    const PmonEvent *event = ((PmonMeasure *)plan->witnesses->pdata[type->index])->events->pdata[0];
    PmonCounter *own =
        find_counter(plan, event, pmon_event_code(event, 0), pmon_plan_point(plan, 0), ALWAYS);
    /* Among groups that take turns, only a pinned one runs all the time. */
    own->is_pinned = plan->share;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, plan->counters);
    for (PmonCounter *other; g_hash_table_iter_next(&iter, NULL, (gpointer *)&other);) {
        if (other->stream && g_str_equal(other->group_key, own->group_key))
            return other;
    }
    return own;
}

static void add_input(const Builder *builder, guint index, const PmonCode *code, PmonAttachPoint at,
                      gboolean is_common)
{
    const PmonEvent *event = builder->part->measure->events->pdata[index];
    PmonInput input = {find_counter(builder->plan, event, code, at, ALWAYS), index, event->scale,
                       is_common};
    g_array_append_val(builder->part->inputs, input);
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
                add_input(builder, index, code, PMON_AT_UNCORE(cpu), TRUE);
        }
    }
}

/* Returns how many counters the event has in the whole entity. */
static guint add_per_cpu(const Builder *builder, guint index, const PmonEvent *event)
{
    const PmonMachine *machine = builder->plan->machine;
    gboolean is_common =
        !event->codes->len || pmon_event_code(event, 0)->pmu_class != PMON_PMU_CORE;
    gboolean follows_target = pmon_event_follows_programs(event);
    guint count = 0;
    for (guint i = 0; i < builder->cpus->len; i++) {
        int cpu = pmon_cpus_at(builder->cpus, i);
        if (event->scope != PMON_SCOPE_THREAD &&
            domain_among(machine, event->scope, cpu, builder->cpus, i))
            continue;
        count += MAX(event->codes->len, 1);
        if (!is_common && type_at(machine, builder->cpus, i) != builder->part->type)
            continue;
        if (!event->codes->len)
            add_input(builder, index, NULL, PMON_AT_CPU(cpu), is_common);
        PmonAttachPoint at =
            follows_target ? pmon_attach_on_cpu(&builder->plan->target, cpu) : PMON_AT_CPU(cpu);
        for (guint box = 0; box < event->codes->len; box++)
            add_input(builder, index, pmon_event_code(event, box), at, is_common);
    }
    return count;
}

static void add_on_programs(const Builder *builder, guint index, const PmonCode *code)
{
    for (guint i = 0; i < builder->plan->points->len; i++) {
        PmonAttachPoint at = pmon_plan_point(builder->plan, i);
        if (at.entity == builder->entity)
            add_input(builder, index, code, at, code->pmu_class != PMON_PMU_CORE);
    }
}

static void add_on_processes(const Builder *builder, guint index)
{
    const PmonTarget *target = &builder->plan->target;
    if (target->kind == PMON_TARGET_CPUS || target->kind == PMON_TARGET_THREAD ||
        pmon_target_is_threads(target)) {
        builder->part->verdict = pmon_verdict(PMON_REASON_NEEDS_PROCESS);
        return;
    }
    for (guint i = 0; i < (target->tasks ? target->tasks->len : 1); i++) {
        pid_t pid = target->tasks ? g_array_index(target->tasks, PmonTask, i).pid : target->pid;
        add_input(builder, index, NULL, PMON_AT_PROCESS(pid), TRUE);
    }
}

static void add_event(const Builder *builder, guint index)
{
    PmonPart *part = builder->part;
    const PmonEvent *event = part->measure->events->pdata[index];
    const PmonCode *code = event->codes->len ? pmon_event_code(event, 0) : NULL;
    guint first = part->inputs->len, n_counters = 1;
    const char *cgroup = builder->plan->target.cgroup;
    if (pmon_event_is_cgroups_own(event) && !cgroup) {
        part->verdict = pmon_verdict(PMON_REASON_NEEDS_CGROUP);
        return;
    }
    if (event->source == PMON_SOURCE_PROCESS) {
        add_on_processes(builder, index);
        return;
    }
    if (event->needs_whole_cpus && (cgroup || pmon_plan_follows_program(builder->plan))) {
        part->verdict = pmon_verdict(PMON_REASON_NEEDS_CPUS);
        return;
    }
    if (pmon_event_is_cgroups_own(event))
        add_input(builder, index, NULL, PMON_AT_CGROUP(cgroup), TRUE);
    else if (code && pmon_plan_follows_program(builder->plan) && pmon_event_follows_programs(event))
        add_on_programs(builder, index, code);
    else if (code && code->domains)
        add_uncore(builder, index, event);
    else if (!code && event->scope == PMON_SCOPE_SYSTEM)
        add_input(builder, index, NULL, PMON_AT_SYSTEM, TRUE);
    else
        n_counters = add_per_cpu(builder, index, event);
    if (part->inputs->len == first)
        part->verdict = pmon_verdict(PMON_REASON_NO_DOMAIN, event->name);
    for (guint i = first; event->is_mean && i < part->inputs->len; i++)
        pmon_part_input(part, i)->weight /= n_counters;
}

static PmonVerdict check_measure(const PmonMachine *machine, const PmonMeasure *measure)
{
    if (measure->verdict.status != PMON_STATUS_OK)
        return measure->verdict;
    for (guint i = 0; machine->is_foreign && i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        guint32 type = event->codes->len ? pmon_event_code(event, 0)->type : PERF_TYPE_SOFTWARE;
        /* On a hybrid processor, even a generic event names its PMU. */
        gboolean is_generic =
            (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) && machine->types->len == 1;
        if (type != PERF_TYPE_SOFTWARE && !is_generic)
            return pmon_verdict(PMON_REASON_FOREIGN_CODE);
    }
    return PMON_VERDICT_OK;
}

static guint count_core_events(const PmonMeasure *measure)
{
    guint count = 0;
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        count += event->codes->len && pmon_event_code(event, 0)->pmu_class == PMON_PMU_CORE;
    }
    return count;
}

/* Only the results of cores' own, added-up events pool: any other would count for each part. */
static gboolean can_pool(const PmonPart *part)
{
    const GPtrArray *events = part->measure->events;
    for (guint i = 0; i < events->len; i++) {
        if (((PmonEvent *)events->pdata[i])->is_mean)
            return FALSE;
    }
    return part->pooling.kind != PMON_POOL_NEVER && count_core_events(part->measure) == events->len;
}

static gboolean measure_the_same(const PmonPart *left, const PmonPart *right)
{
    const PmonColumn *one = &left->measure->column, *other = &right->measure->column;
    return g_str_equal(one->title, other->title) && g_str_equal(one->unit, other->unit) &&
           left->pooling.kind == right->pooling.kind && can_pool(left) && can_pool(right);
}

static gboolean includes_type(const PmonCpus *cpus, const PmonCoreType *type)
{
    for (guint i = 0; i < type->cpus->len; i++) {
        if (pmon_cpus_has(cpus, pmon_cpus_at(type->cpus, i)))
            return TRUE;
    }
    return FALSE;
}

/* Where the types measure different things, the first that can count decides. So one on which the
 * program may run goes before one on which it may not. */
static void put_usable_part_first(const PmonPlan *plan, PmonBinding *binding)
{
    PmonKernel *kernel = plan->machine->host->kernel;
    g_autoptr(PmonCpus) allowed = kernel->affinity(kernel, plan->target.pid);
    for (guint i = 0; i < binding->n_parts; i++) {
        PmonPart part = binding->parts[i];
        if (!part.verdict.reason && includes_type(allowed, part.type)) {
            binding->parts[i] = binding->parts[0];
            binding->parts[0] = part;
            return;
        }
    }
}

/* A part for each type of core in the entity, by its first CPU. */
static void add_parts(PmonPlan *plan, PmonBinding *binding, guint column, const PmonCpus *cpus)
{
    const PmonMachine *machine = plan->machine;
    *binding = (PmonBinding){.parts = g_new0(PmonPart, machine->types->len)};
    for (guint i = 0; i < cpus->len && binding->n_parts < machine->types->len; i++) {
        const PmonCoreType *type = type_at(machine, cpus, i);
        guint known = 0;
        while (known < binding->n_parts && binding->parts[known].type != type)
            known++;
        if (known < binding->n_parts)
            continue;
        const PmonMeasure *measure =
            plan->measures->pdata[column * machine->types->len + type->index];
        binding->parts[binding->n_parts++] = (PmonPart){
            .type = type,
            .measure = measure,
            .pooling = measure->verdict.status == PMON_STATUS_OK ? pmon_measure_pooling(measure)
                                                                 : (PmonPooling){0},
            .inputs = g_array_new(FALSE, FALSE, sizeof(PmonInput)),
            .verdict = check_measure(machine, measure),
        };
    }
}

/* What has no event of a core is the same on every type, so one part does. */
static void merge_common_parts(PmonBinding *binding)
{
    const PmonMeasure *first = binding->parts[0].measure;
    for (guint i = 0; i < binding->n_parts; i++) {
        const PmonPart *part = &binding->parts[i];
        if (part->verdict.reason || count_core_events(part->measure) ||
            !pmon_measure_same_shape(first, part->measure))
            return;
    }
    while (binding->n_parts > 1)
        g_array_unref(binding->parts[--binding->n_parts].inputs);
}

static void reconcile_parts(const PmonPlan *plan, PmonBinding *binding)
{
    const PmonPart *first = NULL;
    for (PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        if (part->verdict.reason)
            continue;
        first = first ? first : part;
        if (pmon_measure_same_shape(first->measure, part->measure))
            continue;
        if (measure_the_same(first, part))
            binding->parts_differ = TRUE;
        else
            part->verdict = pmon_verdict(PMON_REASON_OTHER_MEANING, part->measure->column.title);
    }
    for (guint i = 0; first && i < binding->n_parts; i++) {
        PmonPart *part = &binding->parts[i];
        if (part->verdict.status == PMON_STATUS_INVALID)
            part->verdict = pmon_verdict(PMON_REASON_ONLY_OTHER_TYPE);
        if (part->verdict.reason && !pmon_plan_follows_program(plan))
            part->verdict = pmon_verdict_within(PMON_REASON_ON_CORE_TYPE_AMONG_CPUS,
                                                pmon_core_pmu_name(part->type), part->verdict);
    }
}

/* With an entity for each CPU, what a whole core or package counts stands in its first only. */
static gboolean stands_in_earlier_entity(const Builder *builder)
{
    const PmonMeasure *measure = builder->part->measure;
    PmonScope narrowest = measure->column.scope;
    for (guint i = 0; i < measure->events->len; i++)
        narrowest = MIN(narrowest, ((PmonEvent *)measure->events->pdata[i])->scope);
    if (pmon_measure_is_cgroups_own(measure))
        narrowest = PMON_SCOPE_SYSTEM;
    const PmonCpus *all = builder->plan->target.cpus;
    int cpu = pmon_cpus_at(builder->cpus, 0);
    guint earlier = 0;
    while (narrowest != PMON_SCOPE_THREAD && pmon_cpus_at(all, earlier) != cpu)
        earlier++;
    return domain_among(builder->plan->machine, narrowest, cpu, all, earlier);
}

void pmon_binding_init(PmonPlan *plan, guint entity, guint column)
{
    PmonBinding *binding = pmon_plan_binding(plan, entity, column);
    const PmonCpus *cpus = plan->entity_cpus->pdata[entity];
    add_parts(plan, binding, column, cpus);
    merge_common_parts(binding);
    if (pmon_parts_alternate(plan, binding))
        put_usable_part_first(plan, binding);
    if (binding->n_parts > 1)
        reconcile_parts(plan, binding);
    for (PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        Builder builder = {.plan = plan, .part = part, .entity = entity, .cpus = cpus};
        if (!part->verdict.reason && plan->split == PMON_SPLIT_PER_CPU &&
            stands_in_earlier_entity(&builder))
            part->verdict = pmon_verdict(PMON_REASON_COUNTED_ELSEWHERE);
        if (!part->verdict.reason && plan->lends_counters && count_core_events(part->measure))
            part->verdict = pmon_verdict(PMON_REASON_COUNTERS_LENT);
        for (guint i = 0; !part->verdict.reason && i < part->measure->events->len; i++)
            add_event(&builder, i);
        part->is_settled = part->verdict.reason != NULL;
    }
    pmon_binding_judge(plan, binding);
}

void pmon_binding_clear(PmonBinding *binding)
{
    for (guint i = 0; i < binding->n_parts; i++)
        g_array_unref(binding->parts[i].inputs);
    g_free(binding->parts);
}

/* A lasting lack says less than a shortage, which the user can do something about. */
static gboolean says_more(PmonVerdict verdict, PmonVerdict than)
{
    return !than.reason || verdict.status < than.status;
}

void pmon_binding_judge(const PmonPlan *plan, PmonBinding *binding)
{
    gboolean one_is_enough = pmon_parts_alternate(plan, binding) && !plan->wants_every_type;
    gboolean any_counts = FALSE;
    binding->verdict = PMON_VERDICT_OK;
    for (PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        any_counts |= !part->verdict.reason;
        if (!part->verdict.reason)
            continue;
        if (says_more(part->verdict, binding->verdict))
            binding->verdict = part->verdict;
        if (one_is_enough)
            part->absence = pmon_verdict_within(PMON_REASON_ON_CORE_TYPE,
                                                pmon_core_pmu_name(part->type), part->verdict);
    }
    if (one_is_enough && any_counts)
        binding->verdict = PMON_VERDICT_OK;
}
