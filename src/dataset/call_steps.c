#include "dataset/call_steps.h"

#include "dataset/numbering.h"

#define MIN_STEPS 256
#define KIND_BITS 3

/* A location's sites in the maker's list of them, outermost first. */
typedef struct {
    guint32 first, count;
} SiteRun;

typedef struct {
    guint32 top, step;
} KnownStep;

struct PmonStepMaker {
    PmonCallSteps *made;
    guint32 room;
    const PmonSampleStacks *stacks;
    /* For each stored call, its step under the first top that had it. Few are under others too. */
    KnownStep *step_of;
    PmonNumbering shared, markers, texts, functions, lines, sites, locations;
    GArray *shared_steps, *marker_steps, *site_runs, *location_sites, *path;
    GPtrArray *text_copies;
    guint32 marker_sites[PMON_FUNCTION_PREEMPTED + 1];
    GString *room_for_name;
};

/* Texts are told apart by their addresses. */
static guint32 text_number(PmonStepMaker *maker, const char *text)
{
    guint32 number;
    if (pmon_numbering_add(&maker->texts, (guintptr)text, &number))
        g_ptr_array_add(maker->text_copies,
                        text ? g_string_chunk_insert(maker->made->text, text) : NULL);
    return number;
}

static guint32 function_number(PmonStepMaker *maker, const char *name, const char *module,
                               PmonFunctionKind kind)
{
    guint32 name_number = text_number(maker, name), module_number = text_number(maker, module);
    guint32 number;
    if (pmon_numbering_add(&maker->functions,
                           pmon_pair(name_number, module_number << KIND_BITS | kind), &number)) {
        PmonFunction function = {
            .name = maker->text_copies->pdata[name_number],
            .module = maker->text_copies->pdata[module_number],
            .kind = kind,
            .index = number,
        };
        g_ptr_array_add(maker->made->functions, g_memdup2(&function, sizeof function));
    }
    return number;
}

static guint32 site_number(PmonStepMaker *maker, guint32 function, const PmonSourceLine *line)
{
    PmonSite site = {.function = function};
    guint32 place = G_MAXUINT32, number;
    if (line && line->file && line->number) {
        guint32 file = text_number(maker, line->file);
        pmon_numbering_add(&maker->lines, pmon_pair(file, line->number), &place);
        site.file = maker->text_copies->pdata[file];
        site.line = line->number;
    }
    if (pmon_numbering_add(&maker->sites, pmon_pair(function, place), &number))
        g_array_append_val(maker->made->sites, site);
    return number;
}

static guint32 location_site(PmonStepMaker *maker, const PmonLocation *location, guint index)
{
    const char *name = pmon_location_function(location, index, maker->room_for_name);
    if (name == maker->room_for_name->str)
        name = g_string_chunk_insert_const(maker->made->text, name);
    gboolean is_inlined = index + 1 < location->n_lines;
    guint32 function = function_number(maker, name, location->module,
                                       is_inlined ? PMON_FUNCTION_INLINED : PMON_FUNCTION_CALLED);
    return site_number(maker, function, location->n_lines ? &location->lines[index] : NULL);
}

static SiteRun sites_of(PmonStepMaker *maker, guint32 id)
{
    static const char unknown[] = PMON_UNKNOWN_NAME;
    static const PmonLocation nowhere = {.module = unknown, .function = unknown};
    guint32 number;
    if (pmon_numbering_add(&maker->locations, id, &number)) {
        const PmonLocation *location = id == PMON_NO_LOCATION
                                           ? &nowhere
                                           : pmon_sample_names_location(maker->stacks->names, id);
        SiteRun run = {.first = maker->location_sites->len, .count = MAX(location->n_lines, 1)};
        for (guint i = run.count; i--;) {
            guint32 site = location_site(maker, location, i);
            g_array_append_val(maker->location_sites, site);
        }
        g_array_append_val(maker->site_runs, run);
    }
    return g_array_index(maker->site_runs, SiteRun, number);
}

static guint32 add_step(PmonStepMaker *maker, guint32 parent, guint32 site)
{
    PmonCallSteps *made = maker->made;
    if (made->n_steps == maker->room) {
        maker->room = MAX(MIN_STEPS, 2 * maker->room);
        made->steps = g_renew(PmonStep, made->steps, maker->room);
    }
    made->steps[made->n_steps] = (PmonStep){.site = site, .parent = parent};
    return made->n_steps++;
}

static guint32 site_without_code(PmonStepMaker *maker, const char *name, PmonFunctionKind kind)
{
    return site_number(maker, function_number(maker, name, NULL, kind), NULL);
}

static guint32 step_without_code(PmonStepMaker *maker, guint32 parent, guint32 site)
{
    guint32 *step =
        pmon_numbering_element(&maker->markers, pmon_pair(parent, site), maker->marker_steps);
    if (!*step)
        *step = add_step(maker, parent, site);
    return *step;
}

static guint32 marker_step(PmonStepMaker *maker, guint32 parent, PmonFunctionKind kind)
{
    static const char *const names[] = {[PMON_FUNCTION_CUT] = PMON_CUT_NAME,
                                        [PMON_FUNCTION_BLOCKED] = "[blocked]",
                                        [PMON_FUNCTION_PREEMPTED] = "[preempted]"};
    if (!maker->marker_sites[kind])
        maker->marker_sites[kind] = site_without_code(maker, names[kind], kind);
    return step_without_code(maker, parent, maker->marker_sites[kind]);
}

