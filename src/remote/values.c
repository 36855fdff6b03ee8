#include "remote/values.h"

#include "host/cgroup.h"

#define MAX_ENTRIES 200000
#define MAX_CHOICES 4096
#define MAX_PRESETS 4096
#define MAX_PROCESSES 1000000
#define MAX_LATENCY_MS 60000

#define RAW_IF_ANY (PMON_TEXT_RAW | PMON_TEXT_OPTIONAL)
#define PROSE (PMON_TEXT_LONG | PMON_TEXT_OPTIONAL)

void pmon_code_hello(PmonCoder *coder, PmonHello *hello)
{
    pmon_code_text(coder, &hello->host, PMON_TEXT_NAME);
    pmon_code_text(coder, &hello->sysroot, RAW_IF_ANY);
    pmon_code_words(coder, &hello->event_lists, PMON_MAX_EVENT_LISTS, PMON_TEXT_RAW);
    PMON_CODE_FLAG(coder, hello->may_unlock);
    PMON_CODE(coder, hello->most, PMON_UNLOCK_STACKS);
}

void pmon_hello_clear(PmonHello *hello)
{
    g_free(hello->host);
    g_free(hello->sysroot);
    g_strfreev(hello->event_lists);
}

static void core_free(gpointer data)
{
    PmonCore *core = data;
    g_clear_pointer(&core->cpus, g_array_unref);
    g_free(core);
}

void pmon_code_welcome(PmonCoder *coder, PmonWelcome *welcome)
{
    gboolean reads = pmon_coder_reads(coder);
    pmon_code_text(coder, &welcome->boot_id, PMON_TEXT_NAME);
    PMON_CODE(coder, welcome->now_ns, PMON_MAX_REMOTE_NS);
    guint count = pmon_code_count(coder, reads ? 0 : welcome->cores->len, PMON_MAX_CPUS),
          n_cpus = 0;
    if (reads)
        welcome->cores = g_ptr_array_new_with_free_func(core_free);
    for (guint i = 0; pmon_coder_require(coder, count > 0) && i < count; i++) {
        if (reads)
            g_ptr_array_add(welcome->cores, g_memdup2(&(PmonCore){.index = i}, sizeof(PmonCore)));
        PmonCore *core = welcome->cores->pdata[i];
        pmon_code_cpus(coder, &core->cpus);
        n_cpus += core->cpus ? core->cpus->len : 0;
        pmon_coder_require(coder, core->cpus && n_cpus <= PMON_MAX_CPUS);
    }
}

void pmon_welcome_clear(PmonWelcome *welcome)
{
    g_free(welcome->boot_id);
    g_clear_pointer(&welcome->cores, g_ptr_array_unref);
}

void pmon_code_target(PmonCoder *coder, PmonTarget *target)
{
    pmon_code_cpus(coder, target->kind == PMON_TARGET_CPUS ? &target->cpus : &(PmonCpus *){NULL});
    pmon_code_interned(coder, &target->cgroup, RAW_IF_ANY);
    pmon_coder_require(coder, !target->cgroup || (target->cpus && *target->cgroup == '/'));
    if (pmon_coder_reads(coder))
        target->kind = target->cpus ? PMON_TARGET_CPUS : PMON_TARGET_PROCESS;
}

void pmon_code_request(PmonCoder *coder, PmonRequest *request)
{
    pmon_code_words(coder, (GStrv *)&request->specs, PMON_MAX_COLUMNS,
                    PMON_TEXT_RAW | PMON_TEXT_LONG);
    pmon_code_target(coder, &request->target);
    PMON_CODE(coder, request->split, PMON_SPLIT_PER_THREAD);
    PMON_CODE_FLAG(coder, request->share);
    PMON_CODE_FLAG(coder, request->lends_counters);
    PMON_CODE(coder, request->interval_ms, PMON_MAX_INTERVAL_MS);
    PMON_CODE(coder, request->latency_ms, MAX_LATENCY_MS);
    PMON_CODE(coder, request->os_interval_ms, PMON_MAX_INTERVAL_MS);
    PMON_CODE_FLAG(coder, request->is_paused);
    pmon_code_text(coder, (char **)&request->command, PMON_TEXT_OPTIONAL);
    pmon_coder_require(coder,
                       request->specs && (request->interval_ms || request->is_paused) &&
                           (request->split != PMON_SPLIT_PER_THREAD || !request->target.cpus));
}

void pmon_code_sample_request(PmonCoder *coder, PmonSampleRequest *request)
{
    PMON_CODE_FLAG(coder, request->is_on);
    pmon_code_interned(coder, &request->spec, RAW_IF_ANY);
    PMON_CODE(coder, request->detail, PMON_SAMPLE_WAITS);
    PMON_CODE_FLAG(coder, request->is_recorded);
    PMON_CODE_FLAG(coder, request->is_kept_briefly);
}

void pmon_code_choice(PmonCoder *coder, PmonProgramChoice *choice)
{
    gboolean reads = pmon_coder_reads(coder);
    pmon_code_words(coder, (GStrv *)&choice->command, PMON_MAX_COMMAND_WORDS,
                    PMON_TEXT_RAW | PMON_TEXT_LONG);
    guint count = pmon_code_count(coder, choice->ids ? choice->ids->len : 0, PMON_MAX_TASKS);
    if (reads)
        choice->ids = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(pid_t)), count);
    for (guint i = 0; choice->ids && i < count; i++) {
        PMON_CODE(coder, g_array_index(choice->ids, pid_t, i), G_MAXINT);
        pmon_coder_require(coder, g_array_index(choice->ids, pid_t, i) > 0);
    }
    PMON_CODE_FLAG(coder, choice->are_threads);
    PMON_CODE_FLAG(coder, choice->with_children);
    PMON_CODE(coder, choice->chosen_at, G_MAXINT64);
    pmon_coder_require(coder, choice->command || count);
}

void pmon_code_followed(PmonCoder *coder, PmonFollowed *followed)
{
    PmonTarget *target = &followed->target;
    PMON_CODE(coder, target->pid, G_MAXINT);
    PMON_CODE(coder, target->children_since, G_MAXINT64);
    guint count = pmon_code_count(coder, target->tasks ? target->tasks->len : 0, PMON_MAX_TASKS);
    if (pmon_coder_reads(coder) && count)
        target->tasks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(PmonTask)), count);
    for (guint i = 0; target->tasks && i < count; i++) {
        PMON_CODE(coder, g_array_index(target->tasks, PmonTask, i).pid, G_MAXINT);
        PMON_CODE(coder, g_array_index(target->tasks, PmonTask, i).tid, G_MAXINT);
    }
    PMON_CODE(coder, followed->chosen_at, G_MAXINT64);
    pmon_code_text(coder, &followed->name, PMON_TEXT_NAME);
    pmon_code_text(coder, &followed->left_out, PMON_TEXT_OPTIONAL);
}

void pmon_code_column(PmonCoder *coder, PmonColumn *column)
{
    pmon_code_text(coder, &column->spec, PMON_TEXT_NAME);
    pmon_code_text(coder, &column->name, PMON_TEXT_NAME);
    pmon_code_text(coder, &column->title, PMON_TEXT_NAME);
    pmon_code_text(coder, &column->unit, PMON_TEXT_NAME);
    pmon_code_text(coder, &column->explanation, PMON_TEXT_LONG);
    pmon_code_text(coder, &column->formula, PROSE);
    pmon_code_text(coder, &column->codes, PROSE | PMON_TEXT_LINES);
    pmon_code_verdict(coder, &column->verdict);
    pmon_code_verdict(coder, &column->left_out);
    pmon_code_interned(coder, &column->core_types, PMON_TEXT_OPTIONAL);
    pmon_coder_require(coder, !column->core_types || column->left_out.reason);
    PMON_CODE(coder, column->scope, PMON_SCOPE_SYSTEM);
    PMON_CODE(coder, column->axis, PMON_AXIS_SUCCESS);
    PMON_CODE(coder, column->averaging, PMON_AVERAGE_OF_ROWS);
    gboolean *flags[] = {&column->is_count,     &column->user_only, &column->takes_turns,
                         &column->not_own,      &column->of_cgroup, &column->may_lack_threads,
                         &column->unit_may_come};
    for (guint i = 0; i < G_N_ELEMENTS(flags); i++)
        PMON_CODE_FLAG(coder, *flags[i]);
}