PmonStepMaker *pmon_step_maker_new(PmonCallSteps *steps, const PmonSampleStacks *stacks)
{
    *steps = (PmonCallSteps){
        .leaves = g_array_new(FALSE, FALSE, sizeof(PmonLeaf)),
        .sites = g_array_new(FALSE, FALSE, sizeof(PmonSite)),
        .functions = g_ptr_array_new_with_free_func(g_free),
        .text = g_string_chunk_new(1 << 14),
    };
    PmonStepMaker *maker = g_new(PmonStepMaker, 1);
    *maker = (PmonStepMaker){
        .made = steps,
        .stacks = stacks,
        .step_of = g_new0(KnownStep, stacks->end),
        .shared_steps = g_array_new(FALSE, TRUE, sizeof(guint32)),
        .marker_steps = g_array_new(FALSE, TRUE, sizeof(guint32)),
        .site_runs = g_array_new(FALSE, FALSE, sizeof(SiteRun)),
        .location_sites = g_array_new(FALSE, FALSE, sizeof(guint32)),
        .path = g_array_new(FALSE, FALSE, sizeof(guint32)),
        .text_copies = g_ptr_array_new(),
        .room_for_name = g_string_new(NULL),
    };
    add_step(maker, PMON_ROOT_STEP, site_number(maker, G_MAXUINT32, NULL));
    return maker;
}

guint32 pmon_step_maker_top(PmonStepMaker *maker, const PmonSampledThread *thread, gboolean is_cut)
{
    guint32 program = step_without_code(
        maker, PMON_ROOT_STEP, site_without_code(maker, thread->program, PMON_FUNCTION_PROGRAM));
    return is_cut ? marker_step(maker, program, PMON_FUNCTION_CUT) : program;
}

/* Where the step of @call under @top is noted; it is 0 until then. Valid until the next call. */
static inline guint32 *noted_step(PmonStepMaker *maker, guint32 top, guint32 call)
{
    KnownStep *known = &maker->step_of[call];
    if (!known->top)
        known->top = top;
    return known->top == top
               ? &known->step
               : pmon_numbering_element(&maker->shared, pmon_pair(top, call), maker->shared_steps);
}

static guint32 add_stack(PmonStepMaker *maker, guint32 top, guint32 stack)
{
    guint32 step = 0, depth = 0;
    for (; stack && !(step = *noted_step(maker, top, stack));
         stack = pmon_sample_stacks_call(maker->stacks, stack).caller) {
        if (depth == maker->path->len)
            g_array_set_size(maker->path, depth + 1);
        g_array_index(maker->path, guint32, depth++) = stack;
    }
    step = step ? step : top;
    while (depth--) {
        guint32 call = g_array_index(maker->path, guint32, depth);
        SiteRun run = sites_of(maker, pmon_sample_stacks_call(maker->stacks, call).location);
        for (guint i = run.first; i < run.first + run.count; i++)
            step = add_step(maker, step, g_array_index(maker->location_sites, guint32, i));
        *noted_step(maker, top, call) = step;
    }
    return step;
}

guint32 pmon_step_maker_add(PmonStepMaker *maker, guint32 top, const PmonStoredSample *sample)
{
    guint32 step = add_stack(maker, top, sample->stack);
    if (sample->state != PMON_RUNNING)
        step = marker_step(maker, step,
                           sample->state == PMON_BLOCKED ? PMON_FUNCTION_BLOCKED
                                                         : PMON_FUNCTION_PREEMPTED);
    pmon_amount_add(&maker->made->steps[step].total,
                    (PmonAmount){.weight = sample->weight, .samples = sample->count});
    return step;
}

/* Until now, a step's total is only that of the stacks that end there. */
static void add_up(PmonCallSteps *made)
{
    for (guint32 i = 0; i < made->n_steps; i++) {
        PmonLeaf leaf = {.step = i, .amount = made->steps[i].total};
        if (leaf.amount.weight > 0 || leaf.amount.samples)
            g_array_append_val(made->leaves, leaf);
    }
    for (guint32 i = made->n_steps - 1; i > PMON_ROOT_STEP; i--) {
        PmonStep *step = &made->steps[i], *parent = &made->steps[step->parent];
        pmon_amount_add(&parent->total, step->total);
        step->next_sibling = parent->first_child;
        parent->first_child = i;
    }
}

void pmon_step_maker_finish(PmonStepMaker *maker)
{
    add_up(maker->made);
    PmonNumbering *numberings[] = {&maker->shared,    &maker->markers, &maker->texts,
                                   &maker->functions, &maker->lines,   &maker->sites,
                                   &maker->locations};
    for (guint i = 0; i < G_N_ELEMENTS(numberings); i++)
        pmon_numbering_clear(numberings[i]);
    GArray *arrays[] = {maker->shared_steps, maker->marker_steps, maker->site_runs,
                        maker->location_sites, maker->path};
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_ptr_array_unref(maker->text_copies);
    g_string_free(maker->room_for_name, TRUE);
    g_free(maker->step_of);
    g_free(maker);
}

void pmon_call_steps_clear(PmonCallSteps *steps)
{
    g_free(steps->steps);
    g_array_unref(steps->leaves);
    g_array_unref(steps->sites);
    g_ptr_array_unref(steps->functions);
    g_string_chunk_free(steps->text);
}

const PmonFunction *pmon_step_symbol(const PmonCallSteps *steps, guint32 step)
{
    while (pmon_step_function(steps, step)->kind != PMON_FUNCTION_CALLED)
        step = steps->steps[step].parent;
    if (g_str_equal(pmon_step_function(steps, step)->module, PMON_UNKNOWN_NAME)) {
        while (steps->steps[step].parent != PMON_ROOT_STEP)
            step = steps->steps[step].parent;
    }
    return pmon_step_function(steps, step);
}