static void code_entity(PmonCoder *coder, PmonEntity *entity)
{
    PMON_CODE(coder, entity->kind, PMON_ENTITY_THREAD);
    PMON_CODE(coder, entity->id,
              entity->kind == PMON_ENTITY_THREAD ? G_MAXINT - 1 : PMON_MAX_CPUS - 1);
    int core = (int)pmon_code_number(coder, entity->core + 1, PMON_MAX_CPUS) - 1;
    pmon_code_cpus(coder, &entity->cpus);
    if (!pmon_coder_reads(coder)) {
        pmon_put_text(coder, entity->name, PMON_TEXT_NAME);
        return;
    }
    g_autofree char *name = pmon_get_text(coder, PMON_TEXT_NAME);
    pmon_entity_set_name(entity, name);
    entity->core = core;
}

void pmon_code_schema(PmonCoder *coder, PmonSchema **slot)
{
    gboolean reads = pmon_coder_reads(coder);
    guint n_columns = pmon_code_count(coder, reads ? 0 : (*slot)->n_columns, PMON_MAX_COLUMNS);
    guint n_entities = pmon_code_count(coder, reads ? 0 : (*slot)->n_entities, PMON_MAX_CPUS);
    guint n_cells = n_columns * n_entities;
    if (!pmon_coder_require(coder, n_cells && n_cells <= PMON_MAX_REMOTE_CELLS))
        return;
    PmonSchema *schema = *slot = reads ? pmon_schema_new(n_entities, n_columns) : *slot;
    for (guint i = 0; i < n_columns; i++)
        pmon_code_column(coder, &schema->columns[i]);
    for (guint i = 0; i < n_entities; i++) {
        code_entity(coder, &schema->entities[i]);
        PmonEntityKind kind = schema->entities[i].kind;
        pmon_coder_require(coder,
                           kind == schema->entities[0].kind && (!i || kind != PMON_ENTITY_WHOLE));
    }
    for (guint i = 0; i < n_cells; i++)
        pmon_code_verdict(coder, &schema->verdicts[i]);
    pmon_code_text(coder, &schema->processor, PMON_TEXT_OPTIONAL);
    pmon_code_cpus(coder, &schema->cpus);
    pmon_code_text(coder, &schema->command, PMON_TEXT_OPTIONAL);
    pmon_code_text(coder, &schema->cgroup, PMON_TEXT_OPTIONAL);
    PMON_CODE(coder, schema->interval_ms, PMON_MAX_INTERVAL_MS);
    PMON_CODE_FLAG(coder, schema->share);
    PMON_CODE(coder, schema->origin_ns, PMON_MAX_REMOTE_NS);
    PMON_CODE_FLAG(coder, schema->has_wall_time);
}

void pmon_code_preset(PmonCoder *coder, PmonPreset *preset)
{
    pmon_code_text(coder, &preset->name, PMON_TEXT_NAME);
    PMON_CODE_FLAG(coder, preset->is_users);
    pmon_code_words(coder, &preset->specs, PMON_MAX_COLUMNS, PMON_TEXT_NAME);
    guint count = preset->specs ? g_strv_length(preset->specs) : 0;
    PMON_CODE(coder, preset->n_own, count);
    pmon_coder_require(coder, preset->is_users ? count == PMON_GRAPHS : count >= PMON_GRAPHS);
}

void pmon_code_presets(PmonCoder *coder, GPtrArray *presets)
{
    guint count = pmon_code_count(coder, presets->len, MAX_PRESETS);
    for (guint i = 0; i < count && pmon_coder_is_sound(coder); i++) {
        if (pmon_coder_reads(coder))
            g_ptr_array_add(presets, g_new0(PmonPreset, 1));
        pmon_code_preset(coder, presets->pdata[i]);
    }
}

static void code_choices(PmonCoder *coder, GArray **choices)
{
    guint count = pmon_code_count(coder, *choices ? (*choices)->len : 0, MAX_CHOICES);
    for (guint i = 0; i < count && pmon_coder_is_sound(coder); i++) {
        if (pmon_coder_reads(coder))
            pmon_choices_add(choices, (PmonChoice){0});
        g_assert(*choices);
        PmonChoice *choice = &g_array_index(*choices, PmonChoice, i);
        pmon_code_interned(coder, &choice->name, PMON_TEXT_NAME);
        pmon_code_interned(coder, &choice->description, PMON_TEXT_NAME);
        PMON_CODE_FLAG(coder, choice->takes_number);
    }
}

void pmon_code_entries(PmonCoder *coder, GPtrArray *entries)
{
    guint count = pmon_code_count(coder, entries->len, MAX_ENTRIES);
    for (guint i = 0; i < count && pmon_coder_is_sound(coder); i++) {
        if (pmon_coder_reads(coder))
            g_ptr_array_add(entries, g_new0(PmonEntry, 1));
        PmonEntry *entry = entries->pdata[i];
        pmon_code_text(coder, &entry->spec, PMON_TEXT_NAME);
        pmon_code_text(coder, &entry->title, PMON_TEXT_OPTIONAL);
        pmon_code_text(coder, &entry->description, PMON_TEXT_LONG);
        pmon_code_interned(coder, &entry->family, PMON_TEXT_NAME);
        pmon_code_interned(coder, &entry->pmu, PMON_TEXT_NAME);
        PMON_CODE(coder, entry->scope, PMON_SCOPE_SYSTEM);
        PMON_CODE_FLAG(coder, entry->is_featured);
        PMON_CODE_FLAG(coder, entry->is_experimental);
        PMON_CODE_FLAG(coder, entry->has_modes);
        pmon_code_verdict(coder, &entry->verdict);
        code_choices(coder, &entry->masks);
        code_choices(coder, &entry->modifiers);
    }
}

static void code_node(PmonCoder *coder, PmonNode *node, guint index)
{
    pmon_code_text(coder, &node->spec, PMON_TEXT_NAME);
    pmon_code_text(coder, &node->label, PMON_TEXT_NAME);
    pmon_code_text(coder, &node->explanation, PMON_TEXT_LONG);
    pmon_code_text(coder, &node->advice, PMON_TEXT_NAME);
    node->parent = (int)pmon_code_number(coder, node->parent + 1, index) - 1;
    node->threshold = pmon_code_double(coder, node->threshold);
}

void pmon_code_tree(PmonCoder *coder, PmonTree *tree)
{
    pmon_code_verdict(coder, &tree->verdict);
    guint count = pmon_code_count(coder, tree->nodes->len, PMON_MAX_NODES);
    pmon_coder_require(coder, !count != !tree->verdict.reason);
    for (guint i = 0; i < count && pmon_coder_is_sound(coder); i++) {
        PmonNode node = pmon_coder_reads(coder) ? (PmonNode){0} : *pmon_tree_node(tree, (int)i);
        code_node(coder, &node, i);
        if (!pmon_coder_reads(coder))
            continue;
        pmon_coder_require(coder, pmon_tree_add(tree, &node) != PMON_NO_NODE);
        pmon_node_clear(&node);
    }
}

/* The item to code: in reading, a new one. */
static gpointer next_item(const PmonCoder *coder, GArray *items, guint index)
{
    if (pmon_coder_reads(coder))
        g_array_set_size(items, index + 1);
    return items->data + (gsize)index * g_array_get_element_size(items);
}

void pmon_code_processes(PmonCoder *coder, GArray *processes)
{
    guint count = pmon_code_count(coder, processes->len, MAX_PROCESSES);
    for (guint i = 0; i < count && pmon_coder_is_sound(coder); i++) {
        PmonListedProcess *process = next_item(coder, processes, i);
        PMON_CODE(coder, process->pid, G_MAXINT);
        pmon_code_text(coder, &process->name, PMON_TEXT_NAME);
        pmon_code_text(coder, &process->command, PMON_TEXT_NAME);
        pmon_code_text(coder, &process->user, PMON_TEXT_NAME);
        process->cpu_s = pmon_code_double(coder, process->cpu_s);
        pmon_coder_require(coder, !(process->cpu_s < 0 || process->cpu_s > 1e15));
    }
}

void pmon_code_cgroups(PmonCoder *coder, GArray *cgroups)
{
    guint count = pmon_code_count(coder, cgroups->len, PMON_MAX_CGROUPS);
    for (guint i = 0; i < count && pmon_coder_is_sound(coder); i++) {
        PmonListedCgroup *listed = next_item(coder, cgroups, i);
        pmon_code_text(coder, &listed->cgroup, PMON_TEXT_NAME);
        pmon_code_text(coder, &listed->program, PMON_TEXT_OPTIONAL);
        listed->load = pmon_code_double(coder, listed->load);
        pmon_coder_require(coder,
                           *listed->cgroup == '/' && !(listed->load < 0 || listed->load > 1e9));
    }
}
